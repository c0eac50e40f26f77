"""Games in which all the seats move at once."""

from boardgame_envs.authoring.base import P
from boardgame_envs.authoring.fields import Declaration
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.authoring.seats import EMPTY, OWNER
from boardgame_envs.authoring.secrets import hear, hearing_fields
from boardgame_envs.support.arrays import Array


class Simultaneous(Rules[P]):
    """The seats commit to an action in turn, unseen. A game needs `actions` and `apply_actions`.

    `is_legal` is asked of each seat, with `to_act` as that seat. Wherever the rules leave a seat
    to act, all that have not finished do.
    """

    def apply_actions(self, state: P, actions: Array) -> None:
        """There is an action for each seat, or `EMPTY` if it has finished."""

    def apply_action(self, state: P, action: int) -> None:
        state._committed[state.to_act] = action

    def _take_action(self, state: P, action: int) -> None:
        seat = state.to_act
        hear(state, seat, seat, action)
        state._committed[seat], state.to_act = action, self.next_seat(state, seat)
        if state.to_act > seat:
            return
        for other in range(self.num_seats):
            if state._committed[other] != EMPTY:
                self._announce(state, other, state._committed[other])
        self.apply_actions(state, state._committed)
        state._committed[:] = EMPTY
        self._begin_turn(state)

    def _take_outcome(self, state: P, outcome: int) -> None:
        self.apply_outcome(state, outcome)
        self._begin_turn(state)

    def _begin_turn(self, state: P) -> None:
        if 0 <= state.to_act < self.num_seats:
            state.to_act = self.next_seat(state, self.num_seats - 1)

    def _added_fields(self, position: type) -> dict[str, Declaration]:
        committed = Declaration(
            EMPTY, high=self.num_actions - 1, per_seat=True, annotation=Array, seen_by=OWNER
        )
        return hearing_fields(self, position) | {"_committed": committed}

    def _first_position(self) -> Array:
        data = super()._first_position()
        self._begin_turn(self.layout.view(data))
        return data
