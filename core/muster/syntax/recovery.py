"""Guesses about lost and stray brackets, from the text ahead and the containers that are open.

None of them fires on valid JSON, and none looks at the top-level object's members, so an
element parses the same wherever its array stands.
"""

import re

from muster.syntax.lexer import END, GLANCE, LITERAL, STRING, WORD, Lexer, Token
from muster.syntax.scanner import Scan, is_malformed, scan
from muster.syntax.tree import Array, Container, Object, Shape

_LONGEST_CLOSING_RUN = 32
_SCAN_EFFORT = 4
_CHARACTERS_FOR_A_TOKEN = 200
"""So many are scanned at C speed in the time that one token takes in Python."""
_THEN_KEY = re.compile(r'\s*+,?\s*"(\w*)"\s*:')
_THEN_OBJECT = re.compile(r"\s*+,?\s*(?=\{)")
_THEN_DOCUMENT = re.compile(r"[\s\[\]]*+\{")
_MORE_ITEMS = re.compile(r'\s*(?:\]|,\s*\{|,\s*"[^"\\]*"\s*[,\]])')


def closer_of(container: Container) -> str:
    return "}" if isinstance(container, Object) else "]"


class Recovery:
    def __init__(self, lexer: Lexer, stack: list[Container]) -> None:
        self._lexer = lexer
        self._stack = stack
        self._rest_is_json = False

    def starts_member(self, token: Token) -> bool:
        return token.kind in (STRING, WORD) and self._lexer.token(token.end).kind == ":"

    def lost_bracket_before(self, token: Token) -> bool:
        """Whether a value where an array belongs is the first item of one that lost its `[`."""
        if token.kind == "]" or self.is_brace_for_bracket(token):
            return True
        end = self.scan(token.start).end if token.kind == "{" else token.end
        return end is not None and self._glance(_MORE_ITEMS, end) is not None

    def is_brace_for_bracket(self, token: Token) -> bool:
        """Whether a `{` is followed by an item and not by a key."""
        if token.kind != "{":
            return False
        first = self._lexer.token(token.end)
        return first.kind == "{" or (
            first.kind == STRING and self._lexer.token(first.end).kind in (",", "]")
        )

    def is_bracket_for_brace(self, token: Token) -> bool:
        """Whether a `[` is followed by a key and not by an item."""
        return token.kind == "[" and self.starts_member(self._lexer.token(token.end))

    def is_stray_before_document(self, token: Token) -> bool:
        """Whether a square bracket stands before the top-level object, and none after it."""
        text = self._lexer.text
        return (
            token.kind in ("[", "]")
            and self._glance(_THEN_DOCUMENT, token.end) is not None
            and not text.rstrip().endswith("]")
        )

    def is_stray_among_items(self, token: Token) -> bool:
        """Whether a `[` in a top-level array is one too many, and would swallow the items."""
        if token.kind != "[" or self._lexer.token(token.end).kind != "{":
            return False
        text = self._lexer.text
        self._lexer.looked_to(len(text) + 1)
        self._rest_is_json = self._rest_is_json or not is_malformed('{"":[' + text[token.start :])
        if not self._rest_is_json:
            self._lexer.effort += (len(text) - token.start) // (5 * _CHARACTERS_FOR_A_TOKEN)
        return not self._rest_is_json

    def key_after(self, offset: int) -> str | None:
        """The key that comes next, with or without a comma before it."""
        found = self._glance(_THEN_KEY, offset)
        return None if found is None else found[1]

    def closes_early(self, closer: Token) -> bool:
        """Whether the innermost container plainly goes on after its closing bracket."""
        inner = self._stack[-1]
        if len(self._stack) == 1:
            following = self._lexer.token(closer.end)
            if following.kind == ",":
                following = self._lexer.token(following.end)
            return isinstance(inner, Object) and self.starts_member(following)
        if isinstance(inner, Object) and isinstance(self._stack[-2], Array):
            key = self.key_after(closer.end)
            return key is not None and inner.shape.knows(key) and inner.member(key) is None
        if isinstance(inner, Array) and isinstance(self._stack[-2], Object):
            found = self._glance(_THEN_OBJECT, closer.end)
            return found is not None and (
                len(self._stack) == 2 or self._fits(inner, self._lexer.token(found.end()))
            )
        return False

    def is_stray(self, closer: Token) -> bool:
        """Whether a closing bracket of the wrong kind is one too many, or follows a lost one."""
        if self._lexer.token(closer.end).kind not in ("}", "]", ",", END):
            return True
        closers, token = [], closer
        for _ in range(_LONGEST_CLOSING_RUN):
            if token.kind not in ("}", "]", ","):
                break
            if token.kind != ",":
                closers.append(token.kind)
            token = self._lexer.token(token.end)
        if self._lands(self._stack[:-1], closers, token):
            return False
        if self._lands(self._stack, closers[1:], token):
            return True
        # When in doubt, keep the top-level object open for as long as there is text.
        outer = self._stack[:-1] if token.kind == END else self._stack[1:-1]
        return all(closer_of(container) != closer.kind for container in outer)

    def is_stray_opener(self, brace: Token) -> bool:
        """Whether a `{` where a key belongs is one too many, or else follows a lost `}`."""
        inner, key = self._stack[-1], self._lexer.token(brace.end)
        if any(self._fits(container, brace) for container in self._stack[:-1]):
            return False
        if not isinstance(inner, Object) or not self.starts_member(key):
            return key.kind in (",", ":", "]")
        absent = inner.member(str(key.value)) is None
        return absent and (inner.shape.knows(key.value) or inner.shape.keys == {})

    def is_stray_before_value(self, token: Token) -> bool:
        """Whether a token after a colon is one too many, since the value comes after it."""
        if not (token.kind in (",", ":", "}", "]") or (token.unreadable and token.value == "")):
            return False
        following = self._lexer.token(token.end)
        return following.kind in (STRING, LITERAL, "{", "[") and not self.starts_member(following)

    def object_belongs_outside(self, token: Token, shape: Shape) -> bool:
        """Whether an object that has no place in the innermost array is an item of an outer one."""
        value = self.scan(token.start).value
        if not isinstance(value, dict) or value.keys() <= (shape.keys or {}).keys():
            return False
        return any(self._fits(container, token) for container in self._stack[:-1])

    def key_belongs_outside(self, key: Token) -> bool:
        return any(container.shape.knows(key.value) for container in self._stack[:-1])

    def key_ends_array(self, key: Token, item: Shape) -> bool:
        """Whether a key in an array follows a lost `]`, or else a lost `{`."""
        if len(self._stack) == 1:
            return False
        if item.keys is None:
            return True
        if not item.knows(key.value):
            return self.key_belongs_outside(key)
        owner = self._stack[-2]
        return (
            len(self._stack) > 2
            and isinstance(owner, Object)
            and owner.shape.knows(key.value)
            and owner.member(str(key.value)) is None
        )

    def _lands(self, stack: list[Container], closers: list[str], following: Token) -> bool:
        """Whether the closers match the stack, and what follows them suits where they lead."""
        depth = len(stack) - len(closers)
        if depth < 0 or [closer_of(container) for container in stack[depth:]] != closers[::-1]:
            return False
        return self._fits(stack[depth - 1], following) if depth else following.kind == END

    def _fits(self, container: Container, token: Token) -> bool:
        """Whether the token starts a member or an item that the container expects."""
        if isinstance(container, Object):
            return self.starts_member(token) and container.shape.knows(token.value)
        item = container.shape.item
        if item is None or item.accept is None:
            return token.kind == STRING and not self.starts_member(token)
        return token.kind == "{" and item.accept(self.scan(token.start).value) is not None

    def scan(self, start: int) -> Scan:
        """Read the value that starts here at C speed, and record the reach and the effort."""
        result = scan(self._lexer.text, start)
        self._lexer.looked_to(result.reach)
        self._lexer.effort += _SCAN_EFFORT + (result.reach - start) // _CHARACTERS_FOR_A_TOKEN
        return result

    def _glance(self, pattern: re.Pattern[str], offset: int) -> re.Match[str] | None:
        self._lexer.looked_to(offset + GLANCE)
        return pattern.match(self._lexer.text, offset, offset + GLANCE)
