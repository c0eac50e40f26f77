"""What a network sees of a game. By default, both observations are derived from its fields."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from boardgame_envs.authoring.base import P, RulesBase
from boardgame_envs.authoring.derived import observations as derived
from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.authoring.numbering import checked_count, require
from boardgame_envs.support.arrays import Array

MAX_SLOT_GROUPS = 4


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


class ObservationHooks(RulesBase[P]):
    vector_names: Sequence[str] = ()
    plane_grid: Sequence[int] = ()
    plane_highs: Mapping[str, int] = {}
    """The name and highest value of each plane, in order."""
    slot_groups: Sequence[SlotGroup] = ()
    cache_shape: tuple[int, int] = (0, 0)
    """Of the int16 array that `observe_vector` and `greedy_action` get if they take `cache`."""
    symmetric_seats: ClassVar[bool] = False
    """Whether a position is the same for any seat that sees it so: no seat has its own direction,
    goal or number in a field. The default planes of a grid then leave out who is looking."""
    num_seat_planes: int = 0
    """Worked out: how many derived planes come last, to say who is looking."""

    def observe_vector(self, state: P, seat: int, out: Array) -> None:
        """Write what `seat` sees: a number from -1 to 1 for each of `vector_names`."""
        derived.write_vector(self, state, seat, out)

    def observe_planes(self, state: P, seat: int, out: Array) -> None:
        """Write what `seat` sees, as bytes of (rows, cols, planes). `out` starts at 0."""
        derived.write_planes(self, state, seat, out)

    def _plan_observations(self) -> None:
        grid = self.layout.grid
        cells = math.prod(derived.shape_of(self, grid)) if grid else 0
        self._grid_start = grid.offset if grid else 0
        self._grid_stop = self._grid_start + cells
        if not overrides(type(self), "observe_vector"):
            self.vector_names, self._vector_table = derived.plan_vector(self)
        if not overrides(type(self), "observe_planes"):
            shows_seat = grid is not None and self.num_seats > 1 and not self.symmetric_seats
            self.num_seat_planes = self.num_seats if shows_seat else 0
            planned = derived.plan_planes(self, shows_seat)
            self.plane_grid, self.plane_highs, self._planes_table = planned
        _check(self)


def slot_group_fits(group: SlotGroup, vector_size: int, num_actions: int) -> bool:
    start, slots, features, first_action, kinds = group
    fits = start + slots * features <= vector_size and first_action + kinds * slots <= num_actions
    return fits and min(start, slots, features, kinds) > 0 and first_action >= 0


def _check(rules: ObservationHooks[Any]) -> None:
    rules.vector_names, rules.plane_grid = tuple(rules.vector_names), tuple(rules.plane_grid)
    require(rules, rules.vector_names, "observe_vector needs vector_names, one for each feature")
    has_planes = len(rules.plane_grid) == 2 and rules.plane_highs
    require(rules, has_planes, "observe_planes needs plane_grid (rows, cols) and plane_highs")
    for high in rules.plane_highs.values():
        checked_count(rules, "each of plane_highs", high, 1, 255)
    rules.slot_groups = groups = tuple(rules.slot_groups)
    checked_count(rules, "the number of slot_groups", len(groups), 0, MAX_SLOT_GROUPS)
    owners = np.zeros(rules.num_actions, np.int64)
    for group in groups:
        fits = slot_group_fits(group, len(rules.vector_names), len(owners))
        require(rules, fits, "a slot group lies outside the vector or the actions")
        _, slots, _, first_action, kinds = group
        owners[first_action : first_action + kinds * slots] += 1
    plain = np.flatnonzero(owners == 0)
    require(rules, owners.max() <= 1, "two slot groups have the same action")
    require(rules, (np.diff(plain) == 1).all(), "the actions of no slot must be consecutive")
