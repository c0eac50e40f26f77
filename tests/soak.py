"""Plays many games over random options, and checks the invariants after every decision.

Usage: python -m tests.soak [SETS] plays 1,000 games of each kind under each set of options.
"""

import sys

import numpy as np

from boardgame_envs.authoring.layout import Layout
from boardgame_envs.authoring.seats import GAME_OVER
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.games.trash_pandas.position import Litter
from boardgame_envs.players.simple import GreedyPlayer
from tests.games.random_options import GAMES, check_invariants, random_game


def columns(batch):
    """Every field, as a live array with a row for each game."""

    def as_dtype(layout, data):
        members = [member for name, member in layout.members.items() if name[0] != "_"]
        items = [
            as_dtype(m.kind, data[m.offset :]) if isinstance(m.kind, Layout) else m.dtype
            for m in members
        ]
        formats = [(item, m.shape_in(data)) for item, m in zip(items, members, strict=True)]
        names, offsets = zip(*((m.name, m.offset) for m in members), strict=True)
        return np.dtype(
            {"names": names, "formats": formats, "offsets": offsets, "itemsize": layout.size}
        )

    rules = batch.games[0].rules
    return batch._positions.view(as_dtype(rules.layout, rules.start))[:, 0]


def check_trash_pandas(setup, states):
    litter, (first, second, raccoon) = states["litter"][:, : setup.places], states["position"].T
    trash, poop = ((litter == kind).sum(axis=1) for kind in (Litter.TRASH.value, Litter.POOP.value))
    assert (trash + states["carrying"].sum(1) + states["score"].sum(1) == setup.num_trash).all()
    assert (poop == states["poop_placed"]).all()
    assert (poop + states["poop_held"] <= setup.poop_tokens).all()
    assert ((states["poop_held"] >= 0) & (states["poop_held"] <= setup.poop_capacity)).all()
    assert (
        (states["carrying"] >= 0) & (states["carrying"] <= [1, 1, setup.raccoon_capacity])
    ).all()
    assert ((first != second) | (first == setup.home[0])).all()
    assert ((first != raccoon) & (second != raccoon) & (states["moves_left"] >= 0)).all()
    assert (np.take_along_axis(litter, states["position"], 1) != Litter.TRASH).all()
    has_winner = (states["returns"] > 0).any(axis=1)
    assert (has_winner == (states["score"] >= setup.trash_to_win).any(axis=1)).all()


def check_farming(setup, states):
    farms, returns = (states[key][:, : setup.num_players] for key in ("farms", "returns"))
    seeds, sprouts, mature, price = (
        farms[k] for k in ("seeds", "sprouts", "mature", "basic_price")
    )
    plants = seeds | sprouts | mature
    assert (farms["money"] >= 0).all() and not farms["money"][farms["bankrupt"]].any()
    assert not ((seeds & sprouts) | (seeds & mature) | (sprouts & mature)).any()
    assert not (plants & ~setup.land).any() and not (farms["advanced"] & ~plants).any()
    assert ((price >= setup.basic_floor) & (price <= setup.basic_price)).all()
    assert ((farms["pest"] != farms["dog"]) | (farms["pest"] < 0)).all()
    assert not plants[states["finished"]].any() and (returns[states["finished"]] == -1).all()
    assert ((returns > 0).sum(axis=1) <= 1).all()


def soak(name, sets, games, seed=0):
    """Returns how many games were finished, and how many decisions they took."""
    check = {"trash_pandas": check_trash_pandas, "farming": check_farming}[name]
    rng, finished, decisions = np.random.default_rng(seed), 0, 0
    for number in range(sets):
        game = random_game(name, rng)
        batch, skill = StateBatch([game], games, seed + number), rng.random(games)
        rows, states = batch.rows, columns(batch)
        batch.restart(rows)
        for _ in range(game.rules.max_decisions):
            assert (batch.legal_counts[rows] > 0).all()
            by_greedy = rng.random(len(rows)) < skill[rows]
            actions = batch.random_actions(rows, batch.player_dice)
            actions[by_greedy] = GreedyPlayer().choose(batch, rows[by_greedy], batch.player_dice)
            batch.require_legal(rows, actions)
            batch.step(rows, actions)
            check(game.rules, states)
            decisions += len(rows)
            if not len(rows := rows[~batch.is_over(rows)]):
                break
        assert (states["round_number"] <= game.options["max_rounds"]).all()
        finished += int((batch.to_act == GAME_OVER).sum())
        check_invariants(batch.state(0))
    return finished, decisions


if __name__ == "__main__":
    for name in GAMES:
        counts = soak(name, int(sys.argv[1]) if len(sys.argv) > 1 else 1000, 1000)
        print("{}: {:,} games, {:,} decisions".format(name, *counts), flush=True)
