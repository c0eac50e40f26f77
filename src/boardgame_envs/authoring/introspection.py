"""What the engine asks of a game's class. As functions, these take no names from its options."""

import inspect
import re
from dataclasses import replace
from typing import Any, get_args, get_origin

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.fields import MISSING, Declaration, declarations
from boardgame_envs.authoring.layout import SEATS
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.seats import MAX_SEATS
from boardgame_envs.support.errors import RulesError


class DeclaredOptions(dict[str, Declaration]):
    """A game's options, by name."""

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: option.default for name, option in self.items()}

    @property
    def seats_option(self) -> str | None:
        """The one that is the number of seats."""
        found = (name for name, option in self.items() if option.counts_seats or name == "seats")
        return next(found, None)

    @property
    def loaded(self) -> tuple[str, ...]:
        """Those whose text may be given as a path."""
        return tuple(name for name, option in self.items() if option.load)

    @property
    def with_presets(self) -> tuple[str, ...]:
        return tuple(name for name, option in self.items() if option.presets)


def library_base(cls: type) -> type:
    """The class of this package that a game derives from, such as `Rules`."""
    return next(base for base in cls.__mro__ if base.__module__.startswith(f"{__package__}."))


def overrides(cls: type, name: str) -> bool:
    return getattr(cls, name) is not getattr(library_base(cls), name)


def declared_options(cls: type[RulesBase[Any]]) -> DeclaredOptions:
    """The members of `Rules` are not options, but a game may make one of these two."""
    if "_options" not in vars(cls):
        base = library_base(cls)
        inherited = declarations(base)
        options = DeclaredOptions(
            (name, option)
            for name, option in declarations(cls).items()
            if option.default is not MISSING and name[0] != "_"
            if name not in inherited or _is_declared_field(cls, name)
        )
        for name, option in options.items():
            if hasattr(base, name) and name not in ("seats", "max_moves"):
                raise RulesError(f"{name} is a member of bg.Rules: give the option another name")
            if option.counts_seats or name in ("seats", "max_moves"):
                most = None if name == "max_moves" else MAX_SEATS
                options[name] = replace(option, low=option.low or 1, high=option.high or most)
        cls._options = options  # type: ignore[attr-defined]
    found: DeclaredOptions = vars(cls)["_options"]
    return found


def seat_range(cls: type[RulesBase[Any]]) -> tuple[int, int]:
    """The fewest and the most seats, under any options."""
    options = declared_options(cls)
    if not (name := options.seats_option):
        seats = cls().num_seats
        return seats, seats
    low, high = options[name].low, options[name].high
    return low if isinstance(low, int) else 1, high if isinstance(high, int) else MAX_SEATS


def room_for(rules: RulesBase[Any], name: str) -> tuple[int, int]:
    """The size that a field's shape names, and the most that other options could make it."""
    size, options = getattr(rules, name, None), declared_options(type(rules))
    if not isinstance(size, int | np.integer) or size < 0:
        raise RulesError(f"a field's shape names {name!r}, which is no count of {rules.title}")
    option = options.seats_option if name == SEATS else name
    high = options.get(option or "", Declaration()).high
    most = high if isinstance(high, int) else MAX_SEATS if name == SEATS and option else size
    return int(size), int(max(size, most))


def title_of(cls: type[RulesBase[Any]]) -> str:
    """The nearest that an author gave, or else the class's name."""
    if "title" in vars(cls):
        return cls.title
    given = (vars(base).get("title") for base in cls.__mro__[1:] if hasattr(base, "title"))
    derived = [re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", base.__name__) for base in cls.__mro__]
    return next((title for title in given if title and title not in derived), derived[0])


def check_class(cls: type[RulesBase[Any]]) -> None:
    """What can be known to be wrong before there are any options."""
    if hasattr(library_base(cls), "apply_actions"):
        if overrides(cls, "apply_action") or not overrides(cls, "apply_actions"):
            wanted = "apply_actions(self, state, actions), and no apply_action"
            raise RulesError(f"{cls.__name__} is simultaneous, so it needs a method {wanted}")
    elif not overrides(cls, "apply_action"):
        raise RulesError(f"{cls.__name__} needs a method apply_action(self, state, action)")
    position_type(cls)
    declared_options(cls)


def _is_declared_field(cls: type, name: str) -> bool:
    return any(isinstance(vars(base).get(name), Declaration) for base in cls.__mro__)


def position_type(cls: type[RulesBase[Any]]) -> type[Position]:
    """As in `Rules[MyPosition]`, or else as `apply_action`'s annotation says."""
    bases = (base for each in cls.__mro__ for base in vars(each).get("__orig_bases__", ()))
    found = [arg for base in bases if get_origin(base) for arg in get_args(base)]
    apply = getattr(
        cls, "apply_actions" if hasattr(library_base(cls), "apply_actions") else "apply_action"
    )
    hints, scope = inspect.get_annotations(apply).values(), apply.__globals__
    found[:0] = (scope.get(hint) if isinstance(hint, str) else hint for hint in hints)
    positions = [each for each in found if isinstance(each, type) and issubclass(each, Position)]
    if not positions:
        raise RulesError(
            f"say what a position is, as in class {cls.__name__}(bg.Rules[MyPosition])"
        )
    return max(positions, key=lambda each: len(each.__mro__))
