import copy
import pickle

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.engine import state_batch
from boardgame_envs.engine.compiled import bulk, single
from boardgame_envs.engine.state_batch import StateBatch


def play(batch, steps):
    for _ in range(steps):
        rows = batch.rows[~batch.is_over(batch.rows)]
        batch.step(rows, batch.random_actions(rows, batch.player_dice))


def replayed(state):
    return bg.Replay.of(state).last_state().to_dict()


@pytest.mark.parametrize("skips_forced", [False, True])
def test_the_log_leads_from_the_start_to_each_position(game, skips_forced):
    batch = StateBatch([game], 3, 0, skips_forced=skips_forced)
    batch.keep_log()
    for _ in range(2):
        batch.restart(batch.rows)
        play(batch, 30)
        for state in map(batch.state, range(3)):
            replay = bg.Replay.of(state)
            assert replay.start is None and len(replay.moves) == state.position._moves >= 30
            assert replayed(state) == state.to_dict()


def test_a_placed_position_keeps_its_past_through_copies_and_pickles(game):
    [replay] = bg.match(game, ["random"] * len(game.teams), 1, replays=True).replays
    batch = StateBatch([game], 1, 0)
    batch.keep_log()
    batch.place(batch.rows, [list(replay.states())[20]])
    play(batch, 5)
    for twin in (copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))):
        play(twin, 5)
        state = pickle.loads(pickle.dumps(twin.state(0)))
        assert bg.Replay.of(state).moves[:20] == replay.moves[:20]
        assert replayed(state) == state.to_dict() != batch.state(0).to_dict()


def test_a_log_that_is_begun_late_starts_where_the_game_stood(game):
    batch = StateBatch([game], 2, 0)
    batch.restart(batch.rows)
    play(batch, 9)
    stood = batch.state(1).to_dict()
    batch.keep_log()
    play(batch, 4)
    assert bg.Replay.of(batch.state(1)).start == stood
    assert replayed(batch.state(1)) == batch.state(1).to_dict()


def test_a_game_that_outruns_its_log_says_so(monkeypatch):
    monkeypatch.setattr(state_batch, "_MOST_LOGGED", 10)
    with pytest.raises(bg.OptionError, match="outrun its log of 5 moves"):
        bg.match(bg.load_game("pig"), ["random", "random"], 2, replays=True)


def test_a_batch_and_a_state_forfeit_alike():
    batch = StateBatch([bg.load_game("mine", miners=4, paired=True)], 1, 0)
    batch.restart(batch.rows)
    play(batch, 5)
    state = batch.state(0)
    state.forfeit()
    batch.step(batch.rows, [bulk.FORFEIT])
    assert batch.state(0).to_dict() == state.to_dict() and batch.is_over(batch.rows).all()
    assert min(state.returns) <= -1


def test_its_arrays_cannot_be_written_from_outside(game):
    batch = StateBatch([game], 1, 0)
    for name in ("to_act", "returns", "finished", "variants", "truncated", "legal_counts"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(batch, name)[0] = np.array(0)


def test_no_signal_can_be_taken_for_another():
    signals = [bulk.RESTART, bulk.WAIT, bulk.FORFEIT, bulk.CALLER, bulk.CALLER_HAS_LEFT, bulk.ENDED]
    signals += [single.REFUSED, bg.CHANCE, bg.GAME_OVER]
    assert len(set(signals)) == len(signals) and max(signals) < 0
