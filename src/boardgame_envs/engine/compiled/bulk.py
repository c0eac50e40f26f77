"""Entry points that act on many games. `rows` says which; other inputs have one item a row."""

import numpy as np

from boardgame_envs.authoring.position import Position
from boardgame_envs.engine.compiled import arrays, moves
from boardgame_envs.engine.compiled.bundles import Bundle, finder
from boardgame_envs.engine.compiled.dice import below, weighted
from boardgame_envs.engine.compiled.entries import entry
from boardgame_envs.engine.compiled.hooks import as_position
from boardgame_envs.engine.compiled.kernel import kernel
from boardgame_envs.engine.compiled.layout import (
    CHANCE,
    GAME_OVER,
    ActionRows,
    Array,
    ByteRows,
    Caches,
    Doubles,
    Flags,
    FloatRows,
    Games,
    Ints,
    Masks,
    PlaneRows,
    Record,
    TableRows,
)
from boardgame_envs.engine.errors import RulesError

RESTART = -1
"""In place of an action: begin a new game."""
REFRESH = -2
"""In place of an action: take note of a position that was written from outside."""

_STATE_BYTES, _CACHE_BYTES = 384, 1728
"""How much of each is worth prefetching."""
_FINGERPRINT_BASE = 1_000_003
_FINGERPRINT_MODULUS = np.uint64(2**43 - 57)
_MOST_RESTARTS = 10_000
_NEVER_BEGINS = "the game keeps ending before its first decision"


@kernel
def play_on(
    game: Record,
    table: Record,
    state: Position,
    move: int,
    legal: Array,
    weights: Array,
    skip_forced: bool,
) -> None:
    """Apply a legal action, if any, then roll until a seat is to act or the game is over."""
    while True:
        if state.to_act == CHANCE:
            move = weighted(table.dice, weights, moves.weigh_outcomes(game, state, weights))
        elif move < 0:
            table.legal_count = moves.list_actions(game, state, legal)
            if not (skip_forced and table.legal_count == 1):
                break
            move = legal[0]
        moves.apply(game, state, move)
        mixed = table.fingerprint * _FINGERPRINT_BASE + move + 1
        table.fingerprint = np.uint64(mixed) % _FINGERPRINT_MODULUS
        move = REFRESH
    table.to_act, table.truncated = state.to_act, state.truncated


@kernel
def write_mask(legal: Array, count: int, out: Array) -> None:
    for position in range(count):
        out[np.uint16(legal[position])] = 1


@entry
def advance(
    games: Games,
    starts: ByteRows,
    tables: TableRows,
    states: ByteRows,
    legal: ActionRows,
    rewards: FloatRows,
    rows: Ints,
    actions: Ints,
    skip_forced: bool,
    weights: Doubles,
    paid: Doubles,
) -> None:
    for index in range(len(rows)):
        row, move = rows[index], actions[index]
        arrays.prefetch(states, rows[min(index + 4, len(rows) - 1)], _STATE_BYTES)
        table, state = tables[row], as_position(states[row])
        if move == RESTART:
            arrays.copy(starts[table.variant], states[row])
            arrays.zero(rewards[row])
            table.fingerprint = 0
        returns = state.returns
        for seat in range(len(returns)):
            paid[seat] = 0 if move == RESTART else returns[seat]
        play_on(games[table.variant], table, state, move, legal[row], weights, skip_forced)
        for seat in range(len(returns)):
            rewards[row, seat] = returns[seat] - paid[seat]


class Share(Bundle):
    """One thread's part of a batch: some rows of its tables, and scratch."""

    games: Games
    starts: ByteRows
    tables: TableRows
    states: ByteRows
    finals: ByteRows
    """Each game's last position, for as long as `has_ended` says that it has just ended."""
    has_ended: Flags
    legal: ActionRows
    caches: Caches
    weights: Doubles
    paid: Doubles


share_at = finder(Share)


