"""One game in progress, with its dice."""

from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.engine.game import State
from boardgame_envs.support.arrays import Array


class Episode:
    """Plays chance's steps, so that a seat is always to act until the game is over."""

    def __init__(self, start: State, dice: Array) -> None:
        self.state, self.dice = start.restarted(), dice
        while self.state.current_player == CHANCE:
            self.state.apply(self.state.roll(dice))
