import contextlib
import csv
import gc
import json
import os
import random
import re
import signal
import subprocess
import time
from collections import Counter
from html.parser import HTMLParser
from types import SimpleNamespace

import psutil
import pytest
from PIL import Image

import boardgame_envs as bg
from boardgame_envs.arena.rating.ladder import Ladder
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.arena.study.studies import StudySettings
from tests.helpers import COMMAND, ROOT, hear_ctrl_c

GUEST = "tests.arena.test_studies:Whimsical"


class Whimsical:
    """Its choices depend on every earlier one, as a user's own seeded player's would."""

    def __init__(self, game, seed):
        self.rng = random.Random(seed)

    def act(self, state):
        return self.rng.choice(state.legal_actions())


def test_trash_pandas_rates_each_player_once_for_each_side(study, tmp_path):
    results, _ = study(
        "ladder",
        "trash-pandas",
        "--set",
        "random_trash=yes",
        "--players",
        "random",
        "greedy",
        "--games",
        50,
    )
    assert [(rating["side"], rating["player"]) for rating in results["ratings"]] == [
        (side, player) for side in ("humans", "raccoon") for player in ("greedy", "random")
    ]
    assert all(r["interval"][0] < r["elo"] < r["interval"][1] for r in results["ratings"])
    assert (
        results["cross_table"]["win_rates"][1][0]
        > 0.9
        > 0.1
        > results["cross_table"]["win_rates"][0][1]
    )
    assert Image.open(tmp_path / "study" / "cross_table.png").width > 400


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_every_farmer_sits_in_every_seat_equally_often(seats):
    game = bg.load_game("farming", num_players=seats)
    matches = Ladder(game, ["random", "greedy", "mcts:1"], StudySettings(120, 0)).matches
    sat = Counter()
    for match in matches:
        sat.update({(seat, entrant.label): match.count for seat, entrant in enumerate(match.seats)})
    assert len(sat) == 3 * seats and len(set(sat.values())) == 1
    numbers = [n for match in matches for n in range(match.first, match.first + match.count)]
    assert len(numbers) == len(set(numbers)) == (360 if seats == 2 else 120)


def test_a_balance_row_is_what_match_would_say(study, boardgame):
    players = ["--players", "greedy", "random", "--games", 1500, "--seed", 4]
    results, _ = study(
        "balance", "farming", "--vary", "goal=20,30", "spinner=1:1:1,2:2:1", *players
    )
    assert [row["options"] for row in results["rows"]] == [
        {"goal": goal, "spinner": spinner}
        for goal in (20, 30)
        for spinner in ([1, 1, 1], [2, 2, 1])
    ]
    options = ["--set", "goal=30", "--set", "spinner=2,2,1"]
    match = json.loads(boardgame("match", "farming", *options, *players, "--json")[1])
    assert match.items() <= results["rows"][3].items()


def test_lengths_endings_and_first_player_wins_are_those_of_the_games(study):
    results, _ = study(
        "balance", "farming", "--vary", "num_players=3", "--players", "greedy", "--games", 40
    )
    replays = bg.match(
        bg.load_game("farming", num_players=3), ["greedy"] * 3, 40, replays=True
    ).replays
    ends = [list(replay.states())[-1] for replay in replays]
    [row] = results["rows"]
    assert row["rounds"]["mean"] == pytest.approx(sum(end.to_dict()["round"] for end in ends) / 40)
    assert row["endings"] == Counter(end.ending() for end in ends)
    first_wins = [end.returns[end.position.starter] > 0 for end in ends if max(end.returns) > 0]
    assert row["first_player"]["win_rate"] == sum(first_wins) / len(first_wins)


def test_results_do_not_depend_on_the_number_of_workers(study):
    arguments = (
        "balance",
        "farming",
        "--vary",
        "goal=20,25",
        "--players",
        GUEST,
        "greedy",
        "--games",
        300,
    )
    assert study(*arguments, out="one")[0] == study(*arguments, out="two", workers=2)[0]


