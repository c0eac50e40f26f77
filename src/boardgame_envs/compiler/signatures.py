"""The types that entry points are declared with, and the record that stands for a game."""

from typing import Annotated, TypeAlias

from boardgame_envs.authoring.seats import MAX_SEATS
from boardgame_envs.support.arrays import Array, fields_of, record

GAME = record(
    # Addresses: of the options as compiled code reads them, and of each of `hooks.HOOKS`.
    ("rules", "i8"),
    ("hooks", "i8", (8,)),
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
