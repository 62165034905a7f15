"""A club's own rule. Try: muster check examples --constraints examples/club_cap.py"""

from muster import ArmyList, Catalogue, Costing, Violation


class ClubCap:
    """The club's tables are small, whatever limit a list sets for itself."""

    def __init__(self, most: int) -> None:
        self.most = most

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> list[Violation]:
        if costing.total <= self.most:
            return []
        message = (
            f"The club plays at up to {self.most} points, and this list costs {costing.total}."
        )
        values = {"points": costing.total, "max": self.most}
        return [Violation("constraint", message, values, path=("points_limit",))]


CONSTRAINTS = [ClubCap(400)]
