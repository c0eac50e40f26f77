import copy
import json
import pickle
from collections.abc import Sequence

import numpy as np
import pytest

import boardgame_envs as bg
from tests.games.secret_games import played
from tests.helpers import random_states

WAIT, PLOT, DIG = range(3)


def spies(codes=(0, 0, 0, 0), mine=0, actions=(), **options):
    return played("spies", *codes, mine, *actions, **options)


def all_that_is_told(state, seat):
    """By every way out. Spies' own observation tries to read every field."""
    view, game = state.view(seat), state.game
    told = [view.data.tobytes(), view.information_state(), str(view), pickle.dumps(view)]
    told += [
        each.observe(seat, k).tobytes() for each in (state, view) for k in ("planes", "vector")
    ]
    told += [before.describe(move, seat) for before, move in state.history()]
    told.append(view.sample(0).key())
    if state.current_player == seat:
        prompts = bg.TextPlayer(lambda prompt: told.append(prompt) or "wait")
        told += [bg.load_player(each, game, 0).act(state) for each in ("greedy", prompts)]
    return told


@pytest.mark.parametrize(
    ("change", "noticed_by"),
    [
        ({"codes": (0, 1, 0, 0)}, {1, 3}),
        ({"codes": (1, 0, 0, 0)}, {0, 1, 2, 3}),
        ({"mine": 1}, set()),
        ({"actions": (PLOT, WAIT, WAIT)}, {0}),
        ({"actions": (WAIT, WAIT, PLOT)}, {2}),
        ({"actions": (WAIT, DIG, WAIT)}, {0, 1, 2, 3}),
    ],
)
@pytest.mark.parametrize("width", [2, 5])
def test_a_change_is_noticed_by_its_audience_alone(change, noticed_by, width):
    usual = {"actions": (WAIT,) * 3, "width": width}
    one, other = spies(**usual), spies(**usual | change)
    differ = {s for s in range(4) if all_that_is_told(one, s) != all_that_is_told(other, s)}
    assert differ == noticed_by


def test_a_field_for_the_others_is_hidden_from_its_owner_alone():
    state = spies(codes=(1, 0, 0, 0))
    assert [state.view(seat).position.spies[2].badge for seat in range(4)] == [2, 2, 0, 2]
    assert [state.view(seat).position.spies[2].code for seat in range(4)] == [1, 0, 1, 0]
    rules, view = state.game.rules, state.view(2).position
    assert [rules.sees(view, "spies.badge", owner) for owner in range(4)] == [1, 1, 0, 1]


def test_text_has_a_question_mark_for_what_is_unseen():
    lines = str(spies().view(1)).splitlines()
    assert "mines: ?" in lines
    assert lines[1].startswith('spies: [{"code": ?, "badge": 1, "plan": ?, "turns": 0}, {"code": 1')


def test_a_view_has_no_way_to_the_truth():
    view = played("kuhn", 0, 2).view(1)
    assert not any(hasattr(view, name) for name in ("apply", "history", "chance_outcomes"))
    assert view.legal_actions() == [] and not view.action_mask().any()
    with pytest.raises(bg.OptionError, match="view of seat 1, not of seat 0"):
        view.observe(0)
    with pytest.raises(ValueError, match="was given the view of seat 1"):
        bg.load_player("random", view.game).act(view)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_remembers_as_much(copied):
    state = spies(actions=(PLOT, DIG))
    known = state.view(2).information_state()
    assert copied(state).view(2).information_state() == known
    assert copied(state.view(2)).information_state() == known
    assert copied(state.view(2).sample(0)).view(2).information_state() == known


def test_a_dict_holds_the_secrets_and_what_was_heard():
    for state in random_states(bg.load_game("spies", width=3)):
        again = state.game.state_from_dict(json.loads(json.dumps(state.to_dict())))
        assert again.key() == state.key()
        assert again.view(1).sample(0).view(1).key() == state.view(1).key()


def test_workers_play_the_same_games():
    game, players = bg.load_game("spies"), {"peeker": lambda view: view.position.mines.sum()}
    alone, shared = (
        bg.ladder(game, players | {"random": "random"}, 40, workers=count, progress=False).rows
        for count in (1, 2)
    )
    assert alone == shared


class Fleet(bg.Record):
    ships: bg.Array = bg.field(shape="size", dtype=bool, seen_by=bg.OWNER)
    hits: bg.Array = bg.field(shape="size", dtype=bool)


class Sea(bg.Position):
    fog: bg.Array = bg.field(shape=("size", 2), dtype=bg.Seat, seen_by=bg.NOBODY)
    fleets: Sequence[Fleet] = bg.field(per_seat=True)
    charts: bg.Array = bg.field(per_seat=True, shape=("size", 2), high=9, seen_by=bg.OTHERS)
    orders: Sequence[Fleet] = bg.field(per_seat=True, seen_by=bg.OWNER)


@bg.register("sea-v0")
class Sailing(bg.Rules[Sea]):
    size: int = bg.field(2, low=1, high=7)
    sailors: int = bg.field(2, low=2, high=5, counts_seats=True)
    actions = 1

    def apply_action(self, state, action):
        self.win(state, 0)


@pytest.mark.parametrize(("size", "sailors"), [(1, 2), (3, 3), (7, 5)])
def test_arrays_that_options_size_are_hidden_to_their_ends(size, sailors):
    state = played("sea", size=size, sailors=sailors)
    state.position.fog[:], state.position.charts[:] = 1, 9
    for fleet in (*state.position.fleets, *state.position.orders):
        fleet.ships[:] = fleet.hits[:] = True
    for seat in range(sailors):
        seen = state.view(seat).position
        assert (seen.fog == bg.EMPTY).all()
        for owner, is_own in enumerate(np.arange(sailors) == seat):
            assert (seen.fleets[owner].ships == is_own).all() and seen.fleets[owner].hits.all()
            assert (seen.orders[owner].hits == is_own).all()
            assert (seen.charts[owner] == (0 if is_own else 9)).all()


@pytest.mark.parametrize(
    ("seen_by", "announced", "said"),
    [
        (bg.OWNER, (), "Deal.card has no owner, so bg.OWNER needs per_seat=True"),
        ("owner", (), "seen_by must be one of bg.EVERYONE"),
        (bg.NOBODY, ("bets",), "announces an unknown action 'bets'; did you mean 'bet'"),
    ],
)
def test_a_wrong_declaration_is_named(seen_by, announced, said):
    with pytest.raises(bg.RulesError, match=said):

        class Deal(bg.Position):
            card: int = bg.field(seen_by=seen_by)

        class Dealing(bg.Rules[Deal]):
            actions = ("bet",)

            def apply_action(self, state, action):
                self.win(state, 0)

        Dealing.announced = announced
        Dealing()
