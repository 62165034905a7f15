"""A publisher's price list, pasted from a PDF into a text file, as the rows of a table.

Only a line that ends in a price gives a value. The lines without one say whose price it is: they
are a catalogue's name, a unit's name above its sizes, or the start of a name that was wrapped. The
catalogues' own names tell these from page numbers and footers, which are passed over.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse, pairwise, zip_longest
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.model.steps import plain_name
from muster.rules.lookup import distinct_groups
from muster.tables.cells import fold_name
from muster.wording import closest, quote

HEADINGS = ["catalogue", "unit", "name", "models", "points"]

_LONGEST_WRAP = 3
_LONGEST_PRICE = 60
# The last two are what some PDF readers make of a row of dots.
_DOTS = ".…·․‥⋯_\ufffd\x08"
_LEADER = rf"(?:[{_DOTS}] ?[{_DOTS}]|…)"
_CHANGE = r"(?:[▲▼]\s*)?[(\[] ?[-+−–±▲▼] ?\d+ ?(?:pts?|points?)? ?[)\]]"
_PRICE = re.compile(
    rf"(?<![^\s{_DOTS}:)\]])(?:{_CHANGE}\s*)?(?P<number>[-+−–]?\d(?:[.,'’]?\d)*|free)"
    rf"(?P<pts>\s*(?:pts?|points?)\.?)?(?:\s*{_CHANGE})?$",
    re.IGNORECASE,
)
_STRAY_PRICE = re.compile(rf"{_LEADER}[\s(+−–-]*\d|\d ?pts?\b|^\d+ models? .*\d", re.IGNORECASE)
_SIZE = re.compile(
    r"(?:(?P<unit>.*?)[,:]? \(?)??(?P<models>\d+(?: ?(?:[-‐‑‒–—−]|to) ?\d+)? ?models?)\)?",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|p\.)\s*)?\d+(?: ?(?:/|of) ?\d+)?\W*", re.IGNORECASE)


class Entry(NamedTuple):
    """A line of the list, or several that were one before they were wrapped."""

    number: int
    start: int
    end: int
    label: str
    """All of a line that has no price."""
    label_span: tuple[int, int]
    price: str = ""
    says_points: bool = False
    is_set_apart: bool = False
    """Whether more than a space stands before the price."""
    flaw: str = ""


class Price(NamedTuple):
    entry: Entry
    cells: list[str]
    """Under `HEADINGS`."""
    name_span: tuple[int, int]


class PriceList:
    def __init__(self, lines: Iterable[str], catalogues: Sequence[Catalogue]) -> None:
        self.prices: list[Price] = []
        self.passed_over: list[Entry] = []
        """The lines that give no price and head none, those that could be names first."""
        self._sections: dict[str, str] = {}
        """By folded title, the `catalogue` cell of the rows below it."""
        self._names: dict[str, str] = {}
        """The names of all units and options, by their folded forms."""
        for catalogue in catalogues:
            self._sections |= {_key(text): text for text in (catalogue.code, catalogue.name)}
            groups = distinct_groups(catalogue.units)
            names = {option.name for group in groups for option in group.options}
            names.update(*((unit.name, plain_name(unit)) for unit in catalogue.units))
            self._names |= {_key(name): name for name in names}
        entries = self._entries(lines)
        pages = list(filter(_is_page_number, entries))
        entries = self._unwrapped(list(filterfalse(_is_page_number, entries)))
        self._add_loose_titles(entries, catalogues)
        footers = self._footers(entries)
        # A name may be wrapped over the end of a page, and so around the footer.
        wordings = Counter(_without_digits(footer.label) for footer in footers)
        repeated = {footer for footer in footers if wordings[_without_digits(footer.label)] > 1}
        entries = self._unwrapped([entry for entry in entries if entry not in repeated])
        titles = footers.intersection(entries)
        self._read([entry for entry in entries if entry not in titles])
        self._doubt_repeats(entries, titles)
        self.passed_over += [*sorted(titles), *sorted(repeated), *pages]

    def _is_known(self, label: str) -> bool:
        return _key(label) in self._names or _key(label) in self._sections

    def _entries(self, lines: Iterable[str]) -> list[Entry]:
        """Split the lines into labels and prices. A bare number may be a page's, or a year."""
        found = list(_lines_with_prices(lines))
        prices = [priced for _, priced in found if priced and priced.label]
        says_points = 2 * sum(priced.says_points for priced in prices) > len(prices)
        entries = []
        for plain, priced in found:
            if priced is None or self._is_known(plain.label):
                entries.append(plain)
            elif priced.says_points:
                entries.append(priced)
            elif _key(priced.label) in self._names or _SIZE.fullmatch(priced.label):
                doubt = f'{priced.price} could be a page number here. If it is a price, add "pts".'
                is_clear = not says_points or re.search(_LEADER, plain.label)
                entries.append(priced if is_clear else priced._replace(flaw=doubt))
            elif _key(priced.label) in self._sections or _PAGE_NUMBER.fullmatch(plain.label):
                entries.append(plain._replace(flaw=""))
            else:
                is_price = not says_points and (
                    priced.is_set_apart or closest(_key(priced.label), self._names)
                )
                entries.append(priced if is_price else plain)
        return entries

    def _add_loose_titles(self, entries: list[Entry], catalogues: Sequence[Catalogue]) -> None:
        """Find titles such as "Army book: Marsh War", for catalogues that have no exact one.

        Among exact titles such a line may be prose, so the rows below it get it as their catalogue,
        and are refused. So are those below a misspelt title.
        """
        unpriced = [entry.label for entry in entries if not entry.price]
        wordings = Counter(map(_without_digits, unpriced))
        exact = {self._sections.get(_key(label)) for label in unpriced} - {None}
        missing = {
            _key(catalogue.name): catalogue.name
            for catalogue in catalogues
            if exact.isdisjoint((catalogue.code, catalogue.name))
        }
        for entry, following in pairwise(entries):
            if entry.price or self._is_known(entry.label) or _is_bare_size(following):
                continue
            key, is_single = _key(entry.label), wordings[_without_digits(entry.label)] == 1
            within = max((name for name in missing if name in key), key=len, default=None)
            if is_single and (within or closest(key, missing)):
                self._sections[key] = missing[within] if within and not exact else entry.label

    def _footers(self, entries: list[Entry]) -> set[Entry]:
        """Find the headers, footers and titles.

        One looks like the name of a new unit, until it is seen somewhere above a known name.
        """
        unknown, wordings = [], set()
        heads_nothing = True
        for entry in reversed(entries):
            if entry.price or entry.flaw or self._is_known(entry.label):
                heads_nothing = self._is_known(entry.label)
            else:
                unknown.append(entry)
                if heads_nothing:
                    wordings.add(_without_digits(entry.label))
        return {entry for entry in unknown if _without_digits(entry.label) in wordings}

    def _doubt_repeats(self, entries: list[Entry], titles: set[Entry]) -> None:
        """A name that a section has twice may be the end of a longer one, which was wrapped."""
        above = {entry.label_span: top.label for top, entry in pairwise(entries) if top in titles}
        names = {price.name_span: tuple(price.cells[:3]) for price in self.prices}
        counts = Counter(names.values())
        for position, (entry, cells, span) in enumerate(self.prices):
            if span in above and counts[names[span]] > 1:
                name = cells[1] or cells[2]
                flaw = (
                    f"This could be the price of {quote(name)}, or of "
                    f"{quote(f'{above[span]} {name}')}. Join those lines, or delete the first."
                )
                self.prices[position] = Price(entry._replace(flaw=flaw), cells, span)

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        # Where a PDF gives all the names and then all the prices, no price is its neighbour's.
        if any(above.price and not entry.label for above, entry in pairwise(entries)) or (
            entries and not entries[0].label
        ):
            flaw = "This price has no name on its line. Put each price after its name."
            entries = [entry if entry.label else entry._replace(flaw=flaw) for entry in entries]
        joined: list[Entry] = []
        position = 0
        while position < len(entries):
            runs = (entries[position : position + size] for size in range(_LONGEST_WRAP, 1, -1))
            run = next(filter(self._is_wrapped, runs), entries[position : position + 1])
            joined.append(self._joined(run) if len(run) > 1 else run[0])
            position += len(run)
        return joined

    def _joined(self, run: list[Entry]) -> Entry:
        first, last = run[0], run[-1]
        label = " ".join(entry.label for entry in run).strip()
        return last._replace(
            number=first.number,
            start=first.start,
            label=self._names.get(_key(label), label),
            label_span=(first.start, (last if last.label else run[-2]).label_span[1]),
        )

    def _is_wrapped(self, run: list[Entry]) -> bool:
        if len(run) < 2 or any(entry.price or entry.flaw for entry in run[:-1]):
            return False
        if _key(run[0].label) in self._sections and self._is_known(run[1].label):
            return False
        if not run[-1].label and (run[-1].flaw or len(run) == 2):
            return not run[-1].flaw
        return self._is_known("".join(entry.label for entry in run))

    def _read(self, entries: list[Entry]) -> None:
        section, unit = "", None
        for entry, following in zip_longest(entries, entries[1:]):
            size = _SIZE.fullmatch(entry.label)
            sizes_follow = following is not None and _is_bare_size(following)
            if size and entry.price and not size["unit"]:
                if unit is None:
                    entry = entry._replace(flaw="This size has no unit's name above it.")
                named = unit or entry
                cells = [section, named.label, "", size["models"], entry.price]
                self.prices.append(Price(entry, cells, named.label_span))
            elif size and entry.price:
                span = entry.start, entry.start + len(size["unit"])
                unit = entry._replace(label=size["unit"], label_span=span)
                cells = [section, unit.label, "", size["models"], entry.price]
                self.prices.append(Price(entry, cells, span))
            elif entry.price or entry.flaw:
                unit = None
                cells = [section, "", entry.label, "", entry.price]
                self.prices.append(Price(entry, cells, entry.label_span))
            elif (title := self._sections.get(_key(entry.label))) and not (
                sizes_follow and _key(entry.label) in self._names
            ):
                # Each page may repeat the title, even between the sizes of a unit.
                section, unit = title, unit if title == section else None
            else:
                unit = unit if size else entry
                if size or not sizes_follow:
                    self.passed_over.append(entry)


