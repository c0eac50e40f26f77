"""A game under one set of options, and its positions."""

import functools
import hashlib
import operator
import struct
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.events import Event, in_words
from boardgame_envs.authoring.introspection import declared_options, overrides
from boardgame_envs.authoring.layout import HEADER, KEY_START
from boardgame_envs.authoring.options import read_options
from boardgame_envs.authoring.registry import Listing
from boardgame_envs.authoring.seats import CHANCE, EMPTY, GAME_OVER
from boardgame_envs.authoring.secrets import ENGINES_FIELDS, heard_between
from boardgame_envs.authoring.teams import Teams
from boardgame_envs.compiler import entries
from boardgame_envs.compiler.hooks import CompiledRules
from boardgame_envs.compiler.sources import is_ours
from boardgame_envs.engine import digests, pickling
from boardgame_envs.engine.compiled import single
from boardgame_envs.engine.knowledge import sample_positions, views_had
from boardgame_envs.engine.log import Log, Remembered, flattened, read_log
from boardgame_envs.engine.parsing import read_action
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import (
    BoardError,
    IllegalActionError,
    OptionError,
    RulesError,
    brief,
    printable,
    unknown,
)
from boardgame_envs.support.untrusted import JsonValue
from boardgame_envs.support.validation import check_seed, one_of, whole_number

OBSERVATIONS = ("planes", "vector")
_TO_ACT, _RETURNS_START = struct.Struct("q"), HEADER.members["returns"].offset


