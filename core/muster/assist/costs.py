"""What a list costs, line by line, and how near it is to each constraint."""

from bisect import bisect_right
from typing import NamedTuple

from muster.assist.context import Context
from muster.assist.symbols import title
from muster.model.army import Selection
from muster.model.catalogue import CatalogueConstraint, Count, Unit
from muster.model.steps import is_step, plain_name
from muster.rules.costing import (
    Costing,
    DetachmentCost,
    extra_models,
    option_points,
    selection_points,
)
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence
from muster.syntax.cursor import starts_of
from muster.syntax.tree import Array, Path, descend
from muster.wording import Heading, Page, Table, plural


class Hint(NamedTuple):
    offset: int
    label: str
    tooltip: Page | None = None


def selection_card(selection: Selection, unit: Unit, lookup: Lookup) -> Page:
    if (total := selection_points(selection, unit, lookup)) is None:
        return []
    is_flat = is_step(unit) and not unit.points_per_model
    size = plural(selection.models if is_flat else unit.min_models, "model")
    rows: list[list[object]] = [[f"The unit, with {size}", "", unit.points]]
    if (extra := extra_models(unit, selection.models)) and not is_flat:
        working = f"{extra} × {unit.points_per_model}"
        rows.append([plural(extra, "more model"), working, extra * unit.points_per_model])
    for code, times in selection.options.items():
        _, option = lookup.options(unit).get(code, (None, None))
        if option is None:
            rows.append([f"{code} (not in the catalogue)", "", 0])
            continue
        working = f"{times} × {option.points}"
        working += f" × {plural(selection.models, 'model')}" if option.per_model else ""
        rows.append([title(option), working, option_points(option, times, selection.models)])
    name = f"{plain_name(unit)}, {size}" if is_flat else title(unit)
    heading = Heading(f"{name}: {plural(total, 'point')}")
    return [heading, Table(["Item", "Worked out", "Points"], [*rows, ["Total", "", total]])]


def budget(limit: int, costing: Costing) -> str:
    left = limit - costing.total
    spent = f"spent {costing.total}" if costing.is_priced else f"spent at least {costing.total}"
    if left < 0:
        return f"{spent}, {-left} over"
    return f"{spent}, {left} left" if costing.is_priced else spent


def subtotal(cost: DetachmentCost) -> str:
    return "at least " * (not cost.is_priced) + plural(cost.total, "pt")


def budget_card(context: Context) -> Page:
    army, lookup, verdict = context.army, context.lookup, context.verdict
    if army is None or lookup is None or verdict is None or army.points_limit < 1:
        return []
    broken = {cause.path for violation in verdict.violations for cause in violation.causes}
    limit, costing, rows = army.points_limit, verdict.costing, []
    for index, rule in lookup.constraints:
        kept = "no" if ("constraints", index) in broken else "yes" if costing.exact else "?"
        rows.append([constraint_sentence(rule), _margin(rule, limit, costing), kept])
    rows.sort(key=lambda row: row[2] != "no")
    page: Page = [Heading(f"{plural(limit, 'point')}: {budget(limit, costing)}")]
    return [*page, Table(["The catalogue's rule", "This list", "Kept?"], rows)] if rows else page


def _margin(rule: CatalogueConstraint, limit: int, costing: Costing) -> str:
    selector = rule.selector
    if isinstance(rule, Count):
        scopes = range(len(costing.parts)) if rule.scope == "detachment" else [None]
        found = ", ".join(str(costing.count(selector, scope)) for scope in scopes) or "0"
        return found if rule.max is None else f"{found} of {rule.max}"
    spent, (least, most) = costing.points(selector), rule.allowance(limit)
    if rule.max_percent == 100:
        return f"{spent} of at least {plural(least, 'point')}"
    return f"{spent} of {plural(most, 'point')}" + (f", at least {least}" if least else "")


def hints(context: Context, start: int, end: int) -> list[Hint]:
    """Return the points to show between two offsets."""
    army, verdict = context.army, context.verdict
    if army is None or verdict is None:
        return []
    costing = verdict.costing
    labels: list[tuple[Path, str]] = []
    if army.points_limit > 0:
        labels.append((("points_limit",), budget(army.points_limit, costing)))
    for position in _visible(context, ("detachments",), len(costing.parts), start, end):
        path, part = ("detachments", position), costing.parts[position]
        labels.append(((*path, "type"), subtotal(part)))
        for index in _visible(context, (*path, "units"), len(part.units), start, end):
            if (points := part.price(index)) is not None:
                labels.append(((*path, "units", index, "unit"), plural(points, "pt")))
    found = []
    for where, label in labels:
        _, offset, written = context.reading.locator.place(where)
        if written and start <= offset <= end:
            found.append(Hint(offset, label, budget_card(context) if len(where) == 1 else None))
    return found


def _visible(context: Context, path: Path, length: int, start: int, end: int) -> range:
    node = descend(context.reading.root, path)
    if not isinstance(node, Array):
        return range(length)
    starts = starts_of(node.items)
    return range(max(bisect_right(starts, start) - 1, 0), min(bisect_right(starts, end), length))
