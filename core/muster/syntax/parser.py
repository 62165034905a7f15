"""A JSON parser that reads on after a slip, and reports each slip once.

It reports a slip if and only if the text is not strict JSON. Objects that their shape accepts
are skipped at C speed, and the items of top-level arrays are reused from earlier parses.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import repeat
from operator import attrgetter

from msgspec import Struct

from muster.syntax.elements import Element, Items, Run
from muster.syntax.lexer import END, STRING, WORD, Damage, Token
from muster.syntax.punctuation import DEEPEST, SCALARS, VALUES, Punctuation
from muster.syntax.recovery import GLANCE
from muster.syntax.scanner import lost_nothing, nests_within, scan, scan_row
from muster.syntax.shape import ANYTHING, Shape
from muster.syntax.slip import Slip
from muster.syntax.stream import MOST_SLIPS
from muster.syntax.tree import Array, Container, Member, Node, Object
from muster.wording.words import quote

CleanItems = Mapping[str, Sequence[tuple[int, object]]]
"""For a text known to be clean: the length and value of each top-level array's items, by key."""

_BRACKETS = re.compile(r'([\[{]+)|([\]}]+)|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_SEPARATOR = re.compile(r"[ \t\r\n]*,?[ \t\r\n]*")


class Parse(Struct):
    root: Node | None
    slips: list[Slip]
    """Those outside the runs. Each element keeps its own."""
    runs: list[Run]
    adrift: bool
    """Whether any bracket had to be guessed."""


def parse(
    text: str, shape: Shape, reusable: Sequence[Run] = (), clean: CleanItems | None = None
) -> Parse:
    return _Parser(text, 0, [], reusable, clean).read_document(shape)


def _expand(text: str, depth: int, node: Object) -> list[Member]:
    parser = _Parser(text, node.start, [Array(0, ANYTHING)] * depth)
    parser.trusting = True
    return parser.read_object(node.shape).members


def _parse_item(text: str, stack: list[Container], run: Run, index: int) -> Node:
    start, element = run.starts[index], run.elements[index]
    if element.value is None:
        return _Parser(text, start, list(stack)).read_item(run.shape)
    node = Object(start, run.shape)
    node.skip(start + element.length, element.value, partial(_expand, text, len(stack)))
    return node


class _Parser(Punctuation):
    def __init__(
        self,
        text: str,
        offset: int,
        stack: list[Container],
        reusable: Sequence[Run] = (),
        clean: CleanItems | None = None,
    ) -> None:
        super().__init__(text, offset, stack)
        self._reusable = reusable
        self._clean = clean or {}
        self._runs: list[Run] = []
        self.trusting = False
        """The text is inside an object that was accepted, so nothing in it needs checking."""

    # Productions

    def read_document(self, shape: Shape) -> Parse:
        while self._token.kind in (WORD, ",", ":", "}", "]") and not self._at_member():
            self._skip_stray()
        root = None
        if self._token.kind == END:
            self._report("The file holds no JSON; it should start with {.", 0, 0)
        else:
            root = self.read_object(shape) if self._at_member() else self._value(shape)
        self._adrift |= any(any(map(attrgetter("damage"), run.elements)) for run in self._runs)
        if self._token.kind != END:
            self._report_at(self._token, "The JSON has ended, so nothing more may follow.")
            if isinstance(root, Object) and (self._adrift or self._token.kind in (",", "}", "]")):
                root.damage = Damage.BRACKETS
        return Parse(root, self._slips, self._runs, self._adrift)

    def read_object(self, shape: Shape) -> Object:
        node = Object(self._token.start, shape)
        opener = self._open(node, "{")
        members = node.members
        while not self._closes(node, opener):
            token = self._token
            if token.kind == "{" and self._recovery.is_stray_opener(token):
                self._skip_stray()
                continue
            # An object that lost its brace takes at least its first key, or nothing would advance.
            if token is not opener and self._ends_object(token, shape):
                self._unclosed(node, opener)
                break
            if token.kind in SCALARS:
                members.append(self._member(shape))
                self._separator()
            elif token.kind in ("{", "["):
                self._report_at(token, "A key belongs before this value.", Damage.BRACKETS)
                self._value(ANYTHING)
                self._separator()
            else:
                self._skip_stray()
        self._stack.pop()
        return node

    def _member(self, shape: Shape) -> Member:
        member = Member(self._key())
        child = shape.child(member.name)
        if (
            self._token.kind != ":"
            and self._lexer.token(self._token.end).kind == ":"
            and self._token.kind not in SCALARS
        ):
            self._skip_stray()
        self._take_for(":")
        if self._token.kind == ":":
            member.colon = self._token.start
            self._advance()
            if self._recovery.is_stray_before_value(self._token):
                self._skip_stray()
        else:
            message = f"A colon and a value belong after the key {quote(member.name)}."
            self._report_at(member.key, message, Damage.TOKEN)
            if self._token.kind == "{" and child.keys is None:
                return member
        token = self._token
        if self._at_member():
            if child.keys is not None and not shape.knows(token.value):
                member.value = self.read_object(child)
        elif (token.kind == "[" and len(self._stack) == 1) or (
            child.item is not None
            and token.kind in ("{", "]", STRING)
            and self._recovery.lost_bracket_before(token)
        ):
            member.value = self._array(child, member.name)
        elif token.kind in VALUES:
            member.value = self._value(child)
        if member.value is None:
            message = f"The key {quote(member.name)} has no value."
            self._report_at(member.key, message, Damage.TOKEN)
        return member

    def _key(self) -> Token:
        key = self._token
        complete = self._lexer.token(key.end).kind == ":"
        if key.kind != STRING and (complete or key.slip is None):
            word = self._text[key.start : key.end]
            message = f"A key goes in double quotes, as in {quote(word)}."
            slip = Slip("syntax", message, key.start, key.end, f'"{word}"')
            key = self._token = Token(STRING, key.start, key.end, word, slip, not complete)
        elif complete and not key.unreadable:
            self._quiet = False
        self._advance()
        return key

    def _array(self, shape: Shape, key: str | None = None) -> Array:
        node = Array(self._token.start, shape)
        item_shape = shape.item or ANYTHING
        opener = self._open(node, "[")
        if key is not None and len(self._stack) == 2:
            node.items = self._top_level_items(node, opener, item_shape, key)
        else:
            items: list[Node] = []
            node.items, tried_to = items, 0
            while self._at_item(node, opener, item_shape):
                if self._token.kind == "{" and self._token.start >= tried_to:
                    tried_to = self._skip_clean_items(item_shape, items)
                    if self._token.start == tried_to:
                        tried_to += 1
                        continue
                items.append(self.read_item(item_shape))
                self._separator()
        self._stack.pop()
        return node

    def _skip_clean_items(self, shape: Shape, items: list[Node]) -> int:
        """Take a row of objects in one step, if all are clean. Gives the offset after the row."""
        if shape.accept is None and not self.trusting:
            return len(self._text)
        first = self._token.start
        spans, values, after, reach = scan_row(self._text, first)
        self._lexer.looked_to(reach)
        accepted = spans and self._accept(shape, values, first, spans[-1][1])
        if not accepted:
            return after + 1
        items += map(self._skipped, repeat(shape), spans, accepted)
        self._quiet = False
        self._go_to(after)
        return after

    def _skipped(self, shape: Shape, span: tuple[int, int], accepted: object) -> Object:
        node = Object(span[0], shape)
        node.skip(span[1], accepted, partial(_expand, self._text, len(self._stack)))
        return node

    def read_item(self, shape: Shape) -> Node:
        return self.read_object(shape) if self._at_member() else self._value(shape)

    def _value(self, shape: Shape) -> Node:
        token = self._token
        if token.kind in SCALARS:
            self._advance()
            return token
        if len(self._stack) >= DEEPEST:
            return self._too_deep()
        if token.kind == "[":
            return self._array(shape)
        if not self._stack:
            return self.read_object(shape)
        return self._nested_object(shape)

    def _nested_object(self, shape: Shape) -> Object:
        start = self._token.start
        result = scan(self._text, start)
        self._lexer.looked_to(result.reach)
        malformed = result.malformed
        if result.end is not None:
            # An object followed by one of its own keys was perhaps closed too early.
            goes_on = isinstance(self._stack[-1], Array) and shape.knows(
                self._recovery.key_after(result.end)
            )
            if not goes_on and (accepted := self._accept(shape, [result.value], start, result.end)):
                self._quiet = False
                self._go_to(result.end)
                return self._skipped(shape, (start, result.end), accepted[0])
            malformed = self._lexer.token(result.end).kind == END
        outer, self._malformed = self._malformed, malformed
        node = self.read_object(shape)
        self._malformed = outer
        return node

    def _accept(
        self, shape: Shape, values: list[object], start: int, end: int
    ) -> Sequence[object] | None:
        if self.trusting:
            return values
        if not lost_nothing(values, self._text[start:end]):
            return None
        if shape.accept is None:
            return values if nests_within(values, DEEPEST - len(self._stack) + 1) else None
        return shape.accept(values)

    def _too_deep(self) -> Token:
        start, end, depth = self._token.start, len(self._text), 0
        for found in _BRACKETS.finditer(self._text, start):
            depth += len(found[1] or "") - len(found[2] or "")
            if depth <= 0:
                end = found.end() + depth
                break
        message = f"This is nested more than {DEEPEST} levels deep, the most that the engine reads."
        self._slips.append(Slip("too-deep", message, start, start + 1))
        self._quiet = depth > 0
        self._go_to(end)
        return Token(WORD, start, end, "", unreadable=True)

    # Top-level arrays

    def _top_level_items(self, node: Array, opener: Token, shape: Shape, key: str) -> Items:
        run = Run(shape, [], [])
        self._runs.append(run)
        stack: list[Container] = [Object(0, self._stack[0].shape), Array(0, node.shape)]
        items = Items(run, partial(_parse_item, self._text, stack))
        self._take_clean(run, self._clean.get(key, ()))
        while True:
            if self._reuse(run):
                continue
            self._lexer.reach = 0
            self._lexer.token(self._token.start)
            if not self._at_item(node, opener, shape):
                return items
            items.keep(len(items), self._element(run, stack))
            if len(items) > MOST_SLIPS and run.elements[-1].slips:
                self._give_up()

    def _element(self, run: Run, stack: list[Container]) -> Node:
        """Parse an item apart from all that came before it, so that the result can be reused."""
        start = self._token.start
        outer = self._slips, self._stack[:], self._adrift, self._stumbles
        self._slips, self._quiet, self._adrift, self._stumbles = [], False, False, 0
        self._stack[:] = stack
        node = self.read_item(run.shape)
        self._separator()
        accepted = node.accepted if isinstance(node, Object) else None
        element = Element(
            node.end - start, self._token.start - start, self._lexer.reach - start, accepted
        )
        element.slips = [slip.moved(-start) for slip in self._slips]
        element.damage = Damage.BRACKETS if self._adrift else Damage.NONE
        element.quiet = self._quiet
        run.append(start, element)
        self._slips, self._stack[:], self._adrift, self._stumbles = outer
        return node

    def _reuse(self, run: Run) -> bool:
        start = self._token.start
        later = bisect_left(self._reusable, start, key=lambda old: old.starts[-1])
        if later == len(self._reusable) or self._reusable[later].shape is not run.shape:
            return False
        old = self._reusable[later]
        first = bisect_left(old.starts, start)
        if old.starts[first] != start:
            return False
        room = MOST_SLIPS - len(run.starts)
        if room <= 0:
            return False  # From here on, each element is looked at in case it is time to give up.
        run.extend(old.part(first, first + room))
        self._resume_after(run)
        return True

    def _take_clean(self, run: Run, clean: Sequence[tuple[int, object]]) -> None:
        start = self._token.start
        for length, value in clean:
            separator = _SEPARATOR.match(self._text, start + length)
            assert separator is not None
            stride = separator.end() - start
            run.append(start, Element(length, stride, stride + GLANCE, value))
            start += stride
        if clean:
            self._resume_after(run)

    def _resume_after(self, run: Run) -> None:
        last = run.elements[-1]
        self._go_to(run.starts[-1] + last.stride)
        self._previous_end = run.starts[-1] + last.length
        self._quiet = last.quiet
