"""How a field lies on a table, by what its declaration says: as a track, dice, cards or tokens."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.derived.dicts import UNSEEN
from boardgame_envs.authoring.derived.readable import Field
from boardgame_envs.authoring.fields import Seat
from boardgame_envs.authoring.seats import EMPTY
from boardgame_viewer.scene import props
from boardgame_viewer.scene.base import Piece
from boardgame_viewer.scene.colours import GOLD, INK, PALE, WHITE, ink_on, legible
from boardgame_viewer.scene.meshes import Mesh, box, cylinder, disc, join, ring

_WELL, _RULE, _BACK = "#131923", "#465165", "#2b4c9b"
_MOST_IN_A_ROW, _MOST_ROWS, _MOST_TICKS = 14, 8, 20
_FIGURE, _GOAL, _COLUMN = 1.3, 0.75, 1.3
"""The room for a track's value and for its goal, and the length of an upright track."""
_CAPTION = 0.42

Size = tuple[float, float]


class Component(NamedTuple):
    """A field's area, by its top left corner."""

    left: float
    top: float
    width: float
    colour: str


def is_track(field: Field) -> bool:
    return field.has_limits and not field.values.ndim


def _is_upright(field: Field) -> bool:
    return field.has_limits and field.values.ndim == 1 and 0 < len(field.values) <= _MOST_IN_A_ROW


def _rows_of(field: Field) -> list[list[Any]]:
    values = field.values
    across = max(1, values.shape[-1]) if values.ndim else 1
    across = math.ceil(across / math.ceil(across / _MOST_IN_A_ROW))
    items = values.ravel().tolist()[: across * _MOST_ROWS]
    return [items[at : at + across] for at in range(0, len(items), across)] or [[]]


def _item_size(field: Field) -> Size:
    if field.is_die:
        return 1.15, 1.25
    if _is_upright(field):
        return 0.62, _COLUMN + 0.55
    if field.kind is bool:
        return 0.66, 0.66
    if field.kind == Seat:
        return 0.85, 1.05
    if field.may_be_empty:
        return 1.5 if field.value_names else 1.0, 1.3
    return (1.0, 0.7) if field.values.ndim and field.is_amount else (2.0, 0.9)


def size_of(field: Field) -> Size:
    """The least that it needs, with its name below it. A track may be stretched."""
    least = min(3.0, 0.2 * len(field.name))
    if is_track(field):
        return max(least, _FIGURE + _GOAL + min(3.0, 0.45 * _span(field))), 0.9 + _CAPTION
    (width, height), rows = _item_size(field), _rows_of(field)
    width = width * len(rows[0]) + (_GOAL if _is_upright(field) else 0)
    return max(least, width), height * len(rows) + _CAPTION


def _span(field: Field) -> float:
    return float((field.high or 0) - (field.low or 0))


def _share(field: Field, value: Any) -> float:
    return 0 if value == UNSEEN else round(min(max(0, (value - field.low) / _span(field)), 1), 2)


def _spots(field: Field, area: Component) -> Iterator[tuple[int, Any, float, float]]:
    """Each item's number, value and centre."""
    (width, height), rows = _item_size(field), _rows_of(field)
    across = len(rows[0])
    left = area.left + (area.width - width * across - (_GOAL if _is_upright(field) else 0)) / 2
    for down, row in enumerate(rows):
        for along, value in enumerate(row):
            x, y = left + (along + 0.5) * width, area.top - (down + 0.5) * height
            yield down * across + along, value, x, y


def printed(field: Field, area: Component) -> Mesh:
    """What never changes: its name, and the wells that its pieces lie in."""
    bottom, name = area.top - size_of(field)[1], field.name
    if sum(map(len, _rows_of(field))) < field.values.size:
        name += ", in part"
    parts = [props.label(name, area.width).at(area.left + area.width / 2, bottom + 0.2, 0.02)]
    if is_track(field):
        length, y = area.width - _FIGURE - _GOAL, area.top - 0.5
        parts.append(_groove(field, length).at(area.left + _FIGURE, y))
        return join(*parts, _goal(field).at(area.left + area.width - _GOAL / 2, y))
    (width, height), spots = _item_size(field), list(_spots(field, area))
    if _is_upright(field):
        well = _groove(field, _COLUMN).turned(z=90).at(y=0.5 - height / 2)
        parts.append(_goal(field).at(spots[-1][2] + 0.7, area.top - 0.4))
    elif field.kind in (bool, Seat):
        well = (disc(0.27, _WELL, 16) if field.kind is bool else disc(0.34, _RULE, 16)).at(z=0.02)
    else:
        well = box(width - 0.12, height - 0.12, 0.02, _WELL)
    return join(*parts, *(well.at(x, y) for _, _, x, y in spots))


