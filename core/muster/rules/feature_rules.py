"""The rules that other packages check: versions, linking, tables and the audit."""

from muster.rules.diagnostics import ODD, UNCHECKED, UNPLAYABLE, UNUSABLE, WRONG, Rule

VERSION_NOT_BUMPED = Rule(
    "version-not-bumped",
    WRONG,
    "The catalogue differs from what was published under the same version, so saved lists can't "
    "tell that it has changed. It is a hint where git's history can't tell whether the other "
    "content was ever published.",
    "Give it a new version, as `muster bump` does. `muster diff` shows what changed.",
)
NO_BASELINE = Rule(
    "no-baseline",
    WRONG,
    "The history that the version check needs can't be read, as in a shallow or partial git clone.",
    "The message gives the reason and the remedy. In CI, fetch the whole history.",
)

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
BAD_CONFIGURATION = Rule(
    "bad-configuration",
    UNCHECKED,
    "`muster.toml` can't be read, or names a table or list that isn't there. The checker stops "
    "with status 2.",
    "Mend the line that the message names.",
)
CONSTRAINT_FAILED = Rule(
    "constraint-failed",
    UNCHECKED,
    "The application's own constraints didn't load, or one of them raised an error on this list.",
    "Mend the constraints file at the line that the message names.",
)
DUPLICATE_CATALOGUE = Rule(
    "duplicate-catalogue",
    WRONG,
    "Two catalogues in the project have the same code and version.",
    "Remove or `exclude` one, or give it a code or version of its own.",
)

TABLE_MISMATCH = Rule(
    "table-mismatch",
    WRONG,
    "A unit or option has another price, or other value, than a table gives it.",
    "Take the table's value, correct the table, or add a row for this one unit.",
)
TABLE_UNMATCHED = Rule(
    "table-unmatched",
    WRONG,
    "A table's row matches nothing, or adds what isn't there yet.",
    "Correct its spelling, or apply it.",
)
TABLE_MISSING = Rule(
    "table-missing",
    ODD,
    "A unit has no row in the tables, though most of its catalogue's units have one.",
    "Add its row, or retire the unit if it was dropped.",
)
TABLE_IGNORED = Rule(
    "table-ignored",
    ODD,
    "A column, sheet or line of a table means nothing to Muster. The checker says so in a note.",
    "Correct the heading if it was meant to count.",
)
UNREADABLE_TABLE = Rule(
    "unreadable-table",
    UNCHECKED,
    "A table can't be read, so none of its rows is compared. The checker stops with status 2.",
    "Do as the message says, or take the file out of `tables`.",
)
BAD_TABLE_ROW = Rule(
    "bad-table-row",
    UNCHECKED,
    "A table's row has a bad value or two meanings, or is at odds with another row.",
    "Do as the message says, or put `#` before the row.",
)

NO_LEGAL_ARMY = Rule(
    "no-legal-army",
    UNPLAYABLE,
    "No list can keep all of the catalogue's rules, at any points limit or at `--limit`.",
    "Relax one of the slots or constraints that the message names.",
)
UNIT_UNFIELDABLE = Rule(
    "unit-unfieldable",
    UNUSABLE,
    "No legal army can hold this unit, though it isn't banned.",
    "Relax one of the rules that the message names.",
)
DETACHMENT_UNUSABLE = Rule(
    "detachment-unusable",
    UNUSABLE,
    "No legal army can hold a detachment of this type.",
    "Relax one of the rules that the message names.",
)
