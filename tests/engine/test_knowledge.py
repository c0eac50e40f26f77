from collections import Counter

import numpy as np
import pyspiel
import pytest

import boardgame_envs as bg
import boardgame_envs.envs.openspiel
from boardgame_envs.engine import knowledge
from tests.games import toys
from tests.games.secret_games import by_information_state, played


def distance(view, group, count=1500):
    """In total variation, from the exact posterior."""
    exact = Counter()
    for state, odds in group:
        exact[state.key()] += odds / sum(each for _, each in group)
    drawn = Counter(each.key() for each in view.samples(count, np.random.default_rng(0)))
    assert drawn.keys() <= exact.keys()
    return sum(abs(drawn[key] / count - odds) for key, odds in exact.items()) / 2


@pytest.mark.parametrize(
    ("name", "options"), [("spies", {}), ("cave", {"depth": 2}), ("goofspiel", {})]
)
def test_samples_follow_the_exact_posterior(name, options):
    groups = by_information_state(bg.load_game(name, **options), 1)
    for group in sorted(groups, key=len, reverse=True)[:60:4]:
        assert distance(group[0][0].view(1), group) < 0.08


def test_samples_stay_true_when_there_are_too_many_positions_to_follow(monkeypatch):
    monkeypatch.setattr(knowledge, "_FIRST_WIDTH", 4)
    view = played("spies", 0, 0, 0, 0, 1, 2).view(1)  # Seat 0 dug, and found nothing.
    mines = [view.sample(seed).position.mines[0, 1] for seed in range(50)]
    assert all(mines)  # Its badge tells its code.
    view = played("spies", 0, 0, 0, 0, 1, 0).view(1)
    mines = [view.sample(seed).position.mines[0, 1] for seed in range(300)]
    assert np.mean(mines) == pytest.approx(0.75, abs=0.08)


def test_a_sample_has_a_past_that_gives_the_same_information_state():
    state = played("leduc", 0, 3, 2, 1, 5, 1)
    for seed in range(5):
        sample = state.view(1).sample(seed)
        assert bg.Replay.of(sample).last_state().key() == sample.key()
        assert sample.view(1).information_state() == state.view(1).information_state()


def test_a_seat_remembers_what_its_view_no_longer_shows():
    one, other = (played("cave", gems, *[1] * 3, 1, *[1] * 3, 1).view(0) for gems in (1, 2))
    assert one.key() == other.key() and one.information_state() != other.information_state()


def test_a_position_that_was_written_by_hand_can_be_sampled():
    game = bg.load_game("leduc")
    written = game.new_state().to_dict() | {
        "card": [0, 3],
        "stake": [3, 1],
        "raises": 1,
        "to_act": 1,
    }
    view = game.state_from_dict(written).after(1).after(5).view(0)
    samples = view.samples(60, np.random.default_rng(0))
    assert {int(each.position.card[1]) for each in samples} == {1, 2, 3, 4}
    assert {each.view(0).information_state() for each in samples} == {view.information_state()}


def test_a_forfeited_game_can_be_sampled():
    state = played("kuhn", 1, 2, 1)
    state.forfeit()
    assert {int(state.view(0).sample(seed).position.card[1]) for seed in range(20)} == {0, 2}


def test_past_the_limit_of_work_the_hook_is_named(monkeypatch):
    monkeypatch.setattr(knowledge, "_MOST_MOVES", 20)
    with pytest.raises(bg.RulesError, match=r"resample\(self, state, seat, rng\)"):
        played("leduc", 0, 3, 2, 1, 5).view(0).sample(0)


@bg.register("redealt_goofspiel-v0")
class Redealt(toys.goofspiel.Goofspiel):
    def resample(self, state, seat, rng):
        state.hand[1 - seat] = rng.permutation(state.hand[seat])


def test_resample_deals_the_fields_and_the_engine_fills_in_a_legal_choice():
    view = played("redealt_goofspiel", 3, 0, 1).view(1)
    samples = [view.sample(seed) for seed in range(30)]
    for sample in samples:
        assert sample.view(1).information_state() == view.information_state()
        assert sample.after(2).position.hand.sum(axis=1).tolist() == [2, 2]
    assert len({sample.key() for sample in samples}) > 6


def test_openspiel_resamples_through_the_hook():
    state = pyspiel.load_game("boardgame_redealt_goofspiel").new_initial_state().child(3).child(0)
    sample = state.resample_from_infostate(0, lambda: 0.5)
    assert sample.child(1).information_state_string(0) == state.child(1).information_state_string(0)
