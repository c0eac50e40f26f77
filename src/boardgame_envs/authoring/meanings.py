"""What a game's options mean, and their limits, for people."""

import ast
import contextlib
import inspect
import itertools
import textwrap
from typing import Any

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.fields import Declaration
from boardgame_envs.authoring.options import choices_of

_MEANINGS = {"seats": "the number of seats", "max_moves": "moves before the game is cut short"}


def meanings_in(cls: type[RulesBase[Any]]) -> dict[str, str]:
    """The string that follows an attribute in its class, where the source can be had."""
    found = dict(_MEANINGS)
    for base in reversed(cls.__mro__):
        if not issubclass(base, RulesBase) or base.__module__.startswith(f"{__package__}."):
            continue
        with contextlib.suppress(OSError, TypeError, SyntaxError):
            [source] = ast.parse(textwrap.dedent(inspect.getsource(base))).body
            for pair in itertools.pairwise(getattr(source, "body", ())):
                match pair:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[name] = " ".join(text.split())
    return found


def limits_in_words(option: Declaration) -> str:
    if choices := choices_of(option):
        return " or ".join(choices)
    if option.annotation is bool:
        return "true or false"
    if option.annotation is str:
        return "a name or a path" if option.load else "any text"
    return f"each {_span(option)}" if isinstance(option.default, tuple) else _span(option)


def _span(option: Declaration) -> str:
    low = 0 if option.low is None and np.min(option.default) >= 0 else option.low
    least, most = (f"{x:,}" if isinstance(x, int | float) else x for x in (low, option.high))
    if most is None:
        return "any number" if least is None else f"{least} or more"
    return f"{most} or less" if least is None else f"{least} to {most}"
