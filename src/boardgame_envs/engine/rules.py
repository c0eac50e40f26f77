"""A game is one subclass of `Rules`. docs/your-own-game.md is the guide to it."""

import functools
import inspect
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, get_args, get_origin

import numpy as np

from boardgame_envs.engine import members
from boardgame_envs.engine.compiled.layout import EMPTY, GAME_OVER, MAX_SEATS, Array, SlotGroup
from boardgame_envs.engine.derived import dicts, observations
from boardgame_envs.engine.errors import RulesError, brief
from boardgame_envs.engine.events import Event, changed_fields
from boardgame_envs.engine.fields import MISSING, Declaration, Declarer, declarations
from boardgame_envs.engine.options import as_typed, read_options
from boardgame_envs.engine.position import Position
from boardgame_envs.engine.storage import SEATS, lay_out
from boardgame_envs.engine.teams import WON, Teams
from boardgame_envs.engine.untrusted import Field

P = TypeVar("P", bound=Position)
_SCORE_NAMES = "scores?|points|money|coins"


class Outline(NamedTuple):
    """A place on a heat map."""

    place: tuple[int, int]
    corners: list[tuple[float, float]]
    """With y downwards, and neighbouring places about 1 apart."""
    label: str = ""


def square_outlines(rows: int, cols: int) -> list[Outline]:
    return [
        Outline((row, col), [(col, row), (col + 1, row), (col + 1, row + 1), (col, row + 1)])
        for row in range(rows)
        for col in range(cols)
    ]


