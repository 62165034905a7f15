"""Every rule: its name, its severity, what it means and how to mend it."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "hint"]


class Family(NamedTuple):
    title: str
    severity: Severity
    fixed: bool = False
    """Whether `muster.toml` is forbidden to lower it."""


class Rule(NamedTuple):
    name: str
    family: Family
    meaning: str
    remedy: str


REFUSED = Family("The engine refuses the file", "error", fixed=True)
ILLEGAL = Family("The engine calls the list illegal", "error")
UNCHECKED = Family("It can't be checked", "error", fixed=True)
WRONG = Family("It loads, but is wrong", "warning")
ODD = Family("It loads, and looks odd", "hint")
UNPLAYABLE = Family("The audit proves the game unplayable", "error")
UNUSABLE = Family("The audit proves a part unusable", "warning")

_TEXTS: dict[Family, dict[str, tuple[str, str]]] = {
    REFUSED: {
        "syntax": (
            "The text is not strict JSON, which has no comments, trailing commas, smart quotes, "
            "`True` or `NaN`.",
            "Mend the marked token. `--fix` removes trailing commas.",
        ),
        "encoding": (
            "The file is not plain UTF-8: it has a byte-order mark, or is saved as UTF-16, "
            "Latin-1 or the like. Editors hide this, so Muster looks at the saved bytes.",
            'Save it again as "UTF-8" (in VS Code: Change File Encoding, Save with Encoding). '
            "`--fix` removes a byte-order mark.",
        ),
        "too-large": (
            "The file is over 4 MiB (4,194,304 bytes).",
            "Indent it less, leave defaults out, or split the catalogue.",
        ),
        "too-deep": (
            "Objects and arrays are nested more than 15 levels deep.",
            "Remove the nesting; no valid file comes near the limit.",
        ),
        "unknown-key": (
            "The object has a key that the format lacks. That includes `$schema`, keys used as "
            "comments, and one kind of constraint's keys on the other kind.",
            "Correct or remove the key. `--fix` mends a key in the wrong case style.",
        ),
        "missing-key": ("A required key is absent.", "Add the key."),
        "wrong-type": (
            'The value is of another JSON type than the key takes. `"5"`, `5.0` and `5e0` are '
            "not whole numbers, and only some keys take `null`.",
            "Write the type that the message names. `--fix` takes the quotes off a plain number.",
        ),
        "bad-code": (
            "A code is 1 to 64 lower-case ASCII letters, digits, `_`, `.` or `-`, and starts "
            "with a letter or a digit.",
            "Use the suggested spelling.",
        ),
        "bad-version": (
            "A version is 1 to 32 ASCII letters, digits, `_`, `.`, `+` or `-`, and starts with "
            "a letter or a digit.",
            "Use the suggested spelling.",
        ),
        "bad-id": (
            "A list's id is 1 to 255 ASCII letters, digits, `_`, `.`, `:`, `/` or `-`, and "
            "starts with a letter or a digit.",
            "Use the suggested spelling.",
        ),
        "bad-name": (
            "A name is 1 to 200 characters, with no control character and no space at either end.",
            "Trim or shorten the name.",
        ),
        "bad-choice": (
            "A constraint's `type` or `scope` is not one of its two values.",
            "Use one of the values that the message lists.",
        ),
        "out-of-range": (
            "A number is outside its bounds, or a most is below its least. Defaults count: a "
            'group with `"min": 2` and no `max` is refused, because `max` is then 1.',
            "Change the number, or write the bound that was left out.",
        ),
        "item-count": (
            "An array, or a selection's `options`, has too few or too many items.",
            "Add an item, or remove those from the marked one on.",
        ),
        "duplicate-code": (
            "A code is repeated where it must be unique: among units or detachment types, a "
            "unit's categories, a type's slots, or the options of all of a unit's groups.",
            "Rename or remove one of the two.",
        ),
        "bad-selector": (
            "A constraint names both a `unit` and a `category`, or neither.",
            "Give exactly one.",
        ),
        "empty-constraint": (
            "A constraint limits nothing: a count with no `max` and a `min` of 0, or a share "
            "from 0 to 100 percent.",
            "Give it a bound, or remove it.",
        ),
        "missing-constraint-unit": (
            "A constraint names a unit that the catalogue lacks.",
            "Correct the code, create the unit, or remove the constraint.",
        ),
    },
    ILLEGAL: {
        "catalogue": (
            "The list is checked against a catalogue of another code, as `--catalogue` can force.",
            "Check it against its own catalogue, or correct its `catalogue`.",
        ),
        "catalogue-version": (
            "The list was built with another version of the catalogue.",
            "See that the list is still as you want it, then move it to the new version.",
        ),
        "detachment-count": (
            "The army has fewer or more detachments than the catalogue permits.",
            "Add or remove detachments.",
        ),
        "detachment-limit": (
            "The army has more detachments of one type than that type's `max`.",
            "Remove one, or change its type.",
        ),
        "unknown-detachment": (
            "The catalogue has no such detachment type. Its units are still checked.",
            "Correct the code.",
        ),
        "unknown-unit": (
            "The catalogue has no such unit. It costs nothing and fills no slot.",
            "Correct the code, or remove the selection.",
        ),
        "models": (
            "The number of models is outside the unit's range. Left out, `models` is 1, not the "
            "unit's minimum.",
            "Set `models` within the range.",
        ),
        "unknown-option": (
            "The unit has no such option.",
            "Correct the code, or remove the option.",
        ),
        "option-limit": (
            "An option is taken more often than its `max`. Every time is still charged.",
            "Lower the count.",
        ),
        "option-group": (
            "The counts of the options taken from one group sum to less than its `min` or more "
            "than its `max`.",
            "Take or drop options of that group.",
        ),
        "not-allowed": (
            "The detachment's type has a slot for none of the unit's categories.",
            "Move the unit to a detachment that takes it.",
        ),
        "slot": (
            "A slot holds too few or too many units. A unit fills the slot of the first of its "
            "own categories that has one, even when that slot is full.",
            "Add or remove units of that category.",
        ),
        "points-limit": (
            "The list costs more than its `points_limit`.",
            "Drop something, or raise the limit.",
        ),
        "constraint": (
            "The list breaks a count or a points share of the catalogue, or an application's "
            "own constraint. A share is of the points limit, not of the total spent.",
            "Add or remove units of the kind that the message names.",
        ),
    },
    UNCHECKED: {
        "unknown-document": (
            "A file named on the command line has neither a catalogue's top-level keys nor a "
            "list's.",
            "Name another file, or end its name in `.catalogue.json` or `.list.json`.",
        ),
        "unknown-catalogue": (
            "The project has no catalogue with the list's `catalogue` code.",
            "Correct the code, put the catalogue in the project, or pass `--catalogue`.",
        ),
        "ambiguous-catalogue": (
            "Several catalogues of different content have the list's code, and neither their "
            "folders nor their versions tell which one is meant.",
            "Remove or `exclude` one, move the list nearer to its own, or pass `--catalogue`.",
        ),
        "broken-catalogue": (
            "The engine refuses the list's catalogue as it is saved, so the list can't pass.",
            "Mend the catalogue's errors.",
        ),
    },
    WRONG: {
        "version-not-bumped": (
            "The catalogue differs from what was published under the same version, so saved "
            "lists can't tell that it has changed.",
            "Give it a new version. `muster diff` shows what changed.",
        ),
        "no-baseline": (
            "This is a shallow git clone, which hides the history that the version check needs.",
            "Run the `git fetch` in the message, or have CI fetch the whole history.",
        ),
        "duplicate-key": (
            "An object repeats a key. The engine keeps the last value and ignores the others.",
            "Remove the one that you don't mean.",
        ),
        "duplicate-catalogue": (
            "Two catalogues in the project have the same code and version.",
            "Remove or `exclude` one, or give it a code or version of its own.",
        ),
        "duplicate-group": (
            "Two option groups of one unit share a code, so a violation can't say which is meant.",
            "Rename one of them.",
        ),
        "unit-fits-no-slot": (
            "No detachment type has a slot for any of the unit's categories, so no list can "
            "field it.",
            "Add a category or a slot. If the unit is meant to be unavailable, ban it with a "
            'count of `"max": 0`.',
        ),
        "empty-category": (
            "A slot or constraint names a category that no unit has. On an optional slot with "
            "no similar category, it is only a hint.",
            "Correct the spelling, or give the category to a unit.",
        ),
        "group-unsatisfiable": (
            "A group's `min` is more than all of its options can supply, so the unit is never "
            "legal.",
            "Lower `min`, add options, or raise their `max`.",
        ),
        "slot-unfillable": (
            "No unit ever lands in a compulsory slot: each one with its category is banned, or "
            "has an earlier category with a slot in that detachment type.",
            "Reorder a unit's categories, lift the ban, or make the slot optional.",
        ),
        "contradictory-constraints": (
            "Constraints on one unit or category ask for more than they allow. A count for the "
            "army and one for each detachment clash only if no permitted number of detachments "
            "meets both.",
            "Relax one of them.",
        ),
    },
    ODD: {
        "similar-category": (
            "A category is on one unit only, no slot or constraint uses it, and it is one slip "
            "from a category that is in use.",
            "Correct the spelling.",
        ),
        "free-extra-models": (
            "The unit can take more than its fewest models, and they cost nothing.",
            "Set `points_per_model`.",
        ),
        "unused-points-per-model": (
            "`points_per_model` prices the models beyond `min_models`, and the unit can have none.",
            "Raise `max_models`, or put the whole price in `points`.",
        ),
        "unreachable-max": (
            "A `max` can never be reached: an option's is above its group's, a group's is above "
            "what its options supply, or a detachment type's is above `max_detachments`.",
            "Lower it, or raise the bound that caps it.",
        ),
    },
    UNPLAYABLE: {
        "no-legal-army": (
            "No list can keep all of the catalogue's rules, at any points limit or at `--limit`.",
            "Relax one of the slots or constraints that the message names.",
        ),
    },
    UNUSABLE: {
        "unit-unfieldable": (
            "No legal army can hold this unit, though it isn't banned.",
            "Relax one of the rules that the message names.",
        ),
        "detachment-unusable": (
            "No legal army can hold a detachment of this type.",
            "Relax one of the rules that the message names.",
        ),
    },
}

RULES = {
    name: Rule(name, family, *texts)
    for family, rules in _TEXTS.items()
    for name, texts in rules.items()
}
