"""A file's outline, and the search for codes and names across a project."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from muster.assist.cards import title
from muster.assist.context import Context
from muster.assist.costs import subtotal
from muster.assist.symbols import Occurrence, Symbol
from muster.model.catalogue import Catalogue
from muster.project.source import Source
from muster.rules.phrases import constraint_sentence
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


Description = tuple[str, str, Sequence[OutlineItem]]
"""An item's name, detail and children."""


def outline(context: Context) -> Iterator[OutlineItem]:
    """In the order of the file. Each item is worked out only when it is asked for."""
    if context.reading.too_large:
        return iter(())
    arrays = _army(context) if context.army else _catalogue(context)
    return heapq.merge(*arrays, key=attrgetter("extent"))


def _items(
    context: Context, kind: OutlineKind, path: Path, describe: Callable[[int], Description | None]
) -> Iterator[OutlineItem]:
    """An array's items, placed without parsing inside them."""
    node, models = descend(context.reading.root, path), context.model_at(path)
    if not isinstance(node, Array) or not isinstance(models, tuple):
        return
    for index, (start, end) in zip(range(len(models)), _extents(node.items), strict=False):
        name, detail, children = describe(index) or ("", "", ())
        if name.strip():
            quoted = context.text.find(f'"{name}"', start, end)
            focus = (quoted, quoted + len(name) + 2) if quoted >= 0 else (start, start + 1)
            yield OutlineItem(kind, name, detail, (start, max(end, focus[1])), focus, children)


def _extents(items: Sequence[Node]) -> Iterator[tuple[int, int]]:
    if isinstance(items, Items):
        parts = zip(items.run.starts, items.run.elements, strict=True)
        return ((start, start + element.length) for start, element in parts)
    return ((item.start, item.end) for item in items)


def _catalogue(context: Context) -> list[Iterator[OutlineItem]]:
    catalogue = context.reading.model
    if not isinstance(catalogue, Catalogue):
        return []
    constraints = dict(context.reading.lookup.constraints)

    def unit(index: int) -> Description:
        unit = catalogue.units[index]
        points = plural(unit.points, "pt") if unit.points >= 0 else ""
        return unit.code, " · ".join(filter(None, [unit.name, points])), ()

    def detachment_type(index: int) -> Description:
        kind = catalogue.detachment_types[index]
        return kind.code, kind.name, ()

    def constraint(index: int) -> Description | None:
        return (constraint_sentence(constraints[index]), "", ()) if index in constraints else None

    return [
        _items(context, "unit", ("units",), unit),
        _items(context, "detachment type", ("detachment_types",), detachment_type),
        _items(context, "constraint", ("constraints",), constraint),
    ]


def _army(context: Context) -> list[Iterator[OutlineItem]]:
    detachments = context.army.detachments if context.army else ()
    parts = context.verdict.costing.parts if context.verdict else None

    def detachment(position: int) -> Description:
        entry, cost = detachments[position], parts[position] if parts else None

        def selection(index: int) -> Description:
            priced = cost and cost.units[index] and index not in cost.unpriced
            points = plural(cost.points[index], "pt") if cost and priced else ""
            return entry.units[index].unit, points, ()

        detail = " · ".join(filter(None, [entry.name, subtotal(cost) if cost else ""]))
        path = ("detachments", position, "units")
        return entry.type, detail, list(_items(context, "selection", path, selection))

    return [_items(context, "detachment", ("detachments",), detachment)]


def search(source: Source, query: str) -> Iterator[tuple[Symbol, str, Occurrence]]:
    """What a catalogue defines whose code or name holds the query, with a label for it."""
    catalogue = source.reading.model
    if not isinstance(catalogue, Catalogue):
        return
    words = query.casefold().split()
    for symbol, label, path in _defined(catalogue, with_options=bool(words)):
        if symbol.code and all(word in label.casefold() for word in words):
            yield symbol, label, Occurrence(source, path, True)


def _defined(catalogue: Catalogue, with_options: bool) -> Iterator[tuple[Symbol, str, Path]]:
    yield Symbol("catalogue", catalogue.code), f"{catalogue.name} ({catalogue.code})", ("code",)
    for index, kind in enumerate(catalogue.detachment_types):
        yield Symbol("detachment type", kind.code), title(kind), ("detachment_types", index, "code")
    seen: set[str] = set()
    for index, unit in enumerate(catalogue.units):
        yield Symbol("unit", unit.code), title(unit), ("units", index, "code")
        for position, category in enumerate(unit.categories):
            if category not in seen:
                seen.add(category)
                yield (
                    Symbol("category", category),
                    category,
                    ("units", index, "categories", position),
                )
    for index, unit in enumerate(catalogue.units if with_options else ()):
        for number, group in enumerate(unit.option_groups):
            for position, option in enumerate(group.options):
                path = ("units", index, "option_groups", number, "options", position, "code")
                yield Symbol("option", option.code, unit.code), title(option), path
