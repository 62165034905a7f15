"""What the audit asks: is there an army like this?"""

from typing import NamedTuple

from muster.audit.engine import HIGHEST_LIMIT
from muster.audit.roster import Recruit


class Question(NamedTuple):
    limit: int | None
    """None for any points limit."""
    recruit: Recruit | None = None
    """A unit that the army must hold."""
    kind: int | None = None
    """The position of a detachment type that the army must hold."""
    smallest: bool = False
    """Whether only the smallest limit will do; at a given limit, the fewest selections."""
    ceiling: int = HIGHEST_LIMIT
    """The highest limit that will do, when none is given."""
