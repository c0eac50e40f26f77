"""Whether a game is certain to be zero-sum. Sampled games could never show that."""

import functools
from collections import deque

from boardgame_envs.engine.game import Game

_MOST_MOVES = 50_000
_MOST_BYTES = 2**26


def is_zero_sum(game: Game) -> bool:
    if game.rules.zero_sum:
        return True
    if game.compiled.only_win_pays and not game.compiled.seats_may_finish:
        # `win` gives 1 to each seat of a team, and takes 1 from every other seat.
        return all(2 * len(team) == len(game.agents) for team in game.teams)
    return _every_position_sums_to_zero(game, game.fingerprint)


# OpenSpiel loads the game again for each state that it deserialises.
@functools.lru_cache(maxsize=8)
def _every_position_sums_to_zero(game: Game, _fingerprint: str) -> bool:
    """Not only the last ones, since `max_moves` may end a game anywhere. False if they are many."""
    start = game.new_state()
    waiting, seen = deque([start]), {start.key()}
    moves_left = min(_MOST_MOVES, _MOST_BYTES // start.data.nbytes)
    while waiting:
        state = waiting.popleft()
        if not abs(sum(state.returns)) <= 1e-9:
            return False
        moves = state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]
        moves_left -= len(moves)
        if moves_left < 0:
            return False
        for following in map(state.after, moves):
            if following.key() not in seen:
                seen.add(following.key())
                waiting.append(following)
    return True
