import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import (
    cfr,
    expected_game_score,
    exploitability,
    ismcts,
    mcts,
    minimax,
)

import boardgame_envs as bg
import boardgame_envs.envs.openspiel
from tests.helpers import greedy_replay, python


@pytest.mark.parametrize(
    "name",
    [
        "boardgame_trash_pandas(max_rounds=6)",
        "boardgame_trash_pandas(random_trash=true,max_rounds=4,observation=vector)",
        "boardgame_farming(goal=25)",
        "boardgame_farming(num_players=4,start_money=4,max_rounds=4,spinner=1:2:2)",
    ],
)
def test_openspiels_own_checks_pass_with_serialisation(name):
    pyspiel.random_sim_test(pyspiel.load_game(name), num_sims=2, serialize=True, verbose=False)


def test_a_game_under_openspiel_is_the_same_game(game):
    replay = greedy_replay(game)
    spiel = pyspiel.load_game(f"boardgame_{game.name}", _parameters(game)).new_initial_state()
    for state, move in zip(replay.states(), replay.moves, strict=False):
        if state.current_player == bg.CHANCE:
            assert spiel.chance_outcomes() == state.chance_outcomes()
        else:
            assert spiel.legal_actions() == state.legal_actions()
            assert np.array_equal(
                spiel.observation_tensor(1), state.observe(1).transpose(2, 0, 1).ravel()
            )
        spiel = spiel.child(move)
    assert spiel.is_terminal() and tuple(spiel.returns()) == replay.returns


def _parameters(game):
    return {key: value for key, value in game.options.items() if key != "spinner"}


@pytest.mark.parametrize(
    "options",
    [{}, {"goal": 100}, {"advanced_crops": True}, {"start_money": 15, "max_seeds": 3, "rows": 6}],
)
def test_an_option_beside_a_variant_overrides_it_and_the_rest_follow_the_variant(options):
    options = {"variant": "playtest_2", **options}
    spiel = pyspiel.load_game("boardgame_farming", options)
    assert spiel.game == bg.load_game("farming", **options)
    assert (
        pyspiel.load_game(str(spiel)).game == pickle.loads(pickle.dumps(spiel)).game == spiel.game
    )


def test_a_pickled_game_keeps_its_board_without_the_file(tmp_path):
    path = tmp_path / "town, east.txt"
    path.write_text(bg.generate_board(3))
    data = pickle.dumps(pyspiel.load_game("boardgame_trash_pandas", {"board": str(path)}))
    path.unlink()
    state = pickle.loads(data).new_initial_state()
    assert state.game_state.game.options["board"] == bg.generate_board(3)


def test_the_tensor_is_laid_out_as_openspiel_is_told(game):
    state = pyspiel.load_game(f"boardgame_{game.name}").new_initial_state()
    spiel = state.get_game()
    for told in (spiel, pyspiel.load_game(f"misere(game=boardgame_{game.name}())")):
        assert told.observation_tensor_layout() == pyspiel.TensorLayout.CHW
        tensor = told.new_initial_state().observation_tensor(0)
        planes = np.reshape(tensor, told.observation_tensor_shape())
        assert np.array_equal(planes, state.game_state.observe(0).transpose(2, 0, 1))


class Track(bg.Position):
    steps: int = bg.field(high=4)


@bg.register("relay-v0")
class Relay(bg.Rules[Track]):
    sides: tuple[int, ...] = (0, 1)
    actions = ("on\x1b[2J", "stop")

    def prepare(self):
        self.seats = len(self.sides)
        seats = range(self.seats)
        self.teams = [[x for x in seats if self.sides[x] == side] for side in set(self.sides)]

    def apply_action(self, state, action):
        state.steps += 1
        state.to_act = self.next_seat(state, state.to_act)
        if action or state.steps == 4:
            self.end(state)

    def end(self, state):
        self.win(state, state.to_act)


@bg.register("relay-v1")
class RelayWithExtras(Relay):
    prize: int = 1
    drops_out: bool = False

    def end(self, state):
        state.finished[1 - state.to_act] = self.drops_out
        self.win(state, state.to_act)
        state.returns[state.to_act] *= self.prize


@pytest.mark.parametrize(
    ("name", "is_zero_sum"),
    [
        *((name, True) for name in ("connect_four", "pig", "farming(goal=20)", "relay_v1")),
        *((name, False) for name in ("pig(num_players=3)", "mine", "trash_pandas(max_rounds=2)")),
        ("farming(goal=20,num_players=3)", False),
        ("relay_v0(sides=0:1:0:1)", True),
        *((f"relay_v0(sides={sides})", False) for sides in ("0:0:0:1", "0:1:2:3", "0:0", "0:")),
        *((f"relay_v1({option})", False) for option in ("prize=2", "drops_out=true")),
    ],
)
def test_a_game_is_zero_sum_exactly_where_it_is(name, is_zero_sum):
    spiel = pyspiel.load_game(f"boardgame_{name}")
    kind = spiel.get_type()
    assert (kind.utility.name, spiel.utility_sum()) == (
        ("ZERO_SUM", 0) if is_zero_sum else ("GENERAL_SUM", None)
    )
    assert kind.min_num_players <= spiel.num_players() <= kind.max_num_players
    pyspiel.random_sim_test(spiel, num_sims=1, serialize=False, verbose=False)


def test_openspiels_solver_takes_a_game_that_only_win_pays():
    spiel = pyspiel.load_game("boardgame_heap_v0(stones=5)")
    assert (spiel.min_utility(), spiel.max_utility()) == (-1, 1)
    assert minimax.alpha_beta_search(spiel) == (1, 1)


