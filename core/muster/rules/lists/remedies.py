"""What is the least that a player must change? Single edits that make an illegal list legal."""

from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import islice
from operator import itemgetter

from muster.model.army import ArmyList
from muster.rules.army_rules.judging import Breach
from muster.rules.fix import ChangeTo, Fix, PathEdit, RenameKey, Set, edited, value_at
from muster.rules.lists.mending import might_mend
from muster.rules.lists.own_constraints import Constraint, violations_of
from muster.rules.lists.player_words import place_names
from muster.rules.lists.selections import UNKNOWN_CODES
from muster.rules.lists.single_edits import SingleEdit, promising_edits
from muster.rules.lists.validation import CATALOGUE_VERSION, Validator
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import listing, plural, quote

MOST_REMEDIES = 3
NO_REMEDY = "Muster found no single edit that makes this list legal."

_OWN_CONSTRAINT_BUDGET = 100_000
"""Nothing tells which edit an application's constraints will accept, so they are asked about one
after another, until they have turned down lists of this many selections in all."""


def remedies(army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint] = ()) -> list[Fix]:
    """Return up to three, giving up the fewest points first. The list and catalogue must load."""
    validator, version = Validator(), lookup.catalogue.version
    violations = validator.check(army, lookup).violations
    # A list that new prices broke is usually still on the old version, so it has to move too.
    is_outdated = any(violation.rule is CATALOGUE_VERSION for violation in violations)
    move = [Set(("catalogue_version",), version)] if is_outdated else []
    to_version = f"to version {quote(version)}"

    def remedy(title: str, edits: Sequence[PathEdit], total: int) -> Fix:
        return Fix(f"{title}: {total} of {plural(army.points_limit, 'point')}", [*edits, *move])

    # The player meant the misspelt thing, so no other edit is offered in place of its spelling.
    respelling = _respelling(army, lookup, validator)
    army = edited(army, [*move, *(respelling.edits if respelling else ())])
    left, costing = validator.check(army, lookup)
    is_illegal = left or any(violations_of(constraints, army, lookup.catalogue, costing))
    if respelling is not None:
        found = [] if is_illegal else [(respelling, costing.total)]
    elif is_illegal:
        found = _best_edits(army, lookup, constraints, validator)
    else:
        return [remedy(f"Move the list {to_version}", [], costing.total)] if is_outdated else []
    and_move = f" and move {to_version}" if is_outdated else ""
    return [remedy(fix.title + and_move, fix.edits, total) for fix, total in found]


def _respelling(army: ArmyList, lookup: Lookup, validator: Validator) -> Fix | None:
    """Return the fix that corrects every unknown code that is a slip or two from a real one."""
    changes: dict[str, None] = {}
    edits: list[PathEdit] = []
    written_to: set[Path] = set()
    for _ in range(2):  # A misspelt unit hides its misspelt options.
        for violation in validator.check(edited(army, edits), lookup).violations:
            if violation.rule in UNKNOWN_CODES and isinstance(violation.fixes, ChangeTo):
                path, meant = violation.path, str(violation.fixes.value)
                is_key = violation.on == "key"
                if (target := (*path[:-1], meant) if is_key else path) in written_to:
                    continue  # Two slips of one option would become a repeated key.
                written_to.add(target)
                written = str(path[-1] if is_key else value_at(army, path))
                changes[f"{quote(written)} to {quote(meant)}"] = None
                edits.append(RenameKey(path, meant) if is_key else Set(path, meant))
    return Fix(f"Change {listing(changes)}", edits) if edits else None


def _best_edits(
    army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint], validator: Validator
) -> list[tuple[Fix, int]]:
    """Return the edits that the validator confirms, each with the list's new total."""
    verdict = validator.check(army, lookup)
    if not verdict.costing.exact:
        return []
    size = 10 + sum(len(detachment.units) for detachment in army.detachments)
    names = place_names(army, lookup)
    offered: set[object] = set()

    def confirmed(edits: list[SingleEdit]) -> Iterator[tuple[tuple[int, int], Fix, int]]:
        budget = _OWN_CONSTRAINT_BUDGET
        queue = [(_rank(edit, 0), order, 0) for order, edit in enumerate(edits)]
        heapify(queue)
        while queue and budget > 0:
            rank, order, attempt = heappop(queue)
            edit = edits[order]
            fix = edit.fix(edit.amounts[attempt])
            # The same edit to another selection of the same unit is no new idea.
            idea = fix.title, edit.destination, rank, value_at(army, (*edit.place, "unit"))
            if idea in offered:
                continue
            changed = edited(army, fix.edits)
            violations, costing = validator.check(changed, lookup)
            if violations:
                continue
            if any(violations_of(constraints, changed, lookup.catalogue, costing)):
                budget -= size
                if attempt + 1 < len(edit.amounts):
                    heappush(queue, (_rank(edit, attempt + 1), order, attempt + 1))
                continue
            offered.add(idea)
            to = f" to {names[edit.destination]}" if edit.destination else ""
            yield rank, Fix(f"{fix.title} {names[edit.place]}{to}", fix.edits), costing.total

    own = list(violations_of(constraints, army, lookup.catalogue, verdict.costing))
    edits = list(promising_edits(army, lookup, verdict, everywhere=bool(constraints)))
    # A few breaches sift out nearly all that the others would.
    for breach in islice((found for found in own if isinstance(found, Breach)), 10):
        edits = [edit for edit in edits if might_mend(edit, breach, lookup)]
    # The selections that the constraints mark get a budget of their own.
    marks = {found.path[: 6 if "options" in found.path else 4] for found in own}
    places = {mark[:4] for mark in marks}
    marked = [edit for edit in edits if edit.place in places]
    # Dropping what goes over is what a player expects to see, whatever it gives up.
    found = [*islice(confirmed([edit for edit in marked if _taken_out(edit) in marks]), 1)]
    others = [
        *islice(confirmed(marked), MOST_REMEDIES),
        *islice(confirmed([edit for edit in edits if edit.place not in places]), MOST_REMEDIES),
    ]
    found += sorted(others, key=itemgetter(0))[: MOST_REMEDIES - len(found)]
    return [(fix, total) for _, fix, total in sorted(found, key=itemgetter(0))]


def _taken_out(edit: SingleEdit) -> Path | None:
    """Return the selection or option that the edit takes away, if that is all that it does."""
    only, *others = edit.fix(edit.amounts[0]).edits
    return None if others or edit.gained else getattr(only, "path", None)


def _rank(edit: SingleEdit, attempt: int) -> tuple[int, int]:
    """Return the points given up, and then the points added."""
    change = edit.price_change(edit.amounts[attempt])
    return max(0, -change), max(0, change)
