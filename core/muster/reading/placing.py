"""Placing a file's findings after each edit, most of which only moves them."""

from collections.abc import Iterable

from msgspec import Struct

from muster.reading.reading import Reading
from muster.rules.fault import Fault
from muster.rules.finding import Finding
from muster.syntax.elements import Element


class _Placed(Struct):
    finding: Finding
    """Held so that no other object takes its `id`."""
    element: Element
    start: int
    """The element's."""
    fault: Fault


class Placer:
    def __init__(self) -> None:
        self._last: dict[int, _Placed] = {}
        """By `id`, each finding that lies wholly in one item."""

    def faults(self, reading: Reading, findings: Iterable[Finding]) -> list[Fault]:
        last, self._last, faults = self._last, {}, []
        for finding in findings:
            locator = reading.locator  # With no finding, the text needn't be gone through.
            if (item := locator.item_at(finding.path)) is None:
                faults.append(locator.fault(finding))
                continue
            items, index = item
            element, start = items.run.elements[index], items.run.starts[index]
            known = last.get(id(finding))
            if known is not None and known.element is element:
                fault = (
                    known.fault.moved(start - known.start) if start != known.start else known.fault
                )
            else:
                fault = locator.fault(finding)
            if known is not None or _is_in_one_item(finding):
                self._last[id(finding)] = _Placed(finding, element, start, fault)
            faults.append(fault)
        return faults


def _is_in_one_item(finding: Finding) -> bool:
    return not finding.notes and all(one.path[:2] == finding.path[:2] for one in finding.causes)
