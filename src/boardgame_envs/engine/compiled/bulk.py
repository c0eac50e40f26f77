"""Entry points that act on many games. `rows` says which; other inputs have one item a row."""

from typing import Annotated, TypeAlias

import numpy as np

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import (
    ActionRows,
    ByteRows,
    Caches,
    Doubles,
    Flags,
    FloatRows,
    Games,
    IntRows,
    Ints,
    Masks,
    PlaneRows,
)
from boardgame_envs.compiler.structs import Struct, finder
from boardgame_envs.engine.compiled import moves
from boardgame_envs.engine.compiled.dice import below, weighted
from boardgame_envs.support.arrays import Array, Element, fields_of, record
from boardgame_envs.support.errors import RulesError

# In place of an action. None is a seat, an action, or a signal of another kind.
RESTART = -10
"""Begin a new game."""
WAIT = -11
"""Play no action, but roll any chance that is due."""
FORFEIT = -12
"""The seat to act has tried an illegal action, and loses."""

# In place of a player's number.
CALLER = -20
"""The caller decides for this seat."""
CALLER_HAS_LEFT = -21
"""All the caller's seats have finished, so the game need not go on."""
ENDED = -22

STATUS = record(
    ("dice", "i8", (4,)),
    ("fingerprint", "i8"),
    # `logged` counts the moves since the game began or, if it `is_placed`, since it was put here.
    ("logged", "i8"),
    *fields_of("i4", "variant to_act legal_count"),
    *fields_of("?", "truncated is_placed"),
    ("padding", "i2"),
)
"""What a batch keeps beside each position."""
Statuses: TypeAlias = Annotated[Array, STATUS, 1]

_STATE_BYTES, _CACHE_BYTES = 384, 1728
"""How much of each is worth prefetching."""
_FINGERPRINT_BASE = 1_000_003
_FINGERPRINT_MODULUS = np.uint64(2**43 - 57)
_MOST_RESTARTS = 10_000
_NEVER_BEGINS = "the game keeps ending before its first decision"


class BatchArrays(Struct):
    """A `StateBatch`, as compiled code sees it."""

    games: Games
    starts: ByteRows
    """These two have a row for each variant, and the next four a row for each game."""
    statuses: Statuses
    positions: ByteRows
    legal: ActionRows
    caches: Caches
    log: ActionRows
    """A column of moves for each of the first games. Rows that none has reached take no memory."""
    skips_forced: bool


batch_at = finder(BatchArrays)


@kernel
def game_of(batch: BatchArrays, row: int) -> Element:
    return batch.games[batch.statuses[row].variant]


@kernel
def legal_of(batch: BatchArrays, row: int) -> Array:
    legal: Array = batch.legal[row][: batch.statuses[row].legal_count]
    return legal


@kernel
def step_row(batch: BatchArrays, row: int, move: int, weights: Array) -> None:
    """Apply a legal action or a signal, then roll until a seat is to act or the game is over."""
    status, state, legal = batch.statuses[row], as_position(batch.positions[row]), batch.legal[row]
    game = batch.games[status.variant]
    if move == RESTART:
        arrays.copy(batch.starts[status.variant], batch.positions[row])
        status.fingerprint, status.logged, status.is_placed = 0, 0, False
    elif move == FORFEIT:
        moves.forfeit(game, state)
    while True:
        if state.to_act == CHANCE:
            move = weighted(status.dice, weights, moves.weigh_outcomes(game, state, weights))
        elif move < 0:
            status.legal_count = moves.list_actions(game, state, legal)
            if not (batch.skips_forced and status.legal_count == 1):
                break
            move = legal[0]
        moves.apply(game, state, move)
        if row < batch.log.shape[1] and status.logged < len(batch.log):
            batch.log[status.logged, row] = move
        status.logged += 1
        mixed = status.fingerprint * _FINGERPRINT_BASE + move + 1
        status.fingerprint = np.uint64(mixed) % _FINGERPRINT_MODULUS
        move = WAIT
    status.to_act, status.truncated = state.to_act, state.truncated


@kernel
def show_decision(batch: BatchArrays, row: int, data: Array, legal: Array) -> None:
    """Put a position in a row for a model to look at, with the legal actions already listed."""
    arrays.copy(data, batch.positions[row])
    arrays.copy(legal, batch.legal[row])
    status = batch.statuses[row]
    status.to_act, status.legal_count, status.logged = as_position(data).to_act, len(legal), 0


@kernel
def _write_mask(legal: Array, out: Array) -> None:
    for index in range(len(legal)):
        out[np.uint16(legal[index])] = 1


@entry
def step(address: int, rows: Ints, actions: Ints, weights: Doubles) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        arrays.prefetch(batch.positions, rows[min(index + 4, len(rows) - 1)], _STATE_BYTES)
        step_row(batch, rows[index], actions[index], weights)


