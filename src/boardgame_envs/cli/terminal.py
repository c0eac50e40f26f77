"""`boardgame play --text`: the same game for a person at a terminal."""

import sys
from typing import TextIO

from boardgame_envs.authoring.events import in_words
from boardgame_envs.engine.game import BaseState, Game
from boardgame_envs.engine.parsing import takes_ids
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_envs.support.errors import IllegalActionError, printable

_CLEAR = "\x1b[H\x1b[2J\x1b[3J"
"""The screen, and the lines that have scrolled off it."""


def _commands(game: Game, *words: str) -> list[str]:
    """A word that is an action's name plays that action."""
    names = {name.strip().lower() for name in game.rules.action_names}
    return [word for word in words if word not in names]


def _help(game: Game) -> str:
    form = "name or number" if takes_ids(game.rules.action_names) else "name, which follows a colon"
    leave = next(iter(_commands(game, "quit", "exit")), "Ctrl-C")
    return f"Type an action's {form}. Or type rules, or {leave}, which keeps the game."


class _Terminal:
    """In a game with secrets, it shows the view of the one person who has the screen."""

    def __init__(self, timeline: LiveTimeline, out: TextIO) -> None:
        self._timeline, self._game, self._out = timeline, timeline.game, out
        people = timeline.people if self._game.has_secrets else []
        self._is_shared = len(people) > 1
        self._seat = people[0] if people else None
        self._is_held = not self._is_shared
        """Whether that person alone is looking."""
        self._told = dict.fromkeys([*people, self._seat], len(timeline.keyframes))
        """How many keyframes each has been told of."""
        self._last_news = ""

    def say(self, text: str, end: str = "\n") -> None:
        encoding = self._out.encoding or "utf-8"
        print(
            printable(text).encode(encoding, "backslashreplace").decode(encoding),
            end=end,
            file=self._out,
            flush=True,
        )

    def shown(self) -> BaseState:
        return self._timeline.keyframes[-1].seen_by(self._seat).state

    def catch_up(self) -> None:
        """Tell of each step that this person has not yet been told of."""
        if not self._is_held:
            return
        for keyframe in self._timeline.keyframes[self._told[self._seat] :]:
            seen = keyframe.seen_by(self._seat)
            news = in_words(seen.events)
            if not (seen.is_unnoticed and news == self._last_news):
                self.say(news)
            self._last_news = news
        self._told[self._seat] = len(self._timeline.keyframes)

    def pass_to(self, seat: int) -> bool:
        """Whether the person has the screen, and has not left."""
        if not self._is_shared or (self._is_held and seat == self._seat):
            return True
        if self._is_held and self._out.isatty():
            self._out.write(_CLEAR)
        self.say(f"\nPass the screen to {self._game.agents[seat]}, and press Enter.", end=" ")
        try:
            line = sys.stdin.readline()
        except UnicodeDecodeError:
            line = "\n"
        if not line or line.strip().lower() in ("quit", "exit"):
            return False
        self._seat, self._is_held, self._last_news = seat, True, ""
        self.catch_up()
        return True

    def ask(self) -> int | None:
        """None if the person leaves."""
        game = self._game
        if not self.pass_to(self._timeline.keyframes[-1].state.current_player):
            return None
        state = self.shown()
        self.say(f"\n{state}")
        while True:
            self.say(f"{game.agents[state.current_player]}> ", end="")
            try:
                line = sys.stdin.readline()
                word = line.strip().lower()
                if not line or word in _commands(game, "quit", "exit"):
                    return None
                if word not in _commands(game, "rules", "help", "?", ""):
                    return state.parse_action(line)
                self.say(game.rules_text() if word == "rules" else _help(game))
            except UnicodeDecodeError as error:
                self.say(f"Refused: that is not {error.encoding} text")
            except IllegalActionError as error:
                self.say(f"Refused: {error}")

    def finish(self) -> None:
        """The game may have ended before anyone took the screen."""
        is_taken = self._seat is None or self.pass_to(self._seat)
        self.say(f"\n{self.shown()}" if is_taken else "")


def play(timeline: LiveTimeline, autosave: Autosave, out: TextIO) -> None:
    terminal = _Terminal(timeline, out)
    autosave.follow(timeline)
    terminal.say(f"{timeline.game.rules_text()}\n\n{_help(timeline.game)}")
    while not timeline.keyframes[-1].state.is_over:
        is_persons = timeline.awaits_person
        if (move := terminal.ask() if is_persons else timeline.think()) is None:
            return terminal.say("")
        timeline.play(move)
        terminal.catch_up()
        if is_persons:
            autosave.save()
    return terminal.finish()
