"""A study as a spreadsheet: one line for each combination of options."""

import csv
import io
import itertools
import re
from collections.abc import Mapping
from typing import Any

from boardgame_envs.authoring.options import as_typed

_COLUMN = re.compile(
    r"(?s)(distinct_)?games|draws|draw_rate|.+_(player|wins|win_rate|low|high|rounds)|ended: .*"
    r"|forfeits|margin|comeback_rate|skill_gain|uses: .*|is_present|fresh_(games|side|share)"
)


def as_csv(rows: list[dict[str, Any]]) -> str:
    """Of flat dicts."""
    lines = [
        line | {name: as_typed(value) for name, value in line.items() if isinstance(value, bool)}
        for line in rows
    ]
    text = io.StringIO()
    header = {key: key for line in lines for key in line}
    csv.DictWriter(text, list(header)).writerows(
        {key: _inert(value) for key, value in line.items()} for line in [header, *lines]
    )
    return text.getvalue()


def is_balance_csv(content: bytes) -> bool:
    """Whether a file has the columns of `as_csv`, and none that someone has added."""
    header = _header(content)
    if not {"games", "distinct_games", "draws", "first_player_low", "mean_rounds"} <= set(header):
        return False
    return all(map(_COLUMN.fullmatch, header[header.index("games") :]))


def is_tune_csv(content: bytes) -> bool:
    return _header(content)[-4:] == ["share", "low", "high", "verdict"]


def _header(content: bytes) -> list[str]:
    start = io.StringIO(content[: 2**16].decode(errors="replace"), newline=None)
    return next(csv.reader(start), [])


def flatten(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    lines = list(map(_flatten, rows))
    endings = {key: 0 for line in lines for key in line if key.startswith("ended: ")}
    return [line | {key: line.get(key, 0) for key in endings} for line in lines]


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    line = {key: row[key] for key in ("games", "distinct_games", "draws")}
    for side, about in [
        *((t["side"], t) for t in row["teams"]),
        ("first_player", row["first_player"]),
    ]:
        line |= {
            f"{side}_{key}": about[key] for key in ("player", "wins", "win_rate") if key in about
        }
        line[f"{side}_low"], line[f"{side}_high"] = about["interval"]
    line |= {f"{key}_rounds": row["rounds"][key] for key in ("mean", "median")}
    line["draw_rate"] = row["draws"] / row["games"]
    line |= {
        "forfeits": row["forfeits"],
        "margin": row["margin"],
        "comeback_rate": row["comebacks"]["rate"],
    }
    line["skill_gain"] = row["skill"]["gain"]
    for use, group in itertools.product(row["actions"], ("winners", "losers")):
        side = "" if use["side"] == "any" else f" as {use['side']}"
        line[f"uses: {use['kind']}, by {group}{side}"] = use[group]
    line |= {f"ended: {ending}": count for ending, count in row["endings"].items()}
    fairness, line["is_present"] = row["fairness"], row["is_present"]
    low, high = fairness["interval"]
    for key, value in (fairness | {"low": low, "high": high}).items():
        if key in ("games", "side", "share", "low", "high"):
            line[f"fresh_{key}"] = value if fairness["is_fresh"] else None
    return with_options(row["options"], line)


def with_options(options: Mapping[str, Any], line: dict[str, Any]) -> dict[str, Any]:
    columns = {}
    for name, value in options.items():
        is_list = isinstance(value, list | tuple)
        columns[f"option: {name}" if name in line else name] = as_typed(value) if is_list else value
    return columns | line


def _inert(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, str) and (value[:1].isspace() or value.startswith(("=", "+", "-", "@"))):
        return f"'{value}"
    return round(value, 6) if isinstance(value, float) else value
