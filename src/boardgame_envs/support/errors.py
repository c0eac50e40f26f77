"""The errors that a user's mistake can raise. Each message is one line that names the cause."""

import difflib
import re
import reprlib
from collections.abc import Iterable


class BoardgameError(ValueError):
    """A mistake in what the user gave us. The command prints these without a traceback."""

    def __str__(self) -> str:
        """A message may quote a name, and a notebook obeys the escape codes in a traceback."""
        return printable(super().__str__())


class OptionError(BoardgameError):
    """An option, or the name of a game, that cannot be used."""


class BoardError(BoardgameError):
    """A board that cannot be read or played."""


class IllegalActionError(BoardgameError):
    """An action or chance outcome that the position does not allow."""


class FormatError(BoardgameError):
    """A replay, position, agent or run folder that is damaged or too new."""


class PlayerError(BoardgameError):
    """A player that cannot be found, or does not fit the game."""


class RulesError(BoardgameError):
    """A mistake in a game's class."""


class MissingExtraError(ImportError):
    """An optional part of the package is not installed."""

    @classmethod
    def of(cls, extra: str, purpose: str) -> "MissingExtraError":
        return cls(f"{purpose} needs the [{extra}] extra: pip install 'boardgame-envs[{extra}]'")


class DisplayError(RuntimeError):
    """This machine cannot draw what was asked for."""


_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80
_brief.maxlevel = 2


def brief(value: object) -> str:
    """A short, one-line repr, safe for values of any size or depth."""
    try:
        text = " ".join(_brief.repr(value).splitlines())
    except ValueError:  # Python refuses to print integers of thousands of digits.
        return "a huge number"
    return text if len(text) <= 120 else f"{text[:117]}..."


def printable(text: str) -> str:
    """Text that a terminal will show, and not obey. Line breaks stay."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def shortened(text: str, longest: int = 28) -> str:
    """One printable line for a chart. Long names tend to differ at their ends, so that is kept."""
    text = printable(text.replace("\n", " "))
    return text if len(text) <= longest else "…" + text[1 - longest :]


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a mistyped name, with the nearest valid one."""
    names = list(known)
    by_letters = {_letters(known): known for known in reversed(names)}
    typed = _letters(name[:100]) if isinstance(name, str) else ""
    nearest = difflib.get_close_matches(typed, by_letters, n=3, cutoff=0.5)
    likeness = [difflib.SequenceMatcher(None, each, typed).ratio() for each in nearest]
    # Among many that are as near, a hint would be a guess.
    hint = (
        f"did you mean {by_letters[nearest[0]]!r}?"
        if nearest and likeness.count(likeness[0]) < 3
        else f"choose from {', '.join(names[:20])}"
    )
    return f"unknown {kind} {brief(name)}; {hint}"


def _letters(name: str) -> str:
    """Case, spacing and punctuation say nothing about which name was meant."""
    return re.sub(r"[\W_]", "", name.casefold())
