"""A game with a direction. Stored agents of it are among the fixtures, so its names must stay."""

import boardgame_envs as bg


class Lanes(bg.Position):
    pieces: bg.Array = bg.grid(6, 2)
    walks: int = bg.field(high=12)
    runs: int = bg.field(high=12)


@bg.register("race-v0")
class Race(bg.Rules[Lanes]):
    """Seat 0 goes up its lane and seat 1 down the other. Landing on the last row wins."""

    stride: int = bg.field(2, low=2, high=4)
    notes: str = bg.field("none\n", load=str)

    actions = ("walk", "run")
    WALK = 0

    def set_up(self, state):
        state.pieces[5, 0], state.pieces[0, 1] = 0, 1

    def apply_action(self, state, action):
        seat, row = state.to_act, 0
        while state.pieces[row, seat] != seat:
            row += 1
        state.pieces[row, seat] = bg.EMPTY
        state.walks += action == self.WALK
        state.runs += action != self.WALK
        row += (1 if action == self.WALK else self.stride) * (1 if seat else -1)
        if 0 < row < 5:
            state.pieces[row, seat], state.to_act = seat, 1 - seat
        else:
            self.win(state, seat if row in (0, 5) else 1 - seat)


CNN = {
    "policy": "CnnPolicy",
    "policy_kwargs": {
        "net_arch": [4],
        "features_extractor_kwargs": {"features_dim": 4, "channels": [2]},
    },
}
"""The policy of the stored agents that read its planes."""


def some_states(game=None):
    states = [(game or bg.load_game("race")).new_state()]
    for name in ("walk", "run", "walk", "walk"):
        states.append(states[-1].after(states[-1].game.parse_action(name)))
    return states
