"""The pieces and buildings of Trash Pandas, for hexes of radius 1. Each faces -y."""

import numpy as np

from boardgame_envs.games.shapes import bolt, number
from boardgame_viewer import Mesh, ball, box, cone, cylinder, disc, join, lathe, ring

TRUCK_COLOURS = ("#2f86eb", "#ff8a1f")
FUR = "#868a99"
TRUCK_HEADING, RACCOON_HEADING = 75, -22
MARKER_COLOURS = {
    **dict.fromkeys(("place", "drop", "remove"), "#ff5a3c"),
    **{"move": "#ffd21f", "pick": "#12c962", "deliver": "#19b8f2", "teleport": "#b04df5"},
}
"""By an action's first word."""
_LEAVES = ("#3c8c4c", "#529f4f", "#2f7a4a")
_INK, _WHITE, _GLASS, _WOOD = "#23232b", "#fbfbf7", "#aee3f7", "#8a5a33"


def tile(colour: str) -> Mesh:
    return lathe([(0.985, -0.3), (0.985, -0.07), (0.91, 0)], colour, sides=6)


def kerb() -> Mesh:
    """Under a hex at the edge of the town."""
    shade = disc(1.32, "#5a9450", 6).at(0.1, -0.03, -0.3)
    return join(shade, lathe([(1.16, -0.3), (1.13, -0.16)], "#a9a596", sides=6))


def halo() -> Mesh:
    """Lies under the pawn that is to act."""
    return ring(0.68, 0.82, _WHITE, 18).at(z=0.06)


def marker(kind: str, is_pointed_at: bool) -> Mesh:
    """Each kind of click has its own colour and shape."""
    colour = MARKER_COLOURS[kind]
    edge = _WHITE if is_pointed_at else colour
    fill = disc(0.74, colour + ("aa" if is_pointed_at else "44"), 6).at(z=0.04)
    if kind == "teleport":
        return join(
            fill,
            *(
                ring(r, r + 0.13, edge, 18).at(z=z)
                for r, z in ((0.8, 0.08), (0.6, 0.3), (0.4, 0.52))
            ),
        )
    outline = join(fill, ring(0.74, 0.92, edge, 6).at(z=0.05))
    if kind in ("move", "place", "drop"):
        return outline
    # What stands there would hide an outline on the ground, so this one is a fence, with a sign.
    posts = (cylinder(0.05, 0.45, edge, 4).at(0.85).turned(z=turn) for turn in range(0, 360, 60))
    sign = join(cone(0.28, 0.34, edge).at(z=0.26), cylinder(0.11, 0.26, edge, 6))
    sign = sign.turned(x=-35) if kind == "pick" else sign.turned(x=145).at(0, 0.3, 0.6)
    return join(outline, *posts, ring(0.78, 0.92, edge, 6).at(z=0.45), sign.at(z=1.1))


def _bag(colour: str = "#2c3a34") -> Mesh:
    sack = [(0.26, 0), (0.42, 0.14), (0.44, 0.36), (0.3, 0.6), (0.08, 0.74), (0.2, 0.95)]
    return join(lathe(sack, colour, 7), cylinder(0.12, 0.08, "#ffd21f", 6).at(z=0.7))


def trash() -> Mesh:
    can = cylinder(0.1, 0.26, "#e2483d", 6).turned(x=90, z=50).at(0.3, -0.36, 0.1)
    paper = ball(0.13, _WHITE, 5).at(-0.42, -0.3, 0.1)
    return join(join(_bag(), _bag("#44564d").scaled(0.6).at(0.4, 0.16)).with_shadow(), can, paper)


def poop() -> Mesh:
    coils = [
        ball(size, colour).scaled(1, 1, 0.55).at(z=height)
        for size, height, colour in (
            (0.44, 0.18, "#74421b"),
            (0.32, 0.44, "#8a5224"),
            (0.2, 0.66, "#a0632d"),
        )
    ]
    tip = cone(0.11, 0.24, "#a0632d").turned(y=25).at(z=0.72)
    fly = join(ball(0.04, _INK, 4), ball(0.05, _WHITE, 4).at(0.06, 0, 0.04).mirrored())
    return join(
        join(*coils, tip).at(z=0.06).with_shadow(), fly.at(0.35, 0, 0.85), fly.at(-0.33, 0, 0.7)
    )


def manhole(sewer: int) -> Mesh:
    bars = [
        box(0.07, 0.2, 0.02, "#2e323b").at(0, 0.42, 0.06).turned(z=a) for a in range(0, 360, 30)
    ]
    return join(
        cylinder(0.68, 0.035, "#2e323b", 14),
        cylinder(0.58, 0.06, "#6f7785", 14),
        *bars,
        number(sewer, "#d5dae3").scaled(0.34).at(z=0.06),
    )


