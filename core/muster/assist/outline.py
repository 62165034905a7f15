"""A file's outline, and the search for codes and names across a project."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from muster.assist.cards import title
from muster.assist.context import Context
from muster.assist.symbols import Occurrence, Symbol
from muster.model.catalogue import Catalogue
from muster.project.source import Source
from muster.rules.phrases import constraint_sentence
from muster.syntax.tree import Path
from muster.wording.words import plural

OutlineKind = Literal["unit", "detachment type", "constraint", "detachment", "selection"]


class OutlineItem(NamedTuple):
    kind: OutlineKind
    name: str
    detail: str
    extent: tuple[int, int]
    focus: tuple[int, int]
    children: Sequence["OutlineItem"] = ()


def outline(context: Context) -> list[OutlineItem]:
    if context.reading.too_large:
        return []
    entries = [*_catalogue(context), *_army(context)]
    return sorted(filter(None, entries), key=lambda entry: entry.extent)


def _entry(
    context: Context,
    kind: OutlineKind,
    name: str,
    detail: str,
    path: Path,
    *children: OutlineItem | None,
) -> OutlineItem | None:
    start, end, written = context.reading.locator.place(path, "whole")
    if not written or not name.strip():
        return None
    focus = context.reading.locator.place(path)[:2]
    extent = start, max(end, focus[1])
    return OutlineItem(kind, name, detail, extent, focus, list(filter(None, children)))


def _catalogue(context: Context) -> Iterator[OutlineItem | None]:
    catalogue = context.reading.model
    if not isinstance(catalogue, Catalogue):
        return
    for index, unit in enumerate(catalogue.units):
        detail = " · ".join(
            filter(None, [unit.name, plural(unit.points, "pt") * (unit.points >= 0)])
        )
        yield _entry(context, "unit", unit.code, detail, ("units", index))
    for index, kind in enumerate(catalogue.detachment_types):
        yield _entry(context, "detachment type", kind.code, kind.name, ("detachment_types", index))
    for index, rule in context.reading.lookup.constraints:
        yield _entry(context, "constraint", constraint_sentence(rule), "", ("constraints", index))


def _army(context: Context) -> Iterator[OutlineItem | None]:
    parts = context.verdict.costing.parts if context.verdict else None
    for position, detachment in enumerate(context.army.detachments if context.army else ()):
        path, cost = ("detachments", position), parts[position] if parts else None
        selections = (
            _entry(
                context,
                "selection",
                selection.unit,
                plural(cost.points[index], "pt") if cost and cost.units[index] else "",
                (*path, "units", index),
            )
            for index, selection in enumerate(detachment.units)
        )
        points = plural(cost.total, "pt") if cost else None
        detail = " · ".join(filter(None, [detachment.name, points]))
        yield _entry(context, "detachment", detachment.type, detail, path, *selections)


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
