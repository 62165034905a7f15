"""The ordered list of rules behind `muster explain`, the docs, SARIF and `muster.toml`."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

from muster.rules.diagnostics import FAMILIES, Rule
from muster.rules.lint import Lint

# By name, so that a run imports only the rules that it uses.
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
    "catalogue.categories",
    "catalogue.contradictions",
    "catalogue.price_slips",
    "catalogue.groups",
    "catalogue.copies",
    "catalogue.names",
)


def _declared_in(modules: Iterable[str]) -> Iterator[object]:
    for name in modules:
        yield from vars(import_module(f"muster.rules.{name}")).values()


@cache
def all_rules() -> dict[str, Rule]:
    rules = [one for one in _declared_in(_MODULES) if isinstance(one, Rule)]
    return {rule.name: rule for rule in sorted(rules, key=lambda one: FAMILIES.index(one.family))}


@cache
def all_lints() -> list[Lint]:
    declared = _declared_in(name for name in _MODULES if name.startswith("catalogue."))
    return list(dict.fromkeys(one for one in declared if isinstance(one, Lint)))
