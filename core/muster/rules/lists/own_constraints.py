"""An application's own constraints. Loading them is the one way that Muster runs others' code."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stdout
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Literal, Protocol

from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.rules.costing import Costing
from muster.rules.diagnostics import Finding
from muster.rules.diagnostics import Violation as Violation
from muster.rules.lists.constraints import CONSTRAINT
from muster.wording import quote


class Constraint(Protocol):
    """An application's own rule. It runs after the catalogue's, and keeps nothing between calls."""

    def check(
        self, army: ArmyList, catalogue: Catalogue, costing: Costing, /
    ) -> Iterable[Violation]: ...


def violations_of(
    constraints: Iterable[Constraint], army: ArmyList, catalogue: Catalogue, costing: Costing
) -> Iterator[Violation]:
    return (it for constraint in constraints for it in constraint.check(army, catalogue, costing))


def check_own_constraints(
    constraints: Iterable[Constraint], army: ArmyList, catalogue: Catalogue, costing: Costing
) -> list[Finding]:
    found = violations_of(constraints, army, catalogue, costing)
    return [Finding(CONSTRAINT, it.message, it.values, it.path, _part(it)) for it in found]


def _part(violation: Violation) -> Literal["key", "value"]:
    """A list names an option by a key."""
    return "key" if violation.path[4:5] == ("options",) else "value"


def load_constraints(path: str) -> list[Constraint]:
    module = sys.modules["muster_constraints"] = ModuleType("muster_constraints")
    module.__file__ = os.path.abspath(path)
    name = os.path.basename(path)
    loader = SourceFileLoader(module.__name__, module.__file__)
    try:
        # Its printing would otherwise land in the middle of a report for a program.
        with redirect_stdout(sys.stderr):
            exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    except (Exception, SystemExit) as error:
        raise ConstraintsFailed(f"Can't load {name}: {_described(error, path)}") from None
    found = getattr(module, "CONSTRAINTS", None)
    if not isinstance(found, list | tuple) or not all(hasattr(rule, "check") for rule in found):
        raise ConstraintsFailed(
            f"{name} must set CONSTRAINTS to a list of objects with a check method"
        )
    return [_Guarded(rule, path) for rule in found]


def _described(error: BaseException, path: str) -> str:
    from traceback import extract_tb  # Slow to import, and only a failure needs it.

    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == path]
    text = str(error)
    if isinstance(error, SyntaxError):
        lines, text = [error.lineno], error.msg
    return f"{type(error).__name__}{f' on line {lines[-1]}' if lines else ''}: {text}".rstrip(": ")


def _is_well_formed(violation: object) -> bool:
    return (
        isinstance(violation, Violation)
        and violation.rule == "constraint"
        and isinstance(violation.message, str)
        and isinstance(violation.values, Mapping)
        and isinstance(violation.path, tuple)
    )


class _Guarded:
    def __init__(self, constraint: Constraint, path: str) -> None:
        self._path = path
        self._constraint = constraint

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> list[Violation]:
        try:
            with redirect_stdout(sys.stderr):
                violations = list(self._constraint.check(army, catalogue, costing))
            if not all(map(_is_well_formed, violations)):
                raise TypeError('check must give Violation("constraint", message, values)')
        except (Exception, SystemExit) as error:
            name = getattr(self._constraint, "__name__", type(self._constraint).__name__)
            message = f"The constraint {name} failed on the list {quote(army.id)}: "
            message += _described(error, self._path)
            raise ConstraintsFailed(message) from None
        return violations
