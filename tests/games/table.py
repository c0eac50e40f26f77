"""Plays and reads positions by the names of actions."""

import boardgame_envs as bg


def play(state: bg.State, *moves: str | int) -> dict:
    """Apply named actions and numbered chance outcomes, and return the position reached."""
    for move in moves:
        is_outcome = isinstance(move, int)
        assert is_outcome == (state.current_player == bg.CHANCE), f"{move!r} is not due:\n{state}"
        state.apply(move if is_outcome else state.game.parse_action(move))
    return state.to_dict()


def legal(state: bg.State, verb: str = "") -> list[str]:
    """The legal actions that start with `verb`, each without it."""
    names = map(state.game.action_name, state.legal_actions())
    return [name.removeprefix(verb).strip() for name in names if name.startswith(verb)]


def outcomes(state: bg.State) -> list[int]:
    return [outcome for outcome, _ in state.chance_outcomes()]
