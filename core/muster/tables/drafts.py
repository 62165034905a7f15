"""The catalogues while a table is resolved: a tree of things, each with the rows that name it."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, Unit
from muster.model.fields import CODE
from muster.model.steps import is_step, plain_code, plain_name
from muster.rules.fix import Append, Remove, Set
from muster.rules.lookup import has_repeats
from muster.syntax.tree import Path
from muster.tables.cells import Value, fold_name
from muster.tables.columns import ALL, RETIRED
from muster.tables.statements import Statement

Edit = Set | Append | Remove

PARTS = {"catalogue": "units", "unit": "option_groups", "group": "options"}
"""The key that holds each kind's parts."""


class Known(NamedTuple):
    """A catalogue as it is now. One that doesn't load is known as far as it can be read."""

    path: str
    model: Catalogue
    loads: bool = True
    is_chosen: bool = True
    """Whether the rows that name no catalogue are for it."""


class Given(NamedTuple):
    value: Any
    row: Statement


class Draft:
    """A catalogue, unit, group or option. Copies of a group are one, until a row parts them."""

    def __init__(
        self, kind: str, item: Any, holder: "Draft | None", maker: Statement | None = None
    ) -> None:
        self.kind, self.maker = kind, maker
        self.item = item
        """As it is now. A new thing is bare until it gets its values."""
        self.names = names_of(item)
        self.code = plain_code(item) if kind == "unit" else item.code
        """A step has this without its size."""
        self.holders: dict[Draft, int] = {}
        """What has it as a part, and at which position."""
        self.parts: list[Draft] = []
        self.steps = [self]
        """All the steps of a unit. The first stands for them all."""
        self.rows: list[Statement] = []
        self.values: dict[str, Given] = {}
        self.edits: list[tuple[Statement, Edit]] = []
        """What a unit's rows change elsewhere in its catalogue."""
        if holder is not None:
            self.catalogue: CatalogueDraft = holder.catalogue
            holder.hold(self)
            self.catalogue.answers.pop(kind, None)
            for word in {"", item.code, self.code, *self.names}:
                self.catalogue.index[kind, word].append(self)
            if kind == "unit":
                self.catalogue.codes.add(item.code)
        for option in item.options if kind == "group" else ():
            Draft("option", option, self)

    def hold(self, part: "Draft") -> None:
        part.holders[self] = len(self.parts)
        self.parts.append(part)

    def own(self, group: "Draft") -> "Draft":
        """Return a unit's group, parted from the other copies."""
        if len(group.holders) == 1:
            return group
        own, position = Draft("group", group.item, self), group.holders.pop(self)
        own.holders[self], self.parts[position] = position, self.parts.pop()
        return own

    def owners(self, kind: str) -> list["Draft"]:
        found = (owner for holder in self.holders for owner in holder.owners(kind))
        return [self] if kind == self.kind else list(found)

    def paths(self) -> list[Path]:
        places = ((holder, PARTS[holder.kind], at) for holder, at in self.holders.items())
        return [(*path, key, at) for holder, key, at in places for path in holder.paths()] or [()]

    @property
    def retirer(self) -> Statement | None:
        given = self.values.get("status")
        return given.row if given and given.value == RETIRED else None

    @property
    def wanted(self) -> Any:
        return replace(self.item, **{k: it.value for k, it in self.values.items() if k != "status"})

    def give(self, row: Statement, **values: Value) -> None:
        self.values |= {key: Given(value, row) for key, value in values.items()}


class CatalogueDraft(Draft):
    def __init__(self, known: Known, shared: dict[int, Draft], maker: Statement | None) -> None:
        """`shared` has the groups that are drafted already, by their `id`."""
        super().__init__("catalogue", known.model, None, maker)
        self.known, self.catalogue, self.codes = known, self, set[str]()
        self.index: dict[tuple[str, str], list[Draft]] = defaultdict(list)
        """All that it holds, by kind and by code or folded name. Every thing is under "" too."""
        self.answers: dict[str, dict[tuple[str, bool], list[Draft]]] = defaultdict(dict)
        namesakes: dict[str, list[Draft]] = defaultdict(list)
        for unit in known.model.units:
            namesakes[plain_name(unit)].append(draft := Draft("unit", unit, self))
            for group in unit.option_groups:
                if id(group) in shared:
                    draft.hold(shared[id(group)])
                else:
                    shared[id(group)] = Draft("group", group, draft)
        for steps in namesakes.values():
            # Namesakes of one size are different units.
            sizes = [step.item.max_models for step in steps]
            if any(is_step(step.item) for step in steps) and not has_repeats(sizes):
                steps.sort(key=lambda step: step.item.max_models)
                for step in steps:
                    step.steps = steps

    def find(self, kind: str, cell: str, by_code: bool = False) -> list[Draft]:
        if cell in ("", ALL):
            return self.index[kind, ""]
        if (found := self.answers[kind].get((cell, by_code))) is None:
            both = self.index.get((kind, cell), []) + self.index.get((kind, fold_name(cell)), [])
            found = self.answers[kind][cell, by_code] = named(cell, by_code, dict.fromkeys(both))
        return found


def names_of(item: Any) -> tuple[str, ...]:
    """Return an item's folded names. A catalogue's code is often its short name."""
    if type(item) is Unit:
        return fold_name(item.name), fold_name(plain_name(item))
    return (fold_name(item.name), item.code) if type(item) is Catalogue else (fold_name(item.name),)


def stands_for(cell: str, item: Any) -> bool:
    return cell == item.code or fold_name(cell) in names_of(item)


def named(cell: str, by_code: bool, drafts: Collection[Draft]) -> list[Draft]:
    """Return those with the cell as their code, or else as their name (but see `by_code`)."""
    if found := [draft for draft in drafts if cell in ("", ALL, draft.item.code)]:
        return found
    name = "" if by_code and drafts and CODE.matches(cell) else fold_name(cell)
    return [draft for draft in drafts if cell == draft.code or (name and name in draft.names)]
