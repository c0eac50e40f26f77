"""The names of what a network reads and gives, by which it is matched to a game."""

import base64
import functools
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from boardgame_envs.authoring.numbering import MAX_MOVE_NUMBER
from boardgame_envs.authoring.observations import MAX_SLOT_GROUPS, SlotGroup, slot_group_fits
from boardgame_envs.engine.game import Game
from boardgame_envs.support.errors import brief
from boardgame_envs.support.untrusted import MAX_VALUES, JsonValue

_MAX_BYTES = 64 * 2**20
_IN_A_CELL = re.compile(r"cell\[([0-9]{1,6}),([0-9]{1,6})\]\.(.+)", re.DOTALL)


class Part(NamedTuple):
    """The features and actions of one slot, or those of no slot."""

    features: tuple[str, ...]
    actions: tuple[str, ...]


@dataclass(frozen=True)
class Names:
    features: tuple[str, ...]
    """Of the vector, or of the planes."""
    actions: tuple[str, ...]
    slot_groups: tuple[SlotGroup, ...] = ()
    grid: tuple[int, ...] = ()
    """The planes' rows and columns. A vector has none."""

    @classmethod
    def of(cls, game: Game, observation: str = "vector", omits_seat: bool = False) -> "Names":
        """With `omits_seat`, default planes end before those that say who is looking."""
        rules, features = game.rules, tuple(map(str, game.observation_names(observation)))
        if observation == "vector":
            groups = tuple(SlotGroup(*map(int, group)) for group in rules.slot_groups)
            return cls(features, rules.action_names, groups)
        if omits_seat:
            features = features[: len(features) - rules.num_seat_planes]
        return cls(features, rules.action_names, grid=tuple(map(int, rules.plane_grid)))

    @functools.cached_property
    def cells(self) -> list[list[list[int]]]:
        """By row and column, where a cell's features are in the vector, in order of their names.

        It is empty unless all cells have the same features, and the game has no slots of its own.
        """
        matches = enumerate(map(_IN_A_CELL.fullmatch, () if self.slot_groups else self.features))
        places = {(int(m[1]), int(m[2]), m[3]): place for place, m in matches if m}
        rows, cols = sorted({key[0] for key in places}), sorted({key[1] for key in places})
        names = sorted({key[2] for key in places})
        if len(rows) * len(cols) * len(names) != len(places):
            return []
        return [[[places[row, col, name] for name in names] for col in cols] for row in rows]

    def _slot(self, group: SlotGroup, slot: int) -> Part:
        start, slots, count, first, kinds = group
        return Part(
            self.features[start + slot * count : start + (slot + 1) * count],
            self.actions[first + slot : first + kinds * slots : slots],
        )

    def parts(self) -> list[Part]:
        """What our network's weights stand for: the overview, and then each group's first slot,
        which speaks for all since they share their weights."""
        overview = min((group.start for group in self.slot_groups), default=len(self.features))
        in_slots = {
            group.first_action + index
            for group in self.slot_groups
            for index in range(group.kinds * group.slots)
        }
        actions = (name for action, name in enumerate(self.actions) if action not in in_slots)
        plain = Part(self.features[:overview], tuple(actions))
        return [plain, *(self._slot(group, 0) for group in self.slot_groups)]

    def orders_for(self, other: "Names") -> list[tuple[list[int], list[int]]] | None:
        """For each part of `other`, where its features and its actions are in ours.

        None if no order of our network's weights would mean the same there.
        """
        if len(self.slot_groups) != len(other.slot_groups):
            return None
        orders = []
        for ours, theirs in zip(self.parts(), other.parts(), strict=True):
            features, actions = map(_order, ours, theirs)
            if features is None or actions is None:
                return None
            orders.append((features, actions))
        groups = zip(self.slot_groups, other.slot_groups, orders[1:], strict=True)
        for our_group, their_group, (features, actions) in groups:
            # The number of slots may differ, but one that both have must be the same whole.
            known = (self._slot(our_group, slot) for slot in range(our_group.slots))
            slots = {
                Part(_picked(slot.features, features), _picked(slot.actions, actions))
                for slot in known
            }
            seen = {name for slot in slots for name in slot.features}
            played = {name for slot in slots for name in slot.actions}
            for index in range(their_group.slots):
                slot = other._slot(their_group, index)
                is_known = seen.issuperset(slot.features) and played.issuperset(slot.actions)
                if is_known and slot not in slots:
                    return None
        return orders

    def difference(self, other: "Names") -> str:
        """What a game whose names are `other` has changed."""
        if self.grid != other.grid:
            return f"its planes have {other.grid} rows and columns, not {self.grid}"
        kinds = {
            "plane" if self.grid else "feature": (self.features, other.features),
            "action": (self.actions, other.actions),
        }
        changes = []
        for kind, (ours, theirs) in kinds.items():
            if lost := Counter(ours) - Counter(theirs):
                changes.append(f"it lacks the {_listed(kind, list(lost))}")
            if new := Counter(theirs) - Counter(ours):
                changes.append(f"it adds the {_listed(kind, list(new))}")
        if changes:
            return ", and ".join(changes)
        for kind, (ours, theirs) in kinds.items():
            for was, now in zip(ours, theirs, strict=True):
                if was != now:
                    return f"it has the {kind} {brief(now)} where {brief(was)} was"
        return "its slot_groups differ"

    def write(self) -> dict[str, Any]:
        return {
            "features": _packed(self.features),
            "actions": _packed(self.actions),
            "slot_groups": self.slot_groups,
            "grid": self.grid,
        }

    @classmethod
    def read(cls, saved: JsonValue) -> "Names":
        names = cls(
            _unpacked(saved["features"], MAX_VALUES), _unpacked(saved["actions"], MAX_MOVE_NUMBER)
        )
        groups = []
        for item in saved["slot_groups"].items(0, MAX_SLOT_GROUPS):
            group = SlotGroup(*(number.integer(0, MAX_VALUES) for number in item.items(5)))
            fits = slot_group_fits(group, len(names.features), len(names.actions))
            item.require(fits, "lies outside the features or the actions")
            groups.append(group)
        grid = tuple(side.integer(0, MAX_VALUES) for side in saved["grid"].items(0, 2))
        return replace(names, slot_groups=tuple(groups), grid=grid)


