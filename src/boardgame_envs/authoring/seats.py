"""What may stand in place of a seat."""

from enum import Enum
from typing import Any

CHANCE = -1
GAME_OVER = -2
EMPTY = -1
"""Nobody, as on a cell with no piece."""
MAX_SEATS = 16


class Audience(Enum):
    """Who sees a field. The last three need a field that has a value for each seat."""

    EVERYONE = "everyone"
    NOBODY = "nobody"
    OWNER = "its owner"
    TEAM = "its owner's team"
    OTHERS = "all but its owner"

    def includes(self, seat: int, owner: int, team_of: Any) -> bool:
        if self == Audience.TEAM:
            return bool(team_of[seat] == team_of[owner])
        if self in (Audience.OWNER, Audience.OTHERS):
            return (seat == owner) == (self == Audience.OWNER)
        return self == Audience.EVERYONE


EVERYONE, NOBODY, OWNER, TEAM, OTHERS = Audience
