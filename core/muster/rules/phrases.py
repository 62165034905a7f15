"""The catalogue's rules in words, shared by diagnostics, hovers and reports."""

from muster.model.catalogue import CatalogueConstraint, Count, Option, Selector
from muster.model.schema import RecordOf, Variants
from muster.wording import plural, quote


def span(low: int, high: int | None, noun: str) -> str:
    """Return a phrase such as `exactly 1 model`, `5 to 10 models` or `at least 2 units`."""
    if high is None:
        return f"at least {plural(low, noun)}" if low else f"any number of {noun}s"
    if low == high:
        return f"exactly {plural(high, noun)}"
    return f"{low} to {plural(high, noun)}" if low else f"at most {plural(high, noun)}"


def from_to(least: int, most: int, noun: str) -> str:
    return plural(most, noun) if least == most else f"{least} to {plural(most, noun)}"


def selected(selector: Selector) -> str:
    """Return `"hero" unit` for a category, `"ogre" selection` for a unit."""
    return f"{quote(selector.code)} {'unit' if selector.kind == 'category' else 'selection'}"


def constraint_sentence(rule: CatalogueConstraint) -> str:
    noun = selected(rule.selector)
    if isinstance(rule, Count):
        owner = "Each detachment" if rule.scope == "detachment" else "An army"
        amount = f"no {noun}s" if rule.max == 0 else span(rule.min, rule.max, noun)
        return f"{owner} takes {amount}."
    share = _percent_span(rule.min_percent, rule.max_percent)
    return f"The {noun}s together cost {share} of the points limit."


def _percent_span(low: int, high: int) -> str:
    if low == high:
        return f"exactly {low} %"
    if low and high < 100:
        return f"{low} % to {high} %"
    return f"at least {low} %" if low else f"at most {high} %"


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


def noun_of(spec: RecordOf | Variants) -> str:
    return spec.noun if isinstance(spec, RecordOf) else "constraint"


def price(option: Option) -> str:
    if option.points <= 0:
        return "free" if option.points == 0 else "?"
    return plural(option.points, "pt") + (" per model" if option.per_model else "")
