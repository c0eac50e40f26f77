"""Reads the numbers that users' code gives: arrays, lists or tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from boardgame_envs.engine.errors import BoardgameError, OptionError, brief


def read_array(
    name: str,
    given: Any,
    shapes: Sequence[tuple[int, ...]],
    dtype: DTypeLike = np.float32,
    error: type[BoardgameError] = OptionError,
) -> NDArray[Any]:
    """A copy in C's order, of one of `shapes`."""
    if hasattr(given, "detach"):  # A torch tensor, perhaps on a GPU, or of half precision.
        given = given.detach().float().cpu().numpy()
    try:
        with np.errstate(over="ignore"):
            array = np.array(given, dtype, order="C")
    except (TypeError, ValueError, RuntimeError):
        raise error(f"{name} must be an array of numbers, not {brief(given)}") from None
    if array.shape not in shapes:
        wanted = " or ".join(map(str, dict.fromkeys(shapes)))
        raise error(f"{name} must have shape {wanted}, not {array.shape}")
    return array


def require_finite(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if not np.isfinite(array).all():
        raise OptionError(f"{name} must be finite, with no NaN or infinity")
    return array
