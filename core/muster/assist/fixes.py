"""The quick fixes for a problem."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from muster.assist.bump import bump, following_version, move_legal_lists
from muster.assist.cards import price
from muster.assist.context import Context, Edits
from muster.assist.safe_fixes import describe, replacement_edit
from muster.model.army import Selection
from muster.model.catalogue import Unit
from muster.model.schema import Key, RecordOf, Variants
from muster.model.skeletons import SKELETONS, first_value
from muster.model.values import CODE
from muster.reading.messages import valid_spelling
from muster.rules.pricing import by_price, cheapest_fill
from muster.syntax.cursor import Cursor
from muster.syntax.editing import add_member, append_item, remove_member, replace_node
from muster.syntax.problem import Problem
from muster.syntax.text import Edit
from muster.syntax.tree import Array, Object, child
from muster.wording.words import plural, quote

_MOST_CHOICES = 12


class Fix(NamedTuple):
    title: str
    edits: Edits
    preferred: bool = False


def fixes_for(context: Context, problem: Problem) -> list[Fix]:
    fixes = []
    cursor = context.cursor(problem.start, enter_at_bracket=True)
    found = _selected(context, cursor) if cursor and problem.rule == "out-of-range" else None
    if found is not None:
        # The format's bounds on `models` are wider than the unit's.
        nearest = found[1].min_models if problem.replacement == "1" else found[1].max_models
        problem = replace(problem, replacement=str(nearest))
    if problem.replacement is not None:
        title = describe(problem, context.text)
        if problem.rule == "version-not-bumped":
            title = f"Bump the version to {problem.replacement}"
        elif problem.rule == "catalogue-version":
            title = f"Move the list to version {problem.replacement}"
        fixes.append(Fix(title, {context.source: [replacement_edit(problem)]}, preferred=True))
    more = _STRUCTURAL.get(problem.rule)
    if more is not None and cursor is not None:
        fixes += more(context, problem, cursor)
    return fixes


def _here(context: Context, title: str, *edits: Edit, preferred: bool = False) -> Fix:
    return Fix(title, {context.source: list(edits)}, preferred)


def _adding(context: Context, cursor: Cursor, name: str, value: object) -> Iterator[Fix]:
    node, spec = cursor.containers[-1], context.spec(cursor)
    if isinstance(node, Object) and isinstance(spec, RecordOf | Variants):
        edit = add_member(context.text, node, name, value, list(spec.keys))
        written = context.style.write(value)
        title = f'Add "{name}"' + (f": {written}" if len(written) < 30 else "")
        yield _here(context, title, edit, preferred=True)


def _remove_key(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    node = cursor.containers[-1]
    start = problem.notes[0].start if problem.rule == "duplicate-key" else problem.start
    for member in node.members if isinstance(node, Object) else ():
        if member.start == start and isinstance(node, Object):
            which = "the earlier, ignored " if problem.notes else ""
            yield _here(context, f"Remove {which}{quote(member.name)}", remove_member(node, member))


def _add_key(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    spec = context.spec(cursor)
    if isinstance(spec, RecordOf | Variants) and problem.subject in spec.keys:
        key = spec.keys[problem.subject]
        yield from _adding(context, cursor, key.name, _guess(context, cursor, spec, key))


def _guess(context: Context, cursor: Cursor, spec: RecordOf | Variants, key: Key) -> object:
    record, lookup = context.model_at(cursor.path), context.lookup
    code, name = getattr(record, "code", ""), getattr(record, "name", "")
    if key.name == "name" and code:
        return _name_for(code)
    if key.name in ("code", "id") and name:
        return valid_spelling(CODE, name) or "new"
    if key.name == "catalogue_version" and lookup and lookup.catalogue.version:
        return lookup.catalogue.version
    if isinstance(spec, Variants):
        node = cursor.containers[-1]
        is_share = child(node, "min_percent") or child(node, "max_percent")
        return "points-share" if is_share else "count"
    return SKELETONS[spec.cls].get(key.name, first_value(key))


def _name_for(code: str) -> str:
    return " ".join(code.replace("_", " ").replace("-", " ").split()).capitalize()


def _add_most(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    if problem.subject is not None and problem.replacement is None:
        least = context.model_at((*cursor.path, problem.subject.replace("max", "min")))
        yield from _adding(context, cursor, problem.subject, least)


def _create_unit(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    units, code = child(context.reading.root, "units"), problem.subject or ""
    if isinstance(units, Array):
        unit = {"code": code, "name": _name_for(code), "categories": [], "points": 0}
        yield _here(
            context, f"Create the unit {quote(code)}", append_item(context.text, units, unit)
        )


def _selected(context: Context, cursor: Cursor) -> tuple[Selection, Unit] | None:
    selection, lookup = context.model_at(cursor.path), context.lookup
    if not isinstance(selection, Selection) or lookup is None:
        return None
    unit = lookup.units.trusted(selection.unit)
    return None if unit is None else (selection, unit)


def _add_models(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    if problem.replacement is None and (found := _selected(context, cursor)):
        yield from _adding(context, cursor, "models", found[1].min_models)


def _take_option(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    found, node = _selected(context, cursor), cursor.containers[-1]
    if found is None or problem.subject is None or not isinstance(node, Object):
        return
    selection, unit = found
    group = unit.option_groups[int(problem.subject)]
    for option in by_price(group, selection.models)[:_MOST_CHOICES]:
        counts = cheapest_fill(group, selection.models, selection.options, first=option)
        if option.code in counts:
            title = f"Take {quote(option.code)} ({price(option)})"
            yield _here(context, title, *_set_options(context.text, node, selection, counts))


def _set_options(
    text: str, node: Object, selection: Selection, counts: dict[str, int]
) -> list[Edit]:
    options = node.get("options")
    if options is None:
        return [add_member(text, node, "options", counts)]
    if not isinstance(options, Object) or not options.members:
        return [replace_node(text, options, selection.options | counts)]
    return [
        replace_node(text, written, times)
        if (written := options.get(code))
        else add_member(text, options, code, times)
        for code, times in counts.items()
    ]


def _bump_with_lists(context: Context, problem: Problem, cursor: Cursor) -> Iterator[Fix]:
    version = following_version(context)
    if lists := move_legal_lists(context, version):
        title = f'Bump the version to "{version}" and move {plural(len(lists), "legal list")} to it'
        yield Fix(title, bump(context, version) | lists)


_STRUCTURAL: dict[str, Callable[[Context, Problem, Cursor], Iterator[Fix]]] = {
    "unknown-key": _remove_key,
    "duplicate-key": _remove_key,
    "missing-key": _add_key,
    "out-of-range": _add_most,
    "missing-constraint-unit": _create_unit,
    "models": _add_models,
    "option-group": _take_option,
    "version-not-bumped": _bump_with_lists,
}
