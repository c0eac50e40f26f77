"""The record layouts and constants that compiled code shares."""

from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any
"""One element of a structured array, whose fields are read and written as attributes."""

CHANCE = -1
GAME_OVER = -2
EMPTY = -1
"""In place of a seat: nobody."""
MAX_SEATS = 16


def record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    """A packed layout whose fields are attributes with and without the compiler."""
    layout: np.dtype[Any] = np.dtype((np.record, list(fields)))
    return layout


def fields_of(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


GAME = record(
    # Addresses: of the options as compiled code reads them, and of each of `hooks.HOOKS`.
    ("rules", "i8"),
    ("hooks", "i8", (7,)),
    *fields_of("i8", "num_seats num_teams num_actions num_outcomes max_moves vector_size"),
    *((name, "i8", (MAX_SEATS,)) for name in ("team_of", "team_sizes")),
    # Of a seat's return.
    *fields_of("f8", "lowest highest"),
)
"""All that the engine's loops know of a game, so that they compile once for every game."""

# The arrays that entry points take: all C-ordered, with this item and this many axes.
Games: TypeAlias = Annotated[Array, GAME, 1]
Bytes: TypeAlias = Annotated[Array, "u1", 1]
ByteRows: TypeAlias = Annotated[Array, "u1", 2]
Flags: TypeAlias = Annotated[Array, "?", 1]
Ints: TypeAlias = Annotated[Array, "i8", 1]
IntRows: TypeAlias = Annotated[Array, "i8", 2]
Doubles: TypeAlias = Annotated[Array, "f8", 1]
DoubleRows: TypeAlias = Annotated[Array, "f8", 2]
Floats: TypeAlias = Annotated[Array, "f4", 1]
FloatRows: TypeAlias = Annotated[Array, "f4", 2]
Actions: TypeAlias = Annotated[Array, "i2", 1]
ActionRows: TypeAlias = Annotated[Array, "i2", 2]
Mask: TypeAlias = Annotated[Array, "i1", 1]
Masks: TypeAlias = Annotated[Array, "i1", 2]
Planes: TypeAlias = Annotated[Array, "u1", 3]
PlaneRows: TypeAlias = Annotated[Array, "u1", 4]
Cache: TypeAlias = Annotated[Array, "i2", 2]
Caches: TypeAlias = Annotated[Array, "i2", 3]


class SlotGroup(NamedTuple):
    """Like things in the vector observation, such as cells, that a network can share weights over.

    Slot `s` has `features` values from `start + s * features`, and owns the actions
    `first_action + kind * slots + s`. The values before the first group describe the whole game.
    """

    start: int
    slots: int
    features: int
    first_action: int
    kinds: int
