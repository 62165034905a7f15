"""From edits of a model's paths to edits of the text, in the file's own style."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import assert_never

from msgspec.structs import replace

from muster.model.fields import Record
from muster.model.schema import RecordOf, Variants, spec_at, to_dict
from muster.reading.document import Reading
from muster.reading.kinds import SPECS
from muster.reading.locating import member_for
from muster.rules.diagnostics import Diagnostic
from muster.rules.fix import Append, Insert, PathEdit, Remove, RenameKey, Retype, Set, value_at
from muster.syntax.editing import ContainerEdit, replace_span
from muster.syntax.lexer import Token
from muster.syntax.style import Style
from muster.syntax.text import Edit, apply_edits
from muster.syntax.tree import Array, Node, Object, Path, child

InnerEdit = Set | Append | Remove
Removed = set[int]


def text_edits(
    reading: Reading, edits: Iterable[PathEdit], fault: Diagnostic | None = None
) -> list[Edit]:
    """In the order of the text. `fault` is the one whose marked text a `Retype` replaces."""
    patcher = _Patcher(reading)
    for edit in edits:
        match edit:
            case Set():
                patcher.set(edit.path, _as_data(edit.value))
            case Append():
                patcher.append(edit.path, _as_data(edit.value))
            case Insert():
                patcher.insert(edit.path, _as_data(edit.value))
            case Remove():
                patcher.remove(edit.path, edit.shadowed)
            case RenameKey():
                patcher.rename(edit.path, edit.name)
            case Retype():
                assert fault is not None
                patcher.edits.append(Edit(fault.start, fault.end, edit.text))
            case _:
                assert_never(edit)
    return sorted(patcher.finish(), key=lambda edit: edit[:2])


def _as_data(value: object) -> object:
    if isinstance(value, Record):
        return to_dict(value)
    return list(map(_as_data, value)) if isinstance(value, tuple | list) else value


class _Patcher:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._text = reading.text.content
        self._style = Style.of(self._text)
        self._spec = SPECS[reading.kind or "catalogue"]
        self.edits: list[Edit] = []
        self._containers: dict[int, ContainerEdit] = {}
        """By their offsets. The commas depend on all that is added to and removed from one."""
        self._rewritten: dict[tuple[int, int], dict[str, object]] = {}
        """The new content of each span that holds `null` or `[]` where an object belongs."""
        self._numbered: dict[Path, tuple[Removed, list[object]]] = {}
        """What is removed from and added to each array that is written as an object."""

    def set(self, path: Path, value: object) -> None:
        start, end, written = self._reading.locator.place(path, "whole")
        if written:
            self.edits.append(replace_span(self._text, start, end, value, self._style))
        else:
            self._pending(path[:-1])[str(path[-1])] = value

    def append(self, path: Path, value: object) -> None:
        node = self._node(path)
        if isinstance(node, Array):
            self._container(node, path).new_items.append((len(node.items), value))
        elif isinstance(node, Object) and node.members:  # The engine reads {"0": …} as an array.
            self._numbered.setdefault(path, (set(), []))[1].append(value)
        else:
            holder, name = self._pending(path[:-1]), str(path[-1])
            items = holder.get(name)
            holder[name] = [*items, value] if isinstance(items, list) else [value]

    def insert(self, path: Path, value: object) -> None:
        node = self._node(path[:-1])
        if isinstance(node, Array):
            self._container(node, path[:-1]).new_items.append((int(path[-1]), value))
        else:
            self.append(path[:-1], value)

    def remove(self, path: Path, shadowed: bool) -> None:
        node, step = self._node(path[:-1]), path[-1]
        if isinstance(node, Array):
            if isinstance(step, str) and path[-2] == "options":
                self._pending(path[:-1]).pop(step, None)
            else:
                self._container(node, path[:-1]).removed.add(int(step))
        elif isinstance(node, Object):
            found = [index for index, member in enumerate(node.members) if member.name == str(step)]
            self._container(node, path[:-1]).removed.update(found[:-1] if shadowed else found)
            if isinstance(step, int):
                self._numbered.setdefault(path[:-1], (set(), []))[0].add(step)

    def rename(self, path: Path, name: str) -> None:
        node = self._node(path[:-1])
        if isinstance(node, Array):
            counts = self._pending(path[:-1])
            renamed = {name if key == path[-1] else key: count for key, count in counts.items()}
            counts.clear()
            counts.update(renamed)
        # An ignored repeat that was left behind would start to count.
        for member in node.members if isinstance(node, Object) else ():
            if member.name == str(path[-1]):
                self.edits.append(Edit(member.key.start, member.key.end, f'"{name}"'))

    def finish(self) -> Iterator[Edit]:
        for path, (removed, added) in self._numbered.items():
            self._renumber(path, removed, added)
        yield from self.edits
        for container in self._containers.values():
            yield from container.edits(self._text, self._style)
        for (start, end), members in self._rewritten.items():
            yield replace_span(self._text, start, end, members, self._style)

    def _renumber(self, path: Path, removed: Removed, added: list[object]) -> None:
        """Leave no gap in an array that is written as {"0": …}."""
        node = self._node(path)
        assert isinstance(node, Object)
        kept = sorted(set(range(len({member.name for member in node.members}))) - removed)
        for new, old in enumerate(kept):
            if new != old:
                self.rename((*path, old), str(new))
        container = self._container(node, path)
        container.new_members |= {str(new): value for new, value in enumerate(added, len(kept))}

    def _pending(self, path: Path) -> dict[str, object]:
        """Where to put the new members of the object at a path, which may itself be new."""
        node = self._node(path)
        if isinstance(node, Object):
            return self._container(node, path).new_members
        if node is not None:
            # Options written as an array are keyed by position.
            items = node.items if isinstance(node, Array) else ()
            counts: dict[str, object] = {
                str(index): item.value
                for index, item in enumerate(items)
                if isinstance(item, Token)
            }
            return self._rewritten.setdefault((node.start, node.end), counts)
        members = self._pending(path[:-1]).setdefault(str(path[-1]), {}) if path else {}
        assert isinstance(members, dict)
        return members

    def _container(self, node: Object | Array, path: Path) -> ContainerEdit:
        spec = spec_at(self._spec, path)
        order = list(spec.keys) if isinstance(spec, RecordOf | Variants) else []
        return self._containers.setdefault(node.start, ContainerEdit(node, order))

    def _node(self, path: Path) -> Node | None:
        node = self._reading.root
        for depth, step in enumerate(path):
            if isinstance(node, Object):
                member = member_for(node, step, spec_at(self._spec, path[:depth]))
                node = member.value if member else None
            else:
                node = child(node, step)
        return node


class CopyPatcher:
    """Edits records that have many copies, and parses each distinct text only once."""

    def __init__(self) -> None:
        self._texts: dict[int, tuple[object, str]] = {}
        """Each record with its text, by its `id`. In clean files, one object has one text."""
        self._edits: dict[object, Edit] = {}
        """One edit that holds all those of a record, counted from its start."""

    def text_edits(
        self, reading: Reading, inside: Mapping[tuple[Path, ...], Sequence[InnerEdit]]
    ) -> Iterator[Edit]:
        """`inside` has edits for the copies that are one object, with paths from each copy."""
        content, style = reading.text.content, Style.of(reading.text.content)
        known = self._texts if reading.parsed is None else {}
        for copies, edits in inside.items():
            record = value_at(reading.model, copies[0])
            _, text = known.get(id(record), (None, ""))
            # A search finds them sooner than a parse, unless other records have their text too.
            starts = {text: list(_occurrences(text, content))}
            paths = {text: copies[0]}
            if len(starts[text]) != len(copies):
                starts = {}
                for path in copies:
                    start, end, _ = reading.locator.place(path, "whole")
                    starts.setdefault(text := content[start:end], []).append(start)
                    paths[text], known[id(record)] = path, (record, text)
            for text in starts:
                if (key := (style, text, tuple(edits))) not in self._edits:
                    self._edits[key] = _as_one(reading, paths[text], edits)
                yield from map(partial(_moved, self._edits[key]), starts[text])


def _occurrences(text: str, content: str) -> Iterator[int]:
    start = -len(text)
    while text and (start := content.find(text, start + len(text))) >= 0:
        yield start


def _as_one(reading: Reading, path: Path, edits: Iterable[InnerEdit]) -> Edit:
    own = text_edits(reading, (replace(edit, path=path + edit.path) for edit in edits))
    start, end = own[0].start, max(edit.end for edit in own)
    text = apply_edits(reading.text.content[start:end], [_moved(edit, -start) for edit in own])
    return _moved(Edit(start, end, text), -reading.locator.place(path, "whole")[0])


def _moved(edit: Edit, distance: int) -> Edit:
    return Edit(edit.start + distance, edit.end + distance, edit.text)
