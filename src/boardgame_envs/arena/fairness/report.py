"""A study as one HTML page, with no script and nothing to fetch. The answer comes first."""

import re
from collections.abc import Mapping, Sequence
from importlib import resources
from typing import Any

import jinja2

from boardgame_envs.arena.fairness import plots
from boardgame_envs.arena.fairness.grid import Grid
from boardgame_envs.arena.fairness.odds import FAIR_WITHIN
from boardgame_envs.arena.fairness.rows import SLIPS, Row, describe
from boardgame_envs.support.errors import printable
from boardgame_envs.support.version import __version__

_BAR_LENGTH = 170


def in_the_table(row: Row) -> dict[str, str]:
    """What is common to a report's table, a terminal's and a notebook's."""
    odds, counts, share, title = row.odds, row.shown, row.odds.shown, row.title
    return {
        "options": f"{title} (present)"
        if title and row.is_present
        else title or "the present rules",
        "side": share.side if share else "nobody",
        "wins": f"{share.rate:.1%}" if share else "–",
        "95% interval": "{:.1%} to {:.1%}".format(*share.interval) if share else "–",
        "games": f"{odds.games:,}{' fresh' if row.fresh.games else ''}",
        "verdict": odds.verdict if odds.even < 1 else "–",
        "draws": f"{counts.draws:,} ({counts.draws / counts.games:.1%})",
        "rounds": f"{counts.mean_rounds:.1f}",
    }


def as_html(
    kind: str,
    grid: Grid,
    answer: Sequence[str],
    warnings: Sequence[str],
    ranked: Sequence[Row],
    details: Mapping[Row, dict[str, Any]],
) -> str:
    """`details` has the findings of the rows that were examined, and their examples' pages."""
    table = [(row, in_the_table(row), details.get(row)) for row in ranked]
    varied = {name for row in grid.rows for name in row.options}
    templates = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters["percent"] = "{:.1%}".format
    templates.filters["figure"] = lambda value: "–" if value is None else f"{value:,.1f}"
    page = resources.files(__package__).joinpath("report.html")
    return templates.from_string(page.read_text(encoding="utf-8")).render(
        title=f"{ranked[0].match.game.rules.title}: {kind}",
        answer=answer,
        warnings=warnings,
        grid=grid,
        fixed=describe({name: value for name, value in grid.given.items() if name not in varied}),
        slips=SLIPS,
        table=table,
        sides={cells["side"] for _, cells, _ in table} - {"nobody"},
        axis=plots.share_axis(ranked, _BAR_LENGTH),
        charts=list(plots.against_options(ranked)),
        fair_within=FAIR_WITHIN,
        plots=plots,
        version=__version__,
    )


def is_report(content: bytes) -> bool:
    """Whether a file is a page that `as_html` made."""
    last_lines = rb'<p class="quiet">Made by boardgame-envs [^<]+</p>\s*</body>\s*</html>\s*\Z'
    return re.search(last_lines, content[-200:]) is not None
