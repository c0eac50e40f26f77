import ast
import random

import numpy as np
import pyspiel
import pytest

import boardgame_envs as bg
import boardgame_viewer
from tests.games.toys import EXAMPLES, oh_hell


def dealt(*hands, turned_up):
    game = bg.load_game("oh_hell", num_players=len(hands), tricks=len(hands[0]))
    state = game.new_state()
    for card in [*(card for cards in zip(*hands, strict=True) for card in cards), turned_up]:
        state.apply(oh_hell.CARDS.index(card))
    return state


def play(state, *names):
    for name in names:
        state.apply(state.parse_action(name))


def choices(state):
    return [state.game.action_name(action) for action in state.legal_actions()]


@pytest.fixture
def state():
    return dealt(
        ["ace of clubs", "2 of spades"],
        ["3 of clubs", "king of hearts"],
        ["2 of hearts", "9 of diamonds"],
        turned_up="5 of hearts",
    )


def test_the_dealer_may_not_make_the_bids_add_up(state):
    play(state, "bid 1", "bid 0")
    assert choices(state) == ["bid 0", "bid 2"]


def test_suit_is_followed_a_low_trump_wins_and_an_exact_bid_scores_ten(state):
    play(state, "bid 1", "bid 1", "bid 2", "ace of clubs")
    assert choices(state) == ["3 of clubs"]
    play(state, "3 of clubs")
    assert choices(state) == ["2 of hearts", "9 of diamonds"]
    play(state, "2 of hearts")
    assert state.current_player == 2
    play(state, "9 of diamonds", "2 of spades", "king of hearts")
    assert state.is_over and state.returns == [0, 11, 1]


def test_samples_fit_the_view_and_respect_a_void(state):
    play(state, "bid 1", "bid 0", "bid 2", "ace of clubs", "3 of clubs", "2 of hearts")
    view = state.view(0)
    samples = view.samples(400, np.random.default_rng(0))
    hands = np.array([sample.position.hand for sample in samples])
    assert (hands.sum(axis=2) == 1).all() and (hands.sum(axis=1) <= 1).all()
    assert not hands[:, 2, 0::4].any() and hands[:, 1, 0::4].any()
    gone = ["ace of clubs", "3 of clubs", "2 of hearts", "5 of hearts", "2 of spades"]
    seen = {oh_hell.CARDS[card] for card in np.flatnonzero(hands[:, 1:].any(axis=(0, 1)))}
    assert seen == set(oh_hell.CARDS) - set(gone)
    assert samples[0].view(0).information_state() == view.information_state()


@pytest.mark.parametrize(("seats", "tricks"), [(4, 7), (3, 10), (4, 1)])
def test_it_agrees_with_openspiel_on_every_step(seats, tricks):
    game, rng = bg.load_game("oh_hell", num_players=seats, tricks=tricks), random.Random(0)
    peer = pyspiel.load_game("oh_hell", {"players": seats, "num_tricks_fixed": tricks})
    for _ in range(30):
        ours, theirs = game.new_state(), peer.new_initial_state()
        theirs.apply_action(tricks)
        theirs.apply_action(seats - 1)  # The dealer.
        while not theirs.is_terminal():
            moves = ours.legal_actions() or [outcome for outcome, _ in ours.chance_outcomes()]
            assert (ours.current_player, moves) == (theirs.current_player(), theirs.legal_actions())
            move = rng.choice(moves)
            ours.apply(move), theirs.apply_action(move)
        assert ours.is_over and ours.returns == theirs.returns()


def test_it_passes_the_check_and_uses_only_public_names():
    assert "passed" in str(bg.check_game("oh_hell", games=5, tricks=3))
    nodes = list(ast.walk(ast.parse((EXAMPLES / "oh_hell.py").read_text())))
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "bg"}
    [drawn] = [n for n in nodes if isinstance(n, ast.ImportFrom) and "boardgame" in n.module]
    assert used <= set(bg.__all__)
    assert {each.name for each in drawn.names} <= set(boardgame_viewer.__all__)


@pytest.mark.parametrize("player", ["greedy", "mcts:64"])
def test_a_player_outscores_random_ones(player):
    game = bg.load_game("oh_hell", num_players=3, tricks=3)
    result = bg.match(game, [player, "random", "random"], 150, seed=0)
    assert result.win_rates[0] > 1.5 * max(result.win_rates[1:])
