"""Whether a game's declared symmetries hold in a position."""

from boardgame_envs.authoring.symmetries import byte_order
from boardgame_envs.engine.game import State
from boardgame_envs.support.arrays import Array


def broken_symmetry(state: State) -> str | None:
    """A symmetry holds if turning the board and then moving gives what moving and turning does."""
    for name in state.game.rules.symmetries:
        order = byte_order(state.game.rules, name)
        ours, theirs = _sequels(state, order), _sequels(_turned(state, order), None)
        if ours != theirs:
            return (
                f"the symmetry {name!r} does not hold: with the board turned so, the moves lead to "
                "other positions. Only arrays of the board's shape are turned"
            )
    return None


def _turned(state: State, order: Array) -> State:
    return State(state.game, state.data[order])


def _sequels(state: State, order: Array | None) -> dict[bytes, float]:
    """Each position that can follow, and the odds of it if chance is to act."""
    found: dict[bytes, float] = {}
    for move, odds in state.chance_outcomes() or [(a, 0) for a in state.legal_actions()]:
        after = state.after(move)
        key = (after if order is None else _turned(after, order)).key()
        found[key] = found.get(key, 0) + odds
    return {key: round(odds, 9) for key, odds in found.items()}
