"""The lines of a pasted price list, each split into a label, a size and a price."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from muster.wording import quote

_LONGEST_PRICE = 60
# The last two are what some PDF readers make of a row of dots.
_DOTS = ".…·․‥⋯_\ufffd\x08"
_BULLET = re.compile(r"\s*(?:[•◦▪■●‣*\uf0b7]\s*|[-–—]\s+)?")
_PAGE_NUMBER_OR_COMMENT = re.compile(r"(?i)\W*(?:(?:page|p\.)\s*)?\d+(?: ?(?:/|of) ?\d+)?\W*|#.*")
_POINTS = r"(?:pts?|points?)"
_CHANGE = rf"(?:[▲▼]\s*)?[(\[] ?(?:[-+−–±▲▼]|was) ?\d+ ?{_POINTS}? ?[)\]]"
_PRICE = re.compile(
    rf"(?<![^\s{_DOTS}:)\]–—])(?:{_CHANGE}\s*)?(?P<number>[-+−–]?\d(?:[.,'’]?\d)*|free)"
    rf"(?P<pts>\s*{_POINTS}\.?)?[*†‡]*(?:\s*{_CHANGE})?$",
    re.IGNORECASE,
)
# A bare number is a size only in a column of its own.
_SIZE = re.compile(
    r"(?:^|(?<=(?P<tab>\t))|(?<=[ (]))\d+(?: ?(?:[-‐‑‒–—−]|to) ?\d+)?"
    r"(?(tab)(?: ?models?)?| ?models?)(?=\)?$)",
    re.IGNORECASE,
)
_CREW = re.compile(r"\d{1,4} \D+(?:(?:,|\band|&) \d{1,4} \D+)*")


class Entry(NamedTuple):
    """A line of the list, or several that were one before they were wrapped."""

    number: int
    start: int
    end: int
    text: str
    label: str
    """What stands before the size and the price."""
    label_end: int
    size: str = ""
    price: str = ""
    says_points: bool = False

    def __str__(self) -> str:
        return f"{quote(self.text)}, on line {self.number},"

    @property
    def crew(self) -> list[int]:
        """The numbers of models in a label such as "1 Boss and 4 Burners"."""
        is_crew = self.price and not self.size and _CREW.fullmatch(self.label)
        return list(map(int, re.findall(r"\d+", self.label))) if is_crew else []

    @property
    def is_bare_size(self) -> bool:
        return bool(self.size) and not self.label

    @property
    def may_be_size(self) -> bool:
        return self.is_bare_size or bool(self.crew)

    @property
    def prefix(self) -> str:
        return self.text.rpartition(":")[0].casefold()

    @property
    def wording(self) -> str:
        """Its text without a page's number, as a footer may have."""
        return re.sub(r"\A\d+ | \d+\Z", "", self.text)

    def as_text(self) -> "Entry":
        return Entry(self.number, self.start, self.end, self.text, self.text, self.end)

    def after(self, first: "Entry") -> "Entry":
        """Return this line joined to the one above it."""
        last, text = self if self.label else first, f"{first.text} {self.text}"
        label = f"{first.text} {self.label}" if self.label else first.label
        return Entry(*first[:2], self.end, text, label, last.label_end, last.size, *self[-2:])


def entries_in(content: str) -> Iterator[Entry]:
    """Give each line but the empty ones, the page numbers and the comments."""
    offset = 0
    for number, line in enumerate(io.StringIO(content, newline=""), 1):
        text = _BULLET.sub("", line, count=1)
        offset += len(line)
        start, text = offset - len(text), text.rstrip()
        entry = _cut(Entry(number, start, start + len(text), " ".join(text.split()), "", 0), text)
        if not entry.label or _PAGE_NUMBER_OR_COMMENT.fullmatch(text):
            continue
        if price := _PRICE.search(text, max(0, len(text) - _LONGEST_PRICE)):
            entry = _cut(entry, text[: price.start()])
            entry = entry._replace(price=price["number"], says_points=bool(price["pts"]))
        label = text[: entry.label_end - start]
        if size := _SIZE.search(label, max(0, len(label) - _LONGEST_PRICE)):
            entry = _cut(entry, label[: size.start()].rstrip("(, "))._replace(size=size[0])
        yield entry


def _cut(entry: Entry, label: str) -> Entry:
    label = label.rstrip(_DOTS + " \t\xa0:=–—-")
    return entry._replace(label=" ".join(label.split()), label_end=entry.start + len(label))
