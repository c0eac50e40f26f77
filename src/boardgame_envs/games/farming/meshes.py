"""The pieces of the farming game, for cells of side 1. Each faces -y."""

import numpy as np

from boardgame_envs.games.shapes import bolt, number
from boardgame_viewer import Mesh, ball, box, cone, cylinder, disc, join, lathe

SEAT_COLOURS = (
    *("#2f86eb", "#f0523f", "#ffc727", "#a763e8"),
    *("#1fc2b0", "#f277b8", "#e9edf2", "#9ccc3d"),
)
DOG_HEADING, PEST_HEADING = 75, 30
_INK, _WHITE, _LEAF, _GOLD = "#23232b", "#fbfbf7", "#5fc94b", "#ffd21f"


def soil(shade: int) -> Mesh:
    return box(1, 1, 0.14, ("#6a462b", "#7d5636")[shade], bevel=0.06).at(z=-0.14)


def frame(seat: int, rows: int, cols: int) -> Mesh:
    """Around a land whose cell [0, 0] is at the origin. It numbers the rows and the columns."""
    wood = box(cols + 0.75, rows + 0.75, 0.17, SEAT_COLOURS[seat], bevel=0.04)
    spots = [(row, -0.78, -row) for row in range(rows)] + [
        (col, col, 0.22 - rows) for col in range(cols)
    ]
    numbers = (number(index, _INK).scaled(0.34).at(x, y, 0.17) for index, x, y in spots)
    return join(wood.with_shadow().at((cols - 1) / 2 - 0.22, (1 - rows) / 2 - 0.22), *numbers)


def badge(seat: int, has_turn: bool) -> Mesh:
    """A farmer's number, ringed during their turn."""
    rim = cylinder(0.56, 0.06, _WHITE if has_turn else _INK, 16)
    face = cylinder(0.46 if has_turn else 0.52, 0.12, SEAT_COLOURS[seat], 16)
    return join(rim, face, number(seat + 1, _INK).scaled(0.55).at(z=0.12))


def closed_sign() -> Mesh:
    """Planks nailed over a bankrupt land."""
    plank = box(3.2, 0.4, 0.08, "#c9452f")
    return join(plank.turned(z=40), plank.turned(z=-40).at(z=0.08))


def _leaves(count: int, length: float, lean: float, colour: str = _LEAF) -> Mesh:
    blade = lathe([(0.01, 0), (0.2 * length, 0.55 * length), (0, length)], colour, 4)
    return join(
        *(blade.scaled(0.5, 1, 1).turned(y=lean, z=360 * i / count + 10) for i in range(count))
    )


def corn(growth: int) -> Mesh:
    """The Basic crop: tall and thin."""
    if growth == 0:
        return join(lathe([(0.24, 0), (0.1, 0.08)], "#b98b57", 6), _leaves(2, 0.36, 42).at(z=0.05))
    height = 0.7 if growth == 1 else 1.0
    parts = [cylinder(0.055, height, "#7fd04f", 5), _leaves(2, 0.5, 55).at(z=0.12)]
    parts.append(_leaves(2, 0.42, 30, "#9be86a").at(z=height - 0.12))
    cob = ball(0.12, _GOLD, 6).scaled(1, 1, 2.3).turned(y=28)
    if growth == 2:
        parts.append(cob.at(0.19, -0.12, 0.68).mirrored())
    return join(*parts).with_shadow()


def pumpkin(growth: int) -> Mesh:
    """The Advanced crop: low and round, on a star of dark leaves. Only a ripe one is orange."""
    size = (0.1, 0.2, 0.36)[growth]
    skin = ("#fff0c9", "#a5d84a", "#ff7a14")[growth]
    lobe = ball(0.62 * size, skin, 6).scaled(1, 1, 1.25).at(0.48 * size, 0, 0.8 * size)
    return join(
        _leaves(5, 0.34 + 0.07 * growth, 80, "#1f9d7a").at(z=0.04),
        *(lobe.turned(z=angle) for angle in range(0, 360, 72)),
        cylinder(0.04, 0.14, "#2f6b2f", 4).at(z=1.45 * size),
    )


def dog(seat: int) -> Mesh:
    coat, patch = "#f7dfae", "#4a2c17"
    head = join(
        box(0.36, 0.32, 0.3, coat, bevel=0.05),
        box(0.2, 0.2, 0.15, _WHITE, bevel=0.03).at(0, -0.23, 0.02),
        ball(0.055, _INK, 4).at(0, -0.34, 0.15),
        ball(0.045, _INK, 4).at(0.14, -0.13, 0.22).mirrored(),
        box(0.08, 0.16, 0.3, patch).turned(y=-18).at(0.26, 0.08, 0).mirrored(),
    )
    body = join(
        box(0.24, 0.6, 0.24, coat, bevel=0.05).at(0, 0.08, 0.26),
        *(box(0.08, 0.1, 0.28, coat).at(0.08, y).mirrored() for y in (-0.15, 0.31)),
        cone(0.06, 0.36, coat, 4).turned(x=-35).at(0, 0.33, 0.44),
        cylinder(0.17, 0.09, SEAT_COLOURS[seat]).at(0, -0.16, 0.47),
        head.scaled(0.85).turned(x=-8).at(0, -0.22, 0.55),
    )
    # It leans back a little, so that a camera above the table sees its profile.
    return body.turned(y=18).at(z=0.04).with_shadow(DOG_HEADING)


