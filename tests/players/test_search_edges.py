"""Long runs with no choice, the limit of memory, the rewards' offset, and what odds may be told."""

import gc
import json
import math
import tracemalloc

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.render.stage import Stage
from tests.games import toys  # noqa: F401
from tests.helpers import greedy_replay

BLIND = bg.Model(lambda _, masks: (np.zeros(masks.shape), np.zeros(len(masks))), name="blind")
GUIDES = pytest.mark.parametrize("model", [None, BLIND], ids=["playouts", "a blind model"])
DICE, FORCED, CHOICES, WALK = range(4)
PLAY_ON, DRAW, RESIGN = range(3)


class Trail(bg.Position):
    is_strong: bool
    steps: int = bg.field(high=10**6)
    lead: int = bg.field(low=-(10**6), high=10**6)


@bg.register("trek-v0")
class Trek(bg.Rules[Trail]):
    """Pick a hero, of whom the second is far stronger. A long run then shows which was picked."""

    kind: int = bg.field(DICE, high=3)
    length: int = bg.field(300, high=10**5)
    max_moves: int = bg.field(10**6)
    seats, actions, outcomes = 1, 2, 4

    def is_legal(self, state, action):
        return action == 0 or state.steps == 0 or self.kind == CHOICES

    def apply_action(self, state, action):
        if state.steps == 0:
            state.is_strong = action == 1
        self.go_on(state, 1 if state.is_strong else -1)

    def apply_outcome(self, state, outcome):
        self.go_on(state, 1 if outcome >= (1 if state.is_strong else 3) else -1)

    def go_on(self, state, gain):
        state.lead += gain
        state.steps = 1 if self.kind == WALK else state.steps + 1
        state.to_act = bg.CHANCE if self.kind in (DICE, WALK) else 0
        if state.steps == self.length or abs(state.lead) == self.length:
            state.returns[0] += 1 if state.lead > 0 else -1
            state.to_act = bg.GAME_OVER


class Talks(bg.Position):
    turn: int = bg.field(high=100)
    said: int = bg.field(high=1008)


@bg.register("parley-v0")
class Parley(bg.Rules[Talks]):
    """Play on, agree a draw, or resign. The other actions all play on, each to its own position.

    At the last turn, it is a draw unless `has_winner`.
    """

    num_players: int = bg.field(2, low=2, high=3, counts_seats=True)
    turns: int = bg.field(4, high=100)
    width: int = bg.field(3, low=3, high=400)
    has_winner: bool = False
    offset: float = bg.field(0.0, low=-1000)
    stake: float = 1.0

    def prepare(self):
        self.actions = self.width

    def is_legal(self, state, action):
        return not self.has_winner or action > RESIGN

    def apply_action(self, state, action):
        state.turn, state.said = state.turn + 1, (31 * state.said + action) % 1009
        if action in (DRAW, RESIGN) or state.turn == self.turns:
            loser = state.said % self.num_players if self.has_winner else state.to_act
            for seat in range(self.num_players):
                state.returns[seat] += self.offset
                if action == RESIGN or self.has_winner:
                    state.returns[seat] += -self.stake if seat == loser else self.stake
            state.to_act = bg.GAME_OVER
        else:
            state.to_act = self.next_seat(state, state.to_act)


def replay_of(game, *moves):
    state = game.new_state()
    for move in moves:
        state.apply(move)
    return bg.Replay(game, moves, tuple(state.returns), tuple(game.agents))


@GUIDES
@pytest.mark.parametrize(
    ("kind", "length"), [(DICE, 201), (DICE, 25_000), (FORCED, 201), (FORCED, 25_000), (WALK, 300)]
)
def test_it_sees_through_a_long_run_with_no_choice(kind, length, model):
    state = bg.load_game("trek", kind=kind, length=length).new_state()
    found = bg.search([state], model, 20, seed=0)
    assert found.actions[0] == 1
    assert found.action_values[0].tolist() == pytest.approx([-1, 1])


def test_a_playout_goes_on_to_the_end():
    state = bg.load_game("trek", kind=CHOICES, length=30_000).new_state()
    assert bg.search([state], None, 8, seed=0).action_values.tolist() == [[-1, 1]]


@GUIDES
@pytest.mark.parametrize("kind", [DICE, FORCED])
def test_a_run_that_the_limit_of_moves_cuts_short_earns_nothing(kind, model):
    for max_moves, worth in ((299, 0), (300, 1)):
        state = bg.load_game("trek", kind=kind, length=300, max_moves=max_moves).new_state()
        found = bg.search([state], model, 60, seed=0)
        assert found.action_values[0].tolist() == pytest.approx([-worth, worth])


