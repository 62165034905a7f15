"""Placing a file's findings after each edit, most of which only moves them."""

from collections.abc import Iterable

from muster.reading.reading import Reading
from muster.rules.fault import Fault
from muster.rules.finding import Finding
from muster.syntax.elements import Element


class Placer:
    def __init__(self) -> None:
        self._last: dict[int, tuple[Finding, Element, int, Fault]] = {}
        """By `id`, each finding that lies wholly in one item, with that item and its start."""

    def faults(self, reading: Reading, findings: Iterable[Finding]) -> list[Fault]:
        last, self._last, faults = self._last, {}, []
        for finding in findings:
            locator = reading.locator  # With no finding, the text needn't be gone through.
            if (item := locator.item_at(finding.path)) is None:
                faults.append(locator.fault(finding))
                continue
            run, index = item[0].run, item[1]
            element, start, known = run.elements[index], run.starts[index], last.get(id(finding))
            if known is not None and known[1] is element:
                fault = known[3] if known[2] == start else known[3].moved(start - known[2])
            else:
                fault = locator.fault(finding)
            if known is not None or _is_in_one_item(finding):
                self._last[id(finding)] = finding, element, start, fault
            faults.append(fault)
        return faults


def _is_in_one_item(finding: Finding) -> bool:
    return not finding.notes and all(one.path[:2] == finding.path[:2] for one in finding.causes)
