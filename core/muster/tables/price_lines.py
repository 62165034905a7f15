"""The lines of a pasted price list, each split into a label, a size and a price."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_LONGEST_PRICE = 60
# The last two are what some PDF readers make of a row of dots.
_DOTS = ".…·․‥⋯_\ufffd\x08"
LEADER = re.compile(rf"[{_DOTS}] ?[{_DOTS}]|…")
_BULLET = re.compile(r"\s*(?:[•◦▪■●‣*\uf0b7]\s*|[-–—]\s+)?")
_POINTS = r"(?:pts?|points?)"
_CHANGE = rf"(?:[▲▼]\s*)?[(\[] ?(?:[-+−–±▲▼]|was) ?\d+ ?{_POINTS}? ?[)\]]"
_PRICE = re.compile(
    rf"(?<![^\s{_DOTS}:)\]–—])(?:{_CHANGE}\s*)?(?P<bracket>[(\[](?=\d+ ?p))?"
    rf"(?P<number>[-+−–]?\d(?:[.,'’]?\d)*|free)(?P<pts>\s*{_POINTS}\.?)?"
    rf"(?P<each>(?: per | ?/ ?)model)?(?(bracket)[)\]])[*†‡]*(?:\s*{_CHANGE})?$",
    re.IGNORECASE,
)
STRAY_PRICE = re.compile(
    rf"(?:{LEADER.pattern})[\s(+−–-]*\d|\d ?{_POINTS}\b|^\d+ models? .*\d", re.IGNORECASE
)
# A bare number is a size only in a column of its own.
_SIZE = re.compile(
    r"(?:^|(?<=(?P<tab>\t))|(?<=[ (]))\d+(?: ?(?:[-‐‑‒–—−]|to) ?\d+)?"
    r"(?(tab)(?: ?models?)?| ?models?)(?=\)?$)",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    """A line of the list, or several that were one before they were wrapped."""

    number: int
    start: int
    end: int
    label: str
    """What stands before the size and the price."""
    label_end: int
    size: str = ""
    price: str = ""
    says_points: bool = False
    is_per_model: bool = False
    flaw: str = ""

    @property
    def is_text(self) -> bool:
        return not (self.size or self.price or self.flaw)

    @property
    def is_bare_size(self) -> bool:
        return bool(self.size) and not self.label


def readings(lines: Iterable[str]) -> Iterator[tuple[Entry, Entry]]:
    """Read each line as mere text, and also as a name with any size and price that end it."""
    offset = 0
    for number, line in enumerate(lines, 1):
        text = _BULLET.sub("", line, count=1)
        offset += len(line)
        start, text = offset - len(text), text.rstrip()
        whole = split = _cut(Entry(number, start, start + len(text), "", 0), text)
        if price := _PRICE.search(text, max(0, len(text) - _LONGEST_PRICE)):
            split = _cut(whole, text[: price.start()])._replace(
                price=price["number"],
                says_points=bool(price["pts"]),
                is_per_model=bool(price["each"]),
            )
        label = text[: split.label_end - start]
        if size := _SIZE.search(label, max(0, len(label) - _LONGEST_PRICE)):
            split = _cut(split, label[: size.start()].rstrip("(, "))._replace(size=size[0])
        if whole.label:
            yield whole, split


def with_prices(entries: list[Entry]) -> list[Entry]:
    """Join each price that has a line to itself with the line above."""
    is_bare = [bool(entry.price) and not (entry.label or entry.size) for entry in entries]
    # Where a PDF gives all the names and then all the prices, no price is its neighbour's.
    is_apart = any(bare and (not at or entries[at - 1].price) for at, bare in enumerate(is_bare))
    joined: list[Entry] = []
    for entry, bare in zip(entries, is_bare, strict=True):
        if bare and is_apart:
            flaw = "This price has no name on its line. Put each price after its name."
            joined.append(entry._replace(flaw=flaw))
        elif bare:
            joined[-1] = joined[-1]._replace(
                end=entry.end, price=entry.price, is_per_model=entry.is_per_model
            )
        else:
            joined.append(entry)
    return joined


def _cut(entry: Entry, label: str) -> Entry:
    label = label.rstrip(_DOTS + " \t\xa0:=–—-")
    return entry._replace(label=" ".join(label.split()), label_end=entry.start + len(label))
