"""One move of lookahead: play each action by the rules, and ask our network what comes of it.

What comes is the next real choice or the end, as a mean over the chance between.
"""

import math

from boardgame_envs.authoring.kernel import kernel
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.compiler import arrays
from boardgame_envs.compiler.entries import entry
from boardgame_envs.compiler.hooks import as_position
from boardgame_envs.compiler.signatures import (
    Actions,
    ByteRows,
    DoubleRows,
    Doubles,
    FloatRows,
    Floats,
    IntRows,
    Ints,
)
from boardgame_envs.compiler.structs import Struct, finder
from boardgame_envs.engine.compiled import moves
from boardgame_envs.engine.compiled.bulk import batch_at, game_of, legal_of
from boardgame_envs.engine.compiled.dice import WORD, next_word, weighted
from boardgame_envs.players.compiled.choices import spread_value
from boardgame_envs.players.compiled.network import Shapes, evaluate
from boardgame_envs.support.arrays import Array, Element

MOST_ROLLS = 8
"""In a row, over which a mean is taken. Later ones are drawn."""


class Lookahead(Struct):
    shapes: Shapes
    weights: Floats
    totals: Doubles
    """For each variant, as `spread_value` takes it."""
    most_actions: int
    """Of more legal actions than this, those are tried that the policy favours."""
    most_leaves: int
    """The positions valued for a decision, which its actions' outcomes share."""
    explores: bool
    """Whether those actions are drawn from the policy, and are not simply its best."""
    temperature: float
    """Of the softmax by which the actions' values are averaged. It must be above 0."""
    truncation_reward: float

    # Scratch.
    total: float
    dice: Ints
    line: ByteRows
    odds: DoubleRows
    """These two have a row for each roll."""
    legal: Actions
    vector: Floats
    logits: Floats
    scratch: Floats
    to_come: Doubles
    expected: Doubles


_lookahead_at = finder(Lookahead)


@kernel
def _uniform(dice: Array) -> float:
    return (next_word(dice) + 0.5) / (WORD + 1)


@kernel
def _ask(look: Lookahead, game: Element, state: Position, cache: Array, logits: Array) -> None:
    """Fill `to_come`, for each seat."""
    moves.observe_vector(game, state, state.to_act, look.vector, cache)
    values = evaluate(look.shapes[0], look.weights, look.vector, look.scratch, logits)
    spread_value(game, state, look.total, values, look.to_come)


@kernel
def _team_mean(game: Element, by_seat: Array, team: int) -> float:
    total = 0.0
    for seat in range(game.num_seats):
        total += by_seat[seat] * (game.team_of[seat] == team)
    return float(total / game.team_sizes[team])


@kernel
def _add_leaf(look: Lookahead, game: Element, state: Position, cache: Array, share: float) -> None:
    is_over = state.to_act == GAME_OVER
    if not is_over:
        _ask(look, game, state, cache, look.logits[:0])
    for seat in range(game.num_seats):
        final = state.returns[seat]
        if not is_over:
            final = _within(final + look.to_come[seat], game.lowest, game.highest)
        elif state.truncated and not state.finished[seat]:
            final += look.truncation_reward
        look.expected[seat] += share * (state.returns[seat] if state.finished[seat] else final)


@kernel
def _within(value: float, lowest: float, highest: float) -> float:
    """Squeezed into the range, and not cut off, so that a real win beats a sure one."""
    margin = 0.03 * (highest - lowest) if highest - lowest < math.inf else 0.0
    if margin and value > highest - margin:
        return highest - margin * margin / (value - highest + 2 * margin)
    if margin and value < lowest + margin:
        return lowest + margin * margin / (lowest - value + 2 * margin)
    return value


