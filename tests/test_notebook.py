import json
import sys

import pytest
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell

import boardgame_envs as bg
import boardgame_training
from boardgame_envs import farming_v0, notebook
from boardgame_envs.support.errors import MissingExtraError
from tests.games import toys
from tests.helpers import ROOT, SMALL_RUN


def shown(thing):
    return DisplayFormatter().format(thing)[0]


def test_the_tour_runs_and_shows_pictures_tables_and_a_page(tmp_path, monkeypatch):
    cells = json.loads((ROOT / "examples" / "tour.ipynb").read_text(encoding="utf-8"))["cells"]
    train = boardgame_training.train
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    monkeypatch.setattr(
        boardgame_training, "train", lambda *given, **_: train(*given, **SMALL_RUN), raising=False
    )
    shell, pages = InteractiveShell(), []
    for cell in filter(lambda cell: cell["cell_type"] == "code", cells):
        assert cell["outputs"] == []
        done = shell.run_cell("".join(cell["source"]).replace("= 1, 200", "= 1, 6"))
        done.raise_error()
        bundle = shown(done.result)
        pages.append(
            [tag for tag in ("table", "img", "iframe") if f"<{tag}" in bundle.get("text/html", "")]
            or sorted(bundle)
        )
    both = ["table", "img"]
    assert pages[1:] == [
        both,
        ["image/png", "text/plain"],
        ["iframe"],
        ["text/plain"],
        both,
        ["table"],
        both,
        both,
    ]


def test_without_the_viewer_a_state_shows_its_text(monkeypatch):
    def refuse(_):
        raise MissingExtraError.of("viewer", "3D rendering")

    monkeypatch.setattr(notebook, "render", refuse)
    state = bg.load_game("farming").new_state()
    assert shown(state) == {"text/plain": str(state)}


def test_a_users_name_stays_text_in_a_table():
    page = shown(bg.ladder("farming", {"<b>$x$": "random", "b": "greedy"}, 2))["text/html"]
    assert "&lt;b&gt;$x$" in page and "<b>" not in page


@pytest.mark.filterwarnings("ignore")
def test_no_object_and_no_error_passes_on_a_names_escape_codes(monkeypatch):
    name = "a\x1b[2J\x9b\ud800"
    monkeypatch.setattr(toys.Heap1, "actions", (name, "b"))
    monkeypatch.setattr(toys.Heap1, "seats", (name, "b"))
    game, player = bg.load_game("heap", stones=3), bg.TextPlayer(lambda _: name, name=name)
    result, state = bg.match(game, [player, "random"], 2, replays=True), game.new_state()
    model = bg.Model(lambda *_: None, name=name)
    things = [game, game.rules, state, [state], result, result.replays[0], player, model]
    texts = [text for thing in (*things, player.transcript) for text in shown(thing).values()]
    with pytest.raises(bg.IllegalActionError, match="x1b") as refusal:
        state.parse_action("?")
    assert not {*"\x1b\x9b\ud800"} & {*"".join(texts), *str(refusal.value)}
    assert r"0: a\x1b[2J" in shown(state)["text/plain"]


@pytest.mark.filterwarnings("ignore")
def test_every_object_has_a_short_repr():
    game = bg.load_game("trash_pandas", board=bg.generate_board(1, 20, 20), max_rounds=3)
    result, batch = bg.match(game, ["greedy", "random"], 200, replays=True), bg.Batch(game, 8)
    state, step = game.new_state(), batch.reset()
    things = [game, game.rules, state, state.position, result, result.replays[0], batch, step]
    things += [bg.evaluate(batch, "pretrained"), bg.search([state], None, 1), bg.TextPlayer(str)]
    things += [bg.analyse(result.replays[0]), bg.balance(game, {}, ["random"], 2), farming_v0.env()]
    things += [bg.ladder(game, ["greedy", "random"], 2), bg.load_player("greedy", game)]
    for text in map(repr, things):
        assert len(text) < 200 and " at 0x" not in text, text
    assert "200 games" in repr(result) and "human_0 to act" in repr(state)
    assert repr(bg.load_game("farming", variant="playtest_2", goal=100)) == (
        "load_game('farming', variant='playtest_2', goal=100)"
    )


def test_a_tuning_shows_its_answer_and_its_ranking():
    found = bg.tune("pig", {"goal": [5, 10]}, ["random"], 20, progress=False)
    page = shown(found)["text/html"]
    assert found.verdict[0] in page and "the present rules" in page and "<img" in page
