"""Lists as tests: `[expect]` in muster.toml."""

from collections.abc import Collection

from msgspec import Struct

from muster.rules.diagnostics import UNEXPECTED, Finding, Rule
from muster.rules.lists.validation import Verdict
from muster.wording import listing, plural, quote

EXPECTATION = Rule(
    "expectation",
    UNEXPECTED,
    "A list named under `[expect]` in muster.toml breaks other rules, or costs other points, than "
    "its entry says.",
    "Mend the catalogue, or change the entry if the new result is right.",
)

_MOST_CAUSES = 10


class Expectation(Struct, frozen=True, forbid_unknown_fields=True):
    rules: frozenset[str] | None = None
    """Exactly the rules that the list breaks. Left out, it may break none."""
    points: int | None = None

    def check(self, verdict: Verdict) -> list[Finding]:
        """Return what to report in place of the list's violations."""
        rules, total = self.rules or frozenset(), verdict.costing.total
        broken = {violation.rule.name for violation in verdict.violations}
        if broken == rules and self.points in (None, total):
            return []
        got = _outcome(broken, None if self.points is None else total)
        message = f"Expected {_outcome(rules, self.points)}, but got {got}."
        surprises = [found for found in verdict.violations if found.rule.name not in rules]
        if surprises:
            message += f" {surprises[0].message}"
        causes = [cause for surprise in surprises for cause in surprise.causes]
        return [Finding(EXPECTATION, message, causes=tuple(causes[:_MOST_CAUSES]))]


def _outcome(rules: Collection[str], points: int | None) -> str:
    size = "" if points is None else f" of {plural(points, 'point')}"
    if not rules:
        return f"a legal list{size}"
    return f"a list{size} that breaks {listing(map(quote, sorted(rules)))}"
