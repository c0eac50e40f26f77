"""Plays many matches, keeping each finished piece so that an interrupted study carries on."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from boardgame_envs.arena import workers
from boardgame_envs.arena.pieces import Piece, Tally
from boardgame_envs.core.errors import FormatError
from boardgame_envs.core.files import read_limited, require_writable, write_whole
from boardgame_envs.core.untrusted import parse_json

_MAX_PIECE_BYTES = 2**22


@dataclass(frozen=True)
class Study:
    folder: Path
    workers: int = 1
    ray_address: str | None = None

    def play(self, matches: Sequence[Piece], progress: Callable[[int], object]) -> list[Tally]:
        """A tally for each match. `progress` is told how many games have just been counted."""
        split = [list(match.split()) for match in matches]
        pieces = {piece.name: piece for parts in split for piece in parts}
        require_writable(self._path(split[0][0]))
        tallies = {name: kept for name, piece in pieces.items() if (kept := self._kept(piece))}
        progress(sum(pieces[name].count for name in tallies))
        left = [piece for name, piece in pieces.items() if name not in tallies]
        finished = (
            workers.on_ray(left, self.ray_address)
            if self.ray_address
            else workers.on_cores(left, self.workers)
        )
        with contextlib.closing(finished):
            for piece, tally in finished:
                write_whole(self._path(piece), tally.to_json())
                tallies[piece.name] = tally
                progress(piece.count)
        # A user's own player may depend on files that we cannot see change.
        for piece in pieces.values():
            if any(seat.is_guest for seat in piece.seats):
                self._path(piece).unlink(missing_ok=True)
        return [Tally.sum(tallies[piece.name] for piece in parts) for parts in split]

    def _path(self, piece: Piece) -> Path:
        return self.folder / "pieces" / f"{piece.name}.json"

    def _kept(self, piece: Piece) -> Tally | None:
        """A piece that is missing or damaged is simply played again."""
        path = self._path(piece)
        try:
            return Tally.read(parse_json(read_limited(path, _MAX_PIECE_BYTES), str(path)), piece)
        except (OSError, FormatError):
            return None
