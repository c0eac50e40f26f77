"""`boardgame play --text`: the same game for a person at a terminal."""

import sys
from typing import TextIO

from boardgame_envs.engine.game import Game, State
from boardgame_envs.engine.parsing import takes_ids
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_envs.support.errors import IllegalActionError, printable


def _commands(game: Game, *words: str) -> list[str]:
    """A word that is an action's name plays that action."""
    names = {name.strip().lower() for name in game.rules.action_names}
    return [word for word in words if word not in names]


def _help(game: Game) -> str:
    form = "name or number" if takes_ids(game.rules.action_names) else "name, which follows a colon"
    leave = next(iter(_commands(game, "quit", "exit")), "Ctrl-C")
    return f"Type an action's {form}. Or type rules, or {leave}, which keeps the game."


def play(timeline: LiveTimeline, autosave: Autosave, out: TextIO) -> None:
    game = timeline.game

    def say(text: str, end: str = "\n") -> None:
        encoding = out.encoding or "utf-8"
        print(
            printable(text).encode(encoding, "backslashreplace").decode(encoding),
            end=end,
            file=out,
            flush=True,
        )

    def ask(state: State) -> int | None:
        say(f"\n{state}")
        while True:
            say(f"{game.agents[state.current_player]}> ", end="")
            try:
                line = sys.stdin.readline()
                word = line.strip().lower()
                if not line or word in _commands(game, "quit", "exit"):
                    return None
                if word not in _commands(game, "rules", "help", "?", ""):
                    return state.parse_action(line)
                say(game.rules_text() if word == "rules" else _help(game))
            except UnicodeDecodeError as error:
                say(f"Refused: that is not {error.encoding} text")
            except IllegalActionError as error:
                say(f"Refused: {error}")

    autosave.follow(timeline)
    say(f"{game.rules_text()}\n\n{_help(game)}")
    while not (state := timeline.keyframes[-1].state).is_over:
        is_persons = timeline.awaits_person
        if (move := ask(state) if is_persons else timeline.think()) is None:
            return say("")
        say(state.describe(move))
        timeline.play(move)
        if is_persons:
            autosave.save()
    return say(f"\n{state}")
