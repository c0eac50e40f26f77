"""`boardgame play --text`: the same game for a person at a terminal."""

import sys
from typing import TextIO

from boardgame_envs.engine.errors import IllegalActionError, printable
from boardgame_envs.engine.game import State
from boardgame_viewer.saving import Keeper
from boardgame_viewer.timelines import LiveTimeline

_HELP = "Type an action's name or number. Or type rules, or quit, which keeps the game."


def play(timeline: LiveTimeline, keeper: Keeper, out: TextIO) -> None:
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
            say(f"{state.game.agents[state.current_player]}> ", end="")
            line = sys.stdin.readline()
            word = line.strip().lower() if line else "quit"
            is_command = word not in state.game.rules.action_names
            if is_command and word in ("quit", "exit"):
                return None
            try:
                if not (is_command and word in ("rules", "help", "?", "")):
                    return state.parse_action(line.strip())
                say(state.game.rules_text() if word == "rules" else _HELP)
            except IllegalActionError as error:
                say(f"Refused: {error}")

    keeper.follow(timeline)
    say(f"{timeline.game.rules_text()}\n\n{_HELP}")
    while not (state := timeline.keyframes[-1].state).is_over:
        is_persons = timeline.awaits_person
        if (move := ask(state) if is_persons else timeline.think()) is None:
            return say("")
        say(state.describe(move))
        timeline.play(move)
        if is_persons:
            keeper.save()
    return say(f"\n{state}")
