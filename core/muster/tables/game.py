"""What a row's cells find in the catalogues, and what has become of each row so far."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from muster.model.fields import CODE
from muster.model.steps import without_size
from muster.tables.cells import fold_name
from muster.tables.columns import ALL, NEW, RETIRED, WHICH
from muster.tables.drafts import CatalogueDraft, Draft, Known, named
from muster.tables.refusals import Cause, Refusal
from muster.tables.statements import Statement, Target


class Spellings:
    """The codes and names that a cell may be close to."""

    def __init__(self, drafts: Iterable[Draft]) -> None:
        pairs = dict.fromkeys((draft.item.code, without_size(draft.item.name)) for draft in drafts)
        self.words = {fold_name(word): word for pair in pairs for word in pair}
        self._longer = {fewer: name for _, name in pairs for fewer in _without_a_word(name)}

    def near(self, cell: str, by_words: bool = True) -> list[str]:
        """Return what is a slip or two away, or has a word more. Another number is no slip."""
        from rapidfuzz import distance, process

        word, numbers, scorer = fold_name(cell), re.findall(r"\d+", cell), distance.OSA.distance
        most = min(len(word) // 3, 2)
        slips = process.extract(word, self.words.keys(), scorer=scorer, score_cutoff=most)
        found = [self.words[it] for it, _, _ in slips if re.findall(r"\d+", it) == numbers]
        return found + ([self._longer[word]] if by_words and word in self._longer else [])

    def shorter(self, cell: str) -> list[str]:
        return [self.words[word] for word in _without_a_word(cell) if word in self.words]


def _without_a_word(name: str) -> list[str]:
    words = list(map(fold_name, name.split()))
    return ["".join(words[:at] + words[at + 1 :]) for at in range(len(words)) if len(words) > 1]


class Game:
    def __init__(self, known: Sequence[Known], rows: Sequence[Statement], add: bool) -> None:
        # Unless something tells the catalogues apart, the copies in all of them are one.
        shared: dict[int, Draft] = {}
        is_apart = add or any(row.status or row.target.catalogue not in ("", ALL) for row in rows)
        is_apart = is_apart or not rows or not all(it.is_chosen for it in known)
        self.catalogues = [CatalogueDraft(it, {} if is_apart else shared, None) for it in known]
        self.add = add
        self.scope, self.spellings = cache(self._scope), cache(self._spellings)
        self.categories, self._rows = cache(self._categories), rows
        self.names = {
            (column, fold_name(cell)): row
            for row in rows
            for column, cell in zip(WHICH, row.target[1:], strict=True)
            if cell and not (row.by_code and CODE.matches(cell))
        }
        """A row for each column and name by which the table finds something."""
        self.found: dict[Statement, list[Draft]] = {}
        self.refusals: dict[Statement, Refusal] = {}
        self.unit_rows: dict[Draft, list[Statement]] = defaultdict(list)
        """The rows that name each unit, by its first step. They stand or fall together."""
        self.listed: set[Draft] = set()
        """The units that have a row of their own, even one that is left out."""
        self.deciding: set[Statement] = set()
        self.overridden: dict[Statement, Statement] = {}
        """The rows that lost to a narrower one somewhere."""
        self.notes: list[str] = []
        self.moved_on: dict[str, None] = {}
        """What has changed since it was exported, and is left."""

    def refuse(self, rows: Iterable[Statement], cause: Cause, why: str, *more: Any) -> None:
        """A row's later causes mostly follow from its first, so only that is kept."""
        for row in rows:
            self.refusals.setdefault(row, Refusal(row, cause, why, *more))

    def may_add(self, row: Statement) -> bool:
        is_held = row.is_idle or "status" in row.held
        return not is_held and (row.status == NEW or (self.add and row.status != RETIRED))

    def _scope(self, cell: str) -> list[CatalogueDraft]:
        found = (draft.catalogue for draft in named(cell, False, self.catalogues))
        return [catalogue for catalogue in found if cell or catalogue.known.is_chosen]

    def _categories(self, catalogue: CatalogueDraft) -> set[str]:
        """Return those that the catalogue has, or that the table may give it."""
        given: list[Any] = [row.values.get("categories", ()) for row in self._rows]
        given += ([rule.category] for rule in catalogue.item.constraints)
        return set().union(*given, *(unit.item.categories for unit in catalogue.parts))

    def find(self, target: Target, by_code: bool = False) -> list[Draft]:
        """Return what a target names. A unit that it names gets its own copies of those groups."""
        kind, _, unit, group, option = target
        scope = self.scope(target.catalogue)
        if kind == "catalogue":
            return [*scope]
        if kind == "unit" or target.names_unit:
            units = [step for it in scope for step in it.find("unit", unit, by_code)]
            parts = (part for step in units for part in parts_of(step, target, by_code))
            return units if kind == "unit" else list(parts)
        first, cell = ("group", group) if group or kind == "group" else ("option", option)
        found = named(cell, by_code, [it for at in scope for it in at.find(first, cell, by_code)])
        options = [option for group in found for option in group.parts]
        return found if first == kind else named(option, by_code, options)

    def _spellings(self, catalogue: str, kinds: str) -> Spellings:
        targets = (Target(kind, catalogue) for kind in kinds.split(" or "))
        return Spellings(draft for target in targets for draft in self.find(target))


def parts_of(unit: Draft, target: Target, by_code: bool) -> list[Draft]:
    groups = named(target.group, by_code, unit.parts)
    if target.kind == "group":
        return list(map(unit.own, groups))
    options = named(target.option, by_code, [it for group in groups for it in group.parts])
    places = [(group.holders[unit], at) for it in options for group, at in it.holders.items()]
    return [unit.own(unit.parts[position]).parts[at] for position, at in places]
