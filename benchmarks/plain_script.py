"""A plain scripted player for each game, as a yardstick that no agent is trained against.

Use it as the player `benchmarks.plain_script:player`. It reads only `state.to_dict()`.
"""

import random
from collections import deque
from typing import Any

import boardgame_envs as bg
from boardgame_envs.games.trash_pandas.boards.board import DIRECTIONS, WALKABLE, Tile
from boardgame_envs.games.trash_pandas.boards.parsing import parse_board


class Fetcher:
    """Trash Pandas: fetch the nearest Trash, carry three, go home."""

    def __init__(self, game: bg.Game, seed: int | None) -> None:
        self.game, self.options, self.rng = game, game.options, random.Random(seed)
        self.board = parse_board(self.options["board"])
        self.walkable = set(self.board.find(*WALKABLE))

    def act(self, state: bg.State) -> int:
        seat, position = state.current_player, state.to_dict()
        legal = {self.game.action_name(action): action for action in state.legal_actions()}
        if "end turn" not in legal:
            return self.rng.choice(list(legal.values()))
        pawns, trash, poop = (
            [row * self.board.cols + col for row, col in position[key]]
            for key in ("positions", "trash", "poop")
        )
        is_raccoon, load = seat == 2, position["carrying"][seat]
        needed = self.options["trash_to_win"] - position["score"][is_raccoon]
        enough = min(3, needed, self.options["raccoon_capacity"]) if is_raccoon else 1
        going_home = load >= enough or (load > 0 and not trash)
        errands = ["deliver"] if going_home else [f"pick up {way}" for way in DIRECTIONS]
        goals = self.board.find(Tile.DEN if is_raccoon else Tile.DUMP) if going_home else trash
        streets = self.walkable - {*trash, *pawns, *(() if is_raccoon else poop)}
        way = self._first_step(pawns[seat], set(goals), streets)
        steps = (
            [f"remove poop {d}" for d in DIRECTIONS] if way is None else [f"move {way}", "boost"]
        )
        return next(legal[name] for name in [*errands, *steps, "end turn"] if name in legal)

    def _first_step(self, start: int, goals: set[int], streets: set[int]) -> str | None:
        queue, seen = deque([(start, "")]), {start}
        while queue:
            at, first = queue.popleft()
            if first and not goals.isdisjoint(self.board.neighbours[at]):
                return first
            for direction, name in enumerate(DIRECTIONS):
                near = self.board.neighbour(at, direction)
                if near in streets and near not in seen:
                    seen.add(near)
                    queue.append((near, first or name))
        return None


class Gardener:
    """Farming: keep water money, plant far from row 0, always take the ripest plant."""

    def __init__(self, game: bg.Game, seed: int | None) -> None:
        self.game, self.rng = game, random.Random(seed)
        self.cols, self.stop = game.options["cols"], game.parse_action("stop buying")
        self.cells = self.stop // 6

    def act(self, state: bg.State) -> int:
        position, legal = state.to_dict(), state.legal_actions()
        players, seat = position["players"], state.current_player
        me = players[seat]
        staying = [p for p in players[seat + 1 :] + players[:seat] if not p["has_left"]]
        land = {"pull": players[position["turn"]], "move_pest": staying[0]}.get(
            position["phase"], me
        )
        ripeness = {(row, col): 1 + growth for row, col, _, growth in land["plants"]}
        spare = me["money"] - len(me["plants"]) - 1
        if self.stop in legal and spare < 1:
            return self.stop

        def appeal(action: int) -> tuple[Any, ...]:
            kind, cell = divmod(action, self.cells)
            place = divmod(cell, self.cols)
            if kind < 2:
                return (kind == (spare >= 3), place[0], self.rng.random())
            catches = kind == 5 and list(place) == staying[-1]["pest"]
            return (catches, ripeness.get(place, 0), self.rng.random())

        return max((action for action in legal if action != self.stop), key=appeal)


def player(game: bg.Game, seed: int | None) -> Fetcher | Gardener:
    return Gardener(game, seed) if game.name == "farming" else Fetcher(game, seed)
