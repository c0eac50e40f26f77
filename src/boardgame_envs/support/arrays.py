"""NumPy arrays: their types, and reading those that users' code gives."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from boardgame_envs.support.errors import BoardgameError, OptionError, brief

Array: TypeAlias = NDArray[Any]
Element: TypeAlias = Any
"""One element of a structured array, whose fields are read and written as attributes."""


def record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    """A packed layout whose fields are attributes with and without the compiler."""
    layout: np.dtype[Any] = np.dtype((np.record, list(fields)))
    return layout


def fields_of(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


def read_array(
    name: str,
    given: Any,
    shapes: Sequence[tuple[int, ...]],
    dtype: DTypeLike = np.float32,
    error: type[BoardgameError] = OptionError,
) -> Array:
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


def require_finite(name: str, array: Array) -> Array:
    if not np.isfinite(array).all():
        raise OptionError(f"{name} must be finite, with no NaN or infinity")
    return array
