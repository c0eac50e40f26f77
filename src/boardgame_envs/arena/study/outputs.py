"""Writes a study's results, in place of earlier results but of nothing else."""

import itertools
import warnings
from collections.abc import Mapping
from pathlib import Path

from boardgame_envs.support import overwriting
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import write_new


class Outputs:
    """Refuses at once if a user's file has the name of a result."""

    def __init__(self, folder: Path, recognisers: Mapping[str, overwriting.Recogniser]) -> None:
        self._folder, self._recognisers = folder, recognisers
        if taken := overwriting.in_the_way(folder, recognisers):
            raise OptionError(
                f"in the way, and not written by this command: {', '.join(map(str, taken))}; "
                "move what is yours, or choose another --out"
            )

    def write(self, name: str, content: str | bytes) -> Path | None:
        """Where the content went. If its own name cannot be had, it goes beside that file."""
        path = self._folder / name
        try:
            overwriting.replace(path, content, self._recognisers[name])
            return path
        except OSError as error:
            problem = error.strerror or str(error)
        try:
            spare = write_new(
                (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2)), content
            )
        except OSError as error:
            warnings.warn(f"cannot write {path}: {error.strerror or error}", stacklevel=1)
            return None
        warnings.warn(f"cannot replace {path} ({problem}), so wrote {spare}", stacklevel=1)
        return spare
