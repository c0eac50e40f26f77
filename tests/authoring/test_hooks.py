"""A game from outside can do what the shipped ones do."""

import pytest

import boardgame_envs as bg
from boardgame_envs import inputs, intrinsics
from tests.games import race
from tests.helpers import FIXTURES

AGENT = FIXTURES / "formats" / "agent-3.safetensors"


@pytest.mark.filterwarnings("ignore:.*not trained on these rules")
@pytest.mark.parametrize("file", [AGENT, str(AGENT)])
def test_a_game_brings_its_own_agent(monkeypatch, file):
    game, states = bg.load_game("race"), race.some_states()
    assert game.rules.levels()[-1][0] == "mcts:2000"
    monkeypatch.setattr(race.Race, "pretrained", classmethod(lambda cls: {1: file, 3: file}))
    assert bg.load_player("pretrained", game).name == "pretrained-v3"
    own, from_file = (bg.evaluate(states, model).priors for model in ("pretrained-v1", AGENT))
    assert (own == from_file).all()
    assert bg.load_player("champion:8", game).act(states[0]) in states[0].legal_actions()
    assert game.rules.levels()[-1][0] == "champion"
    with pytest.raises(ValueError, match="the newest is pretrained-v3"):
        bg.load_player("pretrained-v0", game)


class Lamps(bg.Position):
    lit: int = bg.field(0b0110, high="all_lit")


@intrinsics.unchecked
def doubled(number):
    return number * 2


@bg.register("lamps-v0")
class Switches(bg.Rules[Lamps]):
    defaults: int = 4
    has_greedy: bool = False
    seat_range: int = 2

    actions = ("switch off",)
    vector_names = ("lit", "first", "wraps")

    def prepare(self):
        self.all_lit = 2**self.defaults - 1

    def apply_action(self, state, action):
        self.win(state, 0)

    def observe_vector(self, state, seat, out):
        out[0], out[1] = intrinsics.count_bits(state.lit) / 4, intrinsics.first_bit(state.lit) / 4
        out[2] = doubled(state.lit << 60) < 0

    def write_position(self, state):
        return {"lamps": state.lit}

    def read_position(self, position, state):
        self.read_field(state, "lit", position["lamps"])


def test_an_option_may_have_the_name_of_what_only_the_engine_asks():
    game = bg.load_game("lamps", defaults=3, has_greedy=True)
    assert game.options == {"defaults": 3, "has_greedy": True, "seat_range": 2}
    with pytest.raises(ValueError, match="greedy"):
        bg.load_player("greedy", game)


def test_intrinsics_compile_and_an_unchecked_kernel_is_not_guarded():
    assert bg.load_game("lamps").new_state().observe(0, "vector").tolist() == [0.5, 0.25, 1]


def test_read_field_holds_a_value_to_its_limits():
    game = bg.load_game("lamps", defaults=3)
    assert game.state_from_dict({"lamps": 7}).position.lit == 7
    with pytest.raises(ValueError, match="lamps must be a whole number from 0 to 7, not 8"):
        game.state_from_dict({"lamps": 8})
    with pytest.raises(bg.RulesError, match="unknown field 'lti'; did you mean 'lit'"):
        game.rules.read_field(game.new_state().position, "lti", bg.JsonValue(1, "position"))


def test_read_text_decodes_a_file_within_its_limit(tmp_path):
    (file := tmp_path / "map.txt").write_text("é\n", encoding="utf-16")
    assert inputs.read_text(file, 8).strip() == "é"
    with pytest.raises(bg.OptionError, match="above the limit of 4"):
        inputs.read_text(file, 4)
