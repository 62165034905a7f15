"""Reading, writing, costing and validating, for programs. `muster` exports these names."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeVar

import msgspec

from muster.model.army import ArmyList, Detachment, Selection
from muster.model.army_rules import RulesFile
from muster.model.catalogue import (
    Catalogue,
    Count,
    DetachmentType,
    Group,
    Option,
    PointsShare,
    Selector,
    Slot,
    Unit,
)
from muster.model.schema import to_dict
from muster.reading.document import Document, document_of
from muster.reading.kinds import Kind
from muster.rules.army_rules.faults import RulesCheck
from muster.rules.army_rules.judging import lookup_for
from muster.rules.army_rules.words import names_in
from muster.rules.costing import Costing, cost_list
from muster.rules.diagnostics import Violation
from muster.rules.keys import DUPLICATE_KEY
from muster.rules.lists.own_constraints import Constraint, violations_of
from muster.rules.lists.validation import validate_list
from muster.sheets.content import sheet_of_list
from muster.sheets.formats import FORMATS
from muster.syntax.cursor import path_at
from muster.syntax.tree import Path

__all__ = [
    "ArmyList",
    "Catalogue",
    "Constraint",
    "Costing",
    "Count",
    "Detachment",
    "DetachmentType",
    "Group",
    "InvalidArmyRules",
    "InvalidCatalogue",
    "InvalidDocument",
    "InvalidList",
    "Option",
    "PointsShare",
    "Problem",
    "Selection",
    "Selector",
    "Slot",
    "Unit",
    "Violation",
    "cost",
    "read_army_rules",
    "read_catalogue",
    "read_list",
    "sheet",
    "to_dict",
    "to_json",
    "validate",
]

Readable = str | bytes | Mapping[str, Any]
Model = TypeVar("Model", Catalogue, ArmyList, RulesFile)


class Problem(msgspec.Struct, frozen=True):
    """One reason why the engine would refuse a file."""

    rule: str
    message: str
    path: Path = ()
    line: int | None = None
    """The line, from 1, or None if the input was a dict. The column counts code points."""
    column: int | None = None


class InvalidDocument(ValueError):
    """The base of the errors that reading raises."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        return "\n".join(map(_described, self.problems))


def _described(problem: Problem) -> str:
    pointer = "".join(f"/{step}" for step in problem.path)
    place = f"{problem.line}:{problem.column}" if problem.line else pointer
    return f"{place}: {problem.rule}: {problem.message}".removeprefix(": ")


class InvalidCatalogue(InvalidDocument):
    """The engine would refuse this catalogue. `problems` holds every reason."""


class InvalidList(InvalidDocument):
    """The engine would refuse this list. `problems` holds every reason."""


class InvalidArmyRules(InvalidDocument):
    """These army rules have errors. `problems` holds every one."""


def read_catalogue(source: Readable) -> Catalogue:
    """Read a catalogue from JSON text, a file's bytes or a dict."""
    return _read(source, "catalogue", Catalogue, InvalidCatalogue)


def read_list(source: Readable) -> ArmyList:
    """Read an army list from JSON text, a file's bytes or a dict."""
    return _read(source, "list", ArmyList, InvalidList)


def read_army_rules(source: Readable, catalogues: Iterable[Catalogue]) -> Constraint:
    """Read a file of army rules, as a constraint. Its codes must be those of the catalogues."""
    check = RulesCheck(list(map(names_in, catalogues)))
    return check(_read(source, "rules", RulesFile, InvalidArmyRules, check))[1]


def to_json(model: Catalogue | ArmyList, indent: int | None = None) -> str:
    """JSON that the engine reads as the same content. With no indent it is one short line."""
    written = msgspec.json.encode(to_dict(model))
    return (written if indent is None else msgspec.json.format(written, indent=indent)).decode()


def cost(army: ArmyList, catalogue: Catalogue) -> Costing:
    """The list's points, whether or not it is legal."""
    return cost_list(army, lookup_for(catalogue))


def validate(
    army: ArmyList, catalogue: Catalogue, constraints: Iterable[Constraint] = ()
) -> list[Violation]:
    """Every rule that the list breaks, in the engine's order. A legal list gives none."""
    findings, costing = validate_list(army, lookup_for(catalogue))
    violations = [Violation(one.rule.name, one.message, one.values, one.path) for one in findings]
    return [*violations, *violations_of(constraints, army, catalogue, costing)]


def sheet(
    army: ArmyList,
    catalogue: Catalogue,
    constraints: Iterable[Constraint] = (),
    *,
    format: Literal["text", "markdown", "html", "summary"] = "text",
) -> str:
    """The list written out for people, as `muster show` does: names, costs and the verdict."""
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}")
    return FORMATS[format]([sheet_of_list(army, lookup_for(catalogue), list(constraints))])


def _read(
    source: Readable,
    kind: Kind,
    cls: type[Model],
    error: type[InvalidDocument],
    check: RulesCheck | None = None,
) -> Model:
    if isinstance(source, bytes):
        document, fault = document_of(source, kind)
    else:
        document, fault = Document(_as_text(source, error), kind), None
    reading = document.reading
    faults = reading.with_encoding_fault(fault)
    if check and isinstance(reading.model, RulesFile):
        findings, _ = check(reading.model)
        faults = faults + [reading.locator.fault(finding) for finding in findings]
    problems = []
    for found in faults:
        if found.rule is not DUPLICATE_KEY:
            line, column = reading.text.position(found.start)
            place = (line + 1, column + 1) if isinstance(source, str | bytes) else ()
            path = path_at(reading.root, found.start)
            problems.append(Problem(found.rule.name, found.message, path, *place))
    if problems or not isinstance(reading.model, cls):
        raise error(problems)
    return reading.model


def _as_text(source: str | Mapping[str, Any], error: type[InvalidDocument]) -> str:
    if isinstance(source, str):
        return source
    try:
        return json.dumps(source, ensure_ascii=False, separators=(",", ":"), default=_as_dict)
    except RecursionError:
        raise error([Problem("too-deep", "The data is nested too deeply.")]) from None
    except (TypeError, ValueError) as cause:
        raise error([Problem("wrong-type", f"This is not JSON data: {cause}.")]) from None


def _as_dict(value: object) -> dict[object, object]:
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"it holds a {type(value).__name__}")
