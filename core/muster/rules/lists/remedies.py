"""What is the least that a player must change? Single edits that make an illegal list legal."""

from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import islice
from typing import Any

from msgspec.structs import replace

from muster.model.army import ArmyList
from muster.rules.fix import Append, Fix, PathEdit, Remove, RenameKey, Set, value_at
from muster.rules.lists.own_constraints import Constraint, check_own_constraints
from muster.rules.lists.player_words import place_names
from muster.rules.lists.single_edits import SingleEdit, promising_edits
from muster.rules.lists.validation import CATALOGUE_VERSION, Validator
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import plural, quote

MOST_REMEDIES = 3

_OWN_CONSTRAINT_BUDGET = 100_000
"""Nothing tells which edit an application's constraints will accept, so they are asked about one
after another, until they have turned down lists of this many selections in all."""


def remedies(
    army: ArmyList,
    lookup: Lookup,
    constraints: Sequence[Constraint] = (),
    or_only_move: bool = False,
) -> list[Fix]:
    """Up to three, giving up the fewest points first. The list and its catalogue must load.

    `or_only_move` also serves a list whose one fault is its version. Editors have a fix for that.
    """
    validator, version = Validator(), lookup.catalogue.version
    violations = validator.check(army, lookup).violations
    # A list that new prices broke is usually still on the old version, so it has to move too.
    is_stale = any(one.rule is CATALOGUE_VERSION for one in violations)
    move = [Set(("catalogue_version",), version)] if is_stale else []
    and_move = f" and move to version {quote(version)}" if is_stale else ""
    army = _edited(army, move)
    verdict = validator.check(army, lookup)
    own = check_own_constraints(constraints, army, lookup.catalogue, verdict.costing)
    of_limit = f"of {plural(army.points_limit, 'point')}"
    if not (verdict.violations or own):
        title = f"Move the list to version {quote(version)}: {verdict.costing.total} {of_limit}"
        return [Fix(title, move)] if is_stale and or_only_move else []
    if not verdict.costing.exact:
        return []
    size = 10 + sum(len(one.units) for one in army.detachments)
    names = place_names(army, lookup)
    offered: set[object] = set()

    def confirmed(edits: list[SingleEdit]) -> Iterator[tuple[tuple[int, int], Fix]]:
        budget = _OWN_CONSTRAINT_BUDGET
        queue = [(_rank(edit, 0), order, 0) for order, edit in enumerate(edits)]
        heapify(queue)
        while queue and budget > 0:
            rank, order, attempt = heappop(queue)
            edit = edits[order]
            fix = edit.fix(edit.amounts[attempt])
            # The same edit to another selection of the same unit is no new idea.
            idea = fix.title, rank, value_at(army, (*edit.place, "unit"))
            if idea in offered:
                continue
            edited = _edited(army, fix.edits)
            violations, costing = validator.check(edited, lookup)
            if violations:
                continue
            if check_own_constraints(constraints, edited, lookup.catalogue, costing):
                budget -= size
                if attempt + 1 < len(edit.amounts):
                    heappush(queue, (_rank(edit, attempt + 1), order, attempt + 1))
                continue
            offered.add(idea)
            title = f"{fix.title} {names[edit.place]}{and_move}"
            yield rank, Fix(f"{title}: {costing.total} {of_limit}", [*fix.edits, *move])

    edits = list(promising_edits(army, lookup, verdict, everywhere=bool(constraints)))
    # The selections that the application's constraints mark get a budget of their own.
    marked = {one.path[:4] for one in own}
    found = [
        *islice(confirmed([one for one in edits if one.place in marked]), MOST_REMEDIES),
        *islice(confirmed([one for one in edits if one.place not in marked]), MOST_REMEDIES),
    ]
    return [fix for _, fix in sorted(found, key=lambda one: one[0])[:MOST_REMEDIES]]


def _rank(edit: SingleEdit, attempt: int) -> tuple[int, int]:
    """The points given up, and then the points added."""
    change = edit.price_change(edit.amounts[attempt])
    return max(0, -change), max(0, change)


def _edited(army: ArmyList, edits: Sequence[PathEdit]) -> ArmyList:
    for edit in edits:
        assert isinstance(edit, Set | Remove | Append | RenameKey)
        army = _with_edit(army, edit.path, edit)
    return army


def _with_edit(value: Any, path: Path, edit: Set | Remove | Append | RenameKey) -> Any:
    """A copy of the value with the edit made at `path`. Untouched parts are shared."""
    step: Any = path[0]
    if len(path) > 1:
        new = _with_edit(value_at(value, (step,)), path[1:], edit)
    elif isinstance(edit, Set):
        new = edit.value
    elif isinstance(edit, Append):
        new = (*getattr(value, step), edit.value)
    elif isinstance(edit, RenameKey):
        return {edit.name if key == step else key: one for key, one in value.items()}
    elif isinstance(value, tuple):
        return value[:step] + value[step + 1 :]
    else:
        return {key: one for key, one in value.items() if key != step}
    if isinstance(value, tuple):
        return (*value[:step], new, *value[step + 1 :])
    return value | {step: new} if isinstance(value, dict) else replace(value, **{step: new})
