"""Quoting the user's words in messages, and finding the word they meant."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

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


def listing(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def did_you_mean(word: str | None) -> str:
    """The end of a sentence: a suggestion if there is one, else a full stop."""
    return "." if word is None else f"; did you mean {quote(word)}?"


def fold(word: str) -> str:
    """The word without its case style: `pointsPerModel` and `points_per_model` fold alike."""
    return word.lower().replace("_", "").replace("-", "").replace(" ", "")


def closest(word: str, candidates: Collection[str], most_slips: int | None = None) -> str | None:
    """The candidate that a slip or two of the hand would turn into `word`."""
    return _closest(word, tuple(candidates), most_slips) if candidates and word else None


@lru_cache(maxsize=8)
def _folded(candidates: tuple[str, ...]) -> list[str]:
    return list(map(fold, candidates))


def _closest(word: str, candidates: tuple[str, ...], most_slips: int | None) -> str | None:
    # Imported late: a clean file never needs it.
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    folded = fold(word)
    if most_slips is None:
        most_slips = 0 if len(folded) < 3 else 1 if len(folded) < 6 else 2
    found = extractOne(folded, _folded(candidates), scorer=OSA.distance, score_cutoff=most_slips)
    return None if found is None else candidates[found[2]]
