"""`muster explain`, and the page of rules in the docs."""

from argparse import Namespace
from itertools import groupby
from textwrap import fill, shorten

from muster.errors import CannotCheck
from muster.rules.table import RULES, Family
from muster.wording.words import closest, did_you_mean, quote


def run(options: Namespace) -> int:
    if options.rule is None:
        for family, rules in groupby(RULES.values(), lambda rule: rule.family):
            print(f"{family.title} ({_default(family)})")
            for rule in rules:
                print(f"  {rule.name:26} {shorten(rule.meaning, 70, placeholder=' …')}")
            print()
        print("Run `muster explain RULE` for one rule in full.")
        return 0
    if options.rule not in RULES:
        near = closest(options.rule, RULES)
        raise CannotCheck(f"There is no rule {quote(options.rule)}{did_you_mean(near)}")
    name, family, meaning, remedy = RULES[options.rule]
    print(f"{name} ({_default(family)})", fill(meaning, 88), fill(remedy, 88), sep="\n\n")
    return 0


def _default(family: Family) -> str:
    return family.severity + (", can't be lowered" if family.fixed else "")


def rules_page() -> str:
    lines = [
        "# Rules",
        "",
        "`muster explain RULE` prints the same text, and [muster.toml](configuration.md) changes a",
        "rule's severity. `make docs` writes this page from the rule table.",
    ]
    for family, rules in groupby(RULES.values(), lambda rule: rule.family):
        lines += ["", f"## {family.title}", "", f"Default: {_default(family)}.", ""]
        lines += ["| Rule | Meaning | To mend it |", "|---|---|---|"]
        lines += (f"| `{rule.name}` | {rule.meaning} | {rule.remedy} |" for rule in rules)
    return "\n".join(lines) + "\n"
