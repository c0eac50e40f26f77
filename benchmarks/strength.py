"""Measures the shipped players, and writes a table of win rates with 95% Wilson intervals.

Usage: python -m benchmarks.strength. Draws count as games not won.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import boardgame_envs as bg
from benchmarks.tables import markdown, percent
from boardgame_envs.arena.match.competitors import Competitor
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.arena.study.studies import Study
from boardgame_envs.arena.study.workers import available_cores
from boardgame_envs.players.seating import by_seat

SCRIPT = "benchmarks.plain_script:player"
UNSEEN_BOARDS = 20
OTHER_FARMS = {
    ", `playtest_2`": {"variant": "playtest_2"},
    ", 4 × 4": {"rows": 4, "cols": 4},
    ", 7 × 6": {"rows": 7, "cols": 6},
}


class Row(NamedTuple):
    player: str
    opponent: str
    games: int
    where: str
    tables: dict[str, list[bg.Game]]
    """For each column that has a figure, the games that the row's games are shared among."""


def rows(board_file: str | None) -> Iterator[Row]:
    def on(*boards: str) -> dict[str, list[bg.Game]]:
        games = [bg.load_game("trash_pandas", board=board, random_trash=True) for board in boards]
        return {"Humans": games, "Raccoon": games}

    two_farmers = {"2 farmers": [bg.load_game("farming")]}
    usual = on("park") | two_farmers | {"4 farmers": [bg.load_game("farming", num_players=4)]}
    park, unseen = on("park"), on(*map(bg.generate_board, range(UNSEEN_BOARDS)))
    yield Row("greedy", "random", 2000, "", usual)
    yield Row("greedy", "greedy", 10_000, "", usual)
    yield Row(SCRIPT, SCRIPT, 1000, "", park)
    if board_file:
        yield Row(SCRIPT, SCRIPT, 1000, f", {Path(board_file).stem}", on(board_file))
    yield Row("pretrained", "random", 2000, "", usual)
    yield Row("pretrained", SCRIPT, 1000, "", usual)
    yield Row("pretrained", "greedy", 4000, "", usual)
    yield Row("pretrained", "pretrained-v0", 4000, "", park)
    yield Row("pretrained", "pretrained-v0", 10_000, "", two_farmers)
    for opponent in ("random", "greedy"):
        yield Row("pretrained", opponent, 2000, f", {UNSEEN_BOARDS} unseen boards", unseen)
    if board_file:
        yield Row("pretrained", SCRIPT, 1000, f", {Path(board_file).stem}", on(board_file))
    for where, options in OTHER_FARMS.items():
        yield Row(
            "pretrained", "greedy", 2000, where, {"2 farmers": [bg.load_game("farming", **options)]}
        )


def win_rate(study: Study, row: Row, column: str) -> str:
    games, team, matches = row.tables[column], int(column == "Raccoon"), []
    for seed, game in enumerate(games):
        names = [row.player if n == team else row.opponent for n in range(len(game.teams))]
        seats = tuple(Competitor.enter(name, name, game) for name in by_seat(game, names))
        matches.append(Chunk(game, seats, seed, 0, row.games // len(games)))
    with study.begun(seats, shows_progress=False) as rounds:
        return percent(sum(counted.wins(team) for counted in rounds.play(matches)), row.games)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/bench"))
    parser.add_argument("--board", metavar="FILE", help="one more board to measure on")
    parser.add_argument("--columns", nargs="+", help="only these, such as Humans Raccoon")
    parser.add_argument("--workers", type=int, default=available_cores())
    args = parser.parse_args(arguments)
    study, planned = Study(None, args.workers), list(rows(args.board))
    columns = args.columns or list(planned[0].tables)
    table = [["Player", "Against", "Games", *columns]]
    for row in planned:
        names = ("script" if name == SCRIPT else f"`{name}`" for name in row[:2])
        cells = [win_rate(study, row, column) if column in row.tables else "" for column in columns]
        table.append([next(names), next(names) + row.where, f"{row.games:,}", *cells])
        print(*table[-1], sep=" | ", flush=True)
    report = markdown(table) + "\n"
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "strength.md").write_text(report, encoding="utf-8")


if __name__ == "__main__":
    main()
