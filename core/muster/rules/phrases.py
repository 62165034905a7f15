"""The catalogue's rules in words, shared by diagnostics, hovers and reports."""

from muster.model.catalogue import CatalogueConstraint, Count, Selector
from muster.wording.words import plural, quote


def span(low: int, high: int | None, noun: str) -> str:
    """`exactly 1 model`, `5 to 10 models`, `at least 2 units`."""
    if high is None:
        return f"at least {plural(low, noun)}" if low else f"any number of {noun}s"
    if low == high:
        return f"exactly {plural(high, noun)}"
    return f"{low} to {plural(high, noun)}" if low else f"at most {plural(high, noun)}"


def selected(selector: Selector) -> str:
    """`"hero" unit` for a category, `"ogre" selection` for a unit."""
    return f"{quote(selector.code)} {'unit' if selector.kind == 'category' else 'selection'}"


def constraint_sentence(rule: CatalogueConstraint) -> str:
    noun = selected(rule.selector)
    if isinstance(rule, Count):
        owner = "Each detachment" if rule.scope == "detachment" else "An army"
        amount = f"no {noun}s" if rule.max == 0 else span(rule.min, rule.max, noun)
        return f"{owner} takes {amount}."
    low, high = rule.min_percent, rule.max_percent
    if low == high:
        share = f"exactly {low} %"
    elif low and high < 100:
        share = f"{low} % to {high} %"
    else:
        share = f"at least {low} %" if low else f"at most {high} %"
    return f"The {noun}s together cost {share} of the points limit."
