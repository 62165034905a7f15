"""A JSON parser that reads on after a slip, and reports each slip once.

Unless it stops early, it reports a slip if and only if the text is not strict JSON. Objects that
their shape accepts are skipped at C speed, and the items of top-level arrays are reused from
earlier parses.

    document = value
    value    = object | array | string | number | true | false | null
    object   = "{" [member {"," member}] "}"
    member   = string ":" value
    array    = "[" [value {"," value}] "]"
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate

from muster.syntax.clean import CleanObject, clean_element
from muster.syntax.elements import Element, Items, Parse, Run
from muster.syntax.lexer import END, LITERAL, STRING, WORD, Damage, Slip, Token
from muster.syntax.punctuation import SCALARS, VALUES, Punctuation
from muster.syntax.scanner import DEEPEST, lost_nothing, scan
from muster.syntax.stream import MOST_EFFORT, MOST_EFFORT_IN_ONE, MOST_ITEMS
from muster.syntax.tree import ANYTHING, Accept, Array, Container, Member, Node, Object, Shape
from muster.wording import quote

_SHAPE_EFFORT = 10
"""What it takes, in tokens, to have a shape judge an object or look for a misspelt key."""
_BRACKETS = re.compile(r'([\[{]+)|([\]}]+)|"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_GROUPED_DIGITS = re.compile(r"(?:,[0-9]+)+(?=\s*[,}\r\n])")
_LONGEST_GROUPING = 16


def parse(text: str, shape: Shape, reusable: Sequence[Run] = ()) -> Parse:
    return _Parser(text, 0, [], reusable).read_document(shape)


def _parse_element(text: str, stack: list[Container], run: Run, index: int) -> Node:
    if run.values[index] is not None:
        return clean_element(text, run, index)
    return _Parser(text, run.starts[index], list(stack)).read_item(run.shape)


def _accepted(accept: Accept, value: object, source: str) -> object | None:
    accepted = accept(value)
    return accepted if accepted is not None and lost_nothing(value, source) else None


@lru_cache(maxsize=512)
def _accepted_part(accept: Accept, source: str) -> object | None:
    """A keystroke in a unit leaves all its groups and options but one as they were."""
    return _accepted(accept, scan(source, 0).value, source)


class _Parser(Punctuation):
    def __init__(
        self, text: str, offset: int, stack: list[Container], reusable: Sequence[Run] = ()
    ) -> None:
        super().__init__(text, offset, stack)
        self._reusable = reusable
        self._runs: list[Run] = []
        self._effort_left = MOST_EFFORT

    # Productions

    def read_document(self, shape: Shape) -> Parse:
        while self._token.kind in (WORD, ",", ":", "}", "]") and not self._at_member():
            self._skip_stray()
        while self._recovery.is_stray_before_document(self._token):
            self._skip_stray()
            self._quiet = True
        root: Node | None = None
        if self._token.kind == END:
            self._report("The file holds no JSON; it should start with {.", 0, 0)
        elif self._at_member() or self._recovery.is_bracket_for_brace(self._token):
            root = self.read_object(shape)
        else:
            root = self._value(shape)
        self._guessed_bracket |= any(
            element.guessed_bracket for run in self._runs for _, _, element in run.faulty()
        )
        if self._token.kind != END:
            self._report_at(self._token, "The JSON has ended, so nothing more may follow.")
            if isinstance(root, Object) and (
                self._guessed_bracket or self._token.kind in (",", "}", "]")
            ):
                root.damage = Damage.BRACKETS
        return Parse(root, self._slips, self._runs, self._guessed_bracket)

    def read_object(self, shape: Shape) -> Object:
        node = Object(self._token.start, shape)
        opener = self._open(node, "{")
        members = node.members
        while not self._closes(node, opener):
            token = self._token
            if len(members) == MOST_ITEMS:
                self._stop()
                continue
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
        member = Member(key := self._key(), str(key.value))
        child = shape.child(member.name)
        if shape.keys and member.name not in shape.keys:
            self._lexer.effort += _SHAPE_EFFORT
        # Punctuation between a key and its colon, as in `"points", : 5`.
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
            # Another key follows at once: either the value is missing, or its `{` is.
            if child.keys is not None and not shape.knows(token.value):
                member.value = self.read_object(child)
        elif (
            child.item is not None
            and token.kind in ("{", "]", STRING)
            and self._recovery.lost_bracket_before(token)
        ):
            member.value = self._array(child)
        elif token.kind in VALUES:
            self._take_digits_after_comma()
            member.value = self._value(child)
        if member.value is None:
            message = f"The key {quote(member.name)} has no value."
            self._report_at(member.key, message, Damage.TOKEN)
        return member

    def _take_digits_after_comma(self) -> None:
        """Read `1,500` as one number. No key can start with a digit, so this is never JSON."""
        token = self._token
        if type(token.value) is not int:
            return
        self._lexer.looked_to(token.end + _LONGEST_GROUPING + 1)
        if found := _GROUPED_DIGITS.match(self._text, token.end, token.end + _LONGEST_GROUPING):
            written = self._text[token.start : found.end()]
            is_whole = token.value > 0 and all(
                len(digits) == 3 for digits in written.split(",")[1:]
            )
            plain = written.replace(",", "") if is_whole else None
            message = f"A number has no comma; write {plain or 'a whole number in plain digits'}."
            slip = Slip("syntax", message, token.start, found.end(), plain)
            self._token = Token(
                LITERAL, token.start, found.end(), int(plain or 0), slip, not is_whole
            )

    def _key(self) -> Token:
        """The current token as a key, even if it has lost its quotes."""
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

    def _array(self, shape: Shape) -> Array:
        is_top_level = len(self._stack) == 1 and isinstance(self._stack[0], Object)
        node = Array(self._token.start, shape if shape.item else ANYTHING)
        item_shape = shape.item or ANYTHING
        opener = self._open(node, "[")
        if is_top_level and shape.item:
            node.items = self._top_level_items(node, opener, item_shape)
        else:
            items: list[Node] = []
            node.items = items
            while self._at_item(node, opener, item_shape):
                if len(items) == MOST_ITEMS:
                    self._stop()
                else:
                    items.append(self.read_item(item_shape))
                    self._separator()
        self._stack.pop()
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
        if not self._stack or shape.accept is None:
            return self.read_object(shape)
        return self._record(shape, shape.accept)

    def _record(self, shape: Shape, accept: Accept) -> Object:
        """An object that is taken whole if the shape accepts it, and otherwise token by token."""
        start = self._token.start
        scan = self._recovery.scan(start)
        malformed = scan.malformed
        if scan.end is not None:
            # An object followed by one of its own keys was perhaps closed too early.
            goes_on = isinstance(self._stack[-1], Array) and shape.knows(
                self._recovery.key_after(scan.end)
            )
            source = self._text[start : scan.end]
            if goes_on:
                accepted = None
            elif len(self._stack) > 2:
                accepted = _accepted_part(accept, source)
            else:
                accepted = _accepted(accept, scan.value, source)
            if accepted is not None:
                self._quiet = False
                self._go_to(scan.end)
                return CleanObject(self._text, start, scan.end, shape, accepted)
            malformed = self._lexer.token(scan.end).kind == END
        self._lexer.effort += _SHAPE_EFFORT
        outer, self._malformed = self._malformed, malformed
        node = self.read_object(shape)
        self._malformed = outer
        return node

    def _too_deep(self) -> Token:
        """Skip a container that is nested too deep, by counting brackets."""
        start, end, depth = self._token.start, len(self._text), 0
        for found in _BRACKETS.finditer(self._text, start):
            depth += len(found[1] or "") - len(found[2] or "")
            if depth <= 0:
                end = found.end() + depth
                break
            self._lexer.effort += 1
            if self._lexer.effort > MOST_EFFORT_IN_ONE:
                break
        message = f"This is nested more than {DEEPEST} levels deep, the most that the engine reads."
        self._slips.append(Slip("too-deep", message, start, start + 1))
        self._quiet = depth > 0
        self._go_to(end)
        return Token(WORD, start, end, "", unreadable=True)

    # Top-level arrays

    def _top_level_items(self, node: Array, opener: Token, shape: Shape) -> Items:
        run = Run(shape)
        self._runs.append(run)
        stack: list[Container] = [Object(0, self._stack[0].shape), Array(0, node.shape)]
        items = Items(run, partial(_parse_element, self._text, stack))
        while True:
            if self._reuse(run):
                continue
            # The next element's reach starts afresh, with the token that has already been read.
            self._lexer.reach = 0
            self._lexer.token(self._token.start)
            if not self._at_item(node, opener, shape):
                self._effort_left -= len(items) * _SHAPE_EFFORT  # Its key may be repeated.
                return items
            if len(items) == MOST_ITEMS or self._effort_left <= 0:
                self._stop()
            elif self._recovery.is_stray_among_items(self._token):
                self._skip_stray()
            else:
                items.keep(len(items), self._element(run, stack))

    def _element(self, run: Run, stack: list[Container]) -> Node:
        """Parse an item apart from all that came before it, so that the result can be reused."""
        start, lexer = self._token.start, self._lexer
        outer = self._slips, self._stack[:], self._guessed_bracket, lexer.effort
        self._slips, self._quiet, self._guessed_bracket, lexer.effort = [], False, False, 0
        self._stack[:] = stack
        node = self.read_item(run.shape)
        accepted = node.accepted if isinstance(node, Object) else None
        self._separator()
        element = Element(node.end - start, self._token.start - start, lexer.reach - start)
        element.slips = [slip.moved(-start) for slip in self._slips]
        element.guessed_bracket = self._guessed_bracket
        element.quiet, element.stopped = self._quiet, self._stopped
        is_clean = accepted is not None and not (element.slips or element.guessed_bracket)
        effort = 0 if is_clean else max(lexer.effort, 1)
        run.extend(Run(run.shape, [start], [element], [accepted], [effort], element.reach))
        self._effort_left -= effort
        self._slips, self._stack[:], self._guessed_bracket, lexer.effort = outer
        return node

    def _reuse(self, run: Run) -> bool:
        """Take over an earlier parse's elements from here on, if there are any."""
        start = self._token.start
        later = bisect_left(self._reusable, start, key=lambda old: old.starts[-1])
        if later == len(self._reusable) or self._reusable[later].shape is not run.shape:
            return False
        old = self._reusable[later]
        first = bisect_left(old.starts, start)
        if old.starts[first] != start:
            return False
        # No more than a fresh parse would read before it stopped.
        efforts = old.efforts[first : first + MOST_ITEMS - len(run.starts)]
        if sum(efforts) >= self._effort_left:
            del efforts[bisect_left([*accumulate(efforts, initial=0)], self._effort_left) :]
        if not efforts:
            return False
        run.extend(old.part(first, first + len(efforts)))
        self._effort_left -= sum(efforts)
        last = run.elements[-1]
        self._go_to(run.starts[-1] + last.stride)
        self._previous_end = run.starts[-1] + last.length
        self._quiet, self._stopped = last.quiet, last.stopped
        return True
