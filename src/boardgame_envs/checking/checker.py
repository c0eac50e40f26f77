"""`check_game`: many games, played compiled and in plain Python side by side."""

import contextlib
import dataclasses
import difflib
import inspect
import json
import os
import traceback
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from boardgame_envs import authoring, engine, support
from boardgame_envs.authoring.derived import dicts
from boardgame_envs.authoring.introspection import overrides, seat_range
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.checking import traces
from boardgame_envs.checking.limits import outside_limits
from boardgame_envs.checking.secrets import NO_SECRETS, Secrets, SecretsChecker
from boardgame_envs.checking.symmetries import broken_symmetry
from boardgame_envs.compiler import faults, hooks
from boardgame_envs.compiler.entries import Entry
from boardgame_envs.compiler.sources import Sources, names_in
from boardgame_envs.engine.compiled import single
from boardgame_envs.engine.game import OBSERVATIONS, Game, State
from boardgame_envs.engine.knowledge import SamplingError
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import load_player
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import BoardgameError, OptionError, RulesError, brief
from boardgame_envs.support.progress import progress_bar
from boardgame_envs.support.validation import check_seed, whole_number

_MOST_POSITIONS = 20_000
"""No further game is begun after this many, nor does one go on for more."""
_RULES_IN_PYTHON, _ALL_IN_PYTHON = 2000, 40
"""How many positions plain Python repeats: for the rules, and for the slower rest."""
_TURNED_EVERY = 7
_LONGEST_GAME = 200_000
_LONGEST_POSITION = 1500
_SET_UPS, _PREPARATIONS = 32, 8
_SKILLED_POSITIONS = 2000
"""As `_MOST_POSITIONS`, for the games of `greedy` and for those of the search."""
_SIMULATIONS, _MOST_PLAYOUT_MOVES = 50, 5_000_000
_MOST_REPLAYED_MOVES = 4000
"""Without `resample`, a search begins each decision by going over the game so far."""
_WHY_THEY_PART = (
    "In Python, NumPy's bools add up to True and its small ints wrap, so put int(...) round "
    "items of arrays; and randomness must be a chance step"
)
_NOT_THEIRS = (
    os.path.dirname(__file__),
    contextlib.__file__,
    *(os.path.dirname(str(module.__file__)) for module in (np, authoring, engine, support)),
)


