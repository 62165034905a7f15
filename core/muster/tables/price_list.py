"""A publisher's price list, pasted from a PDF into a text file, as the rows of a table.

A price is sure if every line between it and its army's title, or the top, is understood.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.model.steps import plain_name
from muster.rules.diagnostics import Note
from muster.rules.lookup import distinct_groups
from muster.tables.cells import key
from muster.tables.columns import PER_MODEL
from muster.tables.files import Line, TableFile
from muster.tables.rows import Row, Sheet
from muster.wording import listing, plural, quote

_LONGEST_PRICE = 60
# The last two are what some PDF readers make of a row of dots.
_DOTS = ".…·․‥⋯_\ufffd\x08"
_BULLET = re.compile(r"\s*(?:[•◦▪■●‣*\uf0b7]\s*|[-–—]\s+)?")
_PAGE_NUMBER_OR_COMMENT = re.compile(r"(?i)\W*(?:(?:page|p\.)\s*)?\d+(?: ?(?:/|of) ?\d+)?\W*|#.*")
_POINTS = r"(?:pts?|points?)"
_CHANGE = rf"(?:[▲▼]\s*)?[(\[] ?(?:[-+−–±▲▼]|was) ?\d+ ?{_POINTS}? ?[)\]]"
_PRICE = re.compile(
    rf"(?i)(?<![^\s{_DOTS}:)\]–—])(?:{_CHANGE}\s*)?(?P<number>[-+−–]?\d(?:[.,'’]?\d)*|free)"
    rf"(?P<pts>\s*{_POINTS}\.?)?[*†‡]*(?:\s*{_CHANGE})?$"
)
# A bare number is a size only in a column of its own.
_SIZE = re.compile(
    r"(?i)(?:^|(?<=(?P<tab>\t))|(?<=[ (]))\d+(?: ?(?:[-‐‑‒–—−]|to) ?\d+)?"
    r"(?(tab)(?: ?models?)?| ?models?)(?=\)?$)"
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


_NOT_UNDERSTOOD = "isn't understood, and may start another army. If it doesn't, put # before it."
_END = Entry(0, 0, 0, "", "", 0)


class PriceList:
    def __init__(self, lines: list[Entry], catalogues: Sequence[Catalogue]) -> None:
        self._titles = {key(name): name for it in catalogues for name in (it.code, it.name)}
        self._names: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        """The spellings of units and of options, in each army and under "" in all."""
        self._headings = {"options": True}
        """Whether each heads items, as a group's name does, or units, as a category does."""
        for catalogue in catalogues:
            groups, units = distinct_groups(catalogue.units), catalogue.units
            of_units = {key(name): name for unit in units for name in (unit.name, plain_name(unit))}
            of_options = {key(it.name): it.name for group in groups for it in group.options}
            for army in "", catalogue.code, catalogue.name:
                self._names[army, "unit"] |= of_units
                self._names[army, "option"] |= of_options
            kinds = [it.name for it in groups] + [it.name for it in catalogue.detachment_types]
            self._headings |= dict.fromkeys(map(key, kinds), True)
            self._headings |= {key(it): False for unit in units for it in unit.categories}
        self._says_points = any(line.says_points for line in lines)
        # A name may be wrapped over the end of a page, and so around the footer.
        self._lines = self._unwrapped(self._without_standing(self._unwrapped(lines)))
        self._prefixes = {it.prefix for it in self._lines if self._title(it) and it.prefix}

    def _knows(self, label: str) -> bool:
        return key(label) in self._names["", "unit"] or key(label) in self._names["", "option"]

    def _title(self, line: Entry) -> str:
        """Return the army whose name is the whole line, or all that follows a colon."""
        ends = (line.label[colon.end() :] for colon in re.finditer("^|:", line.label))
        return next(filter(None, (self._titles.get(key(end)) for end in ends)), "")

    def _is_priced(self, line: Entry) -> bool:
        """Where prices say "pts", a bare number may be a page's."""
        return bool(line.price) and (line.says_points or not self._says_points)

    def _unwrapped(self, lines: list[Entry]) -> list[Entry]:
        """Join the lines of each known name or title, and a price to the line that lacks it."""
        joined = [_END]
        for line in lines:
            if self._knows(line.text) or self._title(line.as_text()):
                line = line.as_text()  # It only ends in a number.
            whole, taken, alone = line, 0, self._title(line)
            for count, above in enumerate(reversed(joined[1:][-2:]), 1):
                if above.price or line.is_bare_size:
                    break
                whole = whole.after(above)
                is_title = self._title(whole) not in ("", "" if above.text[-1] == ":" else alone)
                if self._knows(whole.label) or is_title or (count == 1 and not line.label):
                    line, taken = whole, count
            joined[len(joined) - taken :] = [line]
        return joined[1:]

    def _without_standing(self, lines: list[Entry]) -> list[Entry]:
        """Drop the footers and subheadings that stand under two different titles."""
        army, armies = "", defaultdict(set)
        for line, below in pairwise([*lines, _END]):
            army = (title := self._title(line)) or army
            is_known = title or self._knows(line.label) or key(line.text) in self._headings
            if army and not (is_known or line.size or below.may_be_size or self._is_priced(line)):
                armies[line.wording].add(army)
        # The first line of a wrapped name may be another army's too.
        names = "\n".join(["", *self._names["", "unit"]])
        standing = {it for it in armies if len(armies[it]) > 1 and f"\n{key(it)}" not in names}
        return [it for it in lines if it.wording not in standing or PER_MODEL.search(it.text)]

    def _doubt_of_feet(self) -> str:
        """Say why nothing is sure, if the titles may stand below their prices."""
        lines = self._lines
        titles = [at for at, line in enumerate(lines) if self._title(line) and not line.price]
        first, second, *_ = *titles, len(lines), len(lines)
        units = self._names[self._title(lines[first]) if titles else "", "unit"]
        named = [key(it.label) in units and (self._is_priced(it) or not it.price) for it in lines]
        above, below = sum(named[:first]), sum(named[first:second])
        for line in lines[max((at for at, it in enumerate(lines) if it.price), default=0) + 1 :]:
            # Another army's title is known by its first word, or by where our units stand.
            if self._title(line) or line.prefix in self._prefixes or above >= max(below, 1):
                return f"{line} has no price below it, so the titles may stand below their prices."
        return ""

    def read(self, file: TableFile) -> tuple[list[Row], list[Note]]:
        """Return the rows, and a note on the lines that aren't understood."""
        sheet, rows, unclear, at_feet = Sheet(file), [], [_END], self._doubt_of_feet()
        army, doubt, unit, lists_items, lines = "", "", _END, False, [_END, *self._lines, _END]
        for above, line, below in zip(lines, lines[1:], lines[2:], strict=False):
            units, options = self._names[army, "unit"], self._names[army, "option"]
            is_unit, is_option = key(line.label) in units, key(line.label) in options
            is_over = below.may_be_size or key(below.label) in options
            is_over = is_over if is_unit else below.is_bare_size or len(below.crew) > 1
            heads, title = is_over and not (line.price or line.size), self._title(line)
            # Another army's title may end in the size of a game, as if that were its price.
            is_loud = line.price and line.label.isupper() and below.label != below.label.upper()
            signs = is_loud, line.prefix in self._prefixes, re.search(r"\d{3}", line.price[1:])
            is_odd = any(signs) and not (is_unit or is_option or line.size)
            has_sizes = unit is not _END and (unit.size or not unit.price)
            is_crew = has_sizes and line.crew and (line.crew[1:] or above is unit or not is_option)
            # Below "BOOK: NORTHERN", the line "HILL CLANS" is the end of another army's title.
            is_cut = above is unclear[-1] and above.prefix in self._prefixes and not line.prefix
            cells, flaw = {}, ""
            if title and not (line.price or is_cut or (is_unit and heads)):
                unit, lists_items = (unit, lists_items) if title == army else (_END, False)
                army, doubt = title, ""
                continue
            if key(line.text) in self._headings and not (below.is_bare_size or (is_unit and heads)):
                unit, lists_items = _END, self._headings[key(line.text)]
                continue
            if heads and not is_odd:
                unit = line
                continue
            if line.is_bare_size and not has_sizes:
                flaw = "This size has no unit's name above it."
            elif not line.price or title or is_odd or not (line.label or line.size):
                is_known = line.size or self._knows(re.split(r"[\d(\[]|\.\.", line.text)[0])
                flaw = f"{quote(line.text)} doesn't end in one price." if is_known else ""
            elif line.size or is_crew:
                unit = line if line.size and line.label else unit
                cells = {"unit": unit.label, "models": line.size or str(sum(line.crew))}
            elif is_option and not is_unit:
                cells = {"unit": unit.label, "option": options[key(line.label)]}
            elif is_option or (lists_items and not is_unit and unit is _END):
                cells = {"name": line.label}
            else:
                cells, unit = {"unit": line.label}, line
            name = unit if "models" in cells else line
            if not (cells and self._is_priced(line)):
                unclear.append(line)
                flaw, unit, lists_items = "" if doubt else flaw, _END, True
                doubt = doubt or f"{line} {_NOT_UNDERSTOOD}"
            if cells:
                cells |= {"unit": units.get(key(spelt := cells.get("unit", "")), spelt)}
                cells = {"catalogue": army, **cells, "points": line.price}
            both = f"{line} could be a size or an option." if is_crew and is_option else ""
            filled, why = {it: cell for it, cell in cells.items() if cell}, at_feet or doubt or both
            place, span = Line(line.number, [], *line[1:3]), (name.start, name.label_end)
            rows += [Row(sheet, place, filled, flaw, "" if flaw else why, span)]
        if not (unclear := unclear[1:]):
            return rows, []
        examples = listing(list(dict.fromkeys(quote(line.text) for line in unclear))[:5])
        message = f"Passed over {plural(len(unclear), 'line')}, such as {examples}."
        return rows, [Note(message, unclear[0].start, unclear[0].end, file)]
