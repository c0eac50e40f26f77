"""Observations as NumPy records, whose fields give each value a name."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

Features: TypeAlias = Any
"""One such record. Its fields are read and written as attributes."""


def features(layout: np.dtype[Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The name and the type of each value in a record, however deeply it is nested."""
    for name in layout.names or ():
        field = layout[name]
        if field.subdtype:
            for index in range(field.shape[0]):
                yield from features(field.base, f"{prefix}{name}[{index}].")
        elif field.names:
            yield from features(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def feature_names(layout: np.dtype[Any], prefix: str = "") -> list[str]:
    return [name for name, _ in features(layout, prefix)]


def plane_highs(layout: np.dtype[Any], prefix: str = "") -> dict[str, int]:
    """A name and a highest value for each byte of a record of flags and counts."""
    highs = {}
    for name in layout.names or ():
        size = layout[name].itemsize
        for byte in range(size):
            suffix = f".byte{byte}" if size > 1 else ""
            highs[prefix + name + suffix] = 1 if layout[name].kind == "b" else 255
    return highs