class Rules(Declarer, Generic[P]):
    """One game under one set of options. Annotated attributes with a default are the options.

    A game needs `actions` and `apply_action`. All else has a default.
    """

    # The table. Each may be set on the class, or in `prepare`.

    actions: int | Sequence[str] = ()
    """Their names, or how many there are."""
    outcomes: int | Sequence[int] | Sequence[str] = ()
    """Of chance: their numbers, such as `range(1, 7)`, their names, or how many there are."""
    seats: int | Sequence[str] = 2
    """Their names, or how many there are, unless an option `counts_seats`."""
    teams: Sequence[Sequence[int]] = ()
    team_names: Sequence[str] = ()
    max_moves: int = 10_000
    """After this many actions and outcomes, the game is truncated."""
    return_range: tuple[float, float] = (-math.inf, math.inf)
    """The least and the most that a seat's return can be. A search needs it to prove a win."""
    zero_sum: bool = False
    """A promise that the seats' returns add up to 0 at the end, where that cannot be worked out."""
    is_decisive: bool = False
    """Whether, but for rare draws, one team gets `return_range`'s most and the rest its least."""
    title: ClassVar[str] = ""
    interchangeable_seats: ClassVar[bool] = True
    """Whether all teams play the same role, so that ratings are pooled over them."""
    symmetric_seats: ClassVar[bool] = False
    """Whether a position is the same for any seat that sees it so: no seat has its own direction,
    goal or number in a field. The default planes of a grid then leave out who is looking."""

    # For a game that writes its own observations.

    vector_names: Sequence[str] = ()
    plane_grid: Sequence[int] = ()
    plane_highs: Mapping[str, int] = {}
    """The name and highest value of each plane, in order."""
    slot_groups: Sequence[SlotGroup] = ()
    cache_shape: tuple[int, int] = (0, 0)
    """Of the int16 array that `observe_vector` and `greedy_action` get if they take `cache`."""

    # For training and the command.

    training_settings: ClassVar[Mapping[str, Any]] = {}
    boards: ClassVar[Sequence[str]] = ()
    """Names of ready-made set-ups, for `boardgame list`."""

    # Worked out from the above.

    num_seats: int
    num_actions: int
    num_outcomes: int
    agents: tuple[str, ...]
    action_names: tuple[str, ...]
    max_decisions: int = 0
    num_seat_planes: int = 0

    def __init__(self, /, **options: Any) -> None:
        self.options = read_options(declared_options(type(self)), options)
        vars(self).update(self.options)
        members.count_seats(self, self.seats_option())
        self.prepare()
        members.complete(self, self.seats_option())
        if bool(self.num_outcomes) != overrides(type(self), "apply_outcome"):
            raise RulesError(f"{self.title}: a game with chance needs outcomes and apply_outcome")
        self._team_of = Teams(self.teams).by_seat
        self._even_odds = members.even_odds(self)
        self.layout = lay_out(position_type(type(self)), self._room)
        self._plan_observations()
        self.start = np.zeros(self.layout.size, np.uint8)
        self.layout.fill(self.start, self)
        self.set_up(self.layout.view(self.start))

    # Plain Python, run once for each set of options.

    def prepare(self) -> None:
        """Check the options together, and work out whatever follows from them."""

    def set_up(self, state: P) -> None:
        """Make the first position. Fields start at their defaults, and seat 0 is to act."""

    # Compiled.

    def is_legal(self, state: P, action: int) -> bool:
        return True

    def legal_actions(self, state: P, legal: Array) -> int:
        """A faster way to say `is_legal`: list the legal actions in order, and give their count."""
        count = 0
        for action in range(self.num_actions):
            legal[count] = action
            count += bool(self.is_legal(state, action))
        return count

    def apply_action(self, state: P, action: int) -> None:
        """Change the position, and leave `to_act` as whoever is next."""

    def chance_weights(self, state: P, weights: Array) -> int | None:
        """Weigh each outcome; all start at 0. It may give how many of the first ones count."""
        for outcome in range(self.num_outcomes):
            weights[outcome] = self._even_odds[outcome]
        return None

    def apply_outcome(self, state: P, outcome: int) -> None:
        """Change the position, and leave `to_act` as whoever is next."""

    def observe_vector(self, state: P, seat: int, out: Array) -> None:
        """Write what `seat` sees: a number from -1 to 1 for each of `vector_names`."""
        observations.write_vector(self, state, seat, out)

    def observe_planes(self, state: P, seat: int, out: Array) -> None:
        """Write what `seat` sees, as bytes of (rows, cols, planes). `out` starts at 0."""
        observations.write_planes(self, state, seat, out)

    def greedy_action(self, state: P) -> int:
        """A scripted player's legal action."""
        return -1

    def next_seat(self, state: P, seat: int) -> int:
        """The first seat clockwise from `seat` that has not finished."""
        for _ in range(self.num_seats):
            seat = seat + 1 if seat + 1 < self.num_seats else 0
            if not state.finished[seat]:
                break
        return seat

    def win(self, state: P, seat: int) -> None:
        """End the game: +1 for `seat`'s team, and -1 for any other seat that has not finished."""
        if not 0 <= seat < self.num_seats:
            raise IndexError("the winner is no seat; for a draw, set to_act to bg.GAME_OVER")
        for other in range(self.num_seats):
            if not state.finished[other]:
                state.returns[other] += 1 if self._team_of[other] == self._team_of[seat] else -1
        state.to_act = GAME_OVER

    # Plain Python: words and dicts.

    def position_text(self, state: P) -> str:
        grid, fields = observations.find_grid(self.layout), self.fields_of(state)
        fields.pop(grid.name if grid else "", None)
        return dicts.as_text(self.title, self.grid_of(state), fields)

    def prompt(self, state: P) -> str:
        """Who is to act, and on what."""
        return f"{self.agents[state.to_act] if state.to_act >= 0 else 'Chance'} to act"

    def narrate(self, state: P, move: int) -> str:
        """An action or outcome, about to be applied to `state`, in words."""
        if state.to_act >= 0:
            return f"{self.agents[state.to_act]}: {self.action_names[move]}"
        return f"Chance: {self.outcome_name(state, move)}"

    def outcome_name(self, state: P, outcome: int) -> str:
        names = members.outcome_names(self)
        return names[outcome] if names else f"roll {outcome}"

    def events(self, before: P, move: int, after: P) -> Iterable[Event]:
        """What a move caused. Read it off the two positions, and restate no rule."""
        return changed_fields(self, before, after)

    def rules_text(self) -> str:
        """The rules under these options: by default the class's docstring, and what is declared."""
        own = type(self).__mro__[: type(self).__mro__.index(Rules)]
        told = inspect.cleandoc(next((each.__doc__ for each in own if each.__doc__), self.title))
        lines = [" ".join(paragraph.split()) for paragraph in told.split("\n\n")]
        if self.options:
            options = (f"{name} = {as_typed(value)}" for name, value in self.options.items())
            lines.append(f"Options in force: {', '.join(options)}.")
        teams = (" with ".join(self.agents[seat] for seat in team) for team in self.teams)
        actions = self.action_names
        some = [*actions[:12], f"and so on to {actions[-1]}"] if len(actions) > 16 else actions
        lines += [f"Sides: {'; '.join(teams)}.", f"Actions: {'; '.join(some)}."]
        return "\n".join([*lines, f"The game is cut short after {self.max_moves:,} moves."])

    def ending(self, state: P) -> str:
        """Why the rules ended the game."""
        if state.truncated:
            return "the moves ran out"
        results = Teams(self.teams).results(state.returns[None])[0].tolist()
        return f"{self.team_names[results.index(WON)]} won" if WON in results else "nobody won"

    def write_position(self, state: P) -> dict[str, Any]:
        return dicts.write_header(state) | self.fields_of(state)

    def read_position(self, position: Field, state: P) -> None:
        """Check what `write_position` gave, perhaps edited, and write it over the start."""
        dicts.read_header(self, position, state)
        dicts.read_fields(self, self.layout, position, state)

    def fields_of(self, state: P) -> dict[str, Any]:
        return dicts.write_fields(self.layout, state)

    def seat_fields(self) -> list[str]:
        return [member.name for member in self.layout.own_members() if member.declared.per_seat]

    # Plain Python: for the viewer and for studies.

    def scene(self) -> Any:
        """A subclass of `boardgame_viewer.Scene`, imported only here; or None for a plain one."""
        return None

    def grid_of(self, state: P) -> Array | None:
        grid = observations.find_grid(self.layout)
        return getattr(state, grid.name) if grid else None

    def place_of(self, state: P, action: int) -> tuple[int, int] | None:
        """The row and column that an action is aimed at: by default, the one cell that it fills."""
        if (before := self.grid_of(state)) is None:
            return None
        after = self.layout.view(state._bytes.copy())
        self.apply_action(after, action)
        filled = np.argwhere((before == EMPTY) & (self.grid_of(after) != EMPTY)).tolist()
        return (filled[0][0], filled[0][1]) if len(filled) == 1 else None

    def activity_of(self, state: P, action: int) -> str:
        """Which heat map an action counts in."""
        return self.team_names[int(self._team_of[state.to_act])]

    def outlines(self) -> list[Outline]:
        """Every place that a heat map shows."""
        grid = self.grid_of(self.layout.view(self.start))
        return [] if grid is None else square_outlines(*grid.shape)

    def kind_of(self, action: int) -> str:
        """What a study counts an action as: by default its name, less any numbers at the end."""
        return re.sub(r"[\W\d]+$", "", self.action_names[action]) or self.action_names[action]

    @functools.cached_property
    def action_kinds(self) -> Sequence[str]:
        """If all are of one kind, and they are few, each is its own."""
        kinds = tuple(map(self.kind_of, range(self.num_actions)))
        return self.action_names if len(set(kinds)) == 1 and len(kinds) <= 20 else kinds

    def score_of(self, state: P, team: int) -> float:
        """How a team stands: by default a seat's field named like a score, or else returns."""
        named = (name for name in self.seat_fields() if re.fullmatch(_SCORE_NAMES, name))
        return float(
            np.mean(np.asarray(getattr(state, next(named, "returns")))[list(self.teams[team])])
        )

    def round_of(self, state: P) -> int:
        """By default, how many turns the first seat to act has begun."""
        return state._rounds

    def starter_of(self, state: P) -> int:
        return max(0, state._opener)

    # Plain Python: for training and for the shipped players.

    @classmethod
    def training_options(cls, seed: int) -> list[dict[str, Any]]:
        """Varied options to train on, so that an agent learns the game and not one set-up."""
        return [{}]

    @classmethod
    def evaluation_options(cls) -> dict[str, Any]:
        """The options under which a run's progress is measured, unless the user sets others."""
        return {}

    def warm_up_score(self, vectors: Array) -> Array | None:
        """How far the observer's team has come, if random play seldom wins. Rows are vectors."""
        return None

    @classmethod
    def pretrained(cls) -> Mapping[int, Any]:
        """An exported agent's file for each version of `pretrained`, as a path or a resource."""
        return {}

    def levels(self) -> Sequence[tuple[str, float]]:
        """Whom a person meets at three levels: a player, and the share of its moves at random."""
        return ("mcts:8", 0), ("mcts:80", 0), ("champion" if self.pretrained() else "mcts:2000", 0)

    # What the engine asks of a class.

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {name: option.default for name, option in declared_options(cls).items()}

    @classmethod
    def seats_option(cls) -> str | None:
        options = declared_options(cls).items()
        return next((name for name, each in options if each.counts_seats or name == "seats"), None)

    @classmethod
    def seat_range(cls) -> tuple[int, int]:
        if not (name := cls.seats_option()):
            seats = cls().num_seats
            return seats, seats
        low, high = (getattr(declared_options(cls)[name], limit) for limit in ("low", "high"))
        return low if isinstance(low, int) else 1, high if isinstance(high, int) else MAX_SEATS

    @classmethod
    def loaded_options(cls) -> tuple[str, ...]:
        return tuple(name for name, option in declared_options(cls).items() if option.load)

    @classmethod
    def preset_options(cls) -> tuple[str, ...]:
        return tuple(name for name, option in declared_options(cls).items() if option.presets)

    @classmethod
    def has_greedy(cls) -> bool:
        return overrides(cls, "greedy_action")

    def __repr__(self) -> str:
        return f"<the rules of {brief(self.title)}, for {self.num_seats} seats>"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.title = cls.title if "title" in vars(cls) else _inherited_title(cls)

    def _room(self, name: str) -> tuple[int, int]:
        size = getattr(self, name, None)
        if not isinstance(size, int | np.integer) or size < 0:
            raise RulesError(f"a field's shape names {name!r}, which is no count of {self.title}")
        option = self.seats_option() if name == SEATS else name
        high = declared_options(type(self)).get(option or "", Declaration()).high
        most = high if isinstance(high, int) else MAX_SEATS if name == SEATS and option else size
        return int(size), int(max(size, most))

    def _plan_observations(self) -> None:
        cls, grid = type(self), observations.find_grid(self.layout)
        cells = math.prod(observations.shape_of(self, grid)) if grid else 0
        self._grid_start = grid.offset if grid else 0
        self._grid_stop = self._grid_start + cells
        if not overrides(cls, "observe_vector"):
            self.vector_names, self._vector_table = observations.plan_vector(self)
        if not overrides(cls, "observe_planes"):
            self.num_seat_planes = observations.count_seat_planes(self)
            self.plane_grid, self.plane_highs, self._planes_table = observations.plan_planes(self)
        members.check_observations(self)