def _lines_with_prices(lines: Iterable[str]) -> Iterator[tuple[Entry, Entry | None]]:
    """Read each line as if it had no price, and also as if the number at its end were one."""
    offset = 0
    for number, line in enumerate(lines, 1):
        start = offset + len(line) - len(line.lstrip())
        offset += len(line)
        if not (text := line.strip()):
            continue
        plain, priced = _entry(number, start, text, len(text)), None
        if found := _PRICE.search(text, max(0, len(text) - _LONGEST_PRICE)):
            priced = _entry(number, start, text, found.start())
            gap = text[priced.label_span[1] - start : found.start()]
            priced = priced._replace(
                price=found["number"], says_points=bool(found["pts"]), is_set_apart=gap != " "
            )
        yield plain, priced


def _entry(number: int, start: int, text: str, label_end: int) -> Entry:
    label = text[:label_end].rstrip(_DOTS + " \t\xa0:–—-")
    flaw = ""
    if _STRAY_PRICE.search(label):
        flaw = (
            f"The price in {quote(text)} is unclear. "
            "A line holds one name or size, and ends with one price."
        )
    span = start, start + len(label)
    return Entry(number, start, start + len(text), " ".join(label.split()), span, flaw=flaw)


def _is_page_number(entry: Entry) -> bool:
    return not entry.price and (not entry.label or bool(_PAGE_NUMBER.fullmatch(entry.label)))


def _is_bare_size(entry: Entry) -> bool:
    size = _SIZE.fullmatch(entry.label)
    return size is not None and not size["unit"]


def _key(label: str) -> str:
    """Fold a name so that a hyphen at a line's end, or a dot among the leaders, doesn't count."""
    return fold_name(label).replace("-", "").rstrip(".")


def _without_digits(label: str) -> str:
    return re.sub(r"\d", "", label)
