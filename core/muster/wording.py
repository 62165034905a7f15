"""Putting things into words: quoting, near spellings, and short documents in Markdown or text."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

Progress = Callable[[str], None]
"""Is told, in a few words, what a long job is doing."""

LONGEST_QUOTE = 70
# Control characters, line separators, direction overrides and lone surrogates.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"


def printable(text: str) -> str:
    """The text with every character that could steer a terminal spelled as an escape."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: f"\\u{ord(found[0]):04x}", text)


def shorten(text: str) -> str:
    return printable(text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…")


def quote(text: str) -> str:
    return f'"{shorten(text)}"'


def plural(count: int, noun: str, many: str | None = None) -> str:
    return f"{count} {noun if count == 1 else many or noun + 's'}"


def listing(words: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """Join words as a sentence does. Those beyond the first `most` are only counted."""
    named = list(words)
    if most is not None and len(named) > most:
        named[most:] = [f"{len(named) - most} more"]
    *others, last = named
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def did_you_mean(word: str | None) -> str:
    """The end of a sentence: a suggestion if there is one, else a full stop."""
    return "." if word is None else f"; did you mean {quote(word)}?"


def fold(word: str) -> str:
    """The word without its case style: `pointsPerModel` and `points_per_model` fold alike."""
    return word.lower().replace("_", "").replace("-", "").replace(" ", "")


@lru_cache(maxsize=8)
def _folded(candidates: tuple[str, ...]) -> list[str]:
    return list(map(fold, candidates))


def closest(word: str, candidates: Collection[str], most_slips: int | None = None) -> str | None:
    """The candidate that a slip or two of the hand would turn into `word`."""
    if not (candidates and word):
        return None
    # Imported late: a clean file never needs it.
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    folded, candidates = fold(word), tuple(candidates)
    if most_slips is None:
        most_slips = 0 if len(folded) < 3 else 1 if len(folded) < 6 else 2
    found = extractOne(folded, _folded(candidates), scorer=OSA.distance, score_cutoff=most_slips)
    return None if found is None else candidates[found[2]]


_FEW = 500
"""Up to this many words, comparing with all of them is faster than an index."""


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = tuple(words)

    def near(self, word: str) -> tuple[str, ...]:
        """Every word that is one slip away, and perhaps others, in their own order."""
        if len(self._words) <= _FEW:
            return self._words
        found = {index for key in _deletions(word) for index in self._index.get(key, ())}
        return tuple(self._words[index] for index in sorted(found))

    @cached_property
    def _index(self) -> dict[int, tuple[int, ...]]:
        """A symmetric-delete index: two words a slip apart are equal after deleting a letter."""
        index: dict[int, tuple[int, ...]] = {}
        for position, word in enumerate(self._words):
            alone = (position,)
            for key in _deletions(word):
                if (known := index.setdefault(key, alone)) is not alone:
                    index[key] = known + alone
        return index


def _deletions(word: str) -> Iterator[int]:
    folded = fold(word)
    return map(hash, {folded, *[folded[:at] + folded[at + 1 :] for at in range(len(folded))]})


_MARKUP = (
    r"[\\`*\[\]<>|~&$#@!{}]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=//|\w+:)|(?<=www)\."
    r"|\A[-+=]|\A[0-9]+[.)](?=\s|\Z)"
)


class Heading(NamedTuple):
    text: str
    level: int | None = None
    """The level, or None for a bold line, which suits a hover better than a large title."""


class Bullets(NamedTuple):
    items: Sequence["str | Bullets"]
    """Inner bullets belong to the item before them."""


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


Block = str | Heading | Bullets | Table
Page = list[Block]


def _escape(text: str) -> str:
    return re.sub(_MARKUP, lambda found: f"{found[0][:-1]}\\{found[0][-1]}", printable(text))


def _bullets(block: Bullets, escape: Callable[[str], str], margin: str = "") -> str:
    return "\n".join(
        f"{margin}- {escape(item)}"
        if isinstance(item, str)
        else _bullets(item, escape, margin + "  ")
        for item in block.items
    )


def _markdown(block: Block) -> str:
    if isinstance(block, Heading):
        text = _escape(block.text.strip())
        return f"**{text}**" if block.level is None else f"{'#' * block.level} {text}"
    if isinstance(block, Bullets):
        return _bullets(block, _escape)
    if isinstance(block, Table):
        rows = [[_escape(str(cell)) for cell in row] for row in (block.header, *block.rows)]
        rows.insert(1, ["---"] * len(block.header))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return _escape(block)


def _plain(block: Block) -> str:
    if isinstance(block, Bullets):
        return _bullets(block, printable)
    if isinstance(block, Table):
        rows = [[printable(str(cell)) for cell in row] for row in (block.header, *block.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return printable(block.text if isinstance(block, Heading) else block)


def render(page: Page, markdown: bool) -> str:
    return "\n\n".join(map(_markdown if markdown else _plain, page))
