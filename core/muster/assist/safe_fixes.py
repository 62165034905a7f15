"""The fixes that can't change what the author meant: those of `--fix` and `source.fixAll`."""

from muster.reading.document import Reading
from muster.syntax.problem import Problem
from muster.syntax.text import Edit
from muster.wording.words import shorten


def safely_fixable(reading: Reading) -> list[Problem]:
    return [problem for problem in reading.problems if problem.safe]


def replacement_edit(problem: Problem) -> Edit:
    return Edit(problem.start, problem.end, problem.replacement or "")


def describe(problem: Problem, text: str) -> str:
    """What a problem's replacement does, as an order."""
    old, new = text[problem.start : problem.end], problem.replacement or ""
    if not new:
        return "Remove the comma" if old == "," else f"Remove {shorten(old)}"
    if new == old + ",":
        return "Add the missing comma"
    return "Change it to a space" if new.isspace() else f"Change {shorten(old)} to {shorten(new)}"
