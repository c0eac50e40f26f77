import itertools
import re
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from tests.helpers import ROOT, run_example


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("aec_loop.py", [], r"raccoon_0 ends with [+-][01][\s\S]*Game over"),
        ("batch_loop.py", [], r"^[1-9]\d{3} games finished; wins by seat: \[\d+, \d+, \d+\]"),
        ("openspiel_mcts.py", [4], r"Game over"),
    ],
)
def test_an_example_runs(name, arguments, expected):
    assert re.search(expected, run_example(name, *arguments))


@pytest.mark.filterwarnings("ignore:only .* games are distinct")
@pytest.mark.parametrize(("steps", "least", "most"), [(0, 0, 10), (16_384, 90, 100)])
def test_the_maskable_ppo_example_learns_a_small_town(monkeypatch, capsys, steps, least, most):
    """The Raccoon wins by fetching the Trash in time, which it does not do by luck."""
    game = bg.load_game("trash_pandas", board="D.........T.N\n", trash_to_win=1, max_rounds=3)
    monkeypatch.setattr(bg, "load_game", lambda *_, **__: game)
    monkeypatch.setattr(sys, "argv", ["maskable_ppo.py", str(steps)])
    runpy.run_path(str(ROOT / "examples" / "maskable_ppo.py"))
    rates = re.findall(r"wins (\d+)% of its games against (\w+)", capsys.readouterr().out)
    assert [opponent for _, opponent in rates] == ["random", "greedy"]
    assert all(least <= int(rate) <= most for rate, _ in rates)


def test_the_language_model_example_plays_a_chat_pipelines_replies(monkeypatch, capsys):
    def chat(messages, **_):
        return [{"generated_text": [*messages, {"content": "`End turn`."}]}]

    monkeypatch.setitem(sys.modules, "transformers", SimpleNamespace(pipeline=lambda *_: chat))
    runpy.run_path(str(ROOT / "examples" / "language_model.py"))
    assert capsys.readouterr().out.count("-> end turn") == 4


def test_the_rendering_example_draws_three_different_positions(tmp_path):
    run_example("render_pictures.py", cwd=tmp_path)
    start, middle, end = np.hsplit(np.array(Image.open(tmp_path / "farming.png")), 3)
    assert (start != middle).any() and (middle != end).any()


def test_the_data_set_holds_legal_actions_and_each_movers_return(tmp_path):
    run_example("record_dataset.py", 5, cwd=tmp_path)
    data = np.load(tmp_path / "dataset.npz")
    returns = bg.match(bg.load_game("farming"), ["pretrained", "greedy"], 5, seed=0).returns
    assert data["masks"][np.arange(len(data["actions"])), data["actions"]].all()
    assert (data["returns"] == returns[data["episodes"], data["seats"]]).all()
    assert len(data["observations"]) == len(data["actions"]) > 500


@pytest.mark.parametrize(("name", "rounds"), [("alphazero.py", 20), ("selfplay_ppo.py", 40)])
def test_a_training_example_learns_a_small_game(name, rounds):
    """The first player wins by taking 1 of the 4 stones. The clock ticks once a round."""
    example, ticks = runpy.run_path(str(ROOT / "examples" / name)), itertools.count()
    small = {"GAMES": 64, "SIMULATIONS": 8, "UPDATES": 16, "BATCH_SIZE": 128, "WIDTH": 32}
    clock = SimpleNamespace(monotonic=lambda: 60 / rounds * next(ticks))
    example["train"].__globals__.update(small, time=clock)
    game = bg.load_game("heap-v0", stones=4)
    network = example["train"](game, 1)
    model = example.get("as_model", bg.Model)(network)
    seen = bg.evaluate([game.new_state()], model)
    assert seen.priors[0, 0] > 0.8 and seen.values[0, 0] > 0.5
