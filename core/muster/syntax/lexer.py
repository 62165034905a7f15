"""Tokens of half-typed JSON.

A token depends only on the text from its offset on, never on what came before. A lost quote is
mended where it happens, so it can't turn the later strings of a long line inside out.
"""

import json
import re
from collections.abc import Callable
from enum import IntEnum
from functools import cache, partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from muster.wording import quote


class Slip(Struct, frozen=True, gc=False):
    kind: Literal["syntax", "encoding", "too-deep", "stopped"]
    """The kind "stopped" only marks where the parser gave up, perhaps on strict JSON."""
    message: str
    start: int
    end: int
    replacement: str | None = None
    """Text to put in the slip's place, where one is obvious."""
    safe: bool = False
    """Whether the replacement can't change what the author meant."""

    def moved(self, distance: int) -> "Slip":
        return replace(self, start=self.start + distance, end=self.end + distance)


END = "end"
STRING = "string"
LITERAL = "literal"
WORD = "word"
"""Text that is no JSON token at all."""

_LOOKAHEAD = 300
"""How far past a faulty token's start a guess may look; longer than any valid name."""
GLANCE = 400
"""How far past a bracket the parser may look for what follows it."""
_LONGEST_INTEGER = 30
_MOST_COMMENTS = 10_000
"""Between two tokens. With more, the rest of the text is taken as one faulty token."""


