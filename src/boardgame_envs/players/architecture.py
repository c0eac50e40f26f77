"""The layers of our network. The torch module, the file and the compiled code all follow this.

The network reads the vector observation. Two layers turn the overview into an embedding. On a
grid, every patch of 4 × 4 cells first goes through one shared layer, and the sums by region join
the overview. Each slot (a direction, a cell) goes through one shared layer together with the
embedding, and gives the logits of its own actions. A last layer, over the embedding and the mean of
the slots, gives the remaining logits and the values.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from boardgame_envs.authoring.observations import SlotGroup
from boardgame_envs.compiler.simd import LANES, aligned
from boardgame_envs.engine.game import Game
from boardgame_envs.players.compiled.network import SHAPE
from boardgame_envs.players.feature_names import Names
from boardgame_envs.support.arrays import Array

Cells = Sequence[Sequence[Sequence[int]]]
"""As `Names.cells`."""
_PATCH_SIDE = 4
_MOST_PATCHES, _MOST_REGIONS = 16, 4
"""Along a side. On a larger board, patches overlap less."""


class Widths(NamedTuple):
    hidden: int
    slot: int
    patch: int = 0
    values: int = 1
    """One for the observer's team, or else one for each seat."""


class Layer(NamedTuple):
    inputs: int
    outputs: int
    has_bias: bool = True


def _along(side: int) -> tuple[Array, Array]:
    """Along one side of a grid: each patch's cells, and its region."""
    size = max(1, min(_PATCH_SIDE, side - 1))
    count = min(side - size + 1, max(_MOST_PATCHES, math.ceil(side / size)))
    starts = np.linspace(0, side - size, count).round().astype(np.int64)
    return starts[:, None] + np.arange(size), np.arange(count) * min(count, _MOST_REGIONS) // count


def _patches_of(cells: Cells) -> tuple[Array, Array]:
    """For each patch: where its inputs are in the vector, and its region."""
    (rows, down), (cols, across) = _along(len(cells)), _along(len(cells[0]))
    inputs = np.array(cells)[rows[:, None, :, None], cols[None, :, None, :]]
    regions = down[:, None] * (across[-1] + 1) + across
    return inputs.reshape(regions.size, -1), regions.ravel()


def _in_lanes(size: int) -> int:
    return size + -size % LANES


def _padded(tensor: Array) -> Array:
    if not (spare := -tensor.shape[-1] % LANES):
        return tensor
    return np.pad(tensor, [(0, 0)] * (tensor.ndim - 1) + [(0, spare)])


class Architecture:
    def __init__(
        self,
        vector_size: int,
        groups: Sequence[SlotGroup],
        num_plain: int,
        widths: Widths,
        cells: Cells = (),
    ) -> None:
        self.groups, self.num_values = tuple(groups), widths.values
        first_plain = 0
        for group in sorted(groups, key=lambda group: group.first_action):
            if group.first_action == first_plain:
                first_plain += group.kinds * group.slots
        self.plain = range(first_plain, first_plain + num_plain)
        """The actions that belong to no slot."""
        hidden, summary, head = widths.hidden, widths.hidden, max(1, widths.hidden // 2)
        overview = min((group.start for group in groups), default=vector_size)
        self.layers = {"first": Layer(overview, hidden)}
        """Named as in torch, in the order that they are used."""
        self.patches, self.regions = np.zeros((0, 0), np.int64), np.zeros(0, np.int64)
        if cells and widths.patch:
            self.patches, self.regions = _patches_of(cells)
            self.layers = {"patches": Layer(self.patches.shape[1], widths.patch), **self.layers}
            self.layers["regions"] = Layer(self.num_regions * widths.patch, hidden, has_bias=False)
        self.layers["second"] = Layer(hidden, hidden)
        for index, group in enumerate(groups):
            # Later groups are of things that seldom matter, and get a narrow layer.
            width = max(1, widths.slot // 8) if index else widths.slot
            self.layers[f"groups.{index}.context"] = Layer(hidden, width)
            self.layers[f"groups.{index}.features"] = Layer(group.features, width, has_bias=False)
            self.layers[f"groups.{index}.scores"] = Layer(width, group.kinds)
            summary += width
        self.layers["head"] = Layer(summary, head)
        self.layers["outputs"] = Layer(head, num_plain + widths.values)

    @classmethod
    def of(cls, game: Game, widths: Widths) -> "Architecture":
        return cls.named(Names.of(game), widths)

    @classmethod
    def named(cls, names: Names, widths: Widths) -> "Architecture":
        groups, cells = names.slot_groups, names.cells if widths.patch else ()
        num_plain = len(names.actions) - sum(group.kinds * group.slots for group in groups)
        return cls(len(names.features), groups, num_plain, widths, cells)

    @property
    def num_regions(self) -> int:
        return int(self.regions.max(initial=-1)) + 1

    def slot_width(self, group: int) -> int:
        return self.layers[f"groups.{group}.context"].outputs

    @property
    def joins(self) -> list[int]:
        """Where each group's mean starts among the head's inputs."""
        widths = [self.layers["second"].outputs, *map(self.slot_width, range(len(self.groups)))]
        return list(itertools.accumulate(widths[:-1]))

    def tensor_shapes(self) -> dict[str, tuple[int, ...]]:
        shapes: dict[str, tuple[int, ...]] = {}
        for name, (inputs, outputs, has_bias) in self.layers.items():
            shapes[f"{name}.weight"] = (outputs, inputs)
            if has_bias:
                shapes[f"{name}.bias"] = (outputs,)
        return shapes

    def shape(self) -> Array:
        """The sizes, as compiled code reads them."""
        shapes = np.zeros(1, SHAPE)
        shape, layers = shapes[0], self.layers
        shape.overview, shape.num_groups = layers["first"].inputs, len(self.groups)
        sizes = (layers[name].outputs for name in ("first", "head", "outputs"))
        shape.hidden, shape.head, shape.outputs = map(_in_lanes, sizes)
        shape.first_plain, shape.num_plain = self.plain.start, len(self.plain)
        shape.num_values, shape.num_regions = self.num_values, self.num_regions
        shape.num_patches, shape.patch_size = self.patches.shape
        shape.patch_width = _in_lanes(layers["patches"].outputs) if "patches" in layers else 0
        for index, group in enumerate(self.groups):
            shape.groups[index] = (*group, _in_lanes(self.slot_width(index)))
        return shapes

    def packed(self, tensors: Mapping[str, Array]) -> Array:
        """The weights in one row, as compiled code reads them."""
        table = np.column_stack([self.patches, self.regions]).astype(np.uint32).ravel()
        parts = [_padded(table).view(np.float32)]
        joins: dict[str, int | list[int]] = {"head": self.joins, "regions": self.num_regions}
        for name in self.tensor_shapes():
            tensor, (*_, layer, part) = tensors[name], name.split(".")
            if part == "weight" and layer not in ("patches", "first", "features"):
                pieces = np.split(tensor, joins.get(layer, []), axis=1)  # It reads padded outputs.
                tensor = np.hstack(list(map(_padded, pieces)))
            parts.append((tensor if name.endswith("scores.weight") else _padded(tensor.T)).ravel())
        return np.concatenate(parts, out=aligned(sum(map(len, parts))))
