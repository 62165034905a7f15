"""Three common rules that a catalogue can't hold. Copy this file, and edit the list at its end.

Try: muster check examples --constraints examples/army_rules.py
"""

from collections import Counter
from collections.abc import Iterator

from muster import ArmyList, Catalogue, Costing, Selection, Selector, Unit, Violation


def selections(
    army: ArmyList, catalogue: Catalogue
) -> Iterator[tuple[tuple[str | int, ...], Selection, Unit]]:
    """Each selection with its path and its unit. Muster itself reports unknown units."""
    units = {unit.code: unit for unit in catalogue.units}
    for at, detachment in enumerate(army.detachments):
        for index, selection in enumerate(detachment.units):
            if selection.unit in units:
                yield ("detachments", at, "units", index), selection, units[selection.unit]


class PointsAllowance:
    """Each unit may spend only so many points on the option groups with these codes, together."""

    def __init__(self, most: int, *groups: str) -> None:
        self.most = most
        self.groups = groups

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterator[Violation]:
        for path, selection, unit in selections(army, catalogue):
            groups = [group for group in unit.option_groups if group.code in self.groups]
            spent = sum(
                option.points
                * selection.options.get(option.code, 0)
                * (selection.models if option.per_model else 1)
                for group in groups
                for option in group.options
            )
            if spent > self.most:
                names = " and ".join(group.name for group in groups)
                message = (
                    f"{unit.name} may spend {self.most} points on {names}, but spends {spent}."
                )
                values = {"points": spent, "max": self.most}
                yield Violation("constraint", message, values, (*path, "unit"))


class OncePerArmy:
    """Each option in the groups with these codes may be taken only once in the whole army.

    An option's own code will do too, for a rule about that option alone.
    """

    def __init__(self, *codes: str) -> None:
        self.codes = codes

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterator[Violation]:
        taken: Counter[str] = Counter()
        for path, selection, unit in selections(army, catalogue):
            limited = [
                option
                for group in unit.option_groups
                for option in group.options
                if group.code in self.codes or option.code in self.codes
            ]
            for option in limited:
                code = option.code
                taken[code] += selection.options.get(code, 0)
                if code in selection.options and taken[code] > 1:
                    message = f"An army may take {option.name} only once."
                    yield Violation(
                        "constraint", message, {"option": code}, (*path, "options", code)
                    )


class PerThousandPoints:
    """An army may take so many of some units for each full 1,000 points of its limit."""

    def __init__(self, each: int, selector: Selector) -> None:
        self.each = each
        self.selector = selector

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterator[Violation]:
        most = self.each * (army.points_limit // 1000)
        paths = [
            path for path, _, unit in selections(army, catalogue) if self.selector.selects(unit)
        ]
        if len(paths) > most:
            message = (
                f'An army takes {self.each} "{self.selector.code}" for each full 1,000 points, '
                f"so {most} at a limit of {army.points_limit}, but this one has {len(paths)}."
            )
            values = {"count": len(paths), "max": most}
            yield Violation("constraint", message, values, (*paths[most], "unit"))


CONSTRAINTS = [
    PointsAllowance(15, "relics"),
    OncePerArmy("command", "storm-glass"),
    PerThousandPoints(1, Selector.category("monster")),
]
