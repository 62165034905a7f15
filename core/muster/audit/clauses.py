"""The rules that a proof can rest on. Each is known by its path in the catalogue."""

from collections.abc import Iterator

from muster.model.catalogue import Catalogue
from muster.rules.finding import Path
from muster.rules.phrases import constraint_sentence, span
from muster.wording.words import quote

Clauses = frozenset[Path]

FEWEST_DETACHMENTS: Path = ("min_detachments",)
MOST_DETACHMENTS_IN_ARMY: Path = ("max_detachments",)


def constraint_clause(index: int) -> Path:
    return ("constraints", index)


def slot_clause(kind: int, slot: int) -> Path:
    return ("detachment_types", kind, "slots", slot)


def type_clause(kind: int) -> Path:
    return ("detachment_types", kind, "max")


def slot_clauses(catalogue: Catalogue) -> Iterator[Path]:
    for position, kind in enumerate(catalogue.detachment_types):
        for index, slot in enumerate(kind.slots):
            if slot.min or slot.max is not None:
                yield slot_clause(position, index)


def detachment_clauses(catalogue: Catalogue) -> Iterator[Path]:
    """Those on how many detachments an army takes."""
    yield FEWEST_DETACHMENTS
    yield MOST_DETACHMENTS_IN_ARMY
    for position, kind in enumerate(catalogue.detachment_types):
        if kind.max is not None:
            yield type_clause(position)


def constraint_mask(clauses: Clauses) -> int:
    """The positions of the constraints among the clauses, as bits."""
    return sum(1 << int(path[1]) for path in clauses if path[0] == "constraints")


def sentence(catalogue: Catalogue, clause: Path) -> str:
    match clause:
        case ("constraints", int(index)):
            return constraint_sentence(catalogue.constraints[index])
        case ("detachment_types", int(position), "slots", int(index)):
            kind = catalogue.detachment_types[position]
            slot = kind.slots[index]
            units = span(slot.min, slot.max, "unit")
            return f"The {quote(slot.category)} slot of {quote(kind.code)} takes {units}."
        case ("detachment_types", int(position), "max"):
            kind = catalogue.detachment_types[position]
            amount = span(0, kind.max, f"{quote(kind.code)} detachment")
        case ("min_detachments",):
            amount = span(catalogue.min_detachments, None, "detachment")
        case _:
            amount = span(0, catalogue.max_detachments, "detachment")
    return f"An army takes {amount}."
