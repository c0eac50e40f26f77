"""Tables, as the docs show them."""

from collections.abc import Iterable, Sequence


def markdown(rows: Iterable[Sequence[str]]) -> str:
    header, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def percent(wins: int, games: int) -> str:
    """With its 95% Wilson interval."""
    from boardgame_envs.arena.statistics import wilson_interval  # Not in a peer's process.

    low, high = wilson_interval(wins, games)
    return f"{100 * wins / games:.1f} ({100 * low:.1f}–{100 * high:.1f})"
