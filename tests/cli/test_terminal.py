import io

import boardgame_envs as bg
from tests.games import toys

DOG = 127


def test_a_person_plays_at_the_terminal_and_carries_on(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("dog 9,9\nrules\ndog (0,2)\n"))
    status, out, _ = boardgame("play", "farming", "--text", "--set", "max_rounds=1", "--seed", 1)
    assert status == 0 and "Refused: unknown action" in out and out.count("1. Buy.") == 2
    assert out.endswith("boardgame play farming-1.json --text\n")
    assert bg.Replay.load("farming-1.json").moves == (DOG,)
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{a}\n" for a in list(range(151)) * 12)))
    assert "Game over" in boardgame("play", "farming-1.json", "--text")[1]
    assert list(bg.Replay.load("farming-1.json").states())[-1].is_over


def test_an_action_named_like_a_command_is_played(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(toys.Heap1, "actions", ("Quit", "2"))
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n0\n2\n"))
    status, out, _ = boardgame("play", "heap", "--text", "--players", "human", "human")
    assert status == 0 and "name, which follows a colon. Or type rules, or exit," in out
    assert bg.Replay.load("heap-1.json").moves == (0, 1)


def test_typing_that_is_not_text_is_refused(boardgame, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"take \xe9\n"), "utf-8"))
    status, out, _ = boardgame("play", "heap", "--text")
    assert status == 0 and "Refused: that is not utf-8 text" in out


def test_the_command_to_carry_on_has_what_a_file_may_not_load(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("127\n"))
    flags = "--text --import tests.games.toys --players human benchmarks.plain_script:player"
    out = boardgame("play", "farming", *flags.split())[1]
    assert out.endswith(f"boardgame play farming-1.json {flags}\n")
    assert boardgame("play", "farming-1.json", *flags.split())[0] == 0
