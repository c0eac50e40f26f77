"""A recorded game, which needs no seed and no other file."""

import json
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boardgame_envs.engine.game import Game, State, read_game
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import FormatError, IllegalActionError, brief
from boardgame_envs.support.files import StrPath, read_limited, write_whole
from boardgame_envs.support.untrusted import JsonValue, parse_json, without_point

FORMAT = 1
MAX_BYTES = 32 * 2**20
MAX_MOVES = 2_000_000
MAX_LABEL = 10_000


@dataclass(frozen=True, repr=False)
class Replay(RichDisplay):
    """Every action and chance outcome of a game, finished or not."""

    game: Game
    moves: tuple[int, ...]
    returns: tuple[float, ...]
    players: tuple[str, ...]
    """A label for each seat."""
    start: dict[str, Any] | None = None
    """The first position, if it is not the usual one."""
    forfeited: bool = False
    """Whether the seat to act after the last move played an illegal action."""

    @classmethod
    def of(cls, state: State, players: Sequence[str] | None = None) -> "Replay":
        """The game that led to `state`, by its log."""
        game, (first, moves) = state.game, state.start_and_moves()
        start = first.to_dict()
        return cls(
            game=game,
            moves=tuple(moves),
            returns=tuple(state.returns),
            players=tuple(players or game.agents),
            start=None if start == game.new_state().to_dict() else start,
            forfeited=bool(state.position.forfeited),
        )

    def last_state(self) -> State:
        *_, last = self._walk()
        return last

    def states(self) -> Iterator[State]:
        """The first position, then the one after each move. Each is the caller's to keep."""
        return (state.clone() for state in self._walk())

    def _walk(self) -> Iterator[State]:
        game = self.game
        state = game.new_state() if self.start is None else game.state_from_dict(self.start)
        for step, move in enumerate(self.moves):
            yield state
            try:
                state.apply(move)
            except IllegalActionError as error:
                raise IllegalActionError(f"at step {step}, {error}") from None
        if self.forfeited and state.current_player >= 0:
            state.forfeit()
        yield state

    def __repr__(self) -> str:
        about = f"{len(self.moves):,} moves by {brief(self.players)}, returns {brief(self.returns)}"
        return f"<Replay of {self.game.name}: {about}>"

    def save(self, path: StrPath) -> None:
        write_whole(path, self.to_json())

    def to_json(self) -> str:
        if len(self.moves) > MAX_MOVES:
            raise FormatError(f"a replay file holds at most {MAX_MOVES:,} moves")
        document = {
            "format": FORMAT,
            **self.game.stamp(),
            "start": self.start,
            "players": self.players,
            "moves": self.moves,
            "forfeited": self.forfeited,
            "returns": self.returns,
        }
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
        text = "{\n" + ",\n".join(lines) + "\n}\n"
        self._require_readable(text.encode())
        return text

    def _require_readable(self, data: bytes) -> None:
        """Refuse to write what `load` would refuse for its size or its form."""
        source = "this replay cannot be saved"
        if len(data) > MAX_BYTES:
            raise FormatError(f"{source}: {len(data):,} bytes is above the limit of {MAX_BYTES:,}")
        document = parse_json(data, source)
        _read_players(document, len(self.game.agents))
        for name in self.game.listing.declared.loaded:
            option = document["options"][name]
            option.require(
                "\n" in option.text(), "would be taken for a path: end it with a newline"
            )

    @classmethod
    def load(cls, path: StrPath) -> "Replay":
        """Read a replay, and play it through. A damaged one raises a ValueError."""
        return cls._read(parse_json(read_limited(path, MAX_BYTES), os.fspath(path)))

    @classmethod
    def _read(cls, document: JsonValue) -> "Replay":
        document.check_format(FORMAT)
        game = read_game(document)
        seats = len(game.agents)
        start = document["start"]
        replay = cls(
            game=game,
            moves=tuple(map(without_point, document["moves"].sequence(0, MAX_MOVES))),
            returns=tuple(
                item.number(-math.inf, math.inf) for item in document["returns"].items(seats)
            ),
            players=_read_players(document, seats),
            start=None if start.is_null else game.read_state(start).to_dict(),
            forfeited=document["forfeited"].boolean(),
        )
        try:
            last = replay.last_state()
        except IllegalActionError as error:
            document["moves"].refuse(f"cannot be played: {error}")
        if replay.forfeited != last.position.forfeited:
            document["forfeited"].refuse("does not fit the last position")
        if not np.allclose(replay.returns, last.returns, rtol=1e-9, atol=1e-12):
            document["returns"].refuse(f"are not what the moves lead to, {last.returns}")
        return replay


def _read_players(document: JsonValue, seats: int) -> tuple[str, ...]:
    labels = document["players"].items(seats)
    for label in labels:
        label.require(len(label.text()) <= MAX_LABEL, f"is longer than {MAX_LABEL:,} characters")
    return tuple(label.text() for label in labels)
