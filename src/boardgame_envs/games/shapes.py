"""Shapes that the shipped games' meshes share."""

from boardgame_viewer import Mesh, cone, join, text


def bolt(colour: str) -> Mesh:
    """An upright flash of lightning, 1 tall, centred on the origin."""
    half = cone(0.2, 0.62, colour, 4).scaled(1, 0.45, 1).turned(y=22).at(-0.1, 0, -0.09)
    return join(half, half.turned(y=180))


def number(value: int, colour: str) -> Mesh:
    """Digits 1 tall, lying just above the ground."""
    return text(str(value), colour).at(z=0.06)