@pytest.fixture
def played(monkeypatch):
    """The chunks that are played. Ctrl-C comes in place of the one whose number is `stop`."""
    log, play = SimpleNamespace(chunks=[], stop=None), Chunk.play

    def counted(chunk):
        if len(log.chunks) == log.stop:
            log.chunks, log.stop = [], None
            raise KeyboardInterrupt
        log.chunks.append(chunk)
        return play(chunk)

    monkeypatch.setattr(Chunk, "play", counted)
    return log


@pytest.mark.parametrize("command", ["balance", "ladder"])
def test_resume_plays_only_missing_or_damaged_chunks(study, boardgame, played, tmp_path, command):
    arguments = (command, "farming", "--set", "goal=20", "--players", GUEST, "random")
    arguments += ("--games", 768)
    whole, _ = study(*arguments)
    count, games = len(played.chunks), sum(chunk.count for chunk in played.chunks)
    pieces = tmp_path / "study" / "pieces"
    assert not pieces.exists()
    played.chunks, played.stop = [], 5
    status, _, err = boardgame(*arguments, "--out", pieces.parent, "--workers", 1)
    assert status == 130 and err.endswith("interrupted; to carry on, run it again with --resume\n")
    lost, cut, wrong, *_ = pieces.iterdir()
    lost.unlink()
    cut.write_text(cut.read_text()[:100])
    wrong.write_text(json.dumps(json.loads(wrong.read_text()) | {"results": [[1, -1, 5]]}))
    resumed, err = study(*arguments, "--resume")
    assert resumed == whole and len(played.chunks) == count - 2
    assert f"reused 256 games of {games}." in err and not pieces.exists()


def test_only_the_same_study_resumes_and_only_when_asked(played, tmp_path, capsys):
    def run(stop=None, **more):
        played.chunks, played.stop = [], stop
        players = {"players": ["random", "greedy"], "games": 20, "progress": False}
        with pytest.raises(KeyboardInterrupt) if stop is not None else contextlib.nullcontext():
            bg.ladder("farming", **players, out=tmp_path, **more)
        return len(played.chunks), capsys.readouterr().err

    run(stop=1)
    assert run(resume=True) == (1, "Resuming: reused 10 games of 20.\n")
    assert run(resume=True) == (2, "Resuming: reused 0 games of 20.\n")
    for change in ({"seed": 1}, {"options": {"goal": 20}}, {"noise": 0.5}):
        run(stop=1)
        assert run(resume=True, **change)[0] == 2 and not (tmp_path / "pieces").exists()
    run(stop=1)
    count, err = run()
    assert count == 2 and "afresh" in err and "--resume" in err
    # What a fresh start has passed over cannot come back later.
    run(stop=1)
    run(stop=0)
    assert run(resume=True)[0] == 2


def test_resume_needs_a_folder():
    with pytest.raises(bg.OptionError, match="resume needs out"):
        bg.balance("farming", None, ["random"], 2, resume=True)


