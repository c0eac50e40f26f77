"""How our objects show themselves: in a line, or as a page or a picture."""

from collections.abc import Callable
from typing import Any, ClassVar

from boardgame_envs.support.errors import printable


def in_shapes(arrays: Any) -> str:
    """The repr of a named tuple of arrays."""
    shapes = (f"{name} {array.shape}" for name, array in arrays._asdict().items())
    return f"<{type(arrays).__name__}: {', '.join(shapes)}>"


class RichDisplay:
    """Can be shown as more than text. How is decided above every layer, by the presenter."""

    __slots__ = ()
    _present: ClassVar[Callable[[object], dict[str, str]]]

    @staticmethod
    def set_presenter(present: Callable[[object], dict[str, str]]) -> None:
        """It gives an object's forms, by their MIME types."""
        RichDisplay._present = present

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        forms = RichDisplay._present(self)
        return forms | {"text/plain": printable(forms["text/plain"])}
