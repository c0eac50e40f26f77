"""Trash Pandas in words."""

from boardgame_envs.games.trash_pandas import rules
from boardgame_envs.games.trash_pandas.boards.board import DIRECTIONS, LETTERS, MAX_SEWERS, Tile
from boardgame_envs.games.trash_pandas.dicts import coordinates
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import (
    AGENTS,
    HUMAN_TEAM,
    RACCOON,
    Action,
    Litter,
    Phase,
    Town,
)

ACTION_NAMES = (
    *(
        f"{verb} {direction}"
        for verb in ("move", "pick up", "place poop", "remove poop", "drop trash")
        for direction in DIRECTIONS
    ),
    "boost",
    "deliver",
    "end turn",
    *(f"teleport {sewer}" for sewer in range(MAX_SEWERS)),
)
_DEEDS = ("moves", "picks up Trash", "places Poop", "removes Poop", "drops Trash")
_LEGEND = (
    "H0 H1 Humans, R Raccoon, T Trash, P Poop, D Dump, N Den, C Cobbler, S0.. Sewers, . street.\n"
    "Hexes are [row, col]. Odd columns sit half a hex lower; N is up."
)


def draw_board(setup: Setup, state: Town) -> str:
    """Two lines for each row, so that hexes which touch are drawn next to each other."""
    cols = int(setup.cols)
    lines = ["   " + "".join(f"{col:<3}" for col in range(cols))]
    for row in range(setup.places // cols):
        for parity in (0, 1):
            symbols = (
                _symbol(setup, state, row * cols + col) if col % 2 == parity else ""
                for col in range(cols)
            )
            label = "" if parity else row
            lines.append(f"{label:<3}" + "".join(f"{symbol:<3}" for symbol in symbols))
    return "\n".join(line.rstrip() for line in lines)


def _symbol(setup: Setup, state: Town, at: int) -> str:
    tile = setup.tiles[at]
    if setup.walkable[at] and at in state.position:
        return ("H0", "H1", "R")[state.position.tolist().index(at)]
    if state.litter[at] != Litter.NONE:
        return "T" if state.litter[at] == Litter.TRASH else "P"
    if tile == Tile.SEWER:
        return f"S{setup.sewers.tolist().index(at)}"
    return "" if tile == Tile.NO_HEX else LETTERS[tile]


def position_text(setup: Setup, state: Town) -> str:
    humans, raccoon = state.score
    lines = [
        f"Trash Pandas, round {state.round_number} of {setup.max_rounds}. Delivered: "
        f"Humans {humans}, Raccoon {raccoon}; {setup.trash_to_win} wins.",
        draw_board(setup, state),
        _LEGEND,
    ]
    for seat, agent in enumerate(AGENTS):
        at = state.position[seat]
        ground = "Poop" if state.litter[at] else Tile(setup.tiles[at]).name.title()
        spare = (
            f"{state.poop_held} Poop" if seat == RACCOON else f"{state.boosts[seat]} Speed Boost"
        )
        lines.append(
            f"{agent} at {coordinates(setup, at)} ({ground}): speed "
            f"{rules.speed(setup, state, seat)}, {state.carrying[seat]} of "
            f"{rules.capacity(setup, seat)} Trash, {spare}"
        )
    return "\n".join(lines)


def prompt(setup: Setup, state: Town) -> str:
    if state.phase == Phase.SCATTER:
        return f"Chance scatters the Trash: {state.trash_to_scatter} to go"
    if state.phase == Phase.SCARED:
        return f"{AGENTS[RACCOON]} is scared and must drop a Trash"
    moves = "1 move" if state.moves_left == 1 else f"{state.moves_left} moves"
    return f"{AGENTS[state.turn]} to act, with {moves} left"


def outcome_name(setup: Setup, state: Town, outcome: int) -> str:
    return f"Trash lands on {coordinates(setup, outcome)}"


def narrate(setup: Setup, state: Town, move: int) -> str:
    if state.phase == Phase.SCATTER:
        return outcome_name(setup, state, move)
    if move < Action.BOOST:
        at = coordinates(setup, rules.target_of(setup, state, move))
        deed = f"{_DEEDS[move // 6]} {DIRECTIONS[move % 6]}, {'to' if move < 6 else 'at'} {at}"
    elif move == Action.BOOST:
        deed = "uses a Speed Boost"
    elif move == Action.DELIVER:
        load = state.carrying[state.to_act]
        deed = f"delivers {load} Trash" if load else "visits the Den"
    elif move == Action.END_TURN:
        deed = "ends the turn"
    else:
        deed = f"teleports to Sewer {move - Action.TELEPORT}"
    return f"{AGENTS[state.to_act]} {deed}"


def ending(setup: Setup, state: Town) -> str:
    if state.truncated:
        return "the rounds ran out"
    team = "Humans" if state.score[HUMAN_TEAM] >= setup.trash_to_win else "Raccoon"
    return f"the {team} delivered enough Trash"