def test_a_states_repr_holds_no_escape_code():
    assert r"on\x1b[2J" in repr(pyspiel.load_game("boardgame_relay_v0").new_initial_state())


@pytest.mark.parametrize(
    ("name", "chance", "seats"),
    [
        ("pig(goal=20,num_players=3)", "EXPLICIT_STOCHASTIC", (2, 8)),
        ("connect_four()", "DETERMINISTIC", (2, 2)),
        ("mine(miners=1,gold=7.5)", "EXPLICIT_STOCHASTIC", (1, 6)),
        (
            "mine(miners=4,paired=true,max_moves=9)",
            "EXPLICIT_STOCHASTIC",
            (1, 6),
        ),
    ],
)
def test_any_game_says_what_it_is_and_passes_openspiels_checks(name, chance, seats):
    spiel = pyspiel.load_game(f"boardgame_{name}")
    kind = spiel.get_type()
    assert (kind.chance_mode.name, (kind.min_num_players, kind.max_num_players)) == (chance, seats)
    pyspiel.random_sim_test(spiel, num_sims=5, serialize=True, verbose=False)


def test_each_version_has_a_name_and_the_bare_one_is_the_newest():
    games = [pyspiel.load_game(f"boardgame_heap{suffix}") for suffix in ("_v0", "_v1", "")]
    assert [pickle.loads(pickle.dumps(spiel)).game.version for spiel in games] == [0, 1, 1]


LATE = """
import pyspiel, boardgame_envs as bg, boardgame_envs.envs.openspiel
from typing import Literal
from tests.games.toys import Heap0

@bg.register("odd-v0")
class Odd(Heap0):
    weight: float = 1
    sizes: tuple[int, ...] = (3,)
    edition: Literal["2", "true"] = "2"
    motto: str = "a=b, (c|d) 5%"

@bg.register("broken-v0")
class Broken(Heap0):
    actions = ()

spiel = pyspiel.load_game("boardgame_odd", {"weight": 0.5, "edition": "true"})
assert pyspiel.load_game(str(spiel)).game == bg.load_game("odd", weight=0.5, edition="true")
assert pyspiel.load_game(str(pyspiel.load_game("boardgame_odd"))).game == bg.load_game("odd")
"""


def test_a_game_registered_later_keeps_options_of_every_kind_in_its_game_string():
    assert "broken-v0 is not registered with OpenSpiel" in python(LATE).stderr


def test_the_shipped_games_utilities_are_from_minus_one_to_one(game):
    spiel = pyspiel.load_game(f"boardgame_{game.name}")
    assert (spiel.min_utility(), spiel.max_utility()) == (-1, 1)


@pytest.mark.parametrize("name", ["kuhn", "leduc", "goofspiel"])
def test_openspiels_own_checks_pass_with_secrets(name):
    game = pyspiel.load_game(f"boardgame_{name}")
    assert game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
    pyspiel.random_sim_test(game, num_sims=5, serialize=True, verbose=False)


def dealt(name, *moves):
    state = pyspiel.load_game(name).new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


@pytest.mark.parametrize(
    "read", ["information_state_string", "observation_string", "observation_tensor"]
)
@pytest.mark.parametrize("observation", ["planes", "vector"])
def test_a_seat_is_told_its_own_card_and_not_the_other(read, observation):
    name = f"boardgame_kuhn(observation={observation})"
    queen, king = (getattr(dealt(name, 0, card, 1), read) for card in (1, 2))
    assert queen(0) == king(0) and queen(1) != king(1)


@pytest.mark.parametrize(
    ("public", "private"), [(True, "NONE"), (True, "ALL_PLAYERS"), (False, "SINGLE_PLAYER")]
)
def test_other_kinds_of_information_are_refused_with_secrets(public, private):
    wanted = pyspiel.IIGObservationType(public, False, getattr(pyspiel.PrivateInfoType, private))
    with pytest.raises(bg.OptionError, match="only as one seat sees it"):
        pyspiel.load_game("boardgame_kuhn").make_py_observer(wanted)


def test_cfr_reaches_the_value_of_kuhn_poker():
    game = pyspiel.load_game("boardgame_kuhn")
    solver = cfr.CFRPlusSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    values = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)
    assert len(policy.states) == 12 and values[0] == pytest.approx(-1 / 18, abs=2e-4)
    assert exploitability.exploitability(game, policy) < 0.002


@pytest.mark.parametrize(("name", "published"), [("kuhn", 0.458333), ("leduc", 2.373611)])
def test_uniform_play_is_as_exploitable_as_is_published(name, published):
    game = pyspiel.load_game(f"boardgame_{name}")
    found = pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game))
    assert found == pytest.approx(published, abs=1e-6)


def test_a_resampled_state_has_a_history_that_fits_the_information_state():
    state = dealt("boardgame_leduc", 0, 3, 2, 1, 5)
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)
    drawn = [state.resample_from_infostate(0, sampler) for _ in range(40)]
    assert {each.information_state_string(0) for each in drawn} == {
        state.information_state_string()
    }
    assert {tuple(each.history()) for each in drawn} == {(0, c, 2, 1, 5) for c in (1, 2, 3, 4)}


def test_openspiels_search_over_information_states_calls_with_a_king():
    state, rng = dealt("boardgame_kuhn", 0, 2, 1), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(
        state.get_game(), mcts.RandomRolloutEvaluator(1, rng), 2, 20, random_state=rng
    )
    assert bot.step(state) == 1