def test_a_study_holds_a_few_positions_at_a_time(monkeypatch):
    def alive():
        return sum(type(each) is bg.State for each in gc.get_objects())

    def counted(state):
        if state.is_over:
            counts.append(alive())
        return returns(state)

    counts, before, returns = [], alive(), bg.State.returns.fget
    monkeypatch.setattr(bg.State, "returns", property(counted))
    study = bg.balance("farming", {"goal": [20]}, ["random"], 8, progress=False)
    assert len(study.replays[0]["long"].moves) > 20 and 0 < max(counts) - before < 8


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_study_keeps_its_chunks_and_leaves_no_worker(tmp_path, name):
    stop = getattr(signal, name)
    arguments = ["ladder", "farming", "--players", "random", "greedy", "--games", "100000000"]
    command = [*COMMAND, *arguments, "--out", str(tmp_path), "--workers", "2"]
    running = subprocess.Popen(
        command, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    )
    while len(list(tmp_path.glob("pieces/[!.]*"))) < 3 and running.poll() is None:
        time.sleep(0.05)
    workers = psutil.Process(running.pid).children()
    os.kill(running.pid, stop)
    # The workers hold this pipe too, so it ends only when they have.
    _, err = running.communicate(timeout=60)
    assert len(workers) >= 2 and "Traceback" not in err
    assert running.returncode == (-stop if name == "SIGKILL" else 130)
    assert len(list(tmp_path.glob("pieces/[!.]*"))) >= 3


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_a_users_names_stay_text_in_the_report_the_csv_and_the_picture(
    study, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    board, agent = "=1+1<script>{{7*7}}é.txt", "@<img src=x>$\\frac$"
    (tmp_path / board).write_text(bg.generate_board(1))
    bg.load_player("pretrained", bg.load_game("trash_pandas")).network.weights.save(agent)
    arguments = ("trash_pandas", "--players", agent, "greedy", "--games", 4)
    study("ladder", *arguments)
    study("balance", *arguments, "--vary", f"board=park,{board}")
    page = Page((tmp_path / "study" / "report.html").read_text(encoding="utf-8"))
    assert board in page.text and agent in page.text and "polygon" in page.tags
    assert not page.tags & {"script", "img", "link"} and all(x[0] == "#" for x in page.links)
    with open(tmp_path / "study" / "balance.csv", encoding="utf-8-sig") as file:
        row = list(csv.DictReader(file))[1]
    assert (row["board"], row["humans_player"]) == (f"'{board}", f"'{agent}")


def test_a_trained_player_outside_its_options_gets_a_warning(study):
    arguments = ("balance", "farming", "--players", "pretrained", "greedy", "--games", 4, "--vary")
    results, err = study(*arguments, "goal=100,60")
    assert "pretrained was not trained with goal=60," in err and len(results["warnings"]) == 1
    assert study(*arguments, "num_players=2,3")[0]["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("balance farming --vary goal=50,5 --players greedy", "with goal=5: goal .* above"),
        ("balance farming --vary gaol=50 --players greedy", "did you mean 'goal'"),
        ("balance farming --vary goal=50, --players greedy", "empty value"),
        ("balance farming --vary goal=50 --set goal=60 --players greedy", "given twice"),
        ("balance farming --vary spinner=2,2,1 --players greedy", "with colons"),
        ("balance farming --vary goal=50..20 --players greedy", "must rise"),
        ("balance farming --vary goal=20..1000000000 --players greedy", "at most 1,000"),
        ("balance farming --vary goal=20..x --players greedy", "takes a range"),
        ("balance farming --noise 2 --players greedy", "noise must be"),
        ("ladder farming --players greedy", "takes 2 to"),
        ("ladder farming --players greedy greedy", "twice"),
        ("ladder farming --players greedy random --workers 0", "workers must be"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(boardgame, tmp_path, arguments, message):
    status, out, err = boardgame(*arguments.split(), "--out", tmp_path / "study")
    assert (status, out, err.count("\n")) == (2, "", 1) and re.search(message, err)
    assert not (tmp_path / "study").exists()


def test_a_row_in_which_nobody_wins_is_reported(study, tmp_path):
    results, _ = study(
        "balance", "trash_pandas", "--set", "max_rounds=2", "--players", "random", "--games", 2
    )
    assert results["rows"][0]["first_player"]["win_rate"] is None
    assert "No game had a winner" in (tmp_path / "study" / "report.html").read_text("utf-8")


def test_spinners_may_be_written_either_way(study):
    results, _ = study(
        "balance",
        "farming",
        "--vary",
        "spinner=[1, 1, 1],2:2:1,(3,1,1)",
        "--players",
        "random",
        "--games",
        2,
    )
    assert [row["options"]["spinner"] for row in results["rows"]] == [
        [1, 1, 1],
        [2, 2, 1],
        [3, 1, 1],
    ]
