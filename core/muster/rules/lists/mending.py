"""Which single edits have a chance of mending the breach of an army rule."""

from msgspec.structs import replace

from muster.model.army_rules import Filter
from muster.rules.army_rules.judging import Breach
from muster.rules.lists.single_edits import Piece, SingleEdit
from muster.rules.lookup import Lookup, admits


def might_mend(edit: SingleEdit, breach: Breach, lookup: Lookup) -> bool:
    """Whether the edit moves something that the rule looks at in the direction that helps."""
    rule, path, is_over = breach.broken, breach.path, "max" in breach.values
    if edit.lost is None and edit.gained is None:
        return True
    if rule.scope == "unit" and edit.place != path[:4]:
        return False
    if rule.each and rule.counts_options and is_over:
        rule = replace(rule, options=(str(path[-1]),))
    fewer = rule if is_over or rule.each else None, None if is_over else rule.per, rule.if_
    more = rule.per if is_over else rule, rule.unless
    return any(
        part and piece and _touches(piece, part, lookup)
        for piece, parts in ((edit.lost, fewer), (edit.gained, more))
        for part in parts
    )


def _touches(piece: Piece, part: Filter, lookup: Lookup) -> bool:
    unit, count = piece.unit, getattr(part, "count", "units")
    if not admits(part, unit):
        return False
    if not (part.options or part.groups or count.startswith("option")):
        return count in piece.counts
    # A unit that has the named options counts with its models and points, however they change.
    if count in piece.counts and "units" not in piece.counts:
        return True
    offered = lookup.options(unit)
    return any(
        not part.groups or unit.option_groups[offered[code][0]].code in part.groups
        for code in piece.options
        if code in offered and (not part.options or code in part.options)
    )
