"""What a seat knows, which is each view that it has had, and the positions that fit that."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.authoring.layout import KEY_START
from boardgame_envs.authoring.seats import EMPTY
from boardgame_envs.authoring.secrets import HEARING_FIELDS
from boardgame_envs.compiler.hooks import CompiledRules
from boardgame_envs.engine.compiled import recall, single
from boardgame_envs.engine.log import Log, Remembered, read_log
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import RulesError

_FIRST_WIDTH = 256
"""How many positions are followed at once. If none of them fits to the end, eight times as many."""
_MOST_MOVES, _MOST_BYTES = 5_000_000, 2**27
"""The moves tried for one call, and the memory for one step's positions."""


class SamplingError(RulesError):
    """Going over the game again found no position that fits a view, within the limit of work."""


def _scratch(compiled: CompiledRules) -> tuple[Array, Array]:
    return np.empty(compiled.rules.num_actions, np.int16), np.empty(compiled.rules.num_outcomes)


def views_had(compiled: CompiledRules, log: Log, data: Array, seat: int) -> Array:
    """A row for each step up to `data`. If its log does not lead there, only the last is known."""
    rules, (first, played) = compiled.rules, read_log(log)
    assert isinstance(first, bytes)
    positions, now = np.empty((len(played) + 1, len(data)), np.uint8), rules._masked(data, seat)
    positions[0] = np.frombuffer(first, np.uint8)
    moves = np.array(played, np.int64)
    if not recall.replay.call(compiled.records, positions, moves, *_scratch(compiled)):
        return now[None]
    if rules.layout.view(data).forfeited and rules.layout.view(positions[-1]).to_act >= 0:
        positions = np.vstack([positions, positions[-1]])
        single.forfeit.call(compiled.records, positions[-1])
    views = rules._masked(positions, seat)
    if not np.array_equal(views[-1, KEY_START:], now[KEY_START:]):
        return now[None]
    if isinstance(first, Remembered) and first.seat == seat:
        return np.concatenate([first.views[:-1], views])
    return views


class _Worlds(NamedTuple):
    """A row for each position that may be the true one."""

    positions: Array
    weights: Array
    firsts: Array
    """The position at the seat's first view."""
    moves: Array
    """Those since."""

    def only(self, rows: Array) -> "_Worlds":
        return _Worlds(*(array[rows] for array in self))