class Game:
    """The rules and options of a game. It never changes; positions are `State`s."""

    def __init__(self, name: str | Listing, /, **options: Any) -> None:
        self.listing = listing = name if isinstance(name, Listing) else registry.find(name)
        self.name, self.version, self.id = listing.name, listing.version, listing.id
        self.rules = rules = listing.rules_type()(**options)
        self.agents = rules.agents
        self.teams = Teams(rules.teams)
        self.has_greedy = overrides(type(rules), "greedy_action")
        self.has_secrets = rules.has_secrets
        self.num_actions = rules.num_actions
        self.num_moves = max(rules.num_actions, rules.num_outcomes)
        self.plane_shape = (*rules.plane_grid, len(rules.plane_highs))
        self.vector_size = len(rules.vector_names)
        self._returns = slice(_RETURNS_START, _RETURNS_START + 8 * rules.num_seats)
        # Copying an array is quicker than making one.
        self._no_mask = np.zeros(rules.num_actions, np.int8)
        self._no_planes = np.zeros(self.plane_shape, np.uint8)
        self._heard = [name for name in ENGINES_FIELDS if name in rules.layout.members]
        """The fields that the engine adds to a game with secrets."""
        self.first_log = rules.start.tobytes()
        # Scratch space for entry points that keep the GIL.
        self._legal = np.empty(rules.num_actions, np.int16)
        self._weights = np.empty(rules.num_outcomes)

    @functools.cached_property
    def compiled(self) -> CompiledRules:
        self.require_one_set_up(attempts=2)
        entries.compile_ahead(str(single.__package__))
        compiled = CompiledRules(self.id, self.rules)
        entries.load_package(str(single.__package__))
        # Threads that race here must agree, since each goes on to use addresses in its own.
        first: CompiledRules = vars(self).setdefault("_first_compiled", compiled)
        return first

    def require_one_set_up(self, attempts: int) -> None:
        for _ in range(attempts):
            if self.rules._first_position().tobytes() != self.first_log:
                raise RulesError(
                    f"{self.id}: set_up gives another position at each call, but is called only "
                    "once for all games. Deal by chance steps: leave to_act as bg.CHANCE"
                )

    @functools.cached_property
    def records(self) -> Array:
        """What entry points take as `games`."""
        return self.compiled.records

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest of the code that the game's author wrote."""
        return digests.of_authors_code(self.rules)

    @functools.cached_property
    def _play_digest(self) -> str:
        return digests.of_play(self.compiled)

    @property
    def return_range(self) -> tuple[float, float]:
        """As the rules declare it, or -1 to 1 if only `win` ever pays."""
        return self.compiled.return_range

    def compile(self) -> None:
        """Leave nothing to be compiled later, such as by each of several workers."""
        packages = entries.imported_packages()
        entries.compile_ahead(packages[0])
        _ = self.compiled
        for package in reversed(packages):
            entries.load_package(package)

    @property
    def options(self) -> dict[str, Any]:
        """Every option's value, with one that was read from a file as its text."""
        return dict(self.rules.options)

    def with_options(self, /, **changes: Any) -> "Game":
        options = self.options
        for name in self.listing.declared.with_presets:
            if changes.get(name, options[name]) != options[name]:
                raise OptionError(
                    f"a Game already has its {name}: give the game's name in its place"
                )
        return Game(self.listing, **options | changes) if changes else self

    def action_name(self, action: int) -> str:
        return self.rules.action_names[as_move(action, self.num_actions)]

    def parse_action(self, name: str) -> int:
        """The one action that some text names, by its name or its id, legal now or not."""
        return read_action(name, self.rules.action_names, range(self.num_actions))

    def options_set(self) -> dict[str, Any]:
        """Those that are not what they would be by default, under this game's presets."""
        options, declared = self.options, declared_options(type(self.rules))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            defaults = read_options(declared, {})
            presets = {name: options[name] for name in declared.with_presets}
            implied = read_options(declared, presets)
        return {k: v for k, v in options.items() if v != (defaults if k in presets else implied)[k]}

    def rules_text(self) -> str:
        """The rules in words, under this game's options. Each paragraph is one line."""
        return self.rules.rules_text()

    def observation_space(self, kind: str = "planes") -> spaces.Box:
        if one_of("observation", kind, OBSERVATIONS) == "vector":
            return spaces.Box(-1.0, 1.0, (self.vector_size,), np.float32)
        highs = np.array(list(self.rules.plane_highs.values()), np.uint8)
        return spaces.Box(0, np.tile(highs, (*self.rules.plane_grid, 1)), dtype=np.uint8)

    def observation_names(self, kind: str = "planes") -> tuple[str, ...]:
        """A name for each feature of the vector, or for each plane."""
        is_vector = one_of("observation", kind, OBSERVATIONS) == "vector"
        return tuple(self.rules.vector_names if is_vector else self.rules.plane_highs)

    def new_state(self) -> "State":
        return State(self, self.rules.start.copy(), self.first_log)

    def state_from_dict(self, position: Mapping[str, Any]) -> "State":
        """The state that `State.to_dict` describes. An impossible one raises a ValueError."""
        return self.read_state(JsonValue(position, "position"))

    @functools.cached_property
    def _position_keys(self) -> list[str]:
        return [*self.new_state().to_dict(), "forfeited"]

    def read_state(self, position: JsonValue) -> "State":
        data = self.rules.start.copy()
        position.allow_only(self._position_keys)
        self.rules.read_position(position, self.rules.layout.view(data))
        state = State(self, data)
        for name in self._heard:
            if not position.get(name).is_null:
                self.rules.read_field(state.position, name, position[name])
        if "_committed" in self._heard and not state.is_over:
            position.get("_committed").require(
                _are_choices_possible(state),
                "must have a legal action for each seat that has chosen before to_act, and -1 for "
                "the rest",
            )
        forfeited = position.get("forfeited")
        if not forfeited.is_null and forfeited.boolean() and not state.position.forfeited:
            forfeited.require(state.current_player >= 0, "needs a seat that was to act")
            state.forfeit()
        return state

    def stamp(self) -> dict[str, Any]:
        """How a stored file names this game."""
        return {"game": self.name, "version": self.version, "options": self.options}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return False
        if (self.id, self.rules.options) != (other.id, other.rules.options):
            return False
        # A notebook may have defined the class again, or changed a constant that it reads.
        is_fixed = type(self.rules) is type(other.rules) and is_ours(type(self.rules))
        return self is other or is_fixed or self._play_digest == other._play_digest

    def __hash__(self) -> int:
        return hash((self.id, *self.rules.options.values()))

    @functools.cached_property
    def _packed_listing(self) -> bytes:
        return pickling.pack(self.listing)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_game, (self._packed_listing, tuple(self.options.items()))

    def __deepcopy__(self, _: object) -> "Game":
        return self

    def __repr__(self) -> str:
        changed = [f"{key}={brief(value)}" for key, value in self.options_set().items()]
        is_newest = self.version >= max(registry.versions_of(self.name), default=0)
        return f"load_game({', '.join([repr(self.name if is_newest else self.id), *changed])})"


def load_game(name: str, /, **options: Any) -> Game:
    """A registered game, with any of its options. A name without a version means the newest."""
    return Game(name, **options)


