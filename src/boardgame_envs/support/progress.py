"""Progress bars, for a terminal, a notebook or a log file."""

import sys
import warnings
from typing import Any


def progress_bar(
    total: float | None, layout: str, *, is_wanted: bool | None = True, **more: Any
) -> Any:
    """A widget in a notebook that has them. With `is_wanted` None, a log file gets no bar."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That the notebook has no widgets.
        from tqdm.auto import tqdm
    # A notebook paints standard error red.
    in_notebook = "ipykernel" in sys.modules
    is_watched = in_notebook or sys.stderr.isatty()
    settings: dict[str, Any] = {
        "mininterval": 0.2 if is_watched else 3,
        "miniters": 0,
        "leave": False,
    } | more
    is_shown = is_watched if is_wanted is None else is_wanted
    stream = sys.stdout if in_notebook else sys.stderr
    return tqdm(total=total, bar_format=layout, disable=not is_shown, file=stream, **settings)


def counting_bar(total: int | None, unit: str, is_wanted: bool | None = True) -> Any:
    layout = "{n:,} of {total:,} {unit} |{bar}| {elapsed} so far, {remaining} to go"
    layout = layout if total else "{n:,} {unit}, {elapsed} so far"
    return progress_bar(total, layout, is_wanted=is_wanted, unit=unit, delay=0.5)
