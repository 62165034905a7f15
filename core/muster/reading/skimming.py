"""Answers about strict JSON of any size, for which nothing is built that isn't asked for.

Decoding 4 MiB of junk takes 200 MiB, while stepping over it takes a few milliseconds.
"""

import re

from msgspec import Raw, Struct
from msgspec.json import Decoder, decode

from muster.model.fields import UNREAD_TEXT, Spelling
from muster.model.schema import Counts, ListOf, RecordOf, Spec, Variants
from muster.reading.fast_path import accept
from muster.reading.kinds import IDENTITY_KEYS, Kind, kind_of_object
from muster.syntax.scanner import DEEPEST

_STRING = rb'"(?:[^"\\]++|\\.)*+"'


class TopLevel(Struct):
    members: dict[str, Raw]
    """The members of the outermost object, or of an array's first item."""
    in_array: bool = False

    @property
    def kind(self) -> Kind | None:
        return kind_of_object(self.members, self.in_array)

    def identity(self, kind: Kind) -> dict[str, str]:
        """A catalogue's code and version, or those that a list asks for. Empty where faulty."""
        return {key: self._text(key, spelling) for key, spelling in IDENTITY_KEYS[kind].items()}

    def _text(self, key: str, spelling: Spelling) -> str:
        try:
            value = decode(self.members[key], type=str)
        except (KeyError, ValueError):
            return UNREAD_TEXT
        return value if spelling.matches(value) and not self.in_array else UNREAD_TEXT


class _FirstItem(Struct, array_like=True):
    source: Raw = Raw(b"null")


_OUTERMOST = Decoder(dict[str, Raw] | _FirstItem | str | float | bool | None)


def skim(source: str | bytes | Raw) -> TopLevel | None:
    """Return the top level, or None if the text isn't strict JSON or is nested absurdly deep."""
    try:
        for depth in range(DEEPEST):
            value = _OUTERMOST.decode(source)
            if not isinstance(value, _FirstItem):
                return TopLevel(value if isinstance(value, dict) else {}, in_array=depth > 0)
            source = value.source
    except (ValueError, RecursionError):
        return None
    return TopLevel({})


def as_the_engine_reads(spec: RecordOf, text: str) -> object | None:
    """The model of a text that the parser gave up on, or None if the engine refuses it.

    All that the parser found wrong may lie in the earlier values of repeated keys, which the
    engine ignores.
    """
    try:
        source = text.encode()
        model = accept(spec, _last_values(spec, Raw(source)))
    except (ValueError, KeyError, RecursionError):
        return None
    return None if model is None or _is_too_deep(source) else model


def _last_values(spec: Spec, source: Raw, depth: int = 0) -> object:
    """Raises as soon as it is plain that the engine refuses the value."""
    if isinstance(spec, RecordOf | Variants):
        keys, members = spec.keys, decode(source, type=dict[str, Raw])
        data = {
            name: _last_values(keys[name].spec, value, depth + 1) for name, value in members.items()
        }
        if depth == 2 and accept(spec, data) is None:  # A unit, a detachment or the like.
            raise ValueError
        return data
    if not isinstance(spec, ListOf | Counts):
        return decode(source, type=str | int | bool | None)
    # PHP has one kind of array, so [a, b] and {"0": a, "1": b} are the same to it.
    items = decode(source, type=list[Raw] | dict[str, Raw] | None)
    if items is None:
        return None
    if len(items) > spec.most:
        raise ValueError
    positions = list(map(str, range(len(items))))
    keyed = items if isinstance(items, dict) else dict(zip(positions, items, strict=True))
    if isinstance(spec, Counts):
        return {code: _last_values(spec.value, item) for code, item in keyed.items()}
    if list(keyed) != positions:
        raise ValueError
    return [_last_values(spec.item, item, depth + 1) for item in keyed.values()]


def _is_too_deep(source: bytes) -> bool:
    others = bytes(set(range(256)) - set(b"[]{}"))
    brackets = re.sub(_STRING, b"", source).translate(bytes.maketrans(b"{}", b"[]"), others)
    for _ in range(DEEPEST):
        brackets = brackets.replace(b"[]", b"")  # The innermost level.
    return bool(brackets)
