"""Lints on what a unit's extra models cost."""

from collections.abc import Iterator

from muster.model.catalogue import Group, Unit
from muster.rules.diagnostics import ODD, Cause, Finding, Rule
from muster.rules.lint import UnitLint
from muster.rules.lookup import group_capacity
from muster.wording import plural, quote

FREE_EXTRA_MODELS = Rule(
    "free-extra-models",
    ODD,
    "The unit can take more than its fewest models, and they cost nothing.",
    "Set `points_per_model`.",
)
UNUSED_POINTS_PER_MODEL = Rule(
    "unused-points-per-model",
    ODD,
    "`points_per_model` prices the models beyond `min_models`, and the unit can have none.",
    "Raise `max_models`, or put the whole price in `points`.",
)


@UnitLint
def model_prices(unit: Unit) -> Iterator[Finding]:
    grows, charges = unit.max_models > unit.min_models, unit.points_per_model > 0
    if charges and not grows:
        yield Finding(
            UNUSED_POINTS_PER_MODEL,
            f'"points_per_model" is never charged, since {quote(unit.code)} always has '
            f"{plural(unit.min_models, 'model')}.",
            path=("points_per_model",),
            causes=(Cause("The unit can't grow.", ("max_models",)),),
        )
    elif grows and not charges and not any(map(_charges_each_model, unit.option_groups)):
        yield Finding(
            FREE_EXTRA_MODELS,
            f"{quote(unit.code)} can grow from {unit.min_models} to {unit.max_models} models "
            'at no cost, since "points_per_model" is 0.',
            path=("max_models",),
            causes=(Cause("Extra models are free.", ("points_per_model",)),),
        )


def _charges_each_model(group: Group) -> bool:
    free = sum(option.max for option in group.options if not (option.per_model and option.points))
    return free < min(group.min, group_capacity(group))
