"""Where a completion goes, the commas that it needs, and a layout like its neighbours'.

The lines after the first are indented from the line that it is put in, as editors expect of a
snippet.
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from muster.syntax.cursor import Cursor, starts_of
from muster.syntax.editing import margin_at, space_before
from muster.syntax.lexer import END, STRING, Lexer, Token
from muster.syntax.style import Style
from muster.syntax.text import LINE_BREAK
from muster.syntax.tree import Array, Member, Node, Object, Path

_REST_OF_WORD = re.compile(r"[\w.-]*")
_EMPTY_OBJECT = re.compile(r"\{[\w.-]*(?: *\}|(?=\s*(?:[\]{,]|\Z)))")
_KEY = r'\s*"[^"\n]*"\s*:'
_BEFORE_KEY = re.compile(r"\{" + _KEY)
_AMONG_KEYS = re.compile(rf"\{{[\w.-]*(?: *\}}\s*,?|\s*,)(?:{_KEY}|\s*\}})")
_VALUE_ENDS = frozenset('"]}0123456789el')
_NEIGHBOURS_TRIED = 3
"""This many are enough to get past the item that is being typed."""


class Insertion(NamedTuple):
    start: int
    end: int
    path: Path
    """The path of the value to write or, for a key, of its object."""
    is_key: bool
    member: Member | None
    """The member whose key or value is being written."""
    colon_follows: bool
    comma_after: bool
    comma_at: int | None
    """Where a comma is missing after what comes before."""


def is_stray_brace(text: str, offset: int, just_typed: bool) -> bool:
    """Tell whether a "{" stands among an object's keys, where nothing after it can make JSON.

    The parser takes such a brace for the start of the next item, so only the text can tell.
    """
    before = space_before(text, offset)
    previous = text[before - 1 : before]
    if previous in (":", ""):
        return text.startswith("{{", offset)
    if just_typed and _BEFORE_KEY.match(text, offset):
        return True
    return previous not in ",[}" or _AMONG_KEYS.match(text, offset) is not None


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


class Layout(NamedTuple):
    style: Style
    spread: bool | None = None
    """Whether the neighbours have a line for each key. None if there are no neighbours."""
    before: str = ""
    after: str = ""
    """The line breaks that put an item on lines of its own."""
    margin: str = ""

    def write(self, value: object) -> str:
        return self.style.write(value, None if self.style.is_one_line else self.margin, self.spread)

    def snippet(self, value: object) -> str:
        margin = None if self.style.is_one_line else self.margin
        return self.style.snippet(value, margin, self.spread)


def item_layout(text: str, style: Style, array: Array, place: Insertion) -> Layout:
    """Return the layout for a new object in an array."""
    if style.is_one_line:
        return Layout(style)
    neighbour = _neighbour(array, place.start)
    if neighbour is None:
        spreads, has_own_lines = None, True
    else:
        spreads = margin_at(text, neighbour.members[0].start) is not None
        has_own_lines = margin_at(text, neighbour.start) is not None
    if not has_own_lines:
        return Layout(style, spreads)

    is_first = text[space_before(text, place.start) - 1] == "["
    starts_line = margin_at(text, place.start) is not None
    margin = style.indent if is_first and not starts_line else ""
    before = "" if starts_line else style.newline + margin
    following = text[place.end : place.end + 2].lstrip(" ")[:1]
    after = ""
    if following == "]" and margin:
        after = style.newline
    elif place.comma_after and not LINE_BREAK.match(following):
        after = style.newline + margin
    return Layout(style, spreads, before, after, margin)


def _neighbour(array: Array, offset: int) -> Object | None:
    """Return the nearest object that has something in it."""
    index = bisect_left(starts_of(array.items), offset) - 1
    nearby = range(max(index - _NEIGHBOURS_TRIED, 0), index + _NEIGHBOURS_TRIED)
    for position in sorted(nearby, key=lambda position: abs(position - index)):
        item = array.items[position] if position < len(array.items) else None
        if isinstance(item, Object) and item.members and item.members[0].value is not None:
            return item
    return None