def require_game(game: object) -> Game:
    if not isinstance(game, Game):
        raise OptionError(f"expected a Game, such as load_game() gives, not {brief(game)}")
    return game


def read_game(stamp: JsonValue) -> Game:
    """The game that a stored file names. Nothing in it is imported, or opened as a path."""
    name, version = stamp["game"].text(), stamp["version"].integer(0, 2**31)
    listing = registry.versions_of(name).get(version)
    if listing is None or listing.name != name:
        stamp.refuse(
            f"is for the game {brief(f'{name}-v{version}')}, which is not registered: import the "
            "code that defines it (the command takes --import FILE), or upgrade to a newer package"
        )
    options = stamp["options"]
    for option in listing.declared.loaded:
        is_text = "\n" in options[option].text()
        options[option].require(is_text, "must be the text itself, not a name")
    try:
        return Game(listing, **options.mapping())
    except (OptionError, BoardError) as error:
        options.refuse(f"cannot be played: {error}")


@functools.lru_cache(maxsize=8)
def _unpickle_game(listing: bytes, options: tuple[tuple[str, Any], ...]) -> Game:
    """Cached, since every pickled State brings its game along."""
    return Game(pickling.unpack(listing), **dict(options))


def as_move(value: Any, limit: int) -> int:
    """`value` as an int below `limit`. NumPy integers will do; floats and bools will not."""
    try:
        if isinstance(value, bool | np.bool_):
            raise TypeError
        move = operator.index(value)
    except TypeError:
        raise IllegalActionError(f"an action must be one integer, not {brief(value)}") from None
    if not 0 <= move < limit:
        raise IllegalActionError(f"action {brief(move)} is out of range: 0 to {limit - 1}")
    return move


