"""What the results of `balance` and `tune` share: a ranking, a chart, and their files."""

import json
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from boardgame_envs.arena.fairness import findings, report
from boardgame_envs.arena.fairness.grid import Grid
from boardgame_envs.arena.fairness.rows import Row
from boardgame_envs.arena.fairness.spreadsheet import as_csv
from boardgame_envs.arena.match.counts import EXAMPLES
from boardgame_envs.arena.study.outputs import Outputs
from boardgame_envs.session.timelines import Timeline
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import printable
from boardgame_envs.support.overwriting import Recogniser
from boardgame_viewer.page.writing import example_page, is_made_by

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAKER, _MOST_PAGES, _MOST_SHOWN = "study", 12, 20


def plain(value: Any) -> Any:
    """An option as JSON: a NumPy number or array, or a path."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _is_replay(content: bytes) -> bool:
    return content.startswith(b'{\n "format": ') and b'\n "moves": [' in content


def _example(number: int, kind: str, ending: str) -> str:
    return f"replays/row-{number}-{kind}.{ending}"


class StudyResult(RichDisplay, ABC):
    _KIND: ClassVar[str]
    _TABLE: ClassVar[tuple[str, Recogniser]]

    def __init__(self, grid: Grid, folder: Path | None) -> None:
        """It refuses at once if a user's file is in the way of a result."""
        self._grid, self._weaker = grid, grid.weaker.label if grid.weaker else None
        self.saved: list[Path | None] = []
        """Where each file went, with None for one that could not be written."""
        files: dict[str, Recogniser] = {"report.html": report.is_report} | dict([self._TABLE])
        for number in range(1, len(grid.rows) + 1):
            for kind in EXAMPLES:
                files[_example(number, kind, "json")] = _is_replay
                files[_example(number, kind, "html")] = lambda content: is_made_by(_MAKER, content)
        self._outputs = Outputs(folder, files) if folder else None

    @property
    @abstractmethod
    def _pick(self) -> Row | None:
        """The row that the answer is about."""

    @property
    @abstractmethod
    def _summary(self) -> str: ...

    @property
    @abstractmethod
    def answer(self) -> list[str]:
        """What it found, in a few sentences."""

    @property
    @abstractmethod
    def rows(self) -> list[dict[str, Any]]: ...

    def summary(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return dict(json.loads(self._summary))

    @property
    def verdict(self) -> list[str]:
        """In plain words, the answer first."""
        return list(self.summary()["verdict"])

    def _left_out(self) -> list[dict[str, Any]]:
        return [{"options": each, "reason": str(error)} for each, error in self._grid.left_out]

    def _ranked(self) -> list[Row]:
        """Those that have played: the answer, and then the nearest to even."""
        pick, played = self._pick, (row for row in self._grid.rows if row.counts.games)
        return sorted(played, key=lambda row: (row is not pick, row.odds.gap))

    def ranking(self) -> list[dict[str, str]]:
        """For people: the top of the ranked table, and the present rules."""
        ranked = enumerate(self._ranked())
        return [
            report.in_the_table(row) for at, row in ranked if at < _MOST_SHOWN or row.is_present
        ]

    def figure(self) -> "Figure":
        from boardgame_envs.arena.charts import win_rates

        rows = self._ranked()[:_MOST_SHOWN]
        matches = [row.match.summary(row.shown) for row in rows]
        return win_rates(matches, [row.title for row in rows])

    def save(self) -> None:
        if not (outputs := self._outputs):
            return
        ranked, details = self._ranked(), {}
        self.saved.append(outputs.write(self._TABLE[0], as_csv(self.rows)))
        for rank, row in enumerate(row for row in ranked if row.handicapped):
            number = self._grid.rows.index(row) + 1
            for kind, replay in row.replays.items():
                self.saved.append(outputs.write(_example(number, kind, "json"), replay.to_json()))
            # A page takes a second to make.
            kinds: Sequence[str] = EXAMPLES[:1] if rank < _MOST_PAGES else ()
            if rank == 0 or row.is_present:
                kinds = EXAMPLES
            pages = {
                kind: page for kind in kinds if (page := self._page(outputs, row, number, kind))
            }
            details[row] = findings.summarise(row, self._weaker) | {
                "number": number,
                "pages": pages,
            }
        notes = self.summary()["warnings"]
        page = report.as_html(self._KIND, self._grid, self.answer, notes, ranked, details)
        self.saved.append(outputs.write("report.html", page))

    def _page(self, outputs: Outputs, row: Row, number: int, kind: str) -> str | None:
        """Its link. The study is whole without it, so a fault in a game's scene is a warning."""
        try:
            page = example_page(_MAKER, Timeline(row.replays[kind]))
        except Exception as error:
            warnings.warn(printable(f"an example game has no page: {error!r}"), stacklevel=1)
            return None
        self.saved.append(path := outputs.write(_example(number, kind, "html"), page))
        return f"replays/{path.name}" if path else None
