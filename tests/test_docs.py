"""The manual's snippets run, its links lead somewhere, and its lists match the code.

A Python snippet prints nothing, or else "It prints:" and a text block follow it. There, `...`
stands for any text.
"""

import doctest
import inspect
import re
import shlex

import pytest

import boardgame_envs as bg
import boardgame_training
from boardgame_envs.cli.commands import make_parser
from tests.helpers import ROOT, greedy_replay
from tests.public_interface import MEMBERS

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
SMALL_RUN = {"steps": 200, "tables": 8, "eval_games": 1, "variety": False}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def snippets(language):
    for page in PAGES:
        blocks = re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
        yield from ((page, block) for block in blocks)


def python_snippets():
    pattern = r"^```python\n(.*?)^```\n(?:\nIt prints:\n\n```text\n(.*?)^```)?"
    for page in PAGES:
        found = re.findall(pattern, text_of(page), re.DOTALL | re.MULTILINE)
        for number, (code, shown) in enumerate(found, 1):
            yield pytest.param(page, code, shown, id=f"{page}-{number}")


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """With the files that the pages speak of."""
    monkeypatch.chdir(tmp_path)
    greedy_replay(bg.load_game("farming")).save("game.json")
    bg.load_player("pretrained", bg.load_game("farming")).network.weights.save("runs/mine")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


@pytest.mark.parametrize(("page", "code", "shown"), list(python_snippets()))
def test_a_snippet_prints_what_is_shown(page, code, shown, readers_folder, monkeypatch, capsys):
    train = boardgame_training.train

    def train_briefly(*arguments, minutes=None, **settings):
        return train(*arguments, **settings | SMALL_RUN)

    monkeypatch.setattr(boardgame_training, "train", train_briefly, raising=False)
    exec(compile(code, page, "exec"), {"__name__": "snippet"})
    printed = capsys.readouterr().out
    assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


def shortened(words):
    """The same command, with a small budget and no window."""
    short = {
        "mcts": "mcts:1",
        "mcts:50": "mcts:1",
        "champion": "champion:2",
        "champion:200": "champion:2",
    }
    words = [short.get(word, word) for word in words]
    if "--minutes" in words:
        del words[words.index("--minutes") : words.index("--minutes") + 2]
    extra = {
        "check": "--games 2",
        "match": "--games 2",
        "ladder": "--games 2 --workers 1",
        "balance": "--games 2 --workers 1",
        "tune": "--games 2 --workers 1 --check-with random",
        "train": "--steps 200 --tables 8 --eval-games 1 --no-variety",
        "compare": "--games 2",
        "exploit": "--games 2 --simulations 2",
        "watch": "--moves 3" + " --image seen.png" * ("--video" not in words),
    }
    return words + extra.get(words[0], "").split()


@pytest.mark.parametrize(
    "page", sorted({page for page, block in snippets("sh") if "boardgame " in block})
)
def test_a_pages_commands_run_in_order(page, readers_folder, boardgame):
    script = "".join(block for name, block in snippets("sh") if name == page).replace("\\\n", "")
    for line in re.findall(r"^boardgame .*", script, re.MULTILINE):
        command, _, target = line.partition(" > ")
        words = shlex.split(command, comments=True)[1:]
        assert make_parser().parse_args(words).run
        # A mouse and a cluster have tests of their own.
        if words[0] != "play" and "--ray" not in words:
            status, out, err = boardgame(*shortened(words))
            assert status == 0, (line, err)
            if target:
                (readers_folder / target).write_text(out)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!http)([^)\s]+)\)", text_of(page)):
        file, _, anchor = link.partition("#")
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ], link


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page})" in text_of("README.md") for page in PAGES if page != "README.md")


def api_entries(heading=None):
    """The code in the first column of a section's table, by name, with any parameters as text."""
    page = text_of("api.md")
    section = (page.split(f"\n## {heading}\n")[1] if heading else page).split("\n## ")[0]
    cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
    return {found[1]: found[2] for found in re.finditer(r"`([\w.]+)(?:\((.*?)\))?`", cells)}


def assert_parameters_match(name, shown, thing):
    """A default may be left unsaid, and so may parameters, where the list ends in `...`."""
    if shown is None:
        assert not inspect.ismethod(thing), f"{name} is a method"
        return
    said = inspect.signature(eval(f"lambda {shown.removesuffix('...')}: None")).parameters
    real = inspect.signature(thing).parameters
    assert set(said) <= set(real) if shown.endswith("...") else set(said) == set(real), name
    for place, (key, parameter) in enumerate(said.items()):
        assert parameter.kind == real[key].kind, (name, key)
        assert parameter.default in (parameter.empty, real[key].default), (name, key)
        if parameter.kind == parameter.POSITIONAL_OR_KEYWORD:
            assert list(real)[place] == key, (name, key)


def test_the_api_page_has_the_public_names_with_their_parameters():
    public = {f"bg.{name}": getattr(bg, name) for name in bg.__all__}
    for name in boardgame_training.__all__:
        public[f"boardgame_training.{name}"] = getattr(boardgame_training, name)
    modules = {"inputs", "intrinsics", "trash_pandas_v0", "farming_v0", "boardgame_viewer"}
    entries = api_entries()
    assert set(entries) == set(public) | modules
    for name, thing in public.items():
        assert_parameters_match(name, entries[name], thing)


@pytest.mark.parametrize("kind", ["Game", "State", "View", "Batch", "Replay", "MatchResult"])
def test_the_api_page_has_each_classes_members_with_their_parameters(kind):
    game = bg.load_game("farming")
    result = bg.match(game, ["greedy", "greedy"], 1, replays=True)
    things = (
        game,
        game.new_state(),
        game.new_state().view(0),
        bg.Batch(game, 1),
        result.replays[0],
        result,
    )
    [thing] = [each for each in things if type(each).__name__ == kind]
    entries = api_entries("A match's result" if kind == "MatchResult" else kind)
    entries = {name.removeprefix(f"{kind}."): shown for name, shown in entries.items()}
    entries.pop("str", None)
    assert set(entries) >= set(MEMBERS[kind].split())
    for name, shown in entries.items():
        assert_parameters_match(name, shown, getattr(thing, name))


def test_the_boards_page_has_each_shipped_boards_counts():
    for name in bg.load_game("trash_pandas").rules.boards:
        board = bg.load_game("trash_pandas", board=name).options["board"]
        counts = len(re.findall(r"[^-\n]", board)), board.count("T"), board.count("S")
        assert "| `{}` | {} | {} | {} |".format(name, *counts) in text_of("boards.md")
