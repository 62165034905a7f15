"""Making lists out of detachments, and having the validator judge them."""

from msgspec.structs import replace

from muster import api
from muster.audit.engine import HIGHEST_LIMIT
from muster.model.army import ArmyList, Detachment
from muster.model.catalogue import Catalogue, PointsShare
from muster.rules.finding import Finding
from muster.rules.lists.validation import validate_list
from muster.rules.lookup import Lookup


class Referee:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._lookup = Lookup(catalogue)
        self._blank = ArmyList("example", "Example", catalogue.code, catalogue.version, 1)
        self._shares = [rule for rule in catalogue.constraints if isinstance(rule, PointsShare)]

    def violations(self, detachments: tuple[Detachment, ...], limit: int) -> list[Finding]:
        army = replace(self._blank, points_limit=limit, detachments=detachments)
        return validate_list(army, self._lookup).violations

    def accepted(self, detachments: tuple[Detachment, ...], limit: int | None) -> ArmyList | None:
        """A legal list that reads back: at `limit`, or else at the smallest limit that it fits."""
        army = replace(self._blank, detachments=detachments)
        needed = self._limit_needed(army)
        if needed > (limit or HIGHEST_LIMIT) or self.violations(detachments, limit or needed):
            return None
        army = replace(army, points_limit=limit or needed)
        try:
            return army if api.read_list(api.to_json(army)) == army else None
        except api.InvalidList:
            return None

    def _limit_needed(self, army: ArmyList) -> int:
        """Any higher limit only makes the least shares harder to meet."""
        costing = api.cost(army, self._catalogue)
        by_share = (
            -(-100 * costing.points(rule.selector) // rule.max_percent)
            for rule in self._shares
            if rule.max_percent
        )
        return max(1, costing.total, *by_share)
