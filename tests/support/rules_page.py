"""Writes docs/rules.md from the rules themselves: `make docs`."""

from itertools import groupby

from muster.cli.explain import default_of
from muster.rules.registry import all_rules


def rules_page():
    lines = [
        "# Rules",
        "",
        "`muster explain RULE` prints the same text, and [muster.toml](configuration.md) changes a",
        "rule's severity. `make docs` writes this page from the rules themselves.",
    ]
    for family, rules in groupby(all_rules().values(), lambda rule: rule.family):
        lines += ["", f"## {family.title}", "", f"Default: {default_of(family)}.", ""]
        lines += ["| Rule | Meaning | To mend it |", "|---|---|---|"]
        lines += (f"| `{rule.name}` | {rule.meaning} | {rule.remedy} |" for rule in rules)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(rules_page(), end="")
