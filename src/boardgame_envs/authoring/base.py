"""What every part of `Rules` may read of a game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from boardgame_envs.authoring.fields import HasFields
from boardgame_envs.authoring.layout import Layout
from boardgame_envs.authoring.position import Position
from boardgame_envs.support.arrays import Array

P = TypeVar("P", bound=Position)


class RulesBase(HasFields, Generic[P]):
    # What the author says. `Rules` has the defaults and the meanings.
    title: ClassVar[str]
    actions: int | Sequence[str]
    outcomes: int | Sequence[int] | Sequence[str]
    seats: int | Sequence[str]
    teams: Sequence[Sequence[int]]
    team_names: Sequence[str]
    max_moves: int
    max_decisions: int

    # Worked out from that.
    num_seats: int
    num_actions: int
    num_outcomes: int
    agents: tuple[str, ...]
    action_names: tuple[str, ...]
    _team_of: Array

    has_secrets: bool
    _kept: Array
    _blanks: Array

    # How the derived observations are written.
    _grid_start: int
    _grid_stop: int
    _vector_table: Array
    _planes_table: Array

    if TYPE_CHECKING:  # Were these declared, no option could have one of their names.
        options: dict[str, Any]
        layout: Layout
        start: Array

        def apply_action(self, state: P, action: int) -> None: ...

        def apply_outcome(self, state: P, outcome: int) -> None: ...