@dataclass
class Report:
    """What was checked."""

    game: str
    seats: int
    games: int = 0
    positions: int = 0
    in_python: int = 0
    """The positions that plain Python played too."""
    truncated: int = 0
    """The games that reached `max_moves`."""
    skilled_games: int = 0
    """Further games, in which `greedy` or a search chose the moves."""
    unused_actions: list[str] = dataclasses.field(default_factory=list, repr=False)
    secrets: Secrets | None = dataclasses.field(default=None, repr=False)

    def summary(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def __str__(self) -> str:
        never = brief(self.unused_actions)
        unused = f"\nNever legal in the random games: {never}." if self.unused_actions else ""
        return (
            f"{self.game}, with {self.seats} seats, passed: {self.games:,} random games and "
            f"{self.positions:,} positions, {self.in_python:,} of them in plain Python too. "
            f"{self.truncated:,} games reached max_moves. In {self.skilled_games:,} more games, "
            f"greedy or a search chose the moves.{unused}\n{self.secrets or NO_SECRETS}"
        )


def check_game(game: Game | str, games: int = 200, seed: int = 0, **options: Any) -> Report:
    """Raises `RulesError`, naming the mistake and the position. It also fills the compile cache."""
    game = game.with_options(**options) if isinstance(game, Game) else Game(game, **options)
    games, rng = whole_number("games", games, 1, None), np.random.default_rng(check_seed(seed))
    checker = _Checker(game, rng)
    _refuse_misspelt_members(game)
    _refuse_random_starts(game)
    report = checker.play(games, _MOST_POSITIONS)
    if report.truncated == report.games and not _ever_finishes(game):
        longest = min(game.rules.max_moves, _LONGEST_GAME)
        checker.fail(
            f"random play never finishes: every game was cut off, at {longest:,} moves. "
            "End a game with self.win, or with to_act = bg.GAME_OVER"
        )
    report.skilled_games = _play_with_skill(game, report, rng, checker.secrets)
    report.secrets = checker.secrets.found() if checker.secrets else None
    if option := game.listing.declared.seats_option:
        for seats in set(seat_range(type(game.rules))) - {report.seats}:
            with contextlib.suppress(OptionError):  # Other options may rule this count out.
                _Checker(game.with_options(**{option: seats}), rng).play(
                    1 + games // 20, _MOST_POSITIONS
                )
    return report


def _play_with_skill(
    game: Game, report: Report, rng: np.random.Generator, secrets: SecretsChecker | None
) -> int:
    """Good play reaches what random play never does, such as a high score."""
    each_decision = _SIMULATIONS * report.positions // report.games
    searched = min(_SKILLED_POSITIONS, _MOST_PLAYOUT_MOVES // each_decision)
    if secrets and secrets.sampling == "replay":
        searched = min(searched, _MOST_REPLAYED_MOVES * report.games // report.positions)
    budgets = {} if secrets and not secrets.sampling else {f"mcts:{_SIMULATIONS}": searched}
    if game.has_greedy:
        budgets = {"greedy": _SKILLED_POSITIONS} | budgets
    played, seats = 0, range(len(game.agents))
    for name, positions in budgets.items():
        player = load_player(name, game, int(rng.integers(2**31)))
        # Every seat plays well, and then each team in turn against random play.
        seatings = [
            [player if seat in team else None for seat in seats] for team in (seats, *game.teams)
        ]
        games = max(len(seatings), report.games // 10)
        checker = _Checker(game, rng, seatings, secrets)
        try:
            played += checker.play(games, max(1, positions)).games
        except SamplingError:
            assert secrets
            secrets.sampling = None
    return played


def _refuse_random_starts(game: Game) -> None:
    game.require_one_set_up(_SET_UPS)
    with warnings.catch_warnings(action="ignore"):  # Those about the options have been given.
        prepared = (Game(game.listing, **game.options).rules for _ in range(_PREPARATIONS))
        if len({Sources([vars(rules)]).digest for rules in prepared}) > 1:
            raise RulesError(
                f"{game.id}: prepare or set_up gives another game at each call. Whatever is "
                "random must be a chance step"
            )


def _ever_finishes(game: Game) -> bool:
    """More games, and longer ones, than there is time to inspect."""
    batch = StateBatch([game], 256, 0)
    batch.restart(rows := batch.rows)
    for _ in range(_LONGEST_GAME):
        over = batch.is_over(rows)
        if any(batch.position(row)._moves < game.rules.max_moves for row in rows[over]):
            return True
        if not len(rows := rows[~over]):
            break
        batch.step(rows, batch.random_actions(rows, batch.player_dice))
    return False


def _refuse_misspelt_members(game: Game) -> None:
    """One that nothing uses, and whose name is nearly that of a member left at its default."""
    cls = type(game.rules)
    unused = set(dir(cls)) - set(dir(Rules)) - game.compiled.names_used - set(game.options)
    functions = inspect.getmembers(cls, inspect.isfunction)
    unused -= {name for _, function in functions for name in names_in(function.__code__)}
    defaults = [
        name
        for name in dir(Rules)
        if name[0] != "_"
        and inspect.getattr_static(cls, name) is inspect.getattr_static(Rules, name)
    ]
    for name in sorted(name for name in unused if name[0] != "_"):
        if meant := difflib.get_close_matches(name, defaults, n=1, cutoff=0.85):
            raise RulesError(f"nothing uses {cls.__name__}.{name}; did you mean {meant[0]!r}?")


class _Checker:
    """Games take turns among `seatings`. A seat with no player moves at random."""

    def __init__(
        self,
        game: Game,
        rng: np.random.Generator,
        seatings: Sequence[Sequence[BulkPlayer | None]] = (),
        secrets: SecretsChecker | None = None,
    ) -> None:
        self.game, self.rules, self._rng = game, game.rules, rng
        self._seatings = seatings or [[None] * len(game.agents)]
        self._spaces = {kind: game.observation_space(kind) for kind in OBSERVATIONS}
        self._cache = np.zeros(game.rules.cache_shape, np.int16)
        self._never_legal = set(range(game.num_actions))
        self._report = Report(game.id, len(game.agents))
        self._in_python = self._is_thorough = False
        self.secrets = secrets or (SecretsChecker(game, rng) if game.has_secrets else None)
        game.compile()
        self.state = game.new_state()
        self.moves: list[int] = []

    def fail(self, mistake: str) -> NoReturn:
        try:
            position = json.dumps(self.state.to_dict())[:_LONGEST_POSITION]
        except Exception:  # It is the position itself that is broken.
            position = "that cannot be written"
        last = ", ".join(["..."] * (len(self.moves) > 30) + list(map(str, self.moves[-30:])))
        raise RulesError(
            f"{self.game!r}: {mistake}.\nAfter the moves [{last}], in the position {position}"
        ) from None

    def play(self, games: int, most_positions: int) -> Report:
        report = self._report
        numbers = progress_bar(
            games, "Checking |{bar}| {n} games", is_wanted=None, iterable=range(games), delay=1
        )
        for _ in numbers:
            if report.positions >= most_positions:
                break
            self.state, self.moves = self.game.new_state(), []
            if self.state.is_over:
                self.fail("the game is over before its first move")
            while (move := self._inspect()) is not None and len(self.moves) < most_positions:
                self._apply(move)
            report.games += 1
            is_cut_off = self.state.truncated and len(self.moves) >= self.rules.max_moves
            report.truncated += is_cut_off or not self.state.is_over
        report.unused_actions = [self.game.action_name(a) for a in sorted(self._never_legal)]
        return report

    def _inspect(self) -> int | None:
        """Check the position, and pick a move."""
        state, report = self.state, self._report
        report.positions += 1
        # Besides the opening: every twentieth ending, and a position now and then.
        is_sampled = report.games % 20 == 0 if state.is_over else report.positions % 500 == 0
        self._in_python = is_thorough = is_sampled or report.positions <= _ALL_IN_PYTHON
        self._check_fields()
        seats = len(self.game.agents)
        for seat in range(seats) if is_thorough else [report.positions % seats]:
            self._check_observations(seat, is_thorough)
        legal = self._legal_actions(is_thorough) if state.current_player >= 0 else []
        if self.secrets:
            self.secrets.check_position(state, is_thorough, self._blaming)
        self._in_python |= report.positions <= _RULES_IN_PYTHON
        report.in_python += self._in_python
        move = None
        if state.current_player == CHANCE:
            weights = self._odds()
            move = int(self._rng.choice(len(weights), p=weights / weights.sum()))
        elif legal:
            move = self._choose(legal)
        self._is_thorough = is_thorough
        # Only training by search turns the board, and that is not for a game with secrets.
        is_turned = self.rules.symmetries and not self.secrets
        if is_turned and (is_thorough or report.positions % _TURNED_EVERY == 0):
            with self._blaming("turning the board"):
                problem = broken_symmetry(state)
            if problem:
                self.fail(problem)
        if is_thorough:
            self._check_words()
        return move

    def _choose(self, legal: list[int]) -> int:
        seating = self._seatings[self._report.games % len(self._seatings)]
        if player := seating[self.state.current_player]:
            with self._blaming(f"looking ahead as {player.name}"):
                return player.act(self.state)
        return legal[self._rng.integers(len(legal))]

    def _run(self, what: str, entry: Entry, *given: Any, moves: bool = False) -> tuple[Any, ...]:
        """What an entry point returns, the position after it, and then its other arguments."""

        def attempt(function: Any, data: Array, records: Array) -> tuple[Any, ...]:
            copies = [
                each.copy() if isinstance(each, np.ndarray | list) else each for each in given
            ]
            with np.errstate(all="ignore"):
                return function(records, data, *copies), data, *copies

        data, records = self.state.data, self.game.records
        with self._blaming(what):
            plain = attempt(entry.function, data.copy(), records) if self._in_python else None
            try:
                compiled = attempt(entry.call, data.copy(), records)
            except RulesError:
                attempt(entry.function, data.copy(), records)  # Its error has the values too.
                raise
        if not moves and compiled[1].tobytes() != self.state.data.tobytes():
            self.fail(f"{what} changes the position, which only a move may")
        if plain and (difference := self._difference(compiled, plain)):
            traced = hooks.CompiledRules(self.game.id, self.rules, is_traced=True)
            ours = traces.of_compiled(lambda d: attempt(entry.call, d, traced.records), data.copy())
            followed = {function.__code__ for function in traced.authors_functions}
            theirs = traces.of_python(
                lambda d: attempt(entry.function, d, records), data.copy(), followed
            )
            found = f"compiled code and plain Python disagree on {what}: {difference}"
            parts = (found, traces.first_parting(ours, theirs), _WHY_THEY_PART)
            self.fail(". ".join(filter(None, parts)))
        return compiled

    @contextlib.contextmanager
    def _blaming(self, what: str) -> Iterator[None]:
        try:
            yield
        except SamplingError:  # It is no mistake of the game's.
            raise
        except Exception as error:
            if isinstance(error, RulesError):
                self.fail(f"{what}: {str(error).replace(faults.SEE_CHECK_GAME, '')}")
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [f for f in frames if not f.filename.startswith(_NOT_THEIRS)]
            line = f", at {theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else ""
            self.fail(f"{what} raises {faults.describe(type(error), str(error))}{line}")

    def _difference(self, compiled: tuple[Any, ...], plain: tuple[Any, ...]) -> str | None:
        if compiled[1].tobytes() != plain[1].tobytes():
            views = [self.rules.layout.view(each[1]) for each in (compiled, plain)]
            fields = (dicts.write_position(self.rules.layout, view) for view in views)
            if found := next(_differences("", *fields), None):
                return found
        if compiled[0] != plain[0]:
            return f"it gives {compiled[0]} against {plain[0]}"
        if np.array_equal(compiled[2], plain[2]):
            return None
        return next(_differences("item", compiled[2].tolist(), plain[2].tolist()), None)

    def _legal_actions(self, is_thorough: bool) -> list[int]:
        self._in_python |= self._report.positions <= _RULES_IN_PYTHON
        scratch = np.zeros(self.game.num_actions, np.int16)
        count, _, listed, _ = self._run("the legal actions", single.list_actions, scratch, [])
        legal: list[int] = listed[:count].tolist()
        self._never_legal -= set(legal)
        if self.game.has_greedy:
            self._in_python = is_thorough
            action = self._run("greedy_action", single.ask_greedy, self._cache)[0]
            if action not in legal:
                self.fail(f"greedy_action gives {action}, which is not legal")
        return legal

    def _odds(self) -> Array:
        scratch = np.zeros(self.rules.num_outcomes)
        count, _, weights = self._run("chance_weights", single.weigh_outcomes, scratch)
        return np.asarray(weights[:count])

    def _apply(self, move: int) -> None:
        before, game = self.state.position, self.game
        is_chance = self.state.current_player == CHANCE
        what = f"outcome {move}" if is_chance else f"action {move} ({game.action_name(move)})"
        scratch = np.zeros(game.num_actions, np.int16), np.zeros(self.rules.num_outcomes)
        data = self._run(what, single.apply_move, move, *scratch, moves=True)[1]
        after = State(game, data, (self.state.log, (move,)))
        if self._is_thorough:
            with self._blaming(f"the text of {what}"):
                self.state.describe(move)
                if not is_chance:
                    self.rules.place_of(before, move)
        if self.secrets:
            self.secrets.check_move(self.state, move, after, self._is_thorough, self._blaming)
        self.state = after
        self.moves.append(move)
        if not after.position.finished[before.finished].all():
            self.fail(f"{what} brings back a seat that had finished")
        if (after.position.returns != before.returns)[before.finished].any():
            self.fail(f"{what} pays a seat that had finished")

    def _check_fields(self) -> None:
        position = self.state.position
        if not CHANCE - 1 <= position.to_act < len(self.game.agents):
            self.fail(f"to_act is {position.to_act}, which is no seat, CHANCE or GAME_OVER")
        if position.to_act >= 0 and position.finished[position.to_act]:
            self.fail(f"seat {position.to_act} is to act, but has finished")
        if not np.isfinite(position.returns).all():
            self.fail(f"the returns are {position.returns.tolist()}, which is not finite")
        lowest, highest = self.rules.return_range
        if position.returns.min() < lowest or position.returns.max() > highest:
            self.fail(f"the returns are {position.returns.tolist()}, outside return_range")
        is_over = position.to_act == GAME_OVER
        if self.rules.zero_sum and is_over and abs(position.returns.sum()) > 1e-9:
            self.fail(f"the returns are {position.returns.tolist()}, though zero_sum is set")
        with self._blaming("reading a field"):
            problem = next(outside_limits(self.rules, self.rules.layout, position), None)
        if problem:
            self.fail(problem)

    def _check_observations(self, seat: int, is_thorough: bool) -> None:
        for kind, space in self._spaces.items():
            # A derived observation is the engine's work, and very slow as Python.
            is_theirs = overrides(type(self.rules), f"observe_{kind}")
            if not (is_theirs or is_thorough):
                continue
            self._in_python = is_thorough and is_theirs
            blank, what = np.zeros(space.shape, space.dtype), f"the {kind} of seat {seat}"
            if kind == "vector":
                seen = self._run(what, single.write_vector, blank, seat, self._cache)[2]
            else:
                seen = self._run(what, single.write_planes, blank, seat)[2]
            if not (is_inside := (seen >= space.low) & (seen <= space.high)).all():
                index = tuple(np.argwhere(~is_inside)[0])
                self.fail(
                    f"an observation is outside its space: in {what}, "
                    f"{self.game.observation_names(kind)[index[-1]]} is {seen[index]}, "
                    f"and not from {space.low[index]} to {space.high[index]}"
                )

    def _check_words(self) -> None:
        state = self.state
        with self._blaming("the position's text"):
            str(state)
        with self._blaming("the position's dict"):
            try:
                again = self.game.state_from_dict(json.loads(json.dumps(state.to_dict())))
            except BoardgameError as error:
                raise RulesError(f"it cannot be read back: {error}") from None
        if again.to_dict() != state.to_dict() or again.current_player != state.current_player:
            self.fail("the position's dict is read back as another position")


def _differences(path: str, first: Any, second: Any) -> Iterator[str]:
    if isinstance(first, dict):
        for key in first:
            yield from _differences(f"{path}.{key}".lstrip("."), first[key], second[key])
    elif isinstance(first, list):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from _differences(f"{path}[{index}]", *pair)
    # Floats may differ in their last digits.
    elif first != second and not (
        isinstance(first, float) and np.isclose(first, second, atol=1e-6, equal_nan=True)
    ):
        yield f"{path} is {first} against {second}"
