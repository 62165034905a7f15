"""The ordered list of rules behind `muster explain`, the docs, SARIF and `muster.toml`."""

from functools import cache
from importlib import import_module
from typing import TypeVar

from muster.rules.diagnostics import FAMILIES, Rule

Declared = TypeVar("Declared")

_MODULES = (
    "json_text",
    "keys",
    "values",
    "spelling",
    "catalogue.soundness",
    "lists.validation",
    "lists.selections",
    "lists.constraints",
    "lists.expectations",
    "feature_rules",
    "army_rules.faults",
    "catalogue.categories",
    "catalogue.contradictions",
    "catalogue.price_slips",
    "catalogue.groups",
    "catalogue.copies",
    "catalogue.names",
)


def declared(kind: type[Declared]) -> list[Declared]:
    """Return every rule, or every lint of a kind, that the modules declare."""
    modules = (import_module(f"muster.rules.{name}") for name in _MODULES)
    values = (value for module in modules for value in vars(module).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))


@cache
def all_rules() -> dict[str, Rule]:
    rules = sorted(declared(Rule), key=lambda rule: FAMILIES.index(rule.family))
    return {rule.name: rule for rule in rules}
