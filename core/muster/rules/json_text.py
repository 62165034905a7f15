"""Rules on a file's bytes and its JSON."""

from muster.rules.diagnostics import REFUSED, Diagnostic, Rule
from muster.rules.fix import retype_as
from muster.syntax.lexer import Slip

SYNTAX = Rule(
    "syntax",
    REFUSED,
    "The text is not strict JSON, which has no comments, trailing commas, smart quotes, `True` "
    "or `NaN`.",
    "Mend the marked token. `--fix` removes trailing commas.",
    has_safe_fix=True,
)
ENCODING = Rule(
    "encoding",
    REFUSED,
    "The file is not plain UTF-8: it has a byte-order mark, or is saved as UTF-16, Latin-1 or "
    "the like. Editors hide this, so Muster looks at the saved bytes.",
    'Save it again as "UTF-8" (in VS Code: Change File Encoding, Save with Encoding). `--fix` '
    "removes a byte-order mark.",
)
TOO_LARGE = Rule(
    "too-large",
    REFUSED,
    "The file is over 4 MiB (4,194,304 bytes).",
    "Indent it less, leave defaults out, or split the catalogue.",
)
TOO_DEEP = Rule(
    "too-deep",
    REFUSED,
    "Objects and arrays are nested more than 15 levels deep.",
    "Remove the nesting; no valid file comes near the limit.",
)
TOO_MANY_ERRORS = Rule(
    "too-many-errors",
    REFUSED,
    "So much of the file is wrong that Muster stopped reading it here.",
    "Mend the problems before this one, and the rest is then checked.",
)

_RULES = {rule.name: rule for rule in (SYNTAX, ENCODING, TOO_DEEP)}


def slip_fault(slip: Slip) -> Diagnostic:
    fixes = retype_as(slip.replacement, slip.safe)
    return Diagnostic(_RULES[slip.kind], slip.message, slip.start, slip.end, fixes=fixes)