def truck(seat: int, is_loaded: bool, has_boost: bool) -> Mesh:
    paint = TRUCK_COLOURS[seat]
    wheel = join(cylinder(0.18, 0.14, _INK), cylinder(0.08, 0.16, "#d5dae3", 6)).turned(y=90)
    parts = [
        box(0.62, 1.4, 0.14, "#3b3d47").at(z=0.14),
        box(0.76, 0.86, 0.66, paint, bevel=0.08).at(0, 0.16, 0.28),
        box(0.7, 0.34, 0.5, "#4a4e5a", bevel=0.05).turned(x=22).at(0, 0.66, 0.24),
        box(0.7, 0.44, 0.5, _WHITE, bevel=0.06).at(0, -0.52, 0.26),
        box(0.58, 0.04, 0.2, _GLASS).at(0, -0.74, 0.48),
        box(0.73, 0.24, 0.19, _GLASS).at(0, -0.54, 0.49),
        box(0.73, 0.47, 0.09, paint).at(0, -0.52, 0.3),
        box(0.12, 0.04, 0.08, "#ffe66b").at(0.23, -0.76, 0.33).mirrored(),
        *(box(0.8, 0.05, 0.5, _WHITE).at(0, y, 0.32) for y in (-0.14, 0.46)),
        *(wheel.at(0.25, y, 0.18).mirrored() for y in (-0.48, 0.4)),
        number(seat + 1, _WHITE).scaled(0.4).turned(z=-75).at(0, 0.08, 0.94),
    ]
    if is_loaded:
        parts.append(_bag().scaled(0.72).at(0, 0.62, 0.72))
    if has_boost:
        parts.append(bolt("#ffd21f").scaled(0.62).turned(z=-75).at(0, -0.52, 1.06))
    return join(*parts).with_shadow(TRUCK_HEADING)


def raccoon(load: int) -> Mesh:
    """Plumper with each Trash, and with a bag on its back for each of the first few."""
    girth = 0.34 + 0.05 * load
    rings = [
        ball(size, _INK if index % 2 else "#d9d9df", 6).at(0.13 * index, 0.55 + 0.05 * index, z)
        for index, (size, z) in enumerate(
            ((0.13, 0.4), (0.17, 0.52), (0.19, 0.67), (0.19, 0.83), (0.17, 0.99), (0.13, 1.13))
        )
    ]
    half_face = join(
        ball(0.17, _WHITE, 6).scaled(1.15, 0.6, 0.8).at(0.15, -0.2, 0.1),
        ball(0.16, _INK, 6).scaled(1.35, 0.7, 0.72).turned(y=15).at(0.17, -0.25, 0.01),
        ball(0.05, _WHITE, 4).at(0.15, -0.35, 0.03),
        cone(0.14, 0.27, "#55565f", 4).turned(y=22).at(0.2, 0.02, 0.2),
        cone(0.08, 0.18, _WHITE, 4).turned(y=22).at(0.2, -0.06, 0.22),
    )
    head = join(
        ball(0.33, FUR).scaled(1.2, 1, 0.92),
        half_face.mirrored(),
        cone(0.14, 0.26, _WHITE).turned(x=90).at(0, -0.25, -0.12),
        ball(0.055, _INK, 4).at(0, -0.5, -0.11),
    )
    bags = [
        _bag().scaled(0.42).at(x, y, 0.05 + 1.75 * girth)
        for x, y in ((0, 0.2), (-0.24, 0.08), (0.24, 0.08), (-0.14, 0.4))[:load]
    ]
    return join(
        ball(girth, FUR).scaled(1, 0.52 / girth, 1).at(0, 0.1, girth + 0.08),
        *(cylinder(0.09, 0.3, _INK, 5).at(0.6 * girth, y).mirrored() for y in (-0.18, 0.36)),
        *rings,
        *bags,
        head.scaled(1.12).turned(x=-24).at(0, -0.38, 0.66),
    ).with_shadow(RACCOON_HEADING)


def dump() -> Mesh:
    """A skip and a heap at the back of the hex, which leaves room for the trucks."""
    skip = join(box(0.8, 0.46, 0.46, "#2f9e57"), box(0.88, 0.54, 0.07, "#227a42").at(z=0.44))
    tyre = lathe([(0.2, 0), (0.23, 0.06), (0.2, 0.12), (0.1, 0.12), (0.1, 0.03)], _INK)
    return join(
        lathe([(0.55, 0), (0.36, 0.55), (0.1, 0.95)], "#8b7b5e", 7)
        .scaled(1, 0.75, 1)
        .at(0.25, 0.6),
        skip.at(-0.38, 0.5),
        *(_bag().scaled(0.5).at(*at) for at in ((-0.55, 0.5, 0.45), (-0.22, 0.5, 0.45))),
        _bag().scaled(0.5).at(0.25, 0.55, 0.82),
        tyre.turned(x=55).at(0.36, 0.32, 0.36),
        cylinder(0.13, 0.34, "#e2483d").at(0.72, 0.26),
        box(0.2, 0.2, 0.2, "#e9d9a8").turned(y=25, z=30).at(0.52, 0.5, 0.55),
    )


