"""How a game declares its options and its position: annotated attributes, with limits."""

import contextlib
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, TypeAlias, get_origin

from boardgame_envs.authoring.seats import EMPTY, EVERYONE, Audience

Seat: TypeAlias = Annotated[int, "seat"]
"""A seat's number, or `EMPTY`. Derived observations count seats clockwise from the observer."""

Size: TypeAlias = int | str
"""A number, or the name of an attribute of the rules, such as an option."""

MISSING: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Declaration:
    default: Any = MISSING
    low: float | str | None = None
    high: float | str | None = None
    shape: tuple[Size, ...] = ()
    per_seat: bool = False
    dtype: Any = int
    counts_seats: bool = False
    presets: Mapping[str, Mapping[str, Any]] | None = None
    load: Callable[[Any], str] | None = None
    annotation: Any = None
    seen_by: Audience = EVERYONE


def field(
    default: Any = MISSING,
    *,
    low: float | str | None = None,
    high: float | str | None = None,
    shape: Size | tuple[Size, ...] = (),
    per_seat: bool = False,
    dtype: Any = int,
    seen_by: Audience = EVERYONE,
    counts_seats: bool = False,
    presets: Mapping[str, Mapping[str, Any]] | None = None,
    load: Callable[[Any], str] | None = None,
) -> Any:
    """An option of the rules, or a field of the position. A limit or a size may name an option.

    `shape`, `per_seat` and `dtype` make an array in a position, and `seen_by` makes it a secret.
    The last three are for options: the one that is the number of seats, one that names sets of
    other options, and one whose text may be given as a path.
    """
    shape = shape if isinstance(shape, tuple) else (shape,)
    if default is MISSING and dtype == Seat:
        default = EMPTY
    return Declaration(
        default, low, high, shape, per_seat, dtype, counts_seats, presets, load, None, seen_by
    )


def grid(rows: Size, cols: Size, *, seen_by: Audience = EVERYONE) -> Any:
    """A board of cells, each `EMPTY` or holding a seat's number. Row 0 is drawn on top."""
    return field(shape=(rows, cols), dtype=Seat, seen_by=seen_by)


class HasFields:
    """A class whose annotations declare fields."""

    _annotations: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # Postponed annotations are read now: a class that is pickled by value leaves its scope.
        scope = sys._getframe(1)
        while scope.f_code.co_name == "__init_subclass__" and scope.f_back:
            scope = scope.f_back
        cls._annotations = inspect.get_annotations(cls)
        for name, annotation in cls._annotations.items():
            if isinstance(annotation, str):
                with contextlib.suppress(NameError):
                    names = {**scope.f_locals, **vars(cls)}
                    cls._annotations[name] = eval(annotation, scope.f_globals, names)


def declarations(cls: type) -> dict[str, Declaration]:
    """Every annotated attribute but the constants. A subclass may give one a new default."""
    found: dict[str, Declaration] = {}
    for base in reversed(cls.__mro__):
        annotations = vars(base).get("_annotations", {})
        for name in dict.fromkeys([*annotations, *vars(base)]):
            value, known = vars(base).get(name, MISSING), found.get(name, Declaration())
            annotation = annotations.get(name, known.annotation)
            if name.isupper() or ClassVar in (annotation, get_origin(annotation)):
                continue
            if isinstance(value, Declaration):
                found[name] = replace(value, annotation=annotation)
            elif annotation is not None:
                default = known.default if value is MISSING else value
                found[name] = replace(known, default=default, annotation=annotation)
    return found