def test_a_time_limit_ends_a_long_playout(monkeypatch):
    clock = iter(range(3))
    monkeypatch.setattr("boardgame_envs.players.search.monotonic", lambda: next(clock))
    state = bg.load_game("trek", kind=CHOICES, length=100_000).new_state()
    assert bg.search([state], None, 1000, seed=0, seconds=1.5).action_weights.sum() == 1


@pytest.mark.parametrize(("length", "error"), [(5, 1e-6), (33, 0.03)])
def test_evaluate_takes_the_mean_over_a_whole_run_of_chance(length, error):
    state = bg.load_game("trek", length=length).new_state().after(1)
    while state.position.steps <= length // 3:
        state.apply(0)
    left, lead = length - state.position.steps, state.position.lead
    chance = sum(
        math.comb(left, hits) * 0.75**hits * 0.25 ** (left - hits)
        for hits in range(left + 1)
        if lead + 2 * hits > left
    )
    seen = bg.evaluate([state], BLIND)
    assert 0.2 < chance < 0.95
    assert seen.win_chances[0, 0] == pytest.approx(chance, abs=error)
    assert seen.values[0, 0] == pytest.approx(2 * chance - 1, abs=2 * error)


@GUIDES
def test_a_review_blames_the_choice_before_a_long_run_and_not_the_dice(model):
    game = bg.load_game("trek", length=60 if model else 210)
    review = bg.analyse(replay_of(game, *[0] * game.rules.length), model or "mcts:10")
    assert [(m.index, m.better, round(m.cost, 2)) for m in review.mistakes] == [(0, 1, 2)]
    assert abs(review.luck[0]) < 0.01


@pytest.fixture
def small_memory(monkeypatch):
    """A limit of 6 MB, and a function that gives the most that has been in use."""
    monkeypatch.setattr("boardgame_envs.players.search._MOST_BYTES", 6_000_000)
    bg.search([bg.load_game("parley").new_state()], BLIND, 2)
    bg.search([bg.load_game("connect_four").new_state()], BLIND, 2)
    gc.collect()
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@GUIDES
def test_all_of_a_players_graphs_keep_within_the_limit(small_memory, model):
    game = bg.load_game("parley", width=300, turns=30, has_winner=True)
    player = bg.load_player("mcts:60", game, 0, model=model)
    for batch in [bg.Batch(game, 12, seed=0) for _ in range(3)]:
        batch.reset()
        for _ in range(2):
            batch.step(player.act_batch(batch))
    assert 3_000_000 < small_memory() < 7_000_000


def test_graphs_that_outgrow_memory_together_are_searched_in_turn(monkeypatch):
    states = [bg.load_game("parley", width=300, turns=30, has_winner=True).new_state()] * 6
    roomy = bg.search(states, BLIND, 60, seed=0, gumbel=True)
    monkeypatch.setattr("boardgame_envs.players.search._MOST_BYTES", 6_000_000)
    monkeypatch.setattr("boardgame_envs.players.search.SearchSettings.at_once", lambda *_: 6)
    assert all(map(np.array_equal, roomy, bg.search(states, BLIND, 60, seed=0, gumbel=True)))


def test_a_search_too_large_for_memory_still_finds_the_move(small_memory):
    state = bg.load_game("connect_four").new_state()
    for column in (2, 2, 3):  # Any reply but these loses to three in a row with both ends open.
        state.apply(column)
    found = bg.search([state], None, 60_000, seed=0)
    assert found.actions[0] in (1, 4) and found.visits.sum() >= 50_000
    assert small_memory() < 7_000_000


@pytest.mark.parametrize("gumbel", [False, True])
@pytest.mark.parametrize("guide", ["playouts", "one value", "a value for each seat"])
@pytest.mark.parametrize("turns", [3, 12])
def test_the_rewards_offset_changes_no_choice(turns, guide, gumbel):
    def search(offset):
        def forward(_, masks):
            shape = len(masks) if guide == "one value" else (len(masks), 2)
            return np.zeros(masks.shape), np.full(shape, offset)

        game = bg.load_game("parley", width=7, turns=turns, has_winner=True, offset=offset)
        model = None if guide == "playouts" else bg.Model(forward)
        return bg.search([game.new_state()] * 8, model, 150, seed=0, gumbel=gumbel)

    plain = search(0.0)
    for offset in (1.0, 100.0, -100.0):
        found = search(offset)
        assert (found.actions == plain.actions).all() and (found.visits == plain.visits).all()
        np.testing.assert_allclose(found.action_weights, plain.action_weights, atol=1e-5)
        np.testing.assert_allclose(found.values - offset, plain.values, atol=1e-4)