def _order(ours: Sequence[str], theirs: Sequence[str]) -> list[int] | None:
    if ours == theirs:
        return list(range(len(ours)))
    places = {name: place for place, name in enumerate(ours)}
    # Two of one name cannot be told apart once anything has moved.
    is_same = len(places) == len(ours) == len(theirs) and places.keys() == set(theirs)
    return [places[name] for name in theirs] if is_same else None


def _picked(names: Sequence[str], order: Iterable[int]) -> tuple[str, ...]:
    return tuple(names[place] for place in order)


def _listed(kind: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return f"{kind}{'s' if len(names) > 1 else ''} {', '.join(map(brief, names[:3]))}{more}"


def _packed(names: Iterable[str]) -> str:
    """As they are, the names of a large board would not fit in a file's header."""
    lines = b"\n".join(name.encode("unicode_escape") for name in names)
    return base64.b64encode(zlib.compress(lines)).decode()


def _unpacked(saved: JsonValue, most: int) -> tuple[str, ...]:
    try:
        unpacker = zlib.decompressobj()
        lines = unpacker.decompress(base64.b64decode(saved.value), _MAX_BYTES)
        if unpacker.eof and lines.count(b"\n") < most:
            return tuple(line.decode("unicode_escape") for line in lines.split(b"\n"))
    except (TypeError, ValueError, zlib.error):
        saved.refuse("is damaged")
    saved.refuse(f"must be whole, and at most {most:,} names in {_MAX_BYTES >> 20} MiB")
