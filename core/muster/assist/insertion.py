"""Where a completion goes, and the commas that it needs to leave correct JSON."""

import re
from typing import NamedTuple

from muster.syntax.cursor import Cursor
from muster.syntax.editing import space_before
from muster.syntax.lexer import END, STRING, Lexer, Token
from muster.syntax.tree import Array, Member, Node, Object, Path

_REST_OF_WORD = re.compile(r"[\w.-]*")
_EMPTY_OBJECT = re.compile(r"\{[\w.-]*(?: *\}|(?=\s*(?:[\]{,]|\Z)))")
_VALUE_ENDS = frozenset('"]}0123456789el')


class Insertion(NamedTuple):
    start: int
    end: int
    path: Path
    """Of the value to write; or, for a key, of its object."""
    is_key: bool
    member: Member | None
    """The member whose key or value is being written."""
    colon_follows: bool
    comma_after: bool
    comma_at: int | None
    """Where a comma is missing after what comes before."""


def insertion_for_brace(text: str, cursor: Cursor, offset: int) -> Insertion | None:
    """A "{" typed at the offset, between an array's items, is the start of a whole new item."""
    node, typed = cursor.containers[-1], _EMPTY_OBJECT.match(text, offset)
    if not isinstance(node, Array) or typed is None:
        return None
    before = space_before(text, offset)
    path = cursor.full_path if cursor.item is not None else (*cursor.path, 0)
    comma_after = Lexer(text).token(typed.end()).kind not in (",", "}", "]", END)
    comma_at = before if text[before - 1] in _VALUE_ENDS else None
    return Insertion(offset, typed.end(), path, False, None, False, comma_after, comma_at)


def insertion_at(text: str, cursor: Cursor, offset: int) -> Insertion | None:
    node, member, token = cursor.containers[-1], cursor.member, cursor.token
    current: Node | None = (member.value or member.key) if member else None
    if isinstance(node, Array) and cursor.item is not None:
        current = node.items[cursor.item]
    if token is None and isinstance(current, Token) and _runs_on(text, current, offset):
        token = current
    start, end = (offset, offset) if token is None else _typed_span(text, token, offset)
    if token is not None and token.kind == STRING and not token.unreadable and offset == end:
        return None  # The closing quote was just typed.
    before = space_before(text, start)
    previous = text[before - 1 : before]
    is_key = isinstance(node, Object) and previous != ":"
    if start <= node.start or (token is None and _in_comment(text, current or node, offset)):
        return None
    if token is None and member is not None:
        if is_key and before == member.key.end:
            return None  # Between a key and its colon.
        if not is_key and member.value is not None:
            if not isinstance(member.value, Token) or member.value.start < offset:
                return None
            end = member.value.end  # In the space before a value, which is then replaced.
    path = cursor.path if is_key else cursor.full_path
    if isinstance(node, Array) and token is None:
        path = (*cursor.path, len(node.items))
    following = Lexer(text).token(end).kind
    return Insertion(
        start,
        end,
        path,
        is_key,
        member if token is not None or not is_key else None,
        colon_follows=following == ":",
        comma_after=following not in (",", ":", "}", "]", END),
        comma_at=before if previous in _VALUE_ENDS else None,
    )


def _runs_on(text: str, token: Token, offset: int) -> bool:
    """An unclosed string is taken to end before its trailing spaces, where the cursor may be."""
    unclosed = token.unreadable and text.startswith('"', token.start)
    return unclosed and offset > token.end and not text[token.end : offset].strip(" ")


def _typed_span(text: str, token: Token, offset: int) -> tuple[int, int]:
    if token.unreadable and text.count('"', token.start, token.end) > 2:
        # A string typed right before another one has run into it.
        rest = _REST_OF_WORD.match(text, max(offset, token.start + 1))
        return token.start, rest.end() if rest else offset
    return token.start, max(token.end, offset)


def _in_comment(text: str, previous: Node, offset: int) -> bool:
    gap = text[previous.end if previous.end <= offset else previous.start : offset]
    return "//" in gap.rpartition("\n")[2] or gap.rfind("/*") > gap.rfind("*/")
