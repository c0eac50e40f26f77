import numpy as np
import pytest

import boardgame_envs as bg
from tests.engine.walks import walk


def textbook(rewards, values, last, gamma, decay):
    errors = np.array(rewards) + gamma * np.array([*values[1:], last]) - values
    return [
        sum(errors[t:] * (gamma * decay) ** np.arange(len(errors) - t)) for t in range(len(errors))
    ]


@pytest.mark.parametrize(
    "games",
    [
        [
            ("farming", {"num_players": seats, "start_money": 2, "max_rounds": 5})
            for seats in (2, 4)
        ],
        [("trash_pandas", {"max_rounds": 3})],
        [("mine", {"miners": 4, "paired": True, "max_moves": 20})],
    ],
    ids=["farmers who leave", "a team", "rewards at any step"],
)
def test_advantages_are_textbook_gae_over_each_teams_own_decisions(games):
    batch = bg.Batch([bg.load_game(name, **options) for name, options in games], 24, seed=0)
    steps, rng = walk(batch, 90), np.random.default_rng(0)
    values, last = rng.normal(size=(90, 24)), rng.normal(size=steps[0].rewards.shape)
    finals = rng.normal(size=(90, *last.shape))
    settings = {"gamma": 0.9, "gae_lambda": 0.8, "final_values": finals}
    found, targets = bg.advantages(batch, steps, values, last, **settings)
    expected, someone_left = np.full(values.shape, np.nan), False
    for index in range(24):
        state = batch.state(index)
        someone_left |= any(state.finished)
        for team in map(list, state.game.teams):
            times, paid = [], []
            for time, after in enumerate(steps[1:]):
                if steps[time].current_player[index] in team:
                    times.append(time), paid.append(0)
                if paid:
                    paid[-1] += after.rewards[index, team].mean()
                if times and (after.terminated[index] or after.truncated[index] or time == 89):
                    live = (last[index, : len(state.finished)] * ~np.array(state.finished))[team]
                    rest = finals[time, index, team] if after.truncated[index] else live
                    rest = 0 if after.terminated[index] else rest.mean()
                    expected[times, index] = textbook(paid, values[times, index], rest, 0.9, 0.8)
                    times, paid = [], []
    assert np.allclose(found, expected, atol=1e-5) and np.allclose(
        targets, found + values, atol=1e-5
    )
    assert someone_left == (games[0][0] != "trash_pandas") and any(s.truncated.any() for s in steps)
    stacked = type(steps[0])(*map(np.stack, zip(*steps, strict=True)))
    assert np.array_equal(bg.advantages(batch, stacked, values, last, **settings)[0], found)


def test_advantages_refuse_what_does_not_fit():
    batch = bg.Batch(bg.load_game("farming"), 3, seed=0)
    steps, values, last = walk(batch, 4), np.zeros((4, 3)), np.zeros((3, 2))
    for arguments, message in (
        ((steps[1:], values, last), r"values must have shape \(3, 3\)"),
        ((steps, values, last[:, 0]), "last_values must have shape"),
        ((steps, values + np.nan, last), "NaN"),
        ((steps[:-1], values[1:], last), "latest"),
        (([steps[-1]] * 5, values, last), "copy=True"),
    ):
        with pytest.raises(bg.OptionError, match=message):
            bg.advantages(batch, *arguments)
