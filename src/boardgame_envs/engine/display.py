"""How our objects show themselves: in a line, as a page or picture, and while being worked out."""

import sys
import warnings
from collections.abc import Callable
from typing import Any, ClassVar

from boardgame_envs.engine.errors import printable


def in_shapes(arrays: Any) -> str:
    """The repr of a named tuple of arrays."""
    shapes = (f"{name} {array.shape}" for name, array in arrays._asdict().items())
    return f"<{type(arrays).__name__}: {', '.join(shapes)}>"


class Shown:
    """Can be shown as more than text. How is decided above every layer, by the presenter."""

    __slots__ = ()
    _present: ClassVar[Callable[[object], dict[str, str]]]

    @staticmethod
    def set_presenter(present: Callable[[object], dict[str, str]]) -> None:
        """It gives an object's forms, by their MIME types."""
        Shown._present = present

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        forms = Shown._present(self)
        return forms | {"text/plain": printable(forms["text/plain"])}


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