def _lazily(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """A clean file never needs these, and compiling them all would slow every start."""
    return cache(partial(re.compile, pattern, flags))


_SPACE = r"[ \t\n\r]*"
_CLEAN_TOKEN = _lazily(
    _SPACE + r"(?:([{}\[\],:])"
    r'|"([^"\\\x00-\x1f\ud800-\udfff]*)"(?=[ \t\n\r,:\]}])'
    r"|(0|[1-9][0-9]{0,17})(?=[\n\r,\]}]))?"
)
# What isn't JSON, but can be skipped without a doubt.
_TRIVIA = _lazily(
    r"(?P<comment>(?://|#(?=[ #]))[^\r\n]*|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?)"
    # The second side of a conflict is skipped with its markers.
    r"|(?P<conflict>(?:<{7}|>{7})[^\r\n]*"
    r"|(?:={7}|\|{7})(?:[^<>]++|<(?!<{6})|>(?!>{6}))*+(?:>{7}[^\r\n]*)?)"
    r"|(?P<space>(?:[^\S \t\n\r]|[\u200b-\u200f\u2060\ufeff])+)",
    re.DOTALL,
)
_STRING_BODY = _lazily(r'[^"\\\r\n]*+(?:\\[^\r\n][^"\\\r\n]*+)*+')
_STRING_FAULT = _lazily(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|(?P<surrogate>\\u[dD][89a-fA-F][0-9a-fA-F]{2}|[\ud800-\udfff])"
    r'|\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])'
    r"|(?P<escape>\\.)|(?P<control>[\x00-\x1f])"
)
_ENDS_VALUE = r"(?=[ \t]*(?:[,:\]}\r\n]|\Z))"
_AFTER_STRING = _lazily(r'[ \t\r\n,:;=\[\]{}"/]|\Z|(?:-?[0-9]+|true|false|null)[,\]}]')
_LATER_QUOTE = _lazily(rf'[^\r\n]*?"{_ENDS_VALUE}')
_UNOPENED = _lazily(rf'[^"\r\n{{}}\[\]]+"{_ENDS_VALUE}')
_SMART_QUOTES = "“”„‟‘’«»"
_MISQUOTED = _lazily(rf"['{_SMART_QUOTES}]([^\r\n]*?)[\"'{_SMART_QUOTES}]{_ENDS_VALUE}")
_SWALLOWED_VALUE = _lazily(r"[ \t]*:[ \t]*(?:-?[0-9]+|true|false|null)?\Z")
_WORD = _lazily(r'[^\s"{}\[\],:/;=]+|.', re.DOTALL)
_NUMBER = _lazily(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_LITERALS = {"true": True, "false": False, "null": None}

Value = str | int | float | bool | None


class Damage(IntEnum):
    """How much doubt a syntax slip casts on what was read around it."""

    NONE = 0
    TOKEN = 1
    """A key or value in the container couldn't be read."""
    CUT_SHORT = 2
    """The parser stopped before the container's end."""
    BRACKETS = 3
    """A bracket was guessed, so values may have landed in the wrong container."""


class Token(Struct, gc=False):
    kind: str
    start: int
    end: int
    value: Value = None
    slip: Slip | None = None
    unreadable: bool = False
    """The value is a guess."""
    before: tuple[Slip, ...] = ()
    """Slips in the space before the token: comments and the like."""


def _faulty(kind: str, start: int, end: int, value: str, message: str) -> Token:
    return Token(kind, start, end, value, Slip("syntax", message, start, end), True)


def _misquoted(start: int, end: int, value: str, smart: bool) -> Token:
    quotes = "smart quotes" if smart else "single quotes"
    message = f'Text goes in straight double quotes ("), not {quotes}.'
    slip = Slip("syntax", message, start, end, json.dumps(value, ensure_ascii=False))
    return Token(STRING, start, end, value, slip)


class Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self._clean_token = _CLEAN_TOKEN().match
        self.reach = 0
        """The offset past the last character that any answer depended on."""
        self.effort = 0
        """The work that the parser has done so far, counted in tokens."""

    def looked_to(self, offset: int) -> None:
        if offset > self.reach:
            self.reach = offset

    def token(self, offset: int) -> Token:
        """The first token at or after the offset."""
        before: list[Slip] = []
        while True:
            found = self._clean_token(self.text, offset)
            assert found is not None
            end, group = found.end(), found.lastindex
            if group == 1:
                token = Token(found[1], end - 1, end)
            elif group == 2:
                token = Token(STRING, found.start(2) - 1, end, found[2])
            elif group == 3:
                token = Token(LITERAL, found.start(3), end, int(found[3]))
            elif len(before) == _MOST_COMMENTS and end < len(self.text):
                message = "There are too many comments to go on, so the rest is not read."
                token = _faulty(WORD, end, len(self.text), "", message)
            elif trivia := _TRIVIA().match(self.text, end):
                before.append(_trivia_slip(trivia))
                offset = trivia.end()
                continue
            else:
                token = self._unusual(end)
                self.looked_to(token.end + _LOOKAHEAD)
            if token.end >= self.reach:
                self.reach = token.end + 1
            if before:
                token.before = tuple(before)
            return token

    def _unusual(self, start: int) -> Token:
        """A token that the quick pattern doesn't cover: a faulty one, or one with an escape."""
        text, limit = self.text, start + _LOOKAHEAD
        if start == len(text):
            return Token(END, start, start)
        if text[start] == '"':
            return self._string(start)
        if found := _MISQUOTED().match(text, start, limit):
            return _misquoted(start, found.end(), found[1], smart=text[start] != "'")
        word = _WORD().match(text, start)
        assert word is not None
        token = _literal(word[0], start, word.end())
        # `5, "]"` is a number and a string, where `5th"` is a string that lost its first quote.
        if token.slip is None and text[token.end : limit].lstrip(" \t")[:1] in ",;]}\r\n":
            return token
        if found := _UNOPENED().match(text, start, limit):
            message = "This text has no opening quote."
            return _faulty(STRING, start, found.end(), found[0][:-1], message)
        return token

    def _string(self, start: int) -> Token:
        text = self.text
        found = _STRING_BODY().match(text, start + 1)
        assert found is not None
        body, end = found[0], found.end()
        self.looked_to(end + _LOOKAHEAD)
        closed = text.startswith('"', end)
        if closed and _AFTER_STRING().match(text, end + 1, end + _LOOKAHEAD):
            return _closed_string(body, start, end + 1)

        # Either the line ended, or this quote opens the next string: give back the punctuation.
        kept = body.rstrip(" \t,[]{}")
        if swallowed := _SWALLOWED_VALUE().search(kept, max(len(kept) - _LOOKAHEAD, 0)):
            kept = kept[: swallowed.start()]
        if closed and kept and kept == body.rstrip():
            later = _LATER_QUOTE().match(text, end + 1, end + _LOOKAHEAD)
            if later is None or text.count('"', end + 1, later.end()) > 2:
                return _closed_string(body, start, end + 1)
            message = 'A quote inside a text must be written \\".'
            return _faulty(STRING, start, later.end(), text[start + 1 : later.end() - 1], message)
        end = start + 1 + len(kept)
        if kept.endswith(tuple(_SMART_QUOTES)):
            return _misquoted(start, end, kept[:-1], smart=True)
        return _faulty(STRING, start, end, kept, "This text has no closing quote.")


def _closed_string(body: str, start: int, end: int) -> Token:
    for fault in _STRING_FAULT().finditer(body):
        if fault.lastgroup == "surrogate":
            message = "This text holds half of a character, such as a broken emoji."
        elif fault.lastgroup == "escape":
            message = f"{quote(fault[0])} means nothing in JSON; a backslash is written \\\\."
        elif fault.lastgroup == "control":
            name = "a tab" if fault[0] == "\t" else f"the control character U+{ord(fault[0]):04X}"
            message = f"Text in quotes can't hold {name}."
        else:
            continue
        return _faulty(STRING, start, end, body, message)
    return Token(STRING, start, end, json.loads(f'"{body}"'))


def _literal(word: str, start: int, end: int) -> Token:
    if word in _LITERALS:
        return Token(LITERAL, start, end, _LITERALS[word])
    if number := _NUMBER().fullmatch(word):
        # Python refuses to convert very long integers, and any of them is out of range anyway.
        value = float(word) if number.lastindex else int(word[:_LONGEST_INTEGER])
        return Token(LITERAL, start, end, value)
    meant = "null" if word == "None" else word.lower()
    if meant in _LITERALS:
        slip = Slip("syntax", f"JSON spells {word} as {meant}.", start, end, meant)
        return Token(LITERAL, start, end, _LITERALS[meant], slip)
    if word in ("NaN", "Infinity") or word[0] in "+-.0123456789":
        message = f"{quote(word)} is not a JSON number; write plain digits with no leading zero."
    elif word[0].isalpha():
        message = f"{quote(word)} is not JSON; text goes in double quotes."
    else:
        message = f"{quote(word)} doesn't belong here."
    return _faulty(WORD, start, end, word, message)


CONFLICT = "This merge-conflict marker is not JSON; keep one side and remove the markers."


def _trivia_slip(found: re.Match[str]) -> Slip:
    start, end = found.span()
    if found.lastgroup == "conflict":
        return Slip("syntax", CONFLICT, start, start + 7)
    if found.lastgroup == "comment":
        return Slip("syntax", "JSON has no comments; remove this one.", start, end, "")
    if found[0] == "\ufeff":
        message = "The engine refuses a byte-order mark; save the file as UTF-8 without one."
        return Slip("encoding", message, start, end, "")
    message = f"The invisible character U+{ord(found[0][0]):04X} is not a space in JSON."
    return Slip("syntax", message, start, end, " " * len(found[0]))