@pytest.mark.parametrize("offset", [-5.0, 0.0, 5.0])
def test_of_two_proven_draws_it_takes_the_slower_whatever_a_draw_pays(offset):
    state = bg.load_game("parley", offset=offset).new_state()
    assert bg.search([state], None, 200, seed=0).actions[0] == PLAY_ON


@GUIDES
@pytest.mark.parametrize(
    "options",
    [{}, {"offset": 0.5, "stake": 0.5}, {"offset": -70.0, "stake": 20.0}, {"stake": 1e-3}],
)
@pytest.mark.parametrize("players", [2, 3])
def test_in_a_dead_draw_only_resigning_is_a_mistake(players, options, model):
    game = bg.load_game("parley", num_players=players, **options)
    for moves in ([DRAW], [PLAY_ON, DRAW], [PLAY_ON] * 4):
        assert bg.analyse(replay_of(game, *moves), model).mistakes == []
    review = bg.analyse(replay_of(game, PLAY_ON, RESIGN), model)
    assert review.measure == "expected return" and [m.index for m in review.mistakes] == [1]
    assert review.mistakes[0].cost == pytest.approx(options.get("stake", 1))
    # Of three, the two that are left draw.
    assert review.win_chances[-1].tolist() == [players == 2, *[0] * (players - 1)]
    assert np.isnan(review.win_chances[:-1]).all() if model else not review.win_chances[:-1].any()


def test_playouts_count_draws_as_no_win():
    too_short = bg.analyse(replay_of(bg.load_game("trash_pandas", max_rounds=1)), "mcts:5")
    assert too_short.win_chances.tolist() == [[0, 0]]
    open_game = bg.analyse(replay_of(bg.load_game("connect_four")), "mcts:200")
    assert open_game.win_chances.min() > 0.2 and 0.9 < open_game.win_chances.sum() < 1.001


@pytest.mark.parametrize(
    ("name", "options", "has_odds"),
    [
        ("pig", {"num_players": 3}, True),
        ("farming", {"num_players": 5}, True),
        ("trash_pandas", {}, True),
        ("trash_pandas", {"max_rounds": 1}, False),
        ("connect_four", {}, False),
        ("mine", {}, False),
    ],
)
def test_a_models_value_is_read_as_odds_only_in_a_decisive_game(name, options, has_odds):
    game = bg.load_game(name, **options)
    batch = bg.Batch(game, 2, seed=0)
    batch.reset()
    for states in (batch, [game.new_state()]):
        chances = bg.evaluate(states, BLIND).win_chances
        assert np.allclose(chances.sum(axis=1), 1) if has_odds else np.isnan(chances).all()


def test_a_decisive_game_that_is_drawn_is_reviewed_by_expected_return():
    game = bg.load_game("trash_pandas", max_rounds=20)
    idle = lambda state: state.legal_actions()[-1]  # noqa: E731
    replay = bg.match(game, [idle, idle], 1, replays=True).replays[0]
    assert not any(replay.returns)
    assert bg.analyse(replay, "mcts:2").measure == "expected return"
    assert bg.analyse(greedy_replay(game), "mcts:2").measure == "chance of winning"


def test_an_expected_return_is_called_that_wherever_it_is_shown(boardgame, tmp_path):
    game = bg.load_game("parley", offset=50.0, stake=20.0)
    replay = replay_of(game, PLAY_ON, RESIGN)
    replay.save(path := tmp_path / "g.json")
    _, out, _ = boardgame("analyse", path)
    assert "expected return" in out and "%" not in out and "points" not in out
    assert "player_1: from 50.0 to 30.0, +0.0 by luck and -20.0 by play" in out
    review = bg.analyse(replay, BLIND)
    assert review.figure().axes[0].get_ylabel() == "Expected return"
    assert json.loads(json.dumps(review.summary(), allow_nan=False))["win_chances"][0] == [None] * 2
    state = game.new_state()
    shot = Stage(game, (640, 480), {}).shot(
        Keyframe(state), thought=BackgroundPlayers(game).about(state)
    )
    assert shot.content.gauge.title.startswith("Expected return")
    assert shot.content.gauge.figures == ("+50.0", "+50.0")
    unknown = bg.evaluate([state], BLIND).win_chances[0]
    np.testing.assert_array_equal(bg.render(state, win_chances=unknown), bg.render(state))
