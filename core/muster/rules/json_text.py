"""Rules on a file's bytes and its JSON."""

from muster.rules.diagnostics import REFUSED, Diagnostic, Rule
from muster.rules.fix import retype_as
from muster.syntax.lexer import Slip

SYNTAX = Rule(
    "syntax",
    REFUSED,
    "The text is not strict JSON: no comments, trailing commas, smart quotes, `True` or `NaN`.",
    "Mend it. `--fix` removes trailing commas.",
    has_safe_fix=True,
)
ENCODING = Rule(
    "encoding",
    REFUSED,
    "The saved bytes have a byte-order mark, or aren't UTF-8, which editors hide.",
    'Save as "UTF-8" (VS Code: Change File Encoding, Save with Encoding). `--fix` removes '
    "the mark.",
)
TOO_LARGE = Rule(
    "too-large",
    REFUSED,
    "The file is over 4 MiB (4,194,304 bytes).",
    "Indent less, omit defaults, or split it.",
)
TOO_DEEP = Rule("too-deep", REFUSED, "Brackets nest over 15 deep.", "Remove the nesting.")
TOO_MANY_ERRORS = Rule(
    "too-many-errors",
    REFUSED,
    "So much is wrong that Muster stopped here.",
    "Mend the earlier problems first.",
)

_RULES = {rule.name: rule for rule in (SYNTAX, ENCODING, TOO_DEEP)}


def slip_fault(slip: Slip) -> Diagnostic:
    fixes = retype_as(slip.replacement, slip.safe)
    return Diagnostic(_RULES[slip.kind], slip.message, slip.start, slip.end, fixes=fixes)