def pest(seat: int) -> Mesh:
    """A beetle in its owner's colour."""
    leg = cylinder(0.022, 0.24, _INK, 3).turned(y=112).at(0.18, 0, 0.12)
    feeler = cylinder(0.016, 0.24, _INK, 3).turned(x=48, z=28).at(0.05, -0.33, 0.2)
    spots = [
        ball(0.06, _INK, 4).at(x, y, z) for x, y, z in ((0.12, -0.03, 0.31), (0.12, 0.18, 0.29))
    ]
    half = join(
        *(leg.turned(z=angle) for angle in (-35, 0, 35)),
        feeler,
        *spots,
        ball(0.04, _WHITE, 4).at(0.07, -0.37, 0.2),
    )
    shell = ball(0.26, SEAT_COLOURS[seat]).scaled(1, 1.2, 0.75).at(0, 0.05, 0.17)
    seam = box(0.025, 0.4, 0.06, _INK).at(0, 0.05, 0.31)
    body = join(shell, ball(0.14, _INK, 6).at(0, -0.27, 0.15)).at(z=0.02)
    return join(body.with_shadow(PEST_HEADING), seam, half.mirrored())


def coin() -> Mesh:
    return join(cylinder(0.26, 0.06, "#e0a100", 10), cylinder(0.19, 0.08, _GOLD, 10)).turned(x=55)


def tray() -> Mesh:
    """For a die."""
    return join(
        cylinder(0.86, 0.05, "#6b4426", 20).with_shadow(), cylinder(0.77, 0.07, "#2f6b52", 20)
    )


def _digits(face: int, ink: str, size: float) -> Mesh:
    return number(face, ink).scaled(size * (0.8 if face > 9 else 1))


def four_sided_die(face: int, is_in_play: bool) -> Mesh:
    """On its base, with the number on the face that slopes toward the camera."""
    digits = _digits(face, _WHITE if is_in_play else "#b0b0ba", 0.36).turned(x=58).at(0, -0.23, 0.2)
    return join(cone(0.7, 0.56, "#44444f", 3).turned(z=-30).with_shadow(), digits)


def ten_sided_die(face: int, is_in_play: bool) -> Mesh:
    """Ten kites, which meet along a zigzag. It lies on one, with the number on the opposite one."""
    turns = np.radians(270 + 36 * np.arange(10))
    zigzag = np.stack([np.cos(turns), np.sin(turns), np.resize([-0.1056, 0.1056], 10)], axis=1)
    halves = [
        (pole, *pair[::side])
        for index in range(10)
        for side, pole in ((1, (0, 0, 1)), (-1, (0, 0, -1)))
        for pair in [(zigzag[index - 1], zigzag[index])]
    ]
    solid = Mesh(0.6 * np.array(halves), np.tile((240, 228, 196, 255), (len(halves), 1)))
    lying = solid.turned(x=-47.9).at(z=0.402)
    digits = _digits(face, _INK if is_in_play else "#7d7560", 0.34).at(0, -0.12, 0.8)
    return join(lying.with_shadow(), digits)


def dial(edges: tuple[float, ...]) -> Mesh:
    """The spinner's face. `edges` are its sectors', in degrees anticlockwise from the front."""
    parts = [cylinder(1.16, 0.06, _INK, 24).with_shadow()]
    for start, stop, colour in zip(
        edges, edges[1:], ("#8cc4f5", "#fff0b0", "#9b93ad"), strict=False
    ):
        turns = np.radians(np.linspace(start, stop, 13))
        rim = np.stack([1.1 * np.sin(turns), -1.1 * np.cos(turns), 0 * turns], axis=1)
        fan = np.stack([0 * rim[1:], rim[:-1], rim[1:]], axis=1)
        parts.append(Mesh(fan, disc(1, colour, len(fan) + 2).colours).at(z=0.08))
    return join(*parts)


def arrow() -> Mesh:
    return join(cone(0.16, 0.62, "#c9452f", 4).turned(x=90), ball(0.15, _INK, 6))


def _cloud(colour: str) -> Mesh:
    puffs = ((0.42, 0, 0.1), (0.32, -0.45, 0), (0.34, 0.45, 0))
    return join(*(ball(size, colour).at(x, 0, z) for size, x, z in puffs))


def weather(name: str) -> Mesh:
    if name == "dry":
        ray = cone(0.12, 0.3, "#ff9d14", 4).at(z=0.5)
        rays = join(*(ray.turned(y=angle) for angle in range(0, 360, 36)))
        return join(ball(0.45, _GOLD, 10), rays.turned(x=-50)).at(z=0.7)
    if name == "rain":
        drop = lathe([(0.03, 0), (0.09, 0.08), (0, 0.3)], "#2f86eb", 5)
        drops = (
            drop.at(x, -0.3, z) for x, z in ((-0.45, 0.3), (-0.15, 0.05), (0.15, 0.3), (0.45, 0.05))
        )
        return join(_cloud(_WHITE).at(z=1.15), *drops)
    return join(_cloud("#565b6b").at(z=1.15), bolt(_GOLD).turned(x=-25).at(0, -0.45, 0.5))