def _inherited_title(cls: type[Rules[Any]]) -> str:
    given = (vars(base).get("title") for base in cls.__mro__[1:] if hasattr(base, "title"))
    derived = [re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", base.__name__) for base in cls.__mro__]
    return next((title for title in given if title and title not in derived), derived[0])


def overrides(cls: type, name: str) -> bool:
    return getattr(cls, name) is not getattr(Rules, name)


def declared_options(cls: type[Rules[Any]]) -> dict[str, Declaration]:
    """The members of `Rules` are not options, but a game may make one of these two."""
    if "_options" not in vars(cls):
        inherited = declarations(Rules)
        options = {
            name: option
            for name, option in declarations(cls).items()
            if option.default is not MISSING and name[0] != "_"
            if name not in inherited or _is_declared_field(cls, name)
        }
        for name, option in options.items():
            if hasattr(Rules, name) and name not in ("seats", "max_moves"):
                raise RulesError(f"{name} is a member of bg.Rules: give the option another name")
            if option.counts_seats or name in ("seats", "max_moves"):
                most = None if name == "max_moves" else MAX_SEATS
                options[name] = replace(option, low=option.low or 1, high=option.high or most)
        cls._options = options  # type: ignore[attr-defined]
    found: dict[str, Declaration] = vars(cls)["_options"]
    return found


def check_class(cls: type[Rules[Any]]) -> None:
    """What can be known to be wrong before there are any options."""
    if not overrides(cls, "apply_action"):
        raise RulesError(f"{cls.__name__} needs a method apply_action(self, state, action)")
    position_type(cls)
    declared_options(cls)


def _is_declared_field(cls: type, name: str) -> bool:
    return any(isinstance(vars(base).get(name), Declaration) for base in cls.__mro__)


def position_type(cls: type[Rules[Any]]) -> type[Position]:
    """As in `Rules[MyPosition]`, or else as `apply_action`'s annotation says."""
    bases = (base for each in cls.__mro__ for base in vars(each).get("__orig_bases__", ()))
    found = [arg for base in bases if get_origin(base) for arg in get_args(base)]
    hints = inspect.get_annotations(cls.apply_action).values()
    scope = cls.apply_action.__globals__
    found[:0] = (scope.get(hint) if isinstance(hint, str) else hint for hint in hints)
    positions = [each for each in found if isinstance(each, type) and issubclass(each, Position)]
    if not positions:
        raise RulesError(
            f"say what a position is, as in class {cls.__name__}(bg.Rules[MyPosition])"
        )
    return max(positions, key=lambda each: len(each.__mro__))
