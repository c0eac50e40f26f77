"""Positions as plain dicts, and the checks that an edited one must pass."""

from typing import Any

import numpy as np

from boardgame_envs import GAME_OVER, JsonValue
from boardgame_envs.games.trash_pandas import rules
from boardgame_envs.games.trash_pandas.boards.board import Tile
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import RACCOON, Litter, Phase, Town

_PHASES = [phase.name.lower() for phase in Phase]


def coordinates(setup: Setup, at: int) -> list[int]:
    return list(divmod(int(at), setup.cols))


def write_position(setup: Setup, state: Town) -> dict[str, Any]:
    def holding(litter: Litter) -> list[list[int]]:
        return [coordinates(setup, at) for at in np.flatnonzero(state.litter == litter).tolist()]

    return {
        "round": state.round_number,
        "phase": _PHASES[state.phase],
        "turn": state.turn,
        "has_acted": state.has_acted,
        "moves_left": 0 if state.to_act == GAME_OVER else state.moves_left,
        "positions": [coordinates(setup, at) for at in state.position],
        "carrying": state.carrying.tolist(),
        "boosts": state.boosts[:RACCOON].tolist(),
        "poop_held": state.poop_held,
        "score": state.score.tolist(),
        "trash": holding(Litter.TRASH),
        "poop": holding(Litter.POOP),
    }


def read_position(setup: Setup, position: JsonValue, state: Town) -> None:
    setup.read_field(state, "round_number", position["round"])
    for name in ("turn", "has_acted", "score", "poop_held"):
        setup.read_field(state, name, position[name])
    # These limits depend on the seat.
    most_moves = setup.human_speed + setup.boost_hexes
    state.moves_left = position["moves_left"].integer(
        0, setup.raccoon_speed if state.turn == RACCOON else most_moves
    )
    for seat, item in enumerate(position["carrying"].items(3)):
        state.carrying[seat] = item.integer(0, rules.capacity(setup, seat))
    state.boosts[:RACCOON] = [item.integer(0, 1) for item in position["boosts"].items(2)]
    _read_tokens(setup, position, state)
    _read_pawns(setup, position["positions"], state)
    _read_phase(setup, position, state)


def _read_hex(setup: Setup, item: JsonValue) -> int:
    return item.grid_index(int(setup.places // setup.cols), setup.cols)


def _read_tokens(setup: Setup, position: JsonValue, state: Town) -> None:
    state.litter[:] = Litter.NONE
    for key, litter in (("trash", Litter.TRASH), ("poop", Litter.POOP)):
        for item in position[key].items(0, setup.places):
            at = _read_hex(setup, item)
            item.require(setup.tiles[at] == Tile.STREET, "must be a street")
            item.require(state.litter[at] == Litter.NONE, "already holds a token")
            state.litter[at] = litter
    state.poop_placed = len(position["poop"].value)
    if state.poop_placed + state.poop_held > setup.poop_tokens:
        position["poop"].refuse(f"and poop_held come to more than {setup.poop_tokens} poop_tokens")
    if _missing_trash(setup, state) < 0:
        position["trash"].refuse(
            f"with what is carried and scored is more than the board's {setup.num_trash} Trash"
        )


def _missing_trash(setup: Setup, state: Town) -> int:
    on_board = np.count_nonzero(state.litter == Litter.TRASH)
    return int(setup.num_trash - on_board - state.carrying.sum() - state.score.sum())


def _read_pawns(setup: Setup, positions: JsonValue, state: Town) -> None:
    state.position[:] = setup.places
    for seat, item in enumerate(positions.items(3)):
        at = _read_hex(setup, item)
        if at != setup.home[rules.team_of(seat)]:
            item.require(rules.can_enter(setup, state, seat, at), "is a hex that it cannot be on")
        state.position[seat] = at


def _read_phase(setup: Setup, position: JsonValue, state: Town) -> None:
    field = position["phase"]
    phase = Phase(field.choice(_PHASES))
    winners = np.flatnonzero(state.score >= setup.trash_to_win)
    position["score"].require(len(winners) <= (phase == Phase.OVER), "would have ended the game")
    state.trash_to_scatter = _missing_trash(setup, state) if phase == Phase.SCATTER else 0
    if phase == Phase.SCATTER:
        rules.chance_weights(setup, state, weights := np.zeros(setup.places))
        field.require(setup.random_trash, "cannot be 'scatter' without random_trash")
        field.require(0 < state.trash_to_scatter <= weights.sum(), "has no Trash to place")
    elif phase == Phase.SCARED:
        is_scared = state.turn != RACCOON and rules.scares_raccoon(setup, state)
        field.require(is_scared, "is 'scared', but nothing scares the Raccoon")
    elif len(winners):
        rules.win(setup, state, int(winners[0]))
    elif phase == Phase.OVER:
        field.require(state.round_number == setup.max_rounds, "is 'over', but nobody has won")
        rules.run_out_of_rounds(state)
    rules.enter(state, phase)
