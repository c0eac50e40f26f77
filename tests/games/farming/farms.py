"""Farming positions, with lands drawn as text."""

import boardgame_envs as bg
from tests.games.table import legal, play

RAIN, DRY, CROP_FAILURE = 0, 1, 2


def land(drawing: str) -> list[list]:
    """The plants of `"b0 . a2 / b1"`: kind and growth, with `/` between rows."""
    return [
        [row, col, {"b": "basic", "a": "advanced"}[symbol[0]], int(symbol[1])]
        for row, line in enumerate(drawing.split("/"))
        for col, symbol in enumerate(line.split())
        if symbol != "."
    ]


def farm(drawing: str = "", **edits) -> dict:
    return {"plants": land(drawing), **edits}


def table(*farms: dict, options=None, **edits) -> bg.State:
    """Round 2 before the spin, unless edited. Seat 0 starts, and each dog is on [4, 4]."""
    game = bg.load_game("farming", num_players=max(2, len(farms)), **options or {})
    position = game.new_state().to_dict() | {"round": 2, "phase": "spin"} | edits
    corner = [game.options["rows"] - 1, game.options["cols"] - 1]
    for seat, player in enumerate(position["players"]):
        player |= {"dog": corner} | (farms[seat] if seat < len(farms) else {})
    return game.state_from_dict(position)


def player(state: bg.State, seat: int = 0) -> dict:
    return state.to_dict()["players"][seat]


def finish_round(state: bg.State) -> None:
    """Play up to the next spin with rolls of 1, buying only what is owed, on the last cells."""
    while not state.is_over and state.to_dict()["phase"] != "spin":
        play(state, 1 if state.current_player == bg.CHANCE else legal(state)[-1])


def play_round(state: bg.State, weather: int = RAIN) -> None:
    play(state, weather)
    finish_round(state)