@entry
def step_and_observe(
    address: int,
    start: int,
    stop: int,
    actions: Ints,
    weights: Doubles,
    paid: Doubles,
    finals: ByteRows,
    allowed: Masks,
    vectors: FloatRows,
    planes: PlaneRows,
    masks: Masks,
    seats: Ints,
    rewards: FloatRows,
    terminated: Flags,
    truncated: Flags,
) -> None:
    """All of `Batch.step` for each game, while it is in the cache. `vectors` or `planes` is empty.

    A game that ends is copied to `finals`, and begins again. `allowed` gets a copy of the masks.
    """
    batch = batch_at(address)
    positions = batch.positions
    arrays.zero(masks[start:stop])
    for row in range(start, stop):
        if positions.shape[1] > _STATE_BYTES:  # The processor foresees shorter rows.
            arrays.prefetch(positions, min(row + 2, stop - 1), _STATE_BYTES)
        state, move = as_position(positions[row]), actions[row]
        returns, is_played = state.returns, move >= 0
        for seat in range(len(returns)):
            paid[seat] = returns[seat]
        for restarts in range(_MOST_RESTARTS):
            step_row(batch, row, move, weights)
            if restarts == 0:
                for seat in range(rewards.shape[1]):
                    is_paid = is_played and seat < len(returns)
                    rewards[row, seat] = returns[seat] - paid[seat] if is_paid else 0
                has_ended = is_played and state.to_act == GAME_OVER
                truncated[row] = has_ended and state.truncated
                terminated[row] = has_ended and not state.truncated
                if has_ended:
                    arrays.copy(positions[row], finals[row])
            if state.to_act != GAME_OVER:
                break
            move = RESTART  # Chance alone may end the next game too.
        else:
            raise RulesError(_NEVER_BEGINS)
        game, seats[row] = game_of(batch, row), state.to_act
        _write_mask(legal_of(batch, row), masks[row])
        if len(vectors):
            arrays.prefetch(batch.caches, min(row + 1, stop - 1), _CACHE_BYTES)
            moves.observe_vector(game, state, state.to_act, vectors[row], batch.caches[row])
        else:
            moves.observe_planes(game, state, state.to_act, planes[row])
    arrays.copy(masks[start:stop], allowed[start:stop])


@entry
def are_allowed(allowed: Masks, actions: Ints) -> bool:
    """The threads wait while this runs, and it is far quicker than `first_illegal`."""
    are_all = True
    for row in range(len(actions)):
        action = np.uint64(actions[row])
        are_all &= bool(action < np.uint64(allowed.shape[1]) and allowed[row, action])
    return are_all


@entry
def find_movers(address: int, seating: IntRows, rows: Ints, out: Ints) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        row = rows[index]
        state, numbers = as_position(batch.positions[row]), seating[min(row, len(seating) - 1)]
        callers = playing = 0
        for seat in range(len(state.finished)):
            callers += numbers[seat] == CALLER
            playing += numbers[seat] == CALLER and not state.finished[seat]
        if callers and not playing:
            out[index] = CALLER_HAS_LEFT
        else:
            out[index] = ENDED if state.to_act == GAME_OVER else numbers[state.to_act]


@entry
def first_illegal(address: int, rows: Ints, actions: Ints) -> int:
    batch = batch_at(address)
    for index in range(len(rows)):
        if not moves.is_among(actions[index], legal_of(batch, rows[index])):
            return index
    return -1


@entry
def pick_at_random(address: int, rows: Ints, dice: IntRows, out: Ints) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        legal = legal_of(batch, rows[index])
        out[index] = legal[below(dice[rows[index]], len(legal))]


@entry
def pick_greedily(address: int, rows: Ints, out: Ints) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        row = rows[index]
        game, state = game_of(batch, row), as_position(batch.positions[row])
        out[index] = moves.greedy_action(game, state, batch.caches[row], legal_of(batch, row))


@entry
def write_masks(address: int, rows: Ints, out: Masks) -> None:
    batch = batch_at(address)
    arrays.zero(out)
    for index in range(len(rows)):
        _write_mask(legal_of(batch, rows[index]), out[index])


@entry
def write_all_planes(
    address: int, positions: ByteRows, rows: Ints, seats: Ints, out: PlaneRows
) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        game, state = game_of(batch, rows[index]), as_position(positions[rows[index]])
        moves.observe_planes(game, state, seats[index], out[index])


@entry
def write_all_vectors(
    address: int, positions: ByteRows, rows: Ints, seats: Ints, out: FloatRows
) -> None:
    batch = batch_at(address)
    for index in range(len(rows)):
        row, following = rows[index], rows[min(index + 1, len(rows) - 1)]
        arrays.prefetch(positions, following, _STATE_BYTES)
        arrays.prefetch(batch.caches, following, _CACHE_BYTES)
        game, state = game_of(batch, row), as_position(positions[row])
        moves.observe_vector(game, state, seats[index], out[index], batch.caches[row])