class BaseState(RichDisplay):
    """What can be read of a whole position, and of a seat's view of one."""

    __slots__ = ("_cache", "_position", "_returns", "current_player", "data", "game", "log")

    def __init__(self, game: Game, data: Array, log: Log | None = None) -> None:
        self.game = game
        self.data = data
        self.log: Log = log or data.tobytes()
        self.current_player: int = _TO_ACT.unpack_from(data, KEY_START)[0]  # type: ignore[arg-type]
        """A seat, `CHANCE` or `GAME_OVER`."""
        self._cache: Array | None = None
        self._position: Any = None
        self._returns: Any = None

    @property
    def position(self) -> Any:
        """A live view, of the game's own `Position` class."""
        if self._position is None:
            self._position = self.game.rules.layout.view(self.data)
        return self._position

    @property
    def is_over(self) -> bool:
        return self.current_player == GAME_OVER

    @property
    def truncated(self) -> bool:
        """Whether the game ran out of rounds or moves."""
        return bool(self.position.truncated)

    @property
    def returns(self) -> list[float]:
        """Each seat's reward so far."""
        if self._returns is None:
            self._returns = self.data.data[self.game._returns].cast("d")
        returns: list[float] = self._returns.tolist()
        return returns

    @property
    def finished(self) -> list[bool]:
        """For each seat, whether it left the game before its end."""
        finished: list[bool] = self.position.finished.tolist()
        return finished

    def legal_actions(self) -> list[int]:
        """Sorted, and empty unless a seat is to act."""
        game = self.game
        actions: list[int] = []
        single.list_actions.unchecked(game.records, self.data, game._legal, actions)
        return actions

    def action_mask(self) -> Array:
        """An int8 for each action: 1 if it is legal."""
        game = self.game
        mask = game._no_mask.copy()
        single.write_mask.unchecked(game.records, self.data, mask, game._legal)
        return mask

    def observe(self, seat: int, kind: str = "planes") -> Array:
        """The position as `seat` sees it: `"planes"` or `"vector"`."""
        game = self.game
        if type(seat) is not int or not 0 <= seat < len(game.agents):
            seat = whole_number("seat", seat, 0, len(game.agents) - 1)
        if kind == "planes":
            planes = game._no_planes.copy()
            single.write_planes.unchecked(game.records, self.data, planes, seat)
            return planes
        if kind != "vector":
            raise OptionError(unknown("observation", kind, OBSERVATIONS))
        if self._cache is None:
            self._cache = np.zeros(game.rules.cache_shape, np.int16)
        vector = np.empty(game.vector_size, np.float32)
        single.write_vector.unchecked(game.records, self.data, vector, seat, self._cache)
        return vector

    def parse_action(self, text: str) -> int:
        """The one legal action that a reply names, by its name or its id. It never guesses."""
        if self.current_player < 0:
            raise IllegalActionError(f"no seat is to act, so {brief(text)} names no legal action")
        return read_action(text, self.game.rules.action_names, set(self.legal_actions()))

    def key(self) -> bytes:
        """Equal for equal positions of a game, however they were reached."""
        return self.data[KEY_START:].tobytes()

    def view(self, seat: int) -> "View":
        raise NotImplementedError

    def seen_by(self, seat: int) -> "BaseState":
        """The seat's view, or this very position if the game has no secrets."""
        return self.view(seat) if self.game.has_secrets else self

    def ending(self) -> str:
        """Why the game is over."""
        if self.position.forfeited:
            return f"{self.game.agents[self.position.offender]} forfeited with an illegal action"
        return self.game.rules.ending(self.position)

    def __str__(self) -> str:
        game = self.game
        lines = [game.rules.position_text(self.position)]
        if self.is_over:
            scores = zip(game.agents, self.returns, strict=True)
            returns = ", ".join(f"{agent} {score:+g}" for agent, score in scores)
            lines.append(f"Game over: {self.ending()}. Returns: {returns}.")
        else:
            lines.append(game.rules.prompt(self.position) + ".")
        if legal := self.legal_actions():
            choices = (f"{action}: {game.action_name(action)}" for action in legal)
            lines.append(f"Legal actions: {'; '.join(choices)}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        now = f"over, {self.ending()}" if self.is_over else self.game.rules.prompt(self.position)
        when = f"round {self.game.rules.round_of(self.position)}"
        what = f"{type(self).__name__} of {self.game.name}"
        return f"<{what}, {when}: {printable(' '.join(now.split())[:100])}>"


class State(BaseState):
    """A position. It holds no dice: when chance is to act, the caller applies an outcome."""

    __slots__ = ()

    def view(self, seat: int) -> "View":
        """A copy that holds only what `seat` sees, and remembers only what it has seen."""
        game = self.game
        seat = whole_number("seat", seat, 0, len(game.agents) - 1)
        if not game.has_secrets:
            return View(game, self.data.copy(), self.log, seat)
        return View.of(game, views_had(game.compiled, self.log, self.data, seat), seat)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Sorted `(outcome, probability)` pairs, and empty unless chance is to act."""
        if self.current_player != CHANCE:
            return []
        weights = np.empty(self.game.rules.num_outcomes)
        count = single.weigh_outcomes.unchecked(self.game.records, self.data, weights)
        return list(_odds(weights.tobytes()[: count * weights.itemsize]))

    def apply(self, move: int) -> None:
        """Play an action or a chance outcome. Anything else raises, and changes nothing."""
        game = self.game
        if type(move) is not int or not 0 <= move < game.num_actions:
            move = as_move(
                move, game.num_moves if self.current_player == CHANCE else game.num_actions
            )
        data, before = self.data, self.data.tobytes()
        try:
            to_act = single.apply_move.unchecked(
                game.records, data, move, game._legal, game._weights
            )
        except RulesError:
            data[:] = np.frombuffer(before, np.uint8)
            raise
        if to_act == single.REFUSED:
            raise IllegalActionError(self.refusal(move))
        self.current_player, self.log = to_act, (self.log, (move,))

    def play(self, action: Any, dice: Array) -> None:
        """Apply an action, and roll for the chance that follows."""
        game = self.game
        if type(action) is not int or not 0 <= action < game.num_actions:
            action = as_move(action, game.num_actions)
        played: list[int] = []
        to_act = single.play_move.unchecked(
            game.records, self.data, action, dice, game._legal, game._weights, played
        )
        if to_act == single.REFUSED:
            raise IllegalActionError(self.refusal(action))
        self.current_player, self.log = to_act, (self.log, played)

    def observe_with_mask(self, seat: int, kind: str) -> dict[str, Array]:
        """As PettingZoo has it. Only the seat to act has legal actions."""
        game = self.game
        mask = game._no_mask.copy()
        if seat != self.current_player:
            return {"observation": self.observe(seat, kind), "action_mask": mask}
        if kind == "vector":
            single.write_mask.unchecked(game.records, self.data, mask, game._legal)
            return {"observation": self.observe(seat, kind), "action_mask": mask}
        planes = game._no_planes.copy()
        single.write_planes_and_mask.unchecked(game.records, self.data, planes, mask, game._legal)
        return {"observation": planes, "action_mask": mask}

    def clone(self) -> "State":
        twin = State.__new__(State)
        twin.game, twin.data, twin.current_player = self.game, self.data.copy(), self.current_player
        twin._cache = twin._position = twin._returns = None
        twin.log = self.log
        return twin

    def take_over(self, other: "State") -> None:
        """Become like another position of the same game, for those who hold this one."""
        self.data[:], self.current_player, self.log = other.data, other.current_player, other.log

    def after(self, move: int) -> "State":
        """A copy, with an action or an outcome applied."""
        following = self.clone()
        following.apply(move)
        return following

    def start_and_moves(self) -> tuple["State", list[int]]:
        """The first position in the log, and every action and outcome since."""
        start, moves = read_log(self.log)
        assert isinstance(start, bytes)
        return State(self.game, np.frombuffer(start, np.uint8).copy(), start), moves

    def history(self) -> list[tuple["State", int]]:
        """Each move in the log, with the position before it; or none, if this one was edited."""
        state, moves = self.start_and_moves()
        history = []
        for move in moves:
            history.append((state, move))
            try:
                state = state.after(move)
            except IllegalActionError:
                return []
        return history if state.key() == self.key() else []

    def describe(self, move: int, seat: int | None = None) -> str:
        """A legal action or outcome, and what it causes, in words. The state does not change."""
        return in_words(self.events(move, seat))

    def events(self, move: int, seat: int | None = None) -> list[Event]:
        """The move itself, and then each thing that it causes: all, or what `seat` notices."""
        following, rules, move = self.after(move), self.game.rules, operator.index(move)
        if seat is not None and self.game.has_secrets:
            return following.view(seat).events_since(self.view(seat))
        seat = self.current_player if self.current_player >= 0 else None
        events = [Event(rules.narrate(self.position, move), seat=seat)]
        events += rules.events(self.position, move, following.position)
        return [*events, Event(f"Game over: {following.ending()}")] if following.is_over else events

    def restarted(self) -> "State":
        """A copy with no moves behind it, as the first position of an episode."""
        twin = self.clone()
        twin.data[:KEY_START] = self.game.rules.start[:KEY_START]
        twin.log = twin.data.tobytes()
        return twin

    def to_dict(self) -> dict[str, Any]:
        """The whole position as plain JSON values; see `Game.state_from_dict`."""
        rules = self.game.rules
        position = rules.write_position(self.position)
        position |= {name: getattr(self.position, name).tolist() for name in self.game._heard}
        return position | {"forfeited": True} if self.position.forfeited else position

    def roll(self, dice: Array) -> int:
        """Draw the outcome of the chance step that is due, without applying it."""
        game = self.game
        outcome: int = single.roll_outcome.unchecked(game.records, self.data, dice, game._weights)
        return outcome

    def forfeit(self) -> None:
        """End the game as a loss for the team that is to act."""
        single.forfeit.unchecked(self.game.records, self.data)
        self.current_player = GAME_OVER

    def refusal(self, move: int) -> str:
        """Why `move` cannot be applied."""
        if self.is_over:
            return f"the game is over, so {move} cannot be applied"
        if self.current_player == CHANCE:
            outcomes = [outcome for outcome, _ in self.chance_outcomes()]
            return f"chance is to act, and {move} is not among its outcomes {brief(outcomes)}"
        name = self.game.action_name(move)
        agent = self.game.agents[self.current_player]
        legal = brief(self.legal_actions())
        return f"action {move} ({name}) is not legal for {agent}; legal actions: {legal}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_state, (self.game, self.data.tobytes(), flattened(self.log))

    def __deepcopy__(self, _: object) -> "State":
        return self.clone()


class View(BaseState):
    """What one seat knows of a position. Unseen fields read as they did at the start."""

    __slots__ = ("seat",)

    def __init__(self, game: Game, data: Array, log: Log, seat: int) -> None:
        super().__init__(game, data, log)
        self.seat = seat

    @classmethod
    def of(cls, game: Game, views: Array, seat: int) -> "View":
        """The last of all the views that a seat has had."""
        return cls(game, views[-1].copy(), Remembered.of(views[-1], seat, views), seat)

    @property
    def _views(self) -> Array:
        if isinstance(self.log, Remembered):
            return self.log.views
        return views_had(self.game.compiled, self.log, self.data, self.seat)

    @property
    def _knows_the_choices(self) -> bool:
        return self.current_player == self.seat or not self.game.has_secrets

    def view(self, seat: int) -> "View":
        if self.game.has_secrets and seat != self.seat:
            raise OptionError(f"this is the view of seat {self.seat}, not of seat {brief(seat)}")
        return self if seat == self.seat else State(self.game, self.data, self.log).view(seat)

    def legal_actions(self) -> list[int]:
        """Sorted, and empty unless this seat is to act, since another's would tell of its hand."""
        return super().legal_actions() if self._knows_the_choices else []

    def action_mask(self) -> Array:
        return super().action_mask() if self._knows_the_choices else self.game._no_mask.copy()

    def observe(self, seat: int, kind: str = "planes") -> Array:
        return BaseState.observe(self.view(seat), seat, kind)

    def information_state(self) -> bytes:
        """Equal exactly when the seat has seen and heard the same sequence."""
        views = self._views
        digest = hashlib.sha256(bytes([self.seat]) + views[:, KEY_START:].tobytes())
        if not self.game.has_secrets and len(views) > 1:  # All actions are heard.
            movers = (_TO_ACT.unpack_from(view, KEY_START)[0] for view in views)
            moves = zip(movers, read_log(self.log)[1], strict=False)
            digest.update(repr([move for mover, move in moves if mover != CHANCE]).encode())
        return digest.digest()

    def sample(self, seed: int | None = None) -> State:
        """A whole position that fits all that the seat has seen and heard."""
        return self.samples(1, np.random.default_rng(check_seed(seed)))[0]

    def samples(self, count: int, rng: np.random.Generator) -> list[State]:
        game = self.game
        if not game.has_secrets:
            return [State(game, self.data.copy(), self.log) for _ in range(count)]
        found = sample_positions(game.compiled, self._views, self.seat, count, rng)
        return [State(game, data, log) for data, log in found]

    def earlier(self) -> list["View"]:
        """The seat's view before each step so far."""
        if not self.game.has_secrets:
            past = State(self.game, self.data, self.log).history()
            return [state.view(self.seat) for state, _ in past]
        views = self._views
        return [View.of(self.game, views[:stop], self.seat) for stop in range(1, len(views))]

    def events_since(self, before: "View") -> list[Event]:
        """What the seat saw and heard of the one step from its view `before` to this."""
        game, rules, mover = self.game, self.game.rules, before.current_player
        if not game.has_secrets:
            return State(game, before.data).events(read_log(self.log)[1][-1])
        heard, events = heard_between(before.position, self.position), []
        own = dict(heard).get(mover, EMPTY)
        if own == EMPTY and not self.position.forfeited:
            unheard = Event(f"{game.agents[mover]} acts unseen", seat=mover)
            events.append(unheard if mover >= 0 else Event("Chance acts"))
        for seat, action in heard:
            position = rules.layout.view(before.data.copy())
            position.to_act = seat
            events.append(Event(rules.narrate(position, action), seat=seat))
        events += rules.events(before.position, own, self.position)
        return [*events, Event(f"Game over: {self.ending()}")] if self.is_over else events

    def __reduce__(self) -> tuple[Any, ...]:
        return View, (self.game, self.data.copy(), flattened(self.log), self.seat)


def _are_choices_possible(state: State) -> bool:
    """Of those that the seats of a simultaneous game have made so far in this turn."""
    turn = state.clone()
    for seat, action in enumerate(state.position._committed.tolist()):
        turn.position.to_act = seat
        has_chosen = seat < state.current_player and not state.finished[seat]
        if action not in (turn.legal_actions() if has_chosen else [EMPTY]):
            return False
    return True


@functools.lru_cache(maxsize=64)
def _odds(packed_weights: bytes) -> tuple[tuple[int, float], ...]:
    """Cached, since the same few dice are rolled again and again."""
    weights = np.frombuffer(packed_weights).tolist()
    total = sum(weights)
    return tuple((outcome, weight / total) for outcome, weight in enumerate(weights) if weight)


def _unpickle_state(game: Game, data: bytes, log: Log) -> State:
    if len(data) != len(game.rules.start):
        raise RulesError(f"this state was pickled when {game.id} had other fields")
    return State(game, np.frombuffer(data, np.uint8).copy(), log)
