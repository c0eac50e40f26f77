"""Finds the actions that some free text names. It forgives punctuation, and guesses nothing."""

import functools
import re
import unicodedata
from collections.abc import Container, Sequence

from boardgame_envs.engine.errors import IllegalActionError, brief, unknown
from boardgame_envs.engine.members import squeezed

_LONGEST_REPLY = 100_000
_WRAPPING = " \t\r\n`'\"“”‘’*.!"
_WORD = re.compile(
    r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+\.\d+|\d+|(?!-[^\W\d])[^\s\w,()\[\]{}.:;!?`'\"“”‘’*]"
)
_FILLERS = frozenset(("to", "the", "at", "on"))
_CUE = (
    r"(?:\b(?:action|id|option|answer|choice|choose|pick|play|select|go with|boxed|move(?=\W?:))\b"
    r"(?: is| number| id)?|#)"
)
_NUMBER = r"[\s:=#`'\"*(\[{>]*([0-9]{1,9})"
_ID = re.compile(
    rf"(?:^|{_CUE}){_NUMBER}(?=[`'\"*)\]]*[ \t]*(?:$|[!\n}}]|</|\.(?!\d)|or\b))", re.IGNORECASE
)
_NUMBERED = re.compile(r"(?<![\w,.-])([0-9]{1,9})\s*(?::|\(|-\s)([^;\n]*)")
"""An id and then a name, as a state lists its actions."""
_DENIED = re.compile(
    r"(?:\b(?:no|not|never|cannot|avoid|skip|except|against|without|instead of|rather than"
    r"|too \w+ to)|n['’]t)\b(.*?)(?=[.,;!?]\s+\D|\b(?:so|but)\b|$)",
    re.IGNORECASE | re.MULTILINE,
)
"""The rest of a clause, after a word such as "not"."""
_FAULTED = re.compile(
    r"\b(?:(?:is|was|would|will|does|seems|looks)(?: be)? (?:an? )?"
    r"(?:not|no|too|bad|risky|wrong|mistake|blocked|illegal|impossible|useless|pointless)"
    r"|(?:is|was|would|wo|does)n['’]t)\b",
    re.IGNORECASE,
)
"""What follows a thing that is ruled out, as in "... is blocked"."""

Words = tuple[str, ...]


def _words(text: str) -> Words:
    return tuple(word for word in _WORD.findall(text.casefold()) if word not in _FILLERS)


@functools.lru_cache(maxsize=8)
def _index(names: tuple[str, ...]) -> tuple[dict[str, int], dict[Words, list[int]], list[int]]:
    """Actions by their names, by their names' words, and those lengths from the longest down."""
    by_words: dict[Words, list[int]] = {}
    for action, name in enumerate(names):
        if not name.isdecimal() and _words(name):  # A number alone may be any number in a sentence.
            by_words.setdefault(words := _words(name), []).append(action)
            if re.search(r"\b[A-Z]{2,3}$", name):  # Or "move S-W" would be read as "move S".
                by_words.setdefault((*words[:-1], *words[-1]), []).append(action)
    exact = {squeezed(name): action for action, name in enumerate(names)}
    return exact, by_words, sorted({len(words) for words in by_words}, reverse=True)


def _mentions(text: str, names: tuple[str, ...]) -> tuple[list[int], bool]:
    """The actions whose names are in the text, and whether one is left open, as in "3 or 4"."""
    (_, by_words, lengths), words = _index(names), _words(text)
    found, is_open, at, following = [], False, 0, ""
    while at < len(words):
        name = next((words[at : at + n] for n in lengths if words[at : at + n] in by_words), ())
        at += len(name) or 1
        if name:
            is_open |= following == "then" and by_words[name][0] not in found
            found += by_words[name]
            following = words[at] if at < len(words) else ""
            is_other_id = following.isdecimal() and following not in map(str, by_words[name])
            is_open |= following in ("or", "/")
            is_open |= is_other_id and (name[-1].isdecimal() or at + 1 == len(words))
    return found, is_open


def _ruled_out(text: str, names: tuple[str, ...]) -> list[int]:
    _, by_words, lengths = _index(names)
    found = [action for rest in _DENIED.findall(text) for action in _in_prose(rest, names)[0]]
    for before in map(_words, _FAULTED.split(text)[:-1]):
        found += [action for length in lengths for action in by_words.get(before[-length:], ())]
    return found


def read_action(text: str, names: Sequence[str], legal: Container[int]) -> int:
    """The one legal action that `text` names, by its name or its id."""
    if not isinstance(text, str) or len(text) > _LONGEST_REPLY:
        raise IllegalActionError(
            f"a reply must be text of {_LONGEST_REPLY:,} characters at most, not {brief(text)}"
        )
    names = tuple(names)
    exact = [_index(names)[0].get(squeezed(each)) for each in (text, text.strip(_WRAPPING))]
    if (action := next((each for each in exact if each is not None), None)) is not None:
        named, is_open, denied = [action], False, []
    else:
        prose = unicodedata.normalize("NFKC", text)
        named, is_open = _in_prose(prose, names)
        denied = _ruled_out(prose, names)
    playable = [action for action in dict.fromkeys(named) if action in legal]
    if len(playable) == 1 and playable[0] in denied:
        raise IllegalActionError(f"{brief(text)} says only what not to do: name the action to play")
    if len(playable) == 1 and not is_open:
        return playable[0]
    if playable:
        listed = ", ".join(names[action] for action in playable[:5])
        listed += ", or another" * (len(playable) == 1)
        raise IllegalActionError(f"{brief(text)} names more than one action: {listed}")
    if named:
        raise IllegalActionError(f"{names[named[0]]} (action {named[0]}) is not legal now")
    raise IllegalActionError(
        unknown("action", text, [n for a, n in enumerate(names) if a in legal])
    )


def _in_prose(text: str, names: tuple[str, ...]) -> tuple[list[int], bool]:
    named, is_open = _mentions(text, names)
    for number, rest in _NUMBERED.findall(text):
        listed, action = _mentions(rest, names)[0][:1], int(number)
        is_open |= bool(listed) and listed != [action]
        named += (
            [action]
            if action < len(names) and squeezed(rest.strip(_WRAPPING)) == squeezed(names[action])
            else []
        )
    for found in _ID.finditer(text):
        if not any(name.isdecimal() for name in names[:1]) or found[1] in names:
            named += [names.index(found[1]) if found[1] in names else int(found[1])]
        is_open |= bool(re.match(r"[`'\"*)\]\s]*or\b", text[found.end() :]))
    return [action for action in named if action < len(names)], is_open
