import csv
import re

import boardgame_envs as bg
from tests.arena.pages import Page, report
from tests.games import toys

FIRST = "tests.helpers:FirstLegal"


def test_a_heat_map_counts_the_cells_that_are_filled(study, tmp_path):
    results, _ = study("balance", "connect_four", "--players", FIRST, "--games", 3)
    assert results["rows"][0]["first_player"]["win_rate"] == 1
    # Three columns fill up, and the first piece in the fourth makes a line.
    text = report(tmp_path).text
    assert "row 5, column 3: 10.0%" in text and "row 4, column 3: 10.0%" not in text


def test_a_games_own_words_stay_text(study, tmp_path, monkeypatch):
    words = "=<img src=x>$\\frac$"
    for name, value in {"title": words, "seats": (words, "b\nc")}.items():
        monkeypatch.setattr(toys.Heap0, name, value)
    monkeypatch.setattr(toys.Heap0, "interchangeable_seats", False)
    for command in ("ladder", "balance", "balance"):
        study(command, "heap-v0", "--players", "greedy", "random", "--games", 20)
    assert words in report(tmp_path).text and "img" not in report(tmp_path).tags
    with open(tmp_path / "study" / "balance.csv", encoding="utf-8-sig", newline="") as file:
        assert f"'{words}_wins" in next(csv.reader(file))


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
    assert not page.tags & {"script", "img", "link"}
    assert all(re.fullmatch(r"#row-\d|replays/row-\d-[a-z]+\.html", link) for link in page.links)
    with open(tmp_path / "study" / "balance.csv", encoding="utf-8-sig") as file:
        row = list(csv.DictReader(file))[1]
    assert (row["board"], row["humans_player"]) == (f"'{board}", f"'{agent}")


def test_twelve_rows_make_a_short_page_that_leads_to_an_example_game(study, browse, tmp_path):
    vary = ("--vary", "goal=10..15", "num_players=2,3")
    results, _ = study("balance", "pig", *vary, "--players", "random", "--games", 30)
    tab = browse(tmp_path / "study" / "report.html", 1200, 800)
    assert tab.inner_text(".answer") == results["verdict"][0]
    assert (
        tab.locator(".ranking tbody tr").count() == 12
        and tab.locator("figure:visible").count() == 2
    )
    assert tab.evaluate("document.body.scrollHeight") < 1800
    tab.locator(".ranking a").first.click()
    tab.click("text=a typical game")
    tab.wait_for_selector("#cards li[aria-current]")
