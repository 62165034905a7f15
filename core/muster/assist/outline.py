"""A file's outline, and the search for codes and names across a project."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from muster.assist.context import Context
from muster.assist.costs import subtotal
from muster.assist.symbols import Occurrence, Symbol, shown_name, title, values_at
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.source import Source
from muster.rules.phrases import constraint_sentence
from muster.syntax.cursor import starts_of
from muster.syntax.elements import Items
from muster.syntax.tree import Array, Node, Path, descend
from muster.wording import plural

OutlineKind = Literal["unit", "detachment type", "constraint", "detachment", "selection"]


class OutlineItem(NamedTuple):
    kind: OutlineKind
    name: str
    detail: str
    extent: tuple[int, int]
    focus: tuple[int, int]
    children: Sequence["OutlineItem"] = ()


_Description = tuple[str, str, Sequence[OutlineItem]]
"""An item's name, detail and children."""


class Section:
    """An array of the file. Its items are placed without parsing inside them."""

    def __init__(
        self,
        context: Context,
        kind: OutlineKind,
        path: Path,
        describe: Callable[[int], _Description],
        facts: Sequence[Hashable],
    ) -> None:
        """`facts` has, for each item, all that its description depends on besides its own text."""
        node = descend(context.reading.root, path)
        self.nodes: Sequence[Node] = node.items if isinstance(node, Array) else ()
        self.kind, self.text, self.describe, self.facts = kind, context.text, describe, facts

    def keyed_starts(self) -> Iterator[tuple[int, Hashable]]:
        """Yield each item's start, and a key that stays equal as long as the item only moves."""
        # The parser keeps the element of an item that no edit has touched.
        parts = self.nodes.run.elements if isinstance(self.nodes, Items) else self.nodes
        return zip(starts_of(self.nodes), zip(parts, self.facts, strict=False), strict=False)

    def item(self, index: int) -> OutlineItem | None:
        name, detail, children = self.describe(index)
        if not name.strip():
            return None
        if isinstance(self.nodes, Items):
            start = self.nodes.run.starts[index]
            end = start + self.nodes.run.elements[index].length
        else:
            start, end = self.nodes[index].start, self.nodes[index].end
        quoted = self.text.find(f'"{name}"', start, end)
        focus = (quoted, quoted + len(name) + 2) if quoted >= 0 else (start, start + 1)
        return OutlineItem(self.kind, name, detail, (start, max(end, focus[1])), focus, children)

    def items(self) -> Iterator[OutlineItem]:
        return filter(None, map(self.item, range(min(len(self.nodes), len(self.facts)))))


def outline(context: Context) -> list[Section]:
    """Return the file's sections in order. An item is worked out only when it is asked for."""
    model = None if context.reading.too_large else context.reading.model
    if isinstance(model, ArmyList):
        return [_detachments(context, model)]
    sections = _catalogue(context, model) if isinstance(model, Catalogue) else []
    return sorted(sections, key=lambda section: list(starts_of(section.nodes)[:1]))


def _catalogue(context: Context, catalogue: Catalogue) -> list[Section]:
    units, types = catalogue.units, catalogue.detachment_types
    trusted = dict(context.reading.lookup.constraints)
    rules = [trusted.get(index) for index in range(len(catalogue.constraints))]

    def unit(index: int) -> _Description:
        unit = units[index]
        points = plural(unit.points, "pt") if unit.points >= 0 else ""
        return unit.code, " · ".join(filter(None, [shown_name(unit), points])), ()

    def detachment_type(index: int) -> _Description:
        return types[index].code, types[index].name, ()

    def constraint(index: int) -> _Description:
        rule = rules[index]
        return constraint_sentence(rule) if rule else "", "", ()

    return [
        Section(context, "unit", ("units",), unit, [None] * len(units)),
        Section(context, "detachment type", ("detachment_types",), detachment_type, types),
        Section(context, "constraint", ("constraints",), constraint, rules),
    ]


def _detachments(context: Context, army: ArmyList) -> Section:
    costs = context.verdict.costing.parts if context.verdict else [None] * len(army.detachments)

    def detachment(position: int) -> _Description:
        entry, cost = army.detachments[position], costs[position]

        def selection(index: int) -> _Description:
            points = cost.price(index) if cost else None
            return entry.units[index].unit, "" if points is None else plural(points, "pt"), ()

        path = ("detachments", position, "units")
        selections = Section(context, "selection", path, selection, [None] * len(entry.units))
        detail = " · ".join(filter(None, [entry.name, subtotal(cost) if cost else ""]))
        return entry.type, detail, list(selections.items())

    return Section(context, "detachment", ("detachments",), detachment, costs)


def search(source: Source, query: str) -> Iterator[tuple[Symbol, str, Occurrence]]:
    """Yield each thing in a catalogue whose code or name holds the query, with a label."""
    catalogue = source.reading.model
    if not isinstance(catalogue, Catalogue):
        return
    words = query.casefold().split()
    for symbol, label, path in _defined(catalogue, with_options=bool(words)):
        if symbol.code and all(word in label.casefold() for word in words):
            yield symbol, label, Occurrence(source, path, True)


def _defined(catalogue: Catalogue, with_options: bool) -> Iterator[tuple[Symbol, str, Path]]:
    yield Symbol("catalogue", catalogue.code), f"{catalogue.name} ({catalogue.code})", ("code",)
    for path, kind in values_at(catalogue, "detachment_types/*"):
        yield Symbol("detachment type", kind.code), title(kind), (*path, "code")
    for path, unit in values_at(catalogue, "units/*"):
        yield Symbol("unit", unit.code), title(unit), (*path, "code")
    firsts: dict[str, Path] = {}
    for path, category in values_at(catalogue, "units/*/categories/*"):
        if firsts.setdefault(category, path) is path:
            yield Symbol("category", category), category, path
    if with_options:
        for path, option in values_at(catalogue, "units/*/option_groups/*/options/*"):
            owner = catalogue.units[int(path[1])].code
            yield Symbol("option", option.code, owner), title(option), (*path, "code")
