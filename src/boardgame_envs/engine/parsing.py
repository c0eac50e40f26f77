"""Reads the action that a reply ends with. It reads no prose, so it guesses nothing."""

import functools
import json
import re
import unicodedata
from collections.abc import Container, Iterator, Sequence

from boardgame_envs.support.errors import IllegalActionError, brief, unknown

_REASONING_TAG = re.compile(
    r"[<\[◁]\|?(?:(?P<closes>/|end_of_)|begin_of_)?(?:\w+:)?"
    r"(?P<name>think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis)"
    r"(?:\s+\w+=[^<>\n]{0,200})?\s?\|?[>\]▷]",
    re.IGNORECASE,
)
_BLOCK_ENDS = ("```", "~~~", "$$", r"\]", "</answer>")
_LABEL = r"(?:(?:my|the) )?(?:final )?(?:action|answer|choice|move)"
_LEAD_IN = re.compile(
    rf"(?:#+ )?(?P<mark>[*_]{{0,3}}){_LABEL}(?: is)?(?::(?P=mark)|(?P=mark):) ?"
    rf"|(?:{_LABEL} is|action|I will|I['’]ll|choose|pick|play|select|go with)(?::| to)? "
    r"|I (?=[^\W\d])",
    re.IGNORECASE,
)
_WRAPPED = re.compile(
    r"""([*_`'"$])(.+)\1|“(.+)”|‘(.+)’|\[(.+)\]|\((.+)\)|\\(?:boxed|text)\{(.+)\}"""
    r"|<answer>(.+)</answer>|<action>(.+)</action>|(.*[^.])[.!。]"
)
"""The last group that matches holds what is inside."""
_MOST_LAYERS = 10


def read_action(text: str, names: Sequence[str], legal: Container[int]) -> int:
    """The legal action that `text` ends with, by its name or its id."""
    if not isinstance(text, str):
        raise IllegalActionError(f"a reply must be text, not {brief(text)}")
    index = _index(tuple(names))
    action = index.exact.get(_plain(text))
    if action is None:
        text = _answer(_without_reasoning(text), index)
        action = index.find(text)
    if action is None:
        raise IllegalActionError(
            unknown("action", text, [name for at, name in enumerate(names) if at in legal])
        )
    if action not in legal:
        raise IllegalActionError(f"{names[action]} (action {action}) is not legal now")
    return action


def takes_ids(names: Sequence[str]) -> bool:
    """Where names are numbers other than their ids, a number can only mean a name."""
    return not any(name.strip().isdecimal() and name != str(at) for at, name in enumerate(names))


def _without_reasoning(text: str) -> str:
    kept: list[str] = []
    opened: list[str] = []
    start = 0
    for tag in _REASONING_TAG.finditer(text):
        name = tag["name"].lower()
        if not tag["closes"]:
            if not opened:
                kept.append(text[start : tag.start()])
            opened.append(name)
        elif not opened:  # Some chat templates put the opening tag in the prompt.
            kept.clear()
        elif opened[-1] == name:
            opened.pop()
        start = tag.end()
    if opened:
        raise IllegalActionError("the reply ends inside its reasoning, so it has no answer")
    return "\n".join([*kept, text[start:]])


def _answer(text: str, index: "_Index") -> str:
    """The last line, or else the JSON object that ends there."""
    lines = [line for line in text.splitlines() if line.strip()]
    while lines and lines[-1].strip() in _BLOCK_ENDS:
        lines.pop()
    if not lines:
        raise IllegalActionError("the reply has no answer")
    last = lines[-1].strip()
    if len(lines) == 1:
        # Among other lines, this form may be the end of a list of the choices.
        number, _, name = last.partition(": ")
        if number == str(index.exact.get(_plain(name))):
            return name
    starts = [at for at, line in enumerate(lines) if line.startswith("{")] or [0]
    block = "\n".join(lines[starts[-1] :])
    return last if _json_action(block) is None else block


def _layers(text: str) -> Iterator[str]:
    """The text, and then what is inside each thing that wraps it."""
    for _ in range(_MOST_LAYERS):
        text = " ".join(text.split())
        yield text
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[wrapped.lastindex or 0]
        elif (action := _json_action(text)) is not None:
            text = action
        else:
            return


def _json_action(text: str) -> str | None:
    try:
        # As pairs, since a dict would hide a key that is given twice.
        pairs = json.loads(text, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        return None
    if not isinstance(pairs, tuple):
        return None
    actions = [value for key, value in pairs if key.lower() == "action"]
    if len(actions) == 1 and type(actions[0]) in (str, int):
        return str(actions[0])
    return None


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _symbols(text: str) -> tuple[str, ...]:
    """Letters, whole numbers and marks, less the brackets, commas and hyphens that part them."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    text = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\w),(?=\s*[-+\w])|[_()\[\]]", " ", text)
    # A mark and a space at the start are a list's bullet, and no sign.
    return tuple(re.findall(r"^[-+*] |\d+(?:\.\d+)?|\S", text))


class _Index:
    """A game's actions, by each way of writing them."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.exact = {_plain(name): action for action, name in enumerate(names)}
        self._by_symbols: dict[tuple[str, ...], list[int]] = {}
        for action, name in enumerate(names):
            self._by_symbols.setdefault(_symbols(name), []).append(action)
        self._by_symbols.pop((), None)
        self._stems = {symbols[:-1] for symbols in self._by_symbols if symbols[-1].isdecimal()}
        self._ids = {str(action): action for action in range(len(names))}
        if not takes_ids(names):
            self._ids.clear()

    def find(self, text: str) -> int | None:
        """Take off as little as will do, so that a name keeps its own marks and first word."""
        verb = ""
        for _ in range(_MOST_LAYERS):
            layers = list(_layers(text))
            for layer in layers:
                if _plain(layer) in self.exact:
                    return self.exact[_plain(layer)]
                if alike := self._by_symbols.get(_symbols(layer)):
                    return alike[0] if len(alike) == 1 else None
                if layer in self._ids:
                    return self._by_id(layer, verb)
            lead_in = next(filter(None, map(_LEAD_IN.match, layers)), None)
            if lead_in is None:
                break
            verb, text = re.findall(r"[^\W_]+", lead_in[0])[-1], lead_in.string[lead_in.end() :]
        return None

    def _by_id(self, number: str, verb: str) -> int | None:
        """1 may mean the action "+1", and "I play 3" a card where others are "play 2" and so on."""
        action = self._ids[number]
        if self._by_symbols.get(("+", number), [action]) != [action]:
            return None
        stem = _symbols(verb)
        if stem and stem in self._stems and self._by_symbols.get((*stem, number)) != [action]:
            return None
        return action


_index = functools.lru_cache(maxsize=8)(_Index)
