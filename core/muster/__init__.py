"""Read, cost and validate wargame catalogues and army lists, exactly as the engine does."""

from muster.api import (
    InvalidCatalogue,
    InvalidDocument,
    InvalidList,
    Problem,
    cost,
    read_catalogue,
    read_list,
    to_json,
    validate,
)
from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import (
    Catalogue,
    Count,
    DetachmentType,
    Group,
    Option,
    PointsShare,
    Selector,
    Slot,
    Unit,
)
from muster.model.writing import to_dict
from muster.rules.constraints import Constraint
from muster.rules.costing import Costing
from muster.rules.finding import Violation

__version__ = "0.1.0"

__all__ = [
    "ArmyList",
    "Catalogue",
    "Constraint",
    "Costing",
    "Count",
    "Detachment",
    "DetachmentType",
    "Group",
    "InvalidCatalogue",
    "InvalidDocument",
    "InvalidList",
    "Option",
    "PointsShare",
    "Problem",
    "Selection",
    "Selector",
    "Slot",
    "Unit",
    "Violation",
    "cost",
    "read_catalogue",
    "read_list",
    "to_dict",
    "to_json",
    "validate",
]