def den() -> Mesh:
    """A hollow tree."""
    trunk = lathe([(0.62, 0), (0.46, 0.22), (0.4, 0.95)], _WOOD, 9)
    hollow = ball(0.3, "#1c130d").scaled(0.95, 0.5, 1.25).at(0, -0.4, 0.3)
    crown = [
        ball(size, colour, 6).at(*at)
        for size, colour, at in (
            (0.4, "#3f9b4b", (0, 0.12, 1.15)),
            (0.3, "#57b35a", (-0.38, 0.05, 1.0)),
            (0.3, "#358a45", (0.38, 0.05, 1.02)),
        )
    ]
    return join(trunk, hollow, *crown).scaled(0.85).at(0, 0.36).with_shadow()


def cobbler() -> Mesh:
    """A shop with a boot on its roof."""
    boot = join(
        box(0.3, 0.24, 0.5, "#7a3f1d", bevel=0.03).at(-0.16, 0, 0.06),
        ball(0.2, "#7a3f1d", 6).scaled(1.7, 0.7, 0.8).at(0.1, 0, 0.18),
        box(0.76, 0.28, 0.07, _INK).at(0.06),
        box(0.36, 0.29, 0.09, "#f3d9a4").at(-0.16, 0, 0.52),
    )
    awning = [
        box(0.18, 0.3, 0.04, _WHITE if stripe % 2 else "#e2483d")
        .turned(x=25)
        .at(0.18 * stripe - 0.45, -0.5, 0.5)
        for stripe in range(6)
    ]
    return join(
        box(1.1, 0.8, 0.62, "#f6e3b4"),
        box(1.2, 0.86, 0.08, "#c9a25e").at(0, 0.02, 0.62),
        box(0.26, 0.04, 0.42, _WOOD).at(-0.28, -0.41),
        box(0.42, 0.04, 0.24, _GLASS).at(0.2, -0.41, 0.14),
        *awning,
        boot.scaled(1.15).turned(x=-20).at(0, -0.02, 0.7),
    ).with_shadow()


def _roof(colour: str) -> Mesh:
    """A gable whose ridge runs along x: a block, with its top pinched to a line."""
    block = box(1.14, 1, 0.42, colour)
    is_top = block.triangles[..., 2:] > 0
    return Mesh(np.where(is_top, block.triangles * (1, 0, 1), block.triangles), block.colours)


def house(style: int) -> Mesh:
    walls = ("#f3e6cf", "#dfe8ef", "#f0d2c0")[style % 3]
    tiles = ("#c4553f", "#5a6c8c", "#8c6d4f")[style % 3]
    windows = [box(0.2, 0.04, 0.2, _GLASS).at(x, -0.41, 0.2) for x in (-0.28, 0.28)]
    return join(box(1, 0.8, 0.55, walls), _roof(tiles).at(z=0.55), *windows).with_shadow()


def bush(style: int) -> Mesh:
    leaves = _LEAVES[style % 3]
    return join(ball(0.4, leaves, 6).at(z=0.38), ball(0.27, leaves, 6).at(0.4, -0.12, 0.26))


def tree(style: int) -> Mesh:
    leaves = _LEAVES[style % 3]
    if style % 2:
        crown = join(*(cone(0.85 - 0.2 * n, 0.95, leaves, 7).at(z=0.4 + 0.5 * n) for n in range(3)))
    else:
        crown = join(ball(0.8, leaves, 7).at(z=1.25), ball(0.5, leaves, 6).at(0.55, -0.25, 0.9))
    return join(cylinder(0.14, 0.7, _WOOD, 5), crown).with_shadow()


def flowers(style: int) -> Mesh:
    petals = (_WHITE, "#ffe066", "#f7a8c9")[style % 3]
    blades = (
        cone(0.07, 0.34, _LEAVES[1], 3).turned(y=lean).at(lean / 200) for lean in (-28, 0, 28)
    )
    heads = (
        disc(0.08, petals, 5).at(x, y, 0.1) for x, y in ((0.35, -0.1), (0.55, 0.15), (-0.3, 0.2))
    )
    return join(*blades, *heads)
