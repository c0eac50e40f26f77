"""A whole game's keyframes, recorded or still being played."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.engine.compiled.dice import make_dice
from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.replay import Replay
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import (
    DEFAULT_PLAYER,
    PlayerLike,
    is_self_contained,
    load_player,
)
from boardgame_envs.players.people import LEVELS, PERSON
from boardgame_envs.players.seating import Seating, by_seat
from boardgame_envs.players.simple import NoisyPlayer
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.support.arrays import Array


class Timeline:
    """A recorded game."""

    def __init__(self, replay: Replay) -> None:
        self.game, self.players, self._start = replay.game, replay.players, replay.start
        self.keyframes = [Keyframe(next(replay.states()))]
        self.seat: int | None = None
        """Whose view of it is shown. With None, everything is."""
        self.round_starts: tuple[int, ...] = (0,)
        """The first keyframe of each round."""
        for move in replay.moves:
            self._append(move)
        if replay.forfeited:
            self.keyframes[-1] = self.keyframes[-1]._replace(state=replay.last_state())

    def _append(self, move: int) -> None:
        self.keyframes.append(self.keyframes[-1].after(move))
        if self.round_at(-1) != self.round_at(-2):
            self.round_starts += (len(self.keyframes) - 1,)

    def round_at(self, index: int) -> int:
        state = self.keyframes[index].state
        if self.seat is not None:  # Without its log, which a view would play through.
            state = State(self.game, state.data).view(self.seat)
        return int(self.game.rules.round_of(state.position))

    def show_to(self, seat: int | None) -> None:
        """From now on, it is followed from this seat."""
        if seat != self.seat:
            self.seat = seat
            rounds = itertools.pairwise(map(self.round_at, range(len(self.keyframes))))
            changes = (index for index, (was, now) in enumerate(rounds, 1) if was != now)
            self.round_starts = (0, *changes)

    def can_extend(self) -> bool:
        return False

    def up_to(self, moves: int, on_move: Callable[[], object] = lambda: None) -> "Timeline":
        """A record of so many moves at most, shown to the same seat."""
        last = self.keyframes[min(moves, len(self.keyframes) - 1)]
        record = Timeline(Replay.of(last.whole, self.players))
        record.show_to(self.seat)
        return record

    def seated(self) -> Sequence[PlayerLike | None]:
        """Each seat's player, if it can be had."""
        return [name if is_self_contained(name) else None for name in self.players]

    def replay(self) -> Replay:
        return Replay.of(self.keyframes[-1].whole, self.players)


def _is_roll(keyframe: Keyframe) -> bool:
    return keyframe.before is not None and keyframe.before.current_player == CHANCE


def _label(given: PlayerLike, player: BulkPlayer | None) -> str:
    if isinstance(given, str) and given is not DEFAULT_PLAYER:
        return given
    assert player
    return player.name.rpartition("-v")[0] if given is DEFAULT_PLAYER else player.name


def _at_level(name: str, noise: float, game: Game, seed: int | None) -> BulkPlayer:
    player = load_player(name, game, seed)
    return NoisyPlayer(player, noise, seed) if noise else player


class LiveTimeline(Timeline):
    """A game being played. The seats that `seating` leaves to its caller are people's."""

    def __init__(self, so_far: Replay, seating: Seating, seed: int | None) -> None:
        super().__init__(so_far)
        self._seating, self._seed = seating, seed
        # A game that is carried on must not meet the rolls that it began with.
        dice = make_dice(seed, 1, first=len(so_far.moves))[0]
        self._dice: list[Array] = [dice] * len(self.keyframes)
        self._batch = StateBatch([self.game], 1, seed)
        self._rolled = [each for each in self.keyframes if _is_roll(each)]

    @classmethod
    def between(
        cls,
        game: Game,
        names: Sequence[PlayerLike],
        seed: int | None,
        so_far: Replay | None = None,
        *,
        knows_levels: bool = False,
    ) -> "LiveTimeline":
        """For each team or seat, `names` has a player, "human" or, if they are known, a level."""
        levels = dict(zip(LEVELS, game.rules.levels(), strict=True)) if knows_levels else {}
        players = [
            _at_level(*levels[name], game, seed)
            if isinstance(name, str) and name in levels
            else name
            for name in names
        ]
        seating = Seating.load(game, players, seed, caller=PERSON)
        labels = tuple(
            _label(name, player)
            for name, player in zip(by_seat(game, names), seating.seats(), strict=True)
        )
        return cls(replace(so_far or Replay(game, (), (), ()), players=labels), seating, seed)

    def rematch(self) -> "LiveTimeline":
        """The same players, with new dice."""
        seed = None if self._seed is None else self._seed + 1
        return LiveTimeline(
            Replay(self.game, (), (), self.players, self._start), self._seating, seed
        )

    def seated(self) -> Sequence[PlayerLike | None]:
        return self._seating.seats()

    @property
    def people(self) -> list[int]:
        return [seat for seat, player in enumerate(self._seating.seats()) if player is None]

    @property
    def awaits_person(self) -> bool:
        seat = self.keyframes[-1].state.current_player
        return seat >= 0 and self._seating.seats()[seat] is None

    def can_extend(self) -> bool:
        return not (self.keyframes[-1].state.is_over or self.awaits_person)

    def up_to(self, moves: int, on_move: Callable[[], object] = lambda: None) -> Timeline:
        while self.can_extend() and len(self.keyframes) <= moves:
            self.play(self.think())
            on_move()
        return super().up_to(moves)

    def think(self) -> int:
        """The next move, of chance or of a player. It may take long, and changes no keyframe."""
        state = self.keyframes[-1].whole
        if state.current_player == CHANCE:
            known = self._rolled_before(state)
            return int(state.roll(self._dice[-1].copy())) if known is None else known
        self._batch.place(self._batch.rows, [state])
        moved = self._seating.step(self._batch, self._batch.rows)
        assert moved
        _, [action] = moved
        return int(action)

    def _rolled_before(self, state: State) -> int | None:
        """What this roll was, if the game was carried on from beyond it and then undone."""
        if self._rolled and (count := sum(map(_is_roll, self.keyframes))) < len(self._rolled):
            _, before, outcome, _ = self._rolled[count]
            if isinstance(before, State) and before.chance_outcomes() == state.chance_outcomes():
                return outcome
        return None

    def choices_made(self) -> list[int]:
        """The number of keyframes before each choice that a person has had."""
        states = enumerate((each.state for each in self.keyframes[:-1]), 1)
        people = self.people
        return [
            n for n, state in states if state.current_player in people and state.legal_actions()[1:]
        ]

    def play(self, move: int) -> None:
        latest, dice = self.keyframes[-1], self._dice[-1].copy()
        if latest.state.current_player == CHANCE and self._rolled_before(latest.whole) is None:
            latest.whole.roll(dice)
        self._append(move)
        self._dice.append(dice)

    def rewind(self, length: int) -> None:
        """Keep this many keyframes. The dice go back too, so undoing cannot buy a better roll."""
        del self.keyframes[length:], self._dice[length:]
        self.round_starts = tuple(start for start in self.round_starts if start < length)
