"""Boils Numba's pages down to the line at fault and the reason."""

import os
import re
from types import FunctionType

from boardgame_envs.engine.compiled.faults import place_of, source_of
from boardgame_envs.engine.errors import RulesError

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NOISE = re.compile(r"Failed in nopython|During:|File \"|Pass |\s*$")
_REWORDINGS = {
    r".*yield in a closure": "a generator expression does not compile: write a loop, or a [list]",
    r"Untyped global name 'super'": "super() does not compile: write Base.method(self, ...)",
    r"Untyped global name '(\w+)'.*class 'function'": r"mark \1 with @bg.kernel",
    r"Unknown attribute '(\w+)' of type Module.*": r"\1 is not there, or lacks @bg.kernel",
    r"Untyped global name '(\w+)'.*class '([\w.]+)'": r"compiled code cannot use \1, a \2",
    r"No implementation of function.*?>>> ([^\n]+)": r"Numba has no \1",
    r"No conversion from (\S+) to (\S+) for '\$.*return": r"it returns \1, but is declared as \2",
}
_LONGEST = 200


def explain(function: FunctionType, error: Exception) -> RulesError:
    text, code = _COLOUR.sub("", str(error)), function.__code__
    lines = [line.strip() for line in text.splitlines() if not _NOISE.match(line)]
    reason = lines[0] if lines else type(error).__name__
    for pattern, wording in _REWORDINGS.items():
        if found := re.match(pattern, "\n".join(lines), re.DOTALL):
            reason = found.expand(wording)
            break
    file = re.escape(os.path.basename(code.co_filename))
    place = re.search(rf'{file}(?:", line | \()(\d+)|Raised from .*{file}:(\d+)', text)
    number = int(place[1] or place[2]) if place else code.co_firstlineno
    return refusal(function, number, reason[:_LONGEST])


def refusal(function: FunctionType, line: int, reason: str) -> RulesError:
    return RulesError(
        f"{place_of(function, line)}: {function.__qualname__} cannot be compiled: {reason}"
        + source_of(function, line)
    )
