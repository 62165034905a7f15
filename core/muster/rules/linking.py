"""Rules on which catalogue a list takes. `project.linking` checks them."""

from muster.rules.rule import UNCHECKED, WRONG, Rule

UNKNOWN_DOCUMENT = Rule(
    "unknown-document",
    UNCHECKED,
    "A file named on the command line has neither a catalogue's top-level keys nor a list's.",
    "Name another file, or end its name in `.catalogue.json` or `.list.json`.",
)
UNKNOWN_CATALOGUE = Rule(
    "unknown-catalogue",
    UNCHECKED,
    "The project has no catalogue with the list's `catalogue` code.",
    "Correct the code, put the catalogue in the project, or pass `--catalogue`.",
)
AMBIGUOUS_CATALOGUE = Rule(
    "ambiguous-catalogue",
    UNCHECKED,
    "Several catalogues of different content have the list's code, and neither their folders "
    "nor their versions tell which one is meant.",
    "Remove or `exclude` one, move the list nearer to its own, or pass `--catalogue`.",
)
BROKEN_CATALOGUE = Rule(
    "broken-catalogue",
    UNCHECKED,
    "The engine refuses the list's catalogue as it is saved, so the list can't pass.",
    "Mend the catalogue's errors.",
)
DUPLICATE_CATALOGUE = Rule(
    "duplicate-catalogue",
    WRONG,
    "Two catalogues in the project have the same code and version.",
    "Remove or `exclude` one, or give it a code or version of its own.",
)
