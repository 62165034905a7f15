"""`--constraints FILE.py`: the one way in which Muster runs somebody else's code."""

import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from importlib.machinery import SourceFileLoader
from traceback import extract_tb
from types import ModuleType

from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.rules.costing import Costing
from muster.rules.lists.own_constraints import Constraint, Violation
from muster.wording.words import quote


def load_constraints(path: str) -> list[Constraint]:
    module = sys.modules["muster_constraints"] = ModuleType("muster_constraints")
    module.__file__ = os.path.abspath(path)
    loader = SourceFileLoader(module.__name__, module.__file__)
    try:
        # Its printing would otherwise land in the middle of a report for a program.
        with redirect_stdout(sys.stderr):
            exec(loader.source_to_code(loader.get_data(path), path), vars(module))
    except (Exception, SystemExit) as error:
        raise ConstraintsFailed(f"Can't load {path}: {_described(error, path)}") from None
    found = getattr(module, "CONSTRAINTS", None)
    if not isinstance(found, list | tuple) or not all(hasattr(one, "check") for one in found):
        raise ConstraintsFailed(
            f"{path} must set CONSTRAINTS to a list of objects with a check method"
        )
    return [_Guarded(one, path) for one in found]


def _described(error: BaseException, path: str) -> str:
    lines = [one.lineno for one in extract_tb(error.__traceback__) if one.filename == path]
    text = str(error)
    if isinstance(error, SyntaxError):
        lines, text = [error.lineno], error.msg
    return f"{type(error).__name__}{f' on line {lines[-1]}' if lines else ''}: {text}".rstrip(": ")


class _Guarded:
    def __init__(self, constraint: Constraint, path: str) -> None:
        self._path = path
        self._constraint = constraint

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> list[Violation]:
        try:
            with redirect_stdout(sys.stderr):
                violations = list(self._constraint.check(army, catalogue, costing))
            for one in violations:
                valid = isinstance(one, Violation) and one.rule == "constraint"
                valid = valid and isinstance(one.message, str) and isinstance(one.path, tuple)
                if not (valid and isinstance(one.values, Mapping)):
                    raise TypeError('check must give Violation("constraint", message, values)')
        except (Exception, SystemExit) as error:
            name = getattr(self._constraint, "__name__", type(self._constraint).__name__)
            message = f"The constraint {name} failed on the list {quote(army.id)}: "
            message += _described(error, self._path)
            raise ConstraintsFailed(message) from None
        return violations
