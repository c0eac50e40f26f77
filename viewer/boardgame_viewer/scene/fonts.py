"""Text as a mask of pixels, for the HUD and for meshes."""

import bisect
import functools
import importlib.util
import math
import re
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from boardgame_envs.support.errors import printable

_LONGEST, _LONGEST_PARAGRAPH = 200, 5000


@functools.lru_cache(maxsize=64)
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, from matplotlib's data, so that every machine draws the same text."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec and spec.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def one_line(text: str) -> str:
    """Any text as a short line that can be encoded, with control characters spelt out."""
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]}…{text[-_LONGEST // 2 :]}"
    return printable(" ".join(text.splitlines())).encode(errors="backslashreplace").decode()


@functools.lru_cache(maxsize=1024)
def lettering(text: str, size: int, bold: bool, room: int, keep_end: bool = False) -> Image.Image:
    """A mask of `text`, made a little smaller, and then cut short, to fit `room`."""
    text = one_line(text)
    smallest = max(1, int(0.8 * size))

    def cut(kept: int) -> str:
        end = kept // 2 if keep_end else 0
        return f"{text[: kept - end]}…{text[len(text) - end :]}"

    larger = range(smallest + 1, size + 1)
    gained = bisect.bisect(larger, float(room), key=lambda each: _font(each, bold).getlength(text))
    font = _font(smallest + gained, bold)
    if len(text) > 1 and font.getlength(text) > room:
        lengths = range(1, len(text) - 1)
        text = cut(bisect.bisect(lengths, float(room), key=lambda kept: font.getlength(cut(kept))))
    mask = Image.new("L", (math.ceil(font.getlength(text)) + 1, math.ceil(1.3 * size)))
    ImageDraw.Draw(mask).text((0, size), text, 255, font, anchor="ls")
    return mask


@functools.lru_cache(maxsize=1024)
def wrapped(text: str, size: int, bold: bool, room: int) -> tuple[str, ...]:
    """A paragraph as lines that fit `room`. A longer word, or a [row, col], is not split."""
    lines, font = [""], _font(size, bold)
    for word in map(one_line, re.findall(r"(?:\[\d+, \d+\]|\S)+", text[:_LONGEST_PARAGRAPH])):
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and (len(longer) > _LONGEST or font.getlength(longer) > room):
            lines.append(word)
        else:
            lines[-1] = longer
    return tuple(lines)