class _Filter:
    """Plays the game again from its start, and keeps the lines that give each remembered view.

    A line weighs as much as its chance, were the seats to move at random. So long as the lines
    lead to few positions, all are kept, and the weights are exact.
    """

    def __init__(self, compiled: CompiledRules, seat: int, rng: np.random.Generator) -> None:
        self._compiled, self._rules, self._rng = compiled, compiled.rules, rng
        self._seat, self._moves_left, self._width = seat, _MOST_MOVES, _FIRST_WIDTH
        self._most_moves = max(self._rules.num_actions, self._rules.num_outcomes)

    def run(self, views: Array) -> _Worlds:
        widest = max(1, _MOST_BYTES // (self._most_moves * views.shape[1]))
        while self._moves_left > 0:
            self._width = min(self._width, widest)
            worlds = self._reach(views[0])
            for view in views[1:]:
                worlds = self._step(worlds, view)
            if len(worlds.positions):
                return worlds
            self._moves_left -= self._width * self._most_moves
            self._width *= 8
        raise SamplingError(
            f"{self._rules.title}: {_MOST_MOVES:,} moves found no position that fits this seat's "
            "view. Give the game the method resample(self, state, seat, rng), to deal again what "
            "the seat cannot see"
        )

    def _reach(self, view: Array) -> _Worlds:
        """The first positions that look so. That is the start, unless the game began elsewhere."""
        start, no_moves = self._rules.start[None].copy(), np.zeros((1, 0), np.int64)
        worlds = _Worlds(start, np.ones(1), start, no_moves)
        while len(worlds.positions):
            for candidates in self._as_remembered(worlds.positions, view):
                seen = self._rules._masked(candidates, self._seat)
                if (fits := (seen[:, KEY_START:] == view[KEY_START:]).all(axis=1)).any():
                    positions = candidates[fits]
                    positions[:, :KEY_START] = view[:KEY_START]
                    return _Worlds(
                        positions, worlds.weights[fits], positions, worlds.moves[fits, :0]
                    )
            worlds = self._step(worlds._replace(moves=worlds.moves[:, :0]), None)
        return worlds

    def _as_remembered(self, positions: Array, view: Array) -> Iterator[Array]:
        """As they are, and then with nothing heard, as in a position that was written by hand."""
        yield positions
        rules = self._rules
        if not rules.layout.view(view)._num_heard[self._seat]:
            marked = rules.start.copy()
            for name in HEARING_FIELDS:
                heard = getattr(rules.layout.view(marked), name)
                heard[:] = ~heard
            yield np.where(marked != rules.start, rules.start, positions)

    def _step(self, worlds: _Worlds, view: Array | None) -> _Worlds:
        room, kept = len(worlds.positions) * self._most_moves, self._rules._kept[self._seat]
        if not room or self._moves_left <= 0:
            return worlds.only(np.zeros(0, np.int64))
        self._moves_left -= room
        children, origins = np.empty((room, kept.nbytes), np.uint8), np.empty((room, 2), np.int64)
        wanted, chances = (
            (kept, kept[:0]) if view is None else (view.view(np.int64), kept),
            np.empty(room),
        )
        given = self._compiled.records, worlds.positions, *wanted, *_scratch(self._compiled)
        count = recall.branch.call(*given, children, origins, chances)
        parents, moves = origins[:count].T
        chosen, weights = self._thin(children[:count], worlds.weights[parents] * chances[:count])
        before = worlds.only(parents[chosen])
        moves = np.column_stack([before.moves, moves[chosen]])
        return _Worlds(children[chosen], weights, before.firsts, moves)

    def _thin(self, positions: Array, weights: Array) -> tuple[Array, Array]:
        """Rows to keep, and their weights. One line, drawn by weight, stands for each position."""
        if len(positions) <= 1:
            return np.arange(len(positions)), np.ones(len(positions))
        order = np.argsort(self._rng.exponential(size=len(weights)) / weights)
        keys = positions[order].view(f"V{positions.shape[1]}").ravel()
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        rows, weights = order[firsts], np.bincount(groups, weights[order])
        if len(rows) > self._width:
            marks = (np.arange(self._width) + self._rng.random()) / self._width
            drawn = np.searchsorted(np.cumsum(weights / weights.sum())[:-1], marks)
            drawn, weights = np.unique(drawn, return_counts=True)
            rows = rows[drawn]
        return rows, weights / weights.sum()


def sample_positions(
    compiled: CompiledRules, views: Array, seat: int, count: int, rng: np.random.Generator
) -> list[tuple[Array, Log]]:
    """Whole positions that fit a seat's views, each with a log that gives it those views."""
    rules = compiled.rules
    if overrides(type(rules), "resample"):
        dealt = (_resampled(compiled, views[-1], seat, rng) for _ in range(count))
        return [(data, Remembered.of(data, seat, views)) for data in dealt]
    is_forfeited = len(views) > 1 and rules.layout.view(views[-1]).forfeited
    worlds, found = _Filter(compiled, seat, rng).run(views[:-1] if is_forfeited else views), []
    for row in rng.choice(len(worlds.weights), count, p=worlds.weights / worlds.weights.sum()):
        data = worlds.positions[row].copy()
        if is_forfeited:
            single.forfeit.call(compiled.records, data)
        log: Log = worlds.firsts[row].tobytes(), worlds.moves[row].tolist()
        found.append((data, log))
    return found


def _resampled(compiled: CompiledRules, view: Array, seat: int, rng: np.random.Generator) -> Array:
    """The author deals the game's own fields, and the engine's are filled in here."""
    rules, data = compiled.rules, view.copy()
    state: Any = rules.layout.view(data)
    rules.resample(state, seat, rng)
    if not np.array_equal(rules._masked(data, seat), view):
        raise RulesError(f"{rules.title}: resample changes something that the seat can see")
    state.viewer, others = EMPTY, np.arange(rules.num_seats) != seat
    actions = state._heard_actions[seat]
    is_public = (actions != EMPTY) & rules._is_announced[actions]
    for heard in (state._heard_seats, state._heard_actions):
        heard[others, : is_public.sum()] = heard[seat, is_public]
    if hasattr(state, "_committed") and (mover := state.to_act) >= 0:
        for other in np.flatnonzero((others & ~state.finished)[:mover]):
            state.to_act, legal = other, list[int]()
            single.list_actions.call(compiled.records, data, _scratch(compiled)[0], legal)
            state._committed[other] = rng.choice(legal)
        state.to_act = mover
    return data
