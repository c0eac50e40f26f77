import pytest

import boardgame_envs as bg
from boardgame_envs.session.timelines import LiveTimeline

ROLL = 0


@pytest.mark.parametrize("seed", range(4))
def test_undoing_past_where_a_game_was_carried_on_buys_no_other_roll(seed):
    game = bg.load_game("pig")
    so_far = bg.Replay(game, (ROLL, 6, ROLL, 6), (0, 0), ())
    timeline = LiveTimeline.between(game, ["human", "human"], seed, so_far)

    def roll(times):
        for _ in range(times):
            timeline.play(ROLL)
            timeline.play(timeline.think())
        return timeline.replay().moves

    first = roll(1)
    timeline.rewind(3)
    assert roll(2) == first