def _groove(field: Field, length: float) -> Mesh:
    span = _span(field)
    steps = int(span) if field.kind is int and span <= _MOST_TICKS else 10
    ticks = (box(0.025, 0.34, 0.085, _RULE).at(length * n / steps) for n in range(1, steps))
    return join(box(length, 0.4, 0.02, _WELL).at(length / 2), *ticks)


def _goal(field: Field) -> Mesh:
    squares = (
        box(0.09, 0.09, 0.02, (WHITE, INK)[(x + y) % 2]).at(0.09 * x - 0.13, 0.09 * y + 0.14)
        for x in range(4)
        for y in range(3)
    )
    figure = props.fitted(f"{field.high:.10g}", GOLD, 0.24, _GOAL - 0.1)
    return join(*squares, figure.at(y=-0.12, z=0.02))


def pieces_of(field: Field, area: Component, colours: Sequence[str]) -> dict[Any, Piece]:
    """`colours` are the seats'."""

    def words(value: Any) -> str:
        return field.in_words((), np.array(value, object))

    if is_track(field):
        value, y = field.values.item(), area.top - 0.5
        length = _share(field, value) * (area.width - _FIGURE - _GOAL)
        return {
            "figure": Piece(_figure, (words(value), 0.55, _FIGURE - 0.2), area.left + 0.55, y),
            "bar": Piece(bar, (round(length, 2), area.colour), area.left + _FIGURE, y),
        }
    (width, height), pieces = _item_size(field), dict[Any, Piece]()
    for number, value, x, y in _spots(field, area):
        if _is_upright(field):
            foot, length = y + 0.5 - height / 2, round(_COLUMN * _share(field, value), 2)
            pieces[number, "bar"] = Piece(bar, (length, area.colour), x, foot, heading=90)
            pieces[number] = Piece(_figure, (words(value), 0.28, width - 0.08), x, foot - 0.26)
        elif value == UNSEEN and field.may_be_empty and field.kind != Seat:
            pieces[number] = Piece(_card, (UNSEEN, width, _BACK), x, y)
        elif value == UNSEEN:
            pieces[number] = Piece(_figure, (UNSEEN, 0.3, width), x, y)
        elif field.is_die:
            if value > 0 or (value == 0 and field.high == 5):  # Otherwise 0 is not yet rolled.
                pieces[number] = Piece(props.die, (str(value), field.high in (6, None)), x, y)
        elif field.kind is bool:
            if value:
                name = field.value_names[number] if field.value_names else str(number)
                mark = name if field.values.ndim else "✓"
                pieces[number] = Piece(_token, (mark, area.colour), x, y)
        elif field.may_be_empty and value == EMPTY:
            continue
        elif field.kind == Seat:
            pieces[number] = Piece(props.pawn, (colours[value % len(colours)],), x, y)
        elif field.may_be_empty:
            pieces[number] = Piece(_card, (words(value), width, WHITE), x, y)
        else:
            pieces[number] = Piece(_figure, (words(value), 0.55 * height, width - 0.25), x, y)
    return pieces


def bar(length: float, colour: str) -> Mesh:
    """Along x, with a peg at its end."""
    peg = cylinder(0.17, 0.16, WHITE, 12).at(length)
    return join(box(length, 0.32, 0.07, legible(colour)).at(length / 2), peg)


def halo() -> Mesh:
    return ring(0.4, 0.5, WHITE, 24)


def _figure(words: str, height: float, width: float) -> Mesh:
    return props.fitted(words, PALE if words == UNSEEN else WHITE, height, width).at(z=0.05)


def _token(mark: str, colour: str) -> Mesh:
    face = props.fitted(mark, ink_on(colour), 0.22, 0.4)
    return join(cylinder(0.26, 0.09, colour, 16), face.at(z=0.11))


def _card(words: str, width: float, colour: str) -> Mesh:
    lines, ink = (
        textwrap.wrap(words, 9, max_lines=3, placeholder="…"),
        INK if colour == WHITE else WHITE,
    )
    height = 0.45 if len(lines) == 1 else 0.2
    face = join(
        *(
            props.fitted(line, ink, height, width - 0.3).at(y=0.16 * (len(lines) - 1) - 0.32 * n)
            for n, line in enumerate(lines)
        )
    )
    return join(box(width - 0.16, 1.14, 0.06, colour, bevel=0.02), face.at(z=0.08))
