"""What can be wrong with an army rule whose keys and values are well formed."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NoReturn

from msgspec.structs import replace

from muster.errors import ConstraintsFailed
from muster.model.army_rules import ArmyRule, Filter, RulesFile
from muster.model.fields import UNREAD_TEXT
from muster.model.schema import is_whole
from muster.rules.army_rules.judging import ArmyRules
from muster.rules.army_rules.words import Names
from muster.rules.diagnostics import ODD, UNCHECKED, Diagnostic, Finding, Note, Rule
from muster.rules.fix import change_to
from muster.rules.keys import DUPLICATE_KEY
from muster.rules.memo import by_identity, each
from muster.wording import closest, did_you_mean, quote

BAD_ARMY_RULE = Rule(
    "bad-army-rule",
    UNCHECKED,
    "An army rule has no bound, or has keys that make no sense together.",
    "Do as the message says.",
)
STALE_ARMY_RULE = Rule(
    "stale-army-rule",
    UNCHECKED,
    "An army rule names a code that none of its catalogues has.",
    "Correct the code, or remove it if the game has dropped it.",
)
BROKEN_ARMY_RULES = Rule(
    "broken-army-rules",
    UNCHECKED,
    "A file of army rules that judges the list has an error, so the list can't pass.",
    "Mend that file's errors.",
)
UNUSED_ARMY_RULES = Rule(
    "unused-army-rules",
    ODD,
    "A project has catalogues and a file of army rules, but turns no such file on.",
    "Name the file under `army_rules` in muster.toml.",
)

NOUNS = {
    "catalogues": "catalogue",
    "units": "unit",
    "categories": "category",
    "detachments": "detachment type",
    "groups": "group",
    "options": "option",
}
"""What the codes under each key name."""
UNREAD_NAMES: Names = {key: {UNREAD_TEXT: ""} for key in NOUNS}


class BrokenRules(ConstraintsFailed):
    """Stands in for a file with an error, so that no list passes without its rules."""

    def __init__(self, message: str, *notes: Note) -> None:
        super().__init__(message)
        self.notes = notes

    def check(self, *_: object) -> NoReturn:
        raise self.with_traceback(None)


def for_rules(fault: Diagnostic) -> Diagnostic:
    """The reader speaks for the engine, which never sees a rules file.

    The engine also bears a repeated key, which here would drop a rule, or half of one.
    """
    message = re.sub(r"\b[Tt]he engine\b", "Muster", fault.message)
    rule = BAD_ARMY_RULE if fault.rule is DUPLICATE_KEY else fault.rule
    return replace(fault, rule=rule, message=message)


class RulesCheck:
    """Checks one file as it changes, and reuses the work on the rules that didn't."""

    def __init__(self, catalogues: Sequence[Names]) -> None:
        self.catalogues = catalogues
        self._codes = lru_cache(maxsize=None)(self._codes_in)
        self._last: tuple[RulesFile | None, list[Finding], ArmyRules] = None, [], ArmyRules(())
        self._faults_of = by_identity(self._faults)

    def __call__(self, file: RulesFile) -> tuple[list[Finding], ArmyRules]:
        """Return the faults, and the rules as a constraint for when there are none."""
        last = self._last  # Another thread may replace it.
        if last[0] is not file:
            found = each(self._faults_of, file.army_rules)
            faults = [fault.under("army_rules", at) for at, own in found for fault in own]
            last = self._last = file, faults, ArmyRules(file.army_rules)
        return last[1:]

    def _faults(self, rule: ArmyRule) -> list[Finding]:
        found = []
        if (nonsense := next(_nonsense(rule), None)) and is_whole(rule):
            key, message = nonsense
            found.append(Finding(BAD_ARMY_RULE, message, path=(key,), on="key"))
        for path, key, code in rule.mentions():
            known = self._codes(key, rule.catalogues_for(key))
            if code and code not in known and UNREAD_TEXT not in known:
                near = closest(code, known)
                message = f"No catalogue of this rule has the {NOUNS[key]} {quote(code)}"
                if key == "catalogues":
                    message = f"There is no catalogue {quote(code)}"
                message += did_you_mean(near)
                found.append(Finding(STALE_ARMY_RULE, message, path=path, fixes=change_to(near)))
        return found

    def _codes_in(self, key: str, catalogues: tuple[str, ...]) -> Collection[str]:
        """Return the codes that may stand under a key. An unread one stands for any."""
        wanted = {*catalogues, UNREAD_TEXT}
        found = [it for it in self.catalogues if not catalogues or wanted & it["catalogues"].keys()]
        return {code: None for names in found or [UNREAD_NAMES] for code in names[key]}


def is_sound(rule: ArmyRule) -> bool:
    return is_whole(rule) and not any(_nonsense(rule))


def _nonsense(rule: ArmyRule) -> Iterator[tuple[str, str]]:
    """Yield each key that makes no sense, and why."""
    percent = "min_percent" if rule.min_percent else "max_percent" * (rule.max_percent is not None)
    per = "per" if rule.per else "per_points" * (rule.per_points is not None)
    if not (rule.min or rule.max is not None or percent):
        yield "min", 'This rule has no bound; give it "max", a "min" above 0, or a percent.'
    for key in "max", "max_percent":
        least, most = getattr(rule, key.replace("max", "min")), getattr(rule, key)
        if most is not None and most < least:
            yield key, f"{quote(key)} is {most:,}, which is below the least of {least:,}."
    if percent and "points" not in rule.count:
        yield percent, 'A percent is of the points limit, so it needs "count": "points".'
    if per and (percent or (rule.per and rule.per_points)):
        yield per, 'A rule takes only one of "per", "per_points" and percents.'
    for key, condition in ("if", rule.if_), ("unless", rule.unless):
        if condition == Filter():
            yield key, f'{quote(key)} must name something, as in {{"units": ["witch"]}}.'
    if rule.scope == "unit" and not rule.counts_options:
        if rule.each:
            yield "each", 'Within one unit, "each" needs "count": "options" or "option-points".'
        if rule.count == "units" and (rule.min > 1 or (rule.max and not rule.min)) and not per:
            yield "scope", 'A unit only ever counts as 1, so "count" its "models" or "options".'
    named = "options" if rule.counts_options else "units"
    if rule.each and (rule.min or rule.min_percent) and not getattr(rule, named):
        yield "each", f'A least for "each" needs {quote(named)}, to say which it is asked of.'