@kernel
def _expect(
    look: Lookahead, game: Element, cache: Array, roll: int, share: float, leaves: int
) -> None:
    """Add to `expected` a share of the returns from `line[roll]`, by valuing so many positions."""
    state, odds = as_position(look.line[roll]), look.odds[roll]
    while state.to_act != GAME_OVER:
        if state.to_act != CHANCE:
            if moves.list_actions(game, state, look.legal) > 1:
                break
            moves.apply(game, state, look.legal[0])
            continue
        count = moves.weigh_outcomes(game, state, odds)
        if leaves == 1 or roll == MOST_ROLLS:
            moves.apply(game, state, weighted(look.dice, odds, count))
            continue
        total, possible = 0.0, 0
        for outcome in range(count):
            total, possible = total + odds[outcome], possible + (odds[outcome] > 0)
        # Of too many outcomes, those count on which evenly spaced marks fall.
        passed = _uniform(look.dice)
        for outcome in range(count):
            before, chance = int(passed), odds[outcome] / total
            passed += chance * leaves
            if possible > leaves:
                chance = (int(passed) - before) / leaves
            if chance > 0:
                arrays.copy(look.line[roll], look.line[roll + 1])
                moves.apply(game, as_position(look.line[roll + 1]), outcome)
                _expect(look, game, cache, roll + 1, share * chance, max(1, leaves // possible))
        return
    _add_leaf(look, game, state, cache, share)


@kernel
def _play(look: Lookahead, game: Element, data: Array, action: int) -> Position:
    arrays.copy(data, look.line[0])
    moves.apply(game, as_position(look.line[0]), action)
    return as_position(look.line[0])


@kernel
def _rank_actions(look: Lookahead, game: Element, data: Array, legal: Array, dice: Array) -> None:
    """Change the logits, so that an action that ends the game well is always among the best."""
    team = game.team_of[as_position(data).to_act]
    hoped = _team_mean(game, as_position(data).returns, team) + _team_mean(game, look.to_come, team)
    hoped = _within(hoped, game.lowest, game.highest)
    for action in legal:
        after = _play(look, game, data, action)
        if look.explores:
            look.logits[action] -= math.log(-math.log(_uniform(dice)))
        if after.to_act == GAME_OVER and _team_mean(game, after.returns, team) >= hoped:
            look.logits[action] = math.inf


@kernel
def _take_best(look: Lookahead, legal: Array, scores: Array) -> int:
    """Of the actions that have no score yet."""
    best = -1
    for action in legal:
        if scores[action] == -math.inf and (best < 0 or look.logits[action] > look.logits[best]):
            best = action
    return best


@entry
def look_ahead(
    address: int,
    batch_address: int,
    rows: Ints,
    dice: IntRows,
    scores: FloatRows,
    guessed: DoubleRows,
    found: DoubleRows,
) -> None:
    """`scores` gets each action's reward to come for the team to act, and must start at -inf.

    The last two get each seat's reward to come: by the network alone, and after the better actions.
    """
    look, batch = _lookahead_at(address), batch_at(batch_address)
    for index in range(len(rows)):
        row = rows[index]
        game, data, legal = game_of(batch, row), batch.positions[row], legal_of(batch, row)
        state, cache, best, total = as_position(data), batch.caches[row], -math.inf, 0.0
        look.total, team = look.totals[batch.statuses[row].variant], game.team_of[state.to_act]
        _ask(look, game, state, cache, look.logits)
        arrays.copy(look.to_come[: game.num_seats], guessed[index])
        count = min(len(legal), look.most_actions)
        if count < len(legal):
            _rank_actions(look, game, data, legal, dice[row])
        for tried in range(count):
            action = _take_best(look, legal, scores[index]) if count < len(legal) else legal[tried]
            arrays.copy(dice[row], look.dice)  # The same luck for all, so that it cancels.
            arrays.zero(look.expected)
            _play(look, game, data, action)
            _expect(look, game, cache, 0, 1.0, max(1, look.most_leaves // count))
            for seat in range(game.num_seats):
                look.expected[seat] -= state.returns[seat]
            score = scores[index, action] = _team_mean(game, look.expected, team)
            if score > best:
                total, best = total * math.exp((best - score) / look.temperature), score
            weight = math.exp((score - best) / look.temperature)
            total += weight
            for seat in range(game.num_seats):
                found[index, seat] += weight / total * (look.expected[seat] - found[index, seat])
        arrays.copy(look.dice, dice[row])
