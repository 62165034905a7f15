"""Lists as tests: `[expect]` in muster.toml."""

from collections.abc import Collection

from msgspec import Struct

from muster.rules.diagnostics import UNEXPECTED, Cause, Finding, Rule
from muster.rules.lists.validation import Verdict
from muster.wording import listing, plural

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
    """Exactly the rules that the list breaks. None if it may break any."""
    points: int | None = None

    def holds(self, verdict: Verdict) -> bool:
        rules_hold = self.rules in (None, _broken_rules(verdict))
        return rules_hold and self.points in (None, verdict.costing.total)

    def check(self, verdict: Verdict) -> list[Finding]:
        """What to report in place of the list's violations."""
        if self.holds(verdict):
            return []
        got_rules = None if self.rules is None else _broken_rules(verdict)
        got_points = None if self.points is None else verdict.costing.total
        message = (
            f"Expected {_outcome(self.rules, self.points)}, "
            f"but got {_outcome(got_rules, got_points)}."
        )
        surprises = [
            one
            for one in verdict.violations
            if self.rules is not None and one.rule.name not in self.rules
        ]
        message += "".join(f" {one.message}" for one in surprises[:1])
        causes: list[Cause] = [cause for one in surprises for cause in one.causes]
        return [Finding(EXPECTATION, message, causes=tuple(causes[:_MOST_CAUSES]))]


def _broken_rules(verdict: Verdict) -> frozenset[str]:
    return frozenset(violation.rule.name for violation in verdict.violations)


def _outcome(rules: Collection[str] | None, points: int | None) -> str:
    cost = "" if points is None else plural(points, "point")
    if rules is None:
        return cost
    broken = listing(f'"{rule}"' for rule in sorted(rules)) if rules else ""
    size = f" of {cost}" if cost else ""
    return f"a list{size} that breaks {broken}" if rules else f"a legal list{size}"
