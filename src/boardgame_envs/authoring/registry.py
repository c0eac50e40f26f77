"""Finds a game by name. Versions live side by side, and a game is imported only when wanted."""

import functools
import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from boardgame_envs.support.errors import OptionError, RulesError, brief, unknown

# These import NumPy, which listing a game must not.
if TYPE_CHECKING:
    from boardgame_envs.authoring.introspection import DeclaredOptions
    from boardgame_envs.authoring.rules import Rules

ENTRY_POINTS = "boardgame_envs.games"
_ID = re.compile(r"([a-z][a-z0-9]*(?:_[a-z0-9]+)*)-v(0|[1-9][0-9]{0,5})")

RulesType = TypeVar("RulesType", bound="type[Rules[Any]]")


@dataclass(eq=False)
class Listing:
    name: str
    version: int
    source: "type[Rules[Any]] | str"
    """The class, or the `module:attribute` that has it."""

    @property
    def id(self) -> str:
        return f"{self.name}-v{self.version}"

    @property
    def gymnasium_id(self) -> str:
        return f"boardgame_envs/{self.name.title().replace('_', '')}-v{self.version}"

    @property
    def pettingzoo_id(self) -> str:
        return f"boardgame_envs/{self.id}"

    @property
    def declared(self) -> "DeclaredOptions":
        from boardgame_envs.authoring.introspection import declared_options

        return declared_options(self.rules_type())

    def rules_type(self) -> "type[Rules[Any]]":
        if isinstance(self.source, str):
            found = _import(self.id, self.source)
            if isinstance(self.source, str):  # Importing it did not register it.
                self.source = _check_class(self.id, found)
        return self.source


_listings: dict[tuple[str, int], Listing] = {}
_listeners: list[Callable[[Listing], object]] = []
_unversioned: dict[str, str] = {}
"""Entry points whose names are not ids, and so must be imported to learn what they offer."""


def register(id: str) -> Callable[[RulesType], RulesType]:
    """A decorator that lists a `Rules` class as `"name-v0"`, here and with the env libraries."""
    name, version = _parse(id)

    def decorate(rules: RulesType) -> RulesType:
        _check_class(id, rules)
        _offer_entry_points()
        known = _listings.get((_letters(name), version))
        if known and not _is_same_class(known, name, rules):
            owner = known.source if isinstance(known.source, str) else known.source.__qualname__
            raise RulesError(f"{known.id} is taken, by {owner}: choose another name or version")
        if known and isinstance(known.source, str):
            known.source = rules
        else:
            add(Listing(name, version, rules), replace=True)
        return rules

    return decorate


def _parse(id: object) -> tuple[str, int]:
    if not (isinstance(id, str) and (parts := _ID.fullmatch(id))):
        raise RulesError(
            f'register takes a lower-case name and a version, as in @bg.register("my_game-v0"), '
            f"not {brief(id)}"
        )
    return parts[1], int(parts[2])


def _check_class(id: str, rules: object) -> "type[Rules[Any]]":
    from boardgame_envs.authoring.introspection import check_class
    from boardgame_envs.authoring.rules import Rules

    if not (isinstance(rules, type) and issubclass(rules, Rules)):
        raise RulesError(f"{id} must be a subclass of bg.Rules, not {brief(rules)}")
    check_class(rules)
    return rules


def _is_same_class(known: Listing, name: str, rules: type) -> bool:
    """A notebook's cell may be run again, and a file may be imported under two names."""
    if known.name != name:
        return False
    if isinstance(known.source, str):
        return re.split(r"[.:]", known.source)[0] == rules.__module__.partition(".")[0] or (
            known.source.endswith(f":{rules.__name__}") and not known.source.startswith(_OURS)
        )
    is_ours = known.source.__module__.startswith(_OURS)
    if is_ours or known.source.__module__ == rules.__module__:
        return known.source.__module__ == rules.__module__
    return known.source.__name__ == rules.__name__


_OURS = __name__.partition(".")[0] + "."


def add(listing: Listing, *, replace: bool = False) -> None:
    key = (_letters(listing.name), listing.version)
    is_new = key not in _listings
    if is_new or replace:
        _listings[key] = listing
    if is_new:
        for listener in _listeners:
            listener(listing)


def offer(id: str, path: str) -> None:
    """List a game that is imported from `module:attribute` only when it is wanted."""
    add(Listing(*_parse(id), path))


@functools.cache
def _offer_entry_points() -> None:
    """At the first look at the list, since reading them is slow."""
    import importlib.metadata

    for point in importlib.metadata.entry_points(group=ENTRY_POINTS):
        if _ID.fullmatch(point.name):
            offer(point.name, point.value)
        else:
            _unversioned[point.name] = point.value


def load_entry_points(name: str | None = None) -> None:
    """Those with no version in their names: the one called `name`, or all."""
    _offer_entry_points()
    for known in [each for each in _unversioned if name in (None, _letters(each))]:
        found = _import(known, _unversioned[known])
        del _unversioned[known]
        if isinstance(found, type) and all(each.source is not found for each in listings()):
            register(f"{known}-v0")(found)


def _import(name: str, path: str) -> Any:
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise RulesError(
            f"the installed game {name} cannot be imported from {path}: {error}"
        ) from error


def listings() -> list[Listing]:
    _offer_entry_points()
    return list(_listings.values())


def on_register(listener: Callable[[Listing], object]) -> None:
    """Call it for every game, now and as more are listed."""
    for listing in listings():
        listener(listing)
    _listeners.append(listener)


def versions_of(name: str) -> dict[int, Listing]:
    load_entry_points(_letters(name))
    found = (each for each in listings() if _letters(each.name) == _letters(name))
    return {each.version: each for each in sorted(found, key=lambda each: each.version)}


def find(name: object) -> Listing:
    """The game called `name`, in any case and with any separators. A bare name is the newest."""
    if not isinstance(name, str):
        for listing in listings():
            if listing.source is name:
                return listing
        if isinstance(name, type):
            raise OptionError(f'{name.__name__} is not registered: mark it @bg.register("name-v0")')
        raise OptionError(unknown("game", name, names()))
    if found := versions_of(name):
        return found[max(found)]
    parts = re.fullmatch(r"(.+)v([0-9]{1,9})", _letters(name))
    if parts and (found := versions_of(parts[1])):
        if int(parts[2]) in found:
            return found[int(parts[2])]
        known = ", ".join(each.id for each in found.values())
        raise OptionError(f"unknown game {brief(name)}; its registered versions are {known}")
    if _unversioned:
        load_entry_points()
        return find(name)
    raise OptionError(f"{unknown('game', name, names())} {_OWN_GAME}")


_OWN_GAME = "(import a game of your own first, or give the command --import FILE)"


def names() -> list[str]:
    return list(dict.fromkeys(each.name for each in listings()))


def _letters(name: str) -> str:
    return "".join(letter for letter in name.lower() if letter not in "-_ ")
