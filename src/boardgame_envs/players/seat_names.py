"""Seats as people read them: "Human 1" for `human_0`, and "You" for the person at the window."""

import contextlib
import re
from collections.abc import Sequence

from boardgame_envs.engine.game import Game
from boardgame_envs.players.people import PERSON

_YOUR_VERBS = {"is": "are", "has": "have", "was": "were", "does": "do", "goes": "go"}


def titles_of(names: Sequence[str]) -> list[str]:
    """Counted from 1, with no number for the only one of its kind."""
    parts = [re.fullmatch(r"(.+)_([0-9]{1,4})", name) for name in names]
    kinds = [part[1] if part else name for part, name in zip(parts, names, strict=True)]
    titles = (
        f"{kind} {int(part[2]) + 1}" if part and kinds.count(kind) > 1 else kind
        for part, kind in zip(parts, kinds, strict=True)
    )
    return [title[:1].upper() + title[1:].replace("_", " ") for title in titles]


def seat_titles(game: Game) -> tuple[str, ...]:
    """As the game's own scene has them, so that a review and a window agree."""
    with contextlib.suppress(ImportError):  # A scene may need what only drawing does.
        if hasattr(scene := game.rules.scene(), "seat_titles"):
            return tuple(scene(game).seat_titles())  # type: ignore[misc]
    return tuple(titles_of(game.agents))


class SeatNames:
    """Who sits where, and what to call them."""

    def __init__(self, game: Game, players: Sequence[str] = ()) -> None:
        self.titles = titles = seat_titles(game)
        self._agents = game.agents
        by_agent, names = dict(zip(game.agents, titles, strict=True)), game.rules.team_names
        self.teams = tuple(map(by_agent.get, names, titles_of(names)))
        players = () if tuple(players) == game.agents else players
        people = [seat for seat, player in enumerate(players) if player.lower() == PERSON]
        sides = {game.teams.of(seat) for seat in people}
        self.your_team = sides.pop() if len(sides) == 1 else None
        """Rivals who share a window are nobody's "You"."""
        self.yours = () if self.your_team is None else tuple(people)
        self.players = tuple(
            "You" if seat in self.yours else "" if seat in people else player
            for seat, player in enumerate(players)
        )
        # A seat with a name such as "red" is taken for one only at the start of a sentence.
        patterns = (
            rf"(?<!\w){re.escape(name)}" if "_" in name else rf"(?:^|(?<=\. )){re.escape(name)}"
            for name in game.agents
        )
        self._mention = re.compile(rf"({'|'.join(patterns)})(?!\w)('s| [a-z]+s\b)?")

    def tell(self, text: str) -> str:
        """The rules' words, with these names."""
        return self._mention.sub(self._rename, text)

    def prompt(self, text: str, seat: int, is_live: bool) -> str:
        if not (seat in self.yours and text.startswith(start := f"{self._agents[seat]} to ")):
            return self.tell(text)
        task = self.tell(text.removeprefix(start))
        if not is_live:
            return f"{self.titles[seat]} to {task}"
        role = f" as {self.titles[seat]}" if len(self.yours) > 1 else ""
        return f"Your turn{role}{task[3:] if re.match(r'act(,|$)', task) else f': {task}'}"

    def _rename(self, found: re.Match[str]) -> str:
        seat, word = self._agents.index(found[1]), (found[2] or "")
        if self.yours != (seat,):
            return self.titles[seat] + word
        you = "You" if re.search(r"(^|\. )$", found.string[: found.start()]) else "you"
        if word in ("", "'s"):
            return f"{you}r" if word else you
        stem = re.sub(r"(?<=ss|sh|ch)es$|s$", "", re.sub(r"(?<=..)ies$", "ys", word[1:]))
        return f"{you} {_YOUR_VERBS.get(word[1:], stem)}"
