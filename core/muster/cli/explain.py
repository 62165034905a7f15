"""`muster explain`."""

from argparse import ArgumentParser, Namespace
from itertools import groupby
from textwrap import fill, shorten

from muster.errors import CannotCheck
from muster.rules.diagnostics import Family
from muster.rules.registry import all_rules
from muster.wording import closest, did_you_mean, quote


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE")


def run(options: Namespace) -> int:
    if options.rule is None:
        for family, rules in groupby(all_rules().values(), lambda rule: rule.family):
            print(f"{family.title} ({default_of(family)})")
            for rule in rules:
                print(f"  {rule.name:26} {shorten(rule.meaning, 70, placeholder=' …')}")
            print()
        print("Run `muster explain RULE` for one rule in full.")
        return 0
    if options.rule not in all_rules():
        near = closest(options.rule, all_rules())
        raise CannotCheck(f"There is no rule {quote(options.rule)}{did_you_mean(near)}")
    rule = all_rules()[options.rule]
    heading = f"{rule.name} ({default_of(rule.family)})"
    print(heading, fill(rule.meaning, 88), fill(rule.remedy, 88), sep="\n\n")
    return 0


def default_of(family: Family) -> str:
    return family.severity + (", can't be lowered" if family.fixed else "")