@entry
def step_batch(
    address: int,
    actions: Ints,
    vectors: FloatRows,
    planes: PlaneRows,
    masks: Masks,
    seats: Ints,
    rewards: FloatRows,
    terminated: Flags,
    truncated: Flags,
) -> None:
    """All of a step for each game, while it is in the cache. `vectors` or `planes` is empty."""
    share = share_at(address)
    tables, states, legal, paid = share.tables, share.states, share.legal, share.paid
    arrays.zero(masks)
    for row in range(len(actions)):
        if states.shape[1] > _STATE_BYTES:  # The processor foresees shorter rows.
            arrays.prefetch(states, min(row + 2, len(actions) - 1), _STATE_BYTES)
        table, state, move = tables[row], as_position(states[row]), actions[row]
        game, returns = share.games[table.variant], state.returns
        for seat in range(len(returns)):
            paid[seat] = returns[seat]
        for restarts in range(_MOST_RESTARTS):
            if move == RESTART:
                arrays.copy(share.starts[table.variant], states[row])
            play_on(game, table, state, move, legal[row], share.weights, False)
            if restarts == 0:
                is_played, has_ended = move >= 0, move >= 0 and state.to_act == GAME_OVER
                for seat in range(rewards.shape[1]):
                    is_paid = is_played and seat < len(returns)
                    rewards[row, seat] = returns[seat] - paid[seat] if is_paid else 0
                share.has_ended[row], truncated[row] = has_ended, has_ended and state.truncated
                terminated[row] = has_ended and not state.truncated
                if has_ended:
                    arrays.copy(states[row], share.finals[row])
            if state.to_act != GAME_OVER:
                break
            move = RESTART  # Chance alone may end the next game too.
        else:
            raise RulesError(_NEVER_BEGINS)
        seats[row] = state.to_act
        write_mask(legal[row], table.legal_count, masks[row])
        if len(vectors):
            arrays.prefetch(share.caches, min(row + 1, len(actions) - 1), _CACHE_BYTES)
            moves.observe_vector(game, state, state.to_act, vectors[row], share.caches[row])
        else:
            moves.observe_planes(game, state, state.to_act, planes[row])


@entry
def first_illegal(tables: TableRows, legal: ActionRows, rows: Ints, actions: Ints) -> int:
    for index in range(len(rows)):
        row = rows[index]
        if not moves.is_among(actions[index], legal[row], tables[row].legal_count):
            return index
    return -1


@entry
def pick_at_random(tables: TableRows, legal: ActionRows, rows: Ints, out: Ints) -> None:
    for index in range(len(rows)):
        table = tables[rows[index]]
        out[index] = legal[rows[index], below(table.player_dice, table.legal_count)]


@entry
def write_masks(tables: TableRows, legal: ActionRows, rows: Ints, out: Masks) -> None:
    arrays.zero(out)
    for index in range(len(rows)):
        write_mask(legal[rows[index]], tables[rows[index]].legal_count, out[index])


@entry
def write_all_planes(
    games: Games, tables: TableRows, states: ByteRows, rows: Ints, seats: Ints, out: PlaneRows
) -> None:
    for index in range(len(rows)):
        game, state = games[tables[rows[index]].variant], as_position(states[rows[index]])
        moves.observe_planes(game, state, seats[index], out[index])


@entry
def write_all_vectors(
    games: Games,
    tables: TableRows,
    states: ByteRows,
    rows: Ints,
    seats: Ints,
    out: FloatRows,
    caches: Caches,
) -> None:
    for index in range(len(rows)):
        row, following = rows[index], rows[min(index + 1, len(rows) - 1)]
        arrays.prefetch(states, following, _STATE_BYTES)
        arrays.prefetch(caches, following, _CACHE_BYTES)
        game, state = games[tables[row].variant], as_position(states[row])
        moves.observe_vector(game, state, seats[index], out[index], caches[row])
