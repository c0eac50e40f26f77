"""A game in words, and its positions as dicts. All of this is plain Python."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from boardgame_envs.authoring.base import P, RulesBase
from boardgame_envs.authoring.derived import dicts
from boardgame_envs.authoring.derived.grid_moves import grid_move
from boardgame_envs.authoring.events import Event, changed_fields, told_as_a_move
from boardgame_envs.authoring.introspection import library_base
from boardgame_envs.authoring.numbering import outcome_names
from boardgame_envs.authoring.options import as_typed
from boardgame_envs.authoring.position import Record
from boardgame_envs.authoring.teams import winning_team
from boardgame_envs.support.untrusted import JsonValue


class TextHooks(RulesBase[P]):
    boards: ClassVar[Sequence[str]] = ()
    """Names of ready-made set-ups, for `boardgame list`."""

    def position_text(self, state: P) -> str:
        fields, grid = dicts.shown_fields(self, state), self.layout.grid
        if not grid or fields[grid.name] == dicts.UNSEEN:
            return dicts.as_text(self.title, None, fields)
        del fields[grid.name]
        return dicts.as_text(self.title, self.layout.grid_in(state), fields)

    def prompt(self, state: P) -> str:
        """Who is to act, and on what."""
        return f"{self.agents[state.to_act] if state.to_act >= 0 else 'Chance'} to act"

    def narrate(self, state: P, move: int) -> str:
        """An action or outcome, about to be applied to `state`, in words."""
        if state.to_act < 0:
            return f"Chance: {self.outcome_name(state, move)}"
        agent = self.agents[state.to_act]
        # What an action does to a view may not be what it does to the position.
        if not self.has_secrets and (moved := grid_move(self, state, move)).origin:
            return told_as_a_move(agent, moved)
        return f"{agent}: {self.action_names[move]}"

    def outcome_name(self, state: P, outcome: int) -> str:
        names = outcome_names(self)
        return names[outcome] if names else f"roll {outcome}"

    def events(self, before: P, move: int, after: P) -> Iterable[Event]:
        """What a move caused. Read it off the two positions, and restate no rule.

        For a seat that did not hear the move, `move` is `EMPTY`.
        """
        return changed_fields(self, before, after)

    def rules_text(self) -> str:
        """The rules under these options: by default the class's docstring, and what is declared."""
        own = type(self).__mro__[: type(self).__mro__.index(library_base(type(self)))]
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
        team = winning_team(self.teams, tuple(state.returns.tolist()))
        return "nobody won" if team is None else f"{self.team_names[team]} won"

    def write_position(self, state: P) -> dict[str, Any]:
        return dicts.write_position(self.layout, state)

    def read_position(self, position: JsonValue, state: P) -> None:
        """Check what `write_position` gave, perhaps edited, and write it over the start."""
        dicts.read_header(self, position, state)
        dicts.read_fields(self, position, state)

    def read_field(self, record: Record, name: str, given: JsonValue) -> None:
        """Set a field of a position or a record, if `given` has its type, shape and limits."""
        dicts.read_field(self, record, name, given)
