"""A review as a chart: how each team's prospects moved, with the costliest mistakes marked."""

from pathlib import Path
from typing import TYPE_CHECKING

from boardgame_envs.engine.errors import OptionError, shortened
from boardgame_envs.engine.files import StrPath, as_path, replacing
from boardgame_envs.players.review import CHANCE_OF_WINNING, Review

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ENDINGS = (".png", ".svg", ".pdf")
_MOST_MARKED = 5


def chart_path(path: StrPath) -> Path:
    path = as_path(path)
    if path.suffix.lower() not in _ENDINGS:
        raise OptionError(f"a chart's name must end in {' or '.join(_ENDINGS)}, not {path.name!r}")
    return path


def save(review: Review, path: StrPath) -> None:
    with replacing(chart_path(path)) as scratch:
        draw(review).savefig(scratch, dpi=110)


def draw(review: Review) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    game, curve = review.replay.game, review.curve
    marked = review.rows[:_MOST_MARKED]
    figure = Figure(
        figsize=(8, 3.9 + 0.2 * max(len(marked), len(game.teams))), layout="constrained"
    )
    axes = figure.subplots()
    lines = axes.plot(curve, linewidth=2)
    labels = [shortened(account, 75) for account in review.accounts()]
    for rank, row in enumerate(marked, 1):
        at, team = row["index"] + 1, game.teams.of(row["seat"])
        badge = {"boxstyle": "circle", "facecolor": lines[team].get_color(), "edgecolor": "white"}
        axes.text(at, curve[at, team], str(rank), c="white", ha="center", va="center", bbox=badge)
        lines.append(Line2D([], [], color=badge["facecolor"], marker=f"${rank}$", linestyle=""))
        who, played, better = (shortened(row[k]) for k in ("agent", "played_name", "better_name"))
        cost = "−" + review.format(row["cost"]).replace("%", " points")
        labels.append(f"Move {at}, {who} played {played} ({cost}); better: {better}")
    axes.set(xlabel="Moves played", ylabel=review.measure.capitalize())
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if review.measure == CHANCE_OF_WINNING:
        axes.set_ylim(-0.05, 1.05)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    # A dollar sign in a name must not start a formula.
    title = f"{shortened(game.rules.title)}, as {shortened(review.player)} sees it"
    axes.set_title(title, parse_math=False)
    legend = figure.legend(lines, labels, loc="outside lower center", frameon=False, fontsize=9)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
