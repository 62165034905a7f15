"""A publisher's price list, pasted from a PDF into a text file, as the rows of a table.

A line that holds a known name, a size or a price yields a row, which has a flaw if it could be read
in two ways. Other lines are only counted, though one may put the rows below it in doubt.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from muster.model.catalogue import Catalogue, Option
from muster.tables.price_lines import LEADER, STRAY_PRICE, Entry, readings, with_prices
from muster.tables.price_names import Names, key
from muster.wording import quote

HEADINGS = ["catalogue", "unit", "option", "name", "models", "points"]

_LONGEST_WRAP = 3
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:(?:page|p\.)\s*)?\d+(?: ?(?:/|of) ?\d+)?\W*")
_IMPRINT = re.compile(
    r"(?i)©|\b(?:copyright|edition|version|www|v\d|page \d+|20[1-9]\d)\b"
    r"|\b(?:manual|handbook|update)[\W\d]*$"
)
_PROSE = re.compile(r"(?i)\b(?:to|of|at|than|under|over|every|each) \d[\d,.]* ?p(?:oin)?ts\b")
_TITLE = re.compile(r"[^\d.!?]{1,60}")
_START_OF_NAME = re.compile(r"[^\d.!?:]{1,30}")
_NO_LINE = Entry(0, 0, 0, "", 0)


class Price(NamedTuple):
    entry: Entry
    column: str
    """The heading of the name that the price is for."""
    name: Entry
    """The line with that name."""
    cells: dict[str, str]


class PriceList:
    def __init__(self, lines: Iterable[str], catalogues: Sequence[Catalogue]) -> None:
        self.prices: list[Price] = []
        self._names = Names(catalogues)
        entries = self._unwrapped(list(self._entries(lines)))
        texts = [entry.label for entry in entries if entry.is_text]
        titles = list(filter(self._names.title, texts)) or filter(self._names.mentioned, texts)
        self._title_styles = set(map(str.isupper, titles))
        self._recurring = self._in_several_sections(texts)
        footers = set(self._footers(entries))
        # A name may be wrapped over the end of a page, and so around the footer.
        entries = self._unwrapped(with_prices([entry for entry in entries if entry not in footers]))
        for section, doubt, block in self._sections(entries):
            self._read(section, doubt, block)
        used = {entry.number for price in self.prices for entry in (price.entry, price.name)}
        rest = (entry for entry in entries if entry.number not in used)
        self.passed_over = [entry for entry in rest if not self._names.knows(entry.label)]
        """The lines that give no price and head none, those that could be names first."""
        self.passed_over += sorted(footers, key=lambda entry: (_is_page_number(entry), entry))

    def _entries(self, lines: Iterable[str]) -> Iterator[Entry]:
        """Choose each line's reading. A bare number may be a page's, or a year."""
        names, found = self._names, list(readings(lines))
        priced = [split for _, split in found if split.price and (split.label or split.size)]
        with_points = [split.number for split in priced if split.says_points]
        says_points = 2 * len(with_points) > len(priced)
        first_with_points = min(with_points, default=0)
        wordings = Counter(split.label for split in priced if not split.says_points)
        for whole, split in found:
            text, has_leader = whole.label, LEADER.search(whole.label)
            is_named = split.is_bare_size or names.has(split.label)
            is_prose = _PROSE.search(text) and not (has_leader or is_named or names.starts(text))
            if names.knows(text) or _is_page_number(whole) or is_prose:
                yield whole
            elif split.price and not (split.says_points or split.size or is_named):
                # Where prices say "pts", such lines are the contents, or footers if they recur.
                is_page = split.number < first_with_points or wordings[split.label] > 1
                is_text = _IMPRINT.search(text) or names.title(split.label)
                yield whole if is_text or (says_points and is_page) else split
            elif STRAY_PRICE.search(split.label) or (
                split.is_text and re.search(r"\d", text) and names.starts(text)
            ):
                advice = "A line holds one name or size, and ends with one price."
                yield split._replace(flaw=f"The price in {quote(text)} is unclear. {advice}")
            elif split.price and says_points and not (split.says_points or has_leader):
                doubt = f'{split.price} could be a page number here. If it is a price, add "pts".'
                yield split._replace(flaw=doubt)
            else:
                yield split if split.price or is_named else whole

    def _footers(self, entries: list[Entry]) -> Iterator[Entry]:
        """Give the page numbers, and the lines beside them that can't be names or titles."""
        names = self._names
        yield from filter(_is_page_number, entries)
        pages = [at for at, entry in enumerate(entries) if entry.is_text and _ends_page(entry)]
        beside = {entry for at in pages for entry in entries[max(0, at - 2) : at + 3]}
        wordings = Counter(map(_wording, beside))
        titles = {names.title(entry.label) for entry in entries} - {""}
        lines = [entry for entry in entries if not _is_page_number(entry)]
        for entry, below in pairwise([*lines, _NO_LINE]):
            if entry in beside and entry.is_text and not names.knows(entry.label):
                recurs = wordings[_wording(entry)] >= max(2, len(pages) / 4)
                is_footer = recurs or _IMPRINT.search(entry.label)
                is_titled = recurs and names.mentioned(entry.label) in titles
                if is_footer and (below.is_bare_size or is_titled or not self._may_be_title(entry)):
                    yield entry

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        """Join the lines of each known name."""
        joined, position = [], 0
        while position < len(entries):
            runs = (entries[position : position + size] for size in range(_LONGEST_WRAP, 1, -1))
            run = next(filter(self._is_wrapped, runs), [entries[position]])
            label = " ".join(entry.label for entry in run)
            label = self._names.spellings.get(key(label), label) if len(run) > 1 else label
            joined.append(run[-1]._replace(number=run[0].number, start=run[0].start, label=label))
            position += len(run)
        return joined

    def _is_wrapped(self, run: list[Entry]) -> bool:
        if len(run) < 2 or not all(entry.is_text for entry in run[:-1]) or not run[-1].label:
            return False
        if self._names.title(run[0].label) and self._names.knows(run[1].label):
            return False
        label = " ".join(entry.label for entry in run)
        return not any(map(_is_page_number, run)) and self._names.knows(label)

    def _sections(self, entries: list[Entry]) -> Iterator[tuple[str, str, list[Entry]]]:
        """Part the list at its titles. Give each part's catalogue, any doubt of it, and its lines.

        A line that only may be a title leaves no doubt if the names below it point to a catalogue.
        """
        names = self._names
        texts = {
            entry
            for entry, below in pairwise([*entries, _NO_LINE])
            if entry.is_text
            and (
                not below.is_bare_size or (names.title(entry.label) and not names.has(entry.label))
            )
        }
        blocks = [[_NO_LINE]]
        for entry in entries:
            if entry in texts and (names.title(entry.label) or self._may_be_title(entry)):
                blocks.append([])
            blocks[-1].append(entry)
        section, doubt, part = "", "", list[Entry]()
        for head, *lines in blocks:
            before = section, doubt
            labels = [entry.label for entry in lines if entry.label and entry not in texts]
            mentioned = names.mentioned(head.label)
            meant = [code for code in (mentioned, section) if names.point_to(code, labels)]
            if (code := names.title(head.label)) or meant:
                section, doubt = code or meant[0], ""
            elif head.label and (labels or not mentioned) and not names.is_own(mentioned, section):
                doubt = (
                    f"{quote(head.label)}, on line {head.number}, could be an army's title. If it "
                    "is, write only its catalogue's name there, or delete that army's lines. "
                    "If not, delete that line."
                )
            if (section, doubt) != before:
                yield *before, part
                part = []
            part += lines if code or mentioned else [head, *lines]
        yield section, doubt, part

    def _in_several_sections(self, texts: list[str]) -> set[str]:
        section, sections_of = "", defaultdict(set)
        for text in texts:
            if section := self._names.title(text) or section:
                sections_of[text].add(section)
        return {text for text, sections in sections_of.items() if len(sections) > 1}

    def _is_strange(self, label: str) -> bool:
        """Tell whether a line is neither a known name nor an ordinary subheading."""
        names = self._names
        return not (names.has(label) or label in self._recurring or names.is_subheading(label))

    def _may_be_title(self, entry: Entry) -> bool:
        label = entry.label
        if self._names.mentioned(label):
            return not self._names.has(label)
        is_alike = label.isupper() in self._title_styles and bool(_TITLE.fullmatch(label))
        return is_alike and self._is_strange(label)

    def _read(self, section: str, doubt: str, entries: list[Entry]) -> None:
        """Make rows of a section's lines. A unit's name heads its sizes and its own options."""
        names, options = self._names, self._names.options_in(section)
        counts = Counter(key(entry.label) for entry in entries)
        unit, largest = _NO_LINE, 0
        padded = [_NO_LINE, *entries, _NO_LINE]
        for above, entry, below in zip(padded, entries, padded[2:], strict=False):
            label, holders = entry.label, options.get(key(entry.label), {})
            is_text, flaw = entry.is_text, entry.flaw or self._doubt_of_start(above, entry)
            is_own = key(unit.label) in holders and not entry.size
            if label and not is_own:
                unit, largest = entry._replace(flaw=flaw), 0
            heads = below.is_bare_size or key(label) in options.get(key(below.label), ())
            if is_text and (heads or not names.has(label) or names.is_subheading(label)):
                continue
            copies = set[Option]().union(*holders.values())
            if entry.size:
                column, cells = "unit", {"unit": unit.label, "models": entry.size}
                size = int(re.findall(r"\d{1,9}", entry.size)[0])
                if not unit.label or size <= largest or (unit.price and not unit.size):
                    flaw, cells = "This size has no unit's name above it.", {}
                flaw, largest = flaw or unit.flaw, size
            elif is_own:
                column, cells = "option", {"unit": unit.label, "option": label}
                is_plain = counts[key(label)] > 1 or (above == unit and unit.is_text)
                flaw = (
                    flaw or unit.flaw or ("" if is_plain else _doubt_of_owner(entry, unit, holders))
                )
                copies = holders[key(unit.label)]
            else:
                column, cells = "name", {"name": label}
            if entry.is_per_model and {option.per_model for option in copies} != {True}:
                flaw = flaw or 'Only an option with "per_model" has a price for each model.'
            if not entry.price:
                flaw = flaw or f"{quote(label or entry.size)} has no price. Put it on this line."
            cells = {} if doubt else cells | {"catalogue": section, "points": entry.price}
            name = unit if entry.size else entry
            self.prices.append(Price(entry._replace(flaw=doubt or flaw), column, name, cells))

    def _doubt_of_start(self, above: Entry, entry: Entry) -> str:
        """Say if a known name may be the end of a longer one. The list's first line is a title."""
        is_alike = above.number > 1 and above.label.isupper() == entry.label.isupper()
        is_start = above.is_text and _START_OF_NAME.fullmatch(above.label)
        if not (
            is_alike and is_start and self._names.has(entry.label) and self._is_strange(above.label)
        ):
            return ""
        return (
            f"This could be the price of {quote(entry.label)}, or of "
            f"{quote(f'{above.label} {entry.label}')}. Join those lines, or delete the first."
        )


def _doubt_of_owner(option: Entry, unit: Entry, holders: dict[str, set[Option]]) -> str:
    """Say if a unit's option may start a list of items for all units, and would write more so."""
    prices = {str(copy.points) for copies in holders.values() for copy in copies}
    if len(holders) == 1 or len(prices) > 1 or option.price in prices:
        return ""
    return (
        f"This could be the price of {quote(option.label)} for {quote(unit.label)}, or for all "
        f'units. Above it, add the line {quote(unit.label)}, or "Options" for all.'
    )


def _is_page_number(entry: Entry) -> bool:
    return entry.is_text and bool(_PAGE_NUMBER.fullmatch(entry.label))


def _ends_page(entry: Entry) -> bool:
    return _is_page_number(entry) or entry.label.rpartition(" ")[2].isdigit()


def _wording(entry: Entry) -> str:
    return re.sub(r"\d", "", entry.label)
