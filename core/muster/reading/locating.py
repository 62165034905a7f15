"""From a rule's path to the one token that a diagnostic covers."""

from collections.abc import Callable
from typing import Literal

from muster.model.schema import RecordOf, Spec, Variants, spec_at
from muster.rules.diagnostics import Cause, Diagnostic, File, Finding, Note
from muster.rules.keys import meant_key
from muster.syntax.clean import CleanObject
from muster.syntax.elements import Items
from muster.syntax.lexer import Token
from muster.syntax.tree import Array, Member, Node, Object, Path, child

Part = Literal["value", "key", "whole"]
Place = tuple[int, int, bool]
"""A start, an end, and whether the path is written in the file at all."""


class Locator:
    def __init__(self, root: Node | None, spec: RecordOf) -> None:
        self._root = root
        self._spec = spec
        self._arrays: dict[str | int, Items | None] = {}

    def place(self, path: Path, part: Part = "value") -> Place:
        if self._root is None:
            return 0, 0, False
        if (item := self._item_at(path)) is None:
            return _find(self._root, self._spec, path, 0, part)
        # Remembered on the element, so that an edit elsewhere needn't find it again.
        items, index = item
        base, element = items.run.starts[index], items.run.elements[index]
        if element.spans is None:
            element.spans = {}
        span = element.spans.get(inner := (path[2:], part))
        if span is None:
            start, end, written = _find(items[index], self._spec, path, 2, part)
            span = element.spans[inner] = start - base, end - base, written
        return base + span[0], base + span[1], span[2]

    def _item_at(self, path: Path) -> tuple[Items, int] | None:
        """Return the top-level array that a path leads into, and the item's position."""
        if len(path) < 2 or type(index := path[1]) is not int:
            return None
        if path[0] not in self._arrays:
            node = child(self._root, path[0])
            found = node.items if isinstance(node, Array) else None
            self._arrays[path[0]] = found if isinstance(found, Items) else None
        items = self._arrays[path[0]]
        return (items, index) if items is not None and index < len(items.run.starts) else None

    def note(self, cause: Cause, file: File | None = None) -> Note:
        start, end, _ = self.place(cause.path)
        return Note(cause.message, start, end, file)

    def fault(self, finding: Finding, note: Callable[[Cause], Note] | None = None) -> Diagnostic:
        """`note` places the causes, if they are in another file."""
        if note or (item := self._item_at(finding.path)) is None:
            return self._placed(finding, note)
        # An item's last fault is remembered whole, as most items have no other.
        items, index = item
        base, element = items.run.starts[index], items.run.elements[index]
        last: tuple[Finding, int, Diagnostic] | None = element.fault
        if last and last[0] is finding:
            _, was_at, fault = last
            return fault if was_at == base else fault.moved(base - was_at)
        fault = self._placed(finding, None)
        if not finding.notes and all(own.path[:2] == finding.path[:2] for own in finding.causes):
            element.fault = finding, base, fault
        return fault

    def _placed(self, finding: Finding, note: Callable[[Cause], Note] | None) -> Diagnostic:
        start, end, written = self.place(finding.path, finding.on)
        notes = finding.notes
        if finding.causes:
            notes = (*map(note or self.note, finding.causes), *notes)
        message = finding.message if written else finding.if_absent or finding.message
        rule, fixes, path = finding.rule, finding.fixes, finding.path
        return Diagnostic(rule, message, start, end, notes, fixes, path, written, finding.level)


def anchor(node: Node, spec: Spec | None) -> tuple[int, int]:
    """Return the token that stands for a value: itself, its identifying value or its bracket."""
    if isinstance(node, Object) and isinstance(spec, RecordOf | Variants):
        identity = node.get(spec.identity if isinstance(spec, RecordOf) else spec.key.name)
        node = identity if isinstance(identity, Token) else node
    return node.start, node.end if isinstance(node, Token) else node.start + 1


def member_for(node: Object, step: str | int, spec: Spec | None) -> Member | None:
    """The member that the reader took for a key, which may be a misspelling of it."""
    member = node.member(str(step))
    if member is None and isinstance(spec, RecordOf) and not isinstance(node, CleanObject):
        unknown = (other for other in node.members if other.name not in spec.keys)
        return next((other for other in unknown if meant_key(other.name, spec) == step), None)
    return member


def _find(node: Node, root: RecordOf, path: Path, depth: int, part: Part) -> Place:
    """`node` is where the first `depth` steps of the path lead."""
    key: Token | None = None
    for step in path[depth:]:
        if isinstance(node, Object):
            member = node.member(str(step)) or member_for(node, step, spec_at(root, path[:depth]))
            key, inner = (member.key, member.value) if member else (None, None)
        else:
            key, inner = None, child(node, step)
        if inner is None:
            return *anchor(node, spec_at(root, path[:depth])), False
        node, depth = inner, depth + 1
    if key is not None and part != "whole" and (part == "key" or isinstance(node, Array)):
        node = key
    if part == "whole" or isinstance(node, Token):
        return node.start, node.end, True
    return *anchor(node, spec_at(root, path)), True
