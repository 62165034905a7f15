"""An army rule as a sentence, with the names that a catalogue has for its codes."""

from collections.abc import Sequence

from muster.model.army_rules import ArmyRule, Filter, Per
from muster.model.catalogue import Catalogue
from muster.model.steps import plain_name
from muster.rules.lookup import distinct_groups
from muster.wording import listing, quote

Names = dict[str, dict[str, str]]
"""For each key of a rule, the codes that one catalogue has, with their names."""

_MOST_NAMED = 6
_NOUNS = {"option-points": "point", "points": "point", "models": "model"}


def names_in(catalogue: Catalogue) -> Names:
    units, groups = catalogue.units, distinct_groups(catalogue.units)
    return {
        "catalogues": {catalogue.code: catalogue.name},
        "units": {unit.code: plain_name(unit) for unit in units},
        "categories": {code: "" for unit in units for code in unit.categories},
        "detachments": {kind.code: kind.name for kind in catalogue.detachment_types},
        "groups": {group.code: group.name for group in groups},
        "options": {option.code: option.name for group in groups for option in group.options},
    }


def _named(part: Filter, key: str, catalogues: Sequence[Names]) -> str:
    """Return the names of the codes under a key, or "" if there are none."""
    words = {
        next(filter(None, (names[key].get(code) for names in catalogues)), quote(code)): None
        for code in getattr(part, key)
    }
    return listing(words, "or", _MOST_NAMED) if words else ""


def amount(number: int, count: str) -> str:
    noun = _NOUNS.get(count)
    return f"{number:,} {noun}{'s' * (number != 1)}" if noun else f"{number:,}"


def sentence(rule: ArmyRule, catalogues: Sequence[Names], so: str = "") -> str:
    """Return the rule with no full stop. `so` is what its bounds come to in one list."""
    said = f"{rule.name or _subject(rule, catalogues)}: {_bounds(rule)}"
    said += " of each" * rule.each + f" in a {rule.scope}" * (rule.scope != "army")
    if rule.per_points:
        said += f" for each full {amount(rule.per_points, 'points')}"
    if rule.per:
        said += f" for each {_per(rule.per, catalogues)}"
    said += so
    for word, condition in ("if", rule.if_), ("unless", rule.unless):
        if condition:
            said += f", {word} {_condition(condition, rule.scope, catalogues)}"
    return said


def _condition(condition: Filter, scope: str, catalogues: Sequence[Names]) -> str:
    unit = _units(condition, "unit", catalogues)
    if scope == "unit" and unit.startswith("unit with "):
        return f"it has {unit.removeprefix('unit with ')}"
    article = "an" if unit.lstrip('"')[0] in "aeio" else "a"
    return f"{'it is' if scope == 'unit' else f'the {scope} has'} {article} {unit}"


def _subject(rule: ArmyRule, catalogues: Sequence[Names]) -> str:
    within_unit = rule.scope == "unit" and rule.count == "units" and (rule.options or rule.groups)
    subject = (_options if rule.counts_options or within_unit else _all_units)(rule, catalogues)
    return subject[0].upper() + subject[1:]


def _bounds(rule: ArmyRule) -> str:
    bounds = [f"at least {amount(rule.min, rule.count)}"] if rule.min else []
    if rule.max is not None:
        most = amount(rule.max, rule.count)
        bounds = [f"exactly {most}"] if rule.min == rule.max else [*bounds, f"at most {most}"]
    if rule.min_percent:
        bounds.append(f"at least {rule.min_percent} % of the limit")
    if rule.max_percent is not None:
        bounds.append(f"at most {rule.max_percent} % of the limit")
    return "none" if rule.max == 0 else " and ".join(bounds)


def _per(per: Per, catalogues: Sequence[Names]) -> str:
    ending = "s" * (per.every > 1)
    things = _units(per, f"unit{ending}", catalogues)
    if per.count != "units":
        whose = (_options if per.counts_options else _all_units)(per, catalogues)
        things = f"{_NOUNS.get(per.count, 'choice')}{ending} of {whose}".removesuffix(" of units")
    return f"full {per.every:,} {things}" if per.every > 1 else things


def _units(part: Filter, noun: str, catalogues: Sequence[Names]) -> str:
    """Return a phrase such as `"hero" unit with Horse in Vanguard`."""
    units, categories, detachments, groups, options = (
        _named(part, key, catalogues) for key in Filter.__struct_fields__
    )
    taken = options or (groups and f"an option from {groups}")
    phrases = {"of": units, "with": taken, "in": detachments}
    after = "".join(f" {word} {phrase}" for word, phrase in phrases.items() if phrase)
    return f"{categories} {noun}{after}".lstrip()


def _all_units(part: Filter, catalogues: Sequence[Names]) -> str:
    return _units(part, "units", catalogues).removeprefix("units of ")


def _options(part: Filter, catalogues: Sequence[Names]) -> str:
    """Return a phrase such as `Relics on "hero" units`."""
    options = _named(part, "options" if part.options else "groups", catalogues) or "options"
    takers = _all_units(Filter(part.units, part.categories, part.detachments), catalogues)
    return f"{options} on {takers}".removesuffix(" on units")
