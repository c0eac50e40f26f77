"""The example games, which come in by the public door."""

import ast
import random

import numpy as np
import pyspiel
import pytest

import boardgame_envs as bg
from tests.games import toys


@pytest.mark.parametrize(
    ("name", "most"), [("pig", 60), ("connect_four", 80), ("clobber", 60), ("kuhn", 49)]
)
def test_an_example_is_short_and_uses_only_public_names(name, most):
    source = (toys.EXAMPLES / f"{name}.py").read_text()
    nodes = list(ast.walk(ast.parse(source)))
    imports = [ast.unparse(n) for n in nodes if isinstance(n, ast.Import | ast.ImportFrom)]
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "bg"}
    assert imports == ["import boardgame_envs as bg"] and used <= set(bg.__all__)
    assert len(source.splitlines()) <= most


def test_connect_four_agrees_with_openspiel_on_every_step():
    game, peer, rng = (
        bg.load_game("connect_four"),
        pyspiel.load_game("connect_four"),
        random.Random(0),
    )
    results = set()
    for _ in range(1000):
        ours, theirs = game.new_state(), peer.new_initial_state()
        while not theirs.is_terminal():
            assert ours.current_player == theirs.current_player()
            assert ours.legal_actions() == theirs.legal_actions()
            action = rng.choice(ours.legal_actions())
            ours.apply(action), theirs.apply_action(action)
            cells = np.array([list(row) for row in str(theirs).split()])
            for seat, marks in enumerate(("xo", "ox")):
                assert (ours.observe(seat) == (cells[..., None] == list(marks))).all()
            assert (ours.is_over, ours.returns) == (theirs.is_terminal(), theirs.returns())
        results.add(ours.returns[0])
    assert results == {-1, 0, 1}


@pytest.mark.parametrize(("rows", "cols"), [(5, 6), (8, 8), (3, 4)])
def test_clobber_agrees_with_openspiel_on_every_step(rows, cols):
    game, rng = bg.load_game("clobber", rows=rows, cols=cols), random.Random(0)
    peer = pyspiel.load_game("clobber", {"rows": rows, "columns": cols})
    winners = set()
    for _ in range(100):
        ours, theirs = game.new_state(), peer.new_initial_state()
        while not theirs.is_terminal():
            assert ours.current_player == theirs.current_player()
            assert ours.legal_actions() == theirs.legal_actions()
            action = rng.choice(ours.legal_actions())
            ours.apply(action), theirs.apply_action(action)
            cells = np.array([list(row[1:]) for row in str(theirs).splitlines()[:rows]])
            assert (ours.observe(0) == (cells[..., None] == ["o", "x"])).all()
            assert (ours.is_over, ours.returns) == (theirs.is_terminal(), theirs.returns())
        winners.add(ours.returns[0])
    assert winners == {-1, 1}


def test_pig_banks_on_a_hold_loses_on_a_one_and_wins_at_once():
    game = bg.load_game("pig", goal=10, num_players=3)
    state, roll, hold = game.new_state(), game.parse_action("roll"), game.parse_action("hold")
    assert state.legal_actions() == [roll]
    state.apply(roll)
    assert state.chance_outcomes() == [(face, 1 / 6) for face in range(1, 7)]
    for move in (6, hold, roll, 5, roll, 1, roll, 1):
        state.apply(move)
    assert (state.current_player, state.to_dict()["scores"]) == (0, [6, 0, 0])
    state.apply(roll), state.apply(4)
    assert state.is_over and state.returns == [1, -1, -1]


GOOFSPIEL = "goofspiel(num_cards=4,imp_info=True,points_order=descending)"


@pytest.mark.parametrize(
    ("name", "theirs", "count"),
    [("kuhn", "kuhn_poker", 12), ("leduc", "leduc_poker", 936), ("goofspiel", GOOFSPIEL, 162)],
)
def test_a_game_with_secrets_agrees_with_openspiel_over_the_whole_tree(name, theirs, count):
    pairs = set()

    def walk(ours, peer):
        assert (ours.is_over, ours.returns) == (peer.is_terminal(), peer.returns())
        if ours.is_over:
            return
        assert ours.current_player == peer.current_player()
        if peer.is_chance_node():
            assert dict(ours.chance_outcomes()) == pytest.approx(dict(peer.chance_outcomes()))
        else:
            assert ours.legal_actions() == peer.legal_actions()
            known = ours.view(ours.current_player).information_state()
            pairs.add((known, peer.information_state_string()))
        for move in peer.legal_actions():
            walk(ours.after(move), peer.child(move))

    walk(
        bg.load_game(name).new_state(), pyspiel.load_game_as_turn_based(theirs).new_initial_state()
    )
    assert [len(set(each)) for each in zip(*pairs, strict=True)] == [count] * 2
    assert len(pairs) == count
