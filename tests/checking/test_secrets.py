"""Each planted leak is refused or reported."""

import json
import random

import pytest

import boardgame_envs as bg
from boardgame_envs.engine import knowledge
from tests.games import secret_games  # noqa: F401


class Hands(bg.Position):
    card: bg.Array = bg.field(bg.EMPTY, per_seat=True, high=3, seen_by=bg.OWNER)
    tell: int = bg.field(high=3)
    turns: int = bg.field(high=4)
    to_act: int = bg.CHANCE


@bg.register("leaky-v0")
class Leaky(bg.Rules[Hands]):
    """Each is dealt a card, and they take two turns each. One class compiles only once."""

    leak: int = 0
    actions, announced = ("stay", "raise", "sigh"), ("raise",)
    outcomes = 3

    def apply_outcome(self, state, outcome):
        seat = int(state.card[0] != bg.EMPTY)
        state.card[seat], state.to_act = outcome, 0 if seat else bg.CHANCE

    def is_legal(self, state, action):
        theirs = state.card[1 - state.to_act]
        if self.leak == 1 and state.turns == 3:
            return action != 1 or theirs < 2
        if self.leak == 2:
            return 6 // (theirs + 1) > 0
        return action != 1 or theirs != 3

    def apply_action(self, state, action):
        if self.leak == 3 and state.turns == 2:
            state.tell = state.card[1] // 2
        if self.leak == 4:
            state.tell = action
        state.turns, state.to_act = state.turns + 1, 1 - state.to_act
        if state.turns == 4:
            self.win(state, 0)

    def position_text(self, state):
        names = {0: "low", 1: "middle", 2: "high"}
        return names[state.card[1]] if self.leak == 5 and state.to_act >= 0 else "Cards"

    def events(self, before, move, after):
        return [bg.Event({0: "a", 1: "b", 2: "c"}[move])] if self.leak == 6 else []


@bg.register("redealt-v0")
class Redealt(Leaky):
    mistake: int = 0

    def resample(self, state, seat, rng):
        wrong = {2: 4, 3: 3, 4: random.randrange(3)}
        state.card[1 - seat] = wrong.get(self.mistake, rng.integers(3))
        if self.mistake == 1:
            state.card[seat] = rng.integers(3)


@pytest.mark.parametrize(
    ("leak", "said"),
    [
        (
            1,
            r"depend on what player_1 cannot see: action 1 \(raise\) is not legal, but in its view",
        ),
        (2, r"depend on what player_0 cannot see: listing them from its view.*zero"),
        (5, r"the text of player_0's view raises KeyError.*test_secrets.py"),
        (6, r"the text of move \d, as player_0 sees it raises KeyError"),
    ],
)
def test_rules_that_need_what_a_seat_cannot_see_are_refused(leak, said):
    with pytest.raises(bg.RulesError, match=said):
        bg.check_game("leaky", 20, leak=leak)


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (1, "changes something that the seat can see"),
        (2, r"the field card is \[\d, 4\], outside its limits"),
        (3, r"action 1 \(raise\) is legal, but in the position that it deals it is not"),
        (4, "two positions for one seed"),
    ],
)
def test_a_wrong_resample_is_refused(mistake, said):
    with pytest.raises(bg.RulesError, match=f"resample for player_.*{said}"):
        bg.check_game("redealt", 20, mistake=mistake)


@pytest.mark.parametrize(("name", "sampling"), [("leaky", "replay"), ("redealt", "resample")])
@pytest.mark.parametrize(("leak", "revealing"), [(0, []), (3, ["tell"]), (4, ["tell"])])
def test_a_field_that_tells_of_a_secret_is_reported(name, sampling, leak, revealing):
    report = bg.check_game(name, 20, leak=leak)
    assert (report.secrets.revealing, report.secrets.sampling) == (revealing, sampling)
    assert report.skilled_games


def test_the_command_says_what_a_seat_sees_and_hears(boardgame):
    assert boardgame("check", "kuhn", "--games", 20)[1].splitlines()[1:] == [
        "Seen by its owner: card.",
        "Seen by everyone: shown, stake, to_act, finished, returns.",
        "A seat hears its own actions, and these of the others: ['pass', 'bet'].",
        "Fields that were found to reveal something unseen: shown, returns.",
        "Positions that fit a view are found without resample.",
    ]
    secrets = json.loads(boardgame("check", "spies", "--games", 20, "--json")[1])["secrets"]
    hidden = {name: who for name, who in secrets["seen_by"].items() if who != "everyone"}
    assert hidden == {
        "spies.code": "its owner's team",
        "spies.badge": "all but its owner",
        "spies.plan": "its owner",
        "mines": "nobody",
    }
    assert secrets["announced"] == ["dig"] and secrets["revealing"] == ["found", "returns"]


@pytest.mark.parametrize(("name", "field"), [("goofspiel", "won_by"), ("cave", "loot")])
def test_a_simultaneous_game_passes_and_its_results_reveal_the_choices(name, field):
    assert field in bg.check_game(name, 10).secrets.revealing


def test_a_game_that_cannot_be_sampled_passes_without_the_search(monkeypatch):
    monkeypatch.setattr(knowledge, "_MOST_MOVES", 20)
    report = bg.check_game("leduc", 10)
    assert report.secrets.sampling is None and not report.skilled_games
    assert "the search was skipped" in str(report)


def test_a_game_with_no_secrets_says_so():
    report = bg.check_game("pig", 2, goal=5)
    assert report.summary()["secrets"] is None and "It has no secrets" in str(report)
