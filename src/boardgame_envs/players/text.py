"""`TextPlayer`: whatever answers text with text, such as a language model, as a player."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

from boardgame_envs.authoring.events import in_words
from boardgame_envs.engine.game import BaseState
from boardgame_envs.support.errors import IllegalActionError, PlayerError, brief
from boardgame_envs.support.validation import whole_number

_MOST_TOLD = 60
_REQUEST = (
    "Each legal action is listed as its id, a colon and its name. "
    "End your reply with the name of one of them, alone on the last line."
)


class Exchange(NamedTuple):
    prompt: str
    reply: str
    action: int | None
    """None if the reply was refused."""
    refusal: str = ""


class TextPlayer:
    """`ask(prompt)` gives a reply. Each prompt is complete, so `ask` need remember nothing.

    A reply that does not end with a legal action is asked for again, with the reason. After
    `retries` of those, it raises `IllegalActionError`.
    """

    reads_history = True

    def __init__(self, ask: Callable[[str], str], retries: int = 2, *, name: str = "text") -> None:
        if not callable(ask):
            raise PlayerError(f"a TextPlayer needs ask(prompt), not {brief(ask)}")
        self.ask, self.retries, self.name = ask, whole_number("retries", retries), str(name)
        self.transcript: list[Exchange] = []

    def act(self, state: BaseState) -> int:
        if not isinstance(state, BaseState) or state.current_player < 0:
            raise PlayerError(f"{self.name} needs a State with a seat to act, not {brief(state)}")
        state = state.seen_by(state.current_player)
        prompt = first = _prompt(state)
        for _ in range(1 + self.retries):
            reply = self._reply_to(prompt)
            try:
                action = state.parse_action(reply)
            except IllegalActionError as error:
                self.transcript.append(Exchange(prompt, reply, None, str(error)))
                prompt = f"{first}\n\nYour reply {brief(reply)} was refused: {error}. {_REQUEST}"
            else:
                self.transcript.append(Exchange(prompt, reply, action))
                return action
        raise IllegalActionError(
            f"{self.name} named no legal action in {1 + self.retries} tries: "
            f"{self.transcript[-1].refusal}"
        )

    def _reply_to(self, prompt: str) -> str:
        """Clients give None for an empty reply. Any other type is a bug, and no forfeit."""
        if not isinstance(reply := self.ask(prompt), str | None):
            raise PlayerError(f"{self.name}: ask(prompt) must return text, not {brief(reply)}")
        return reply or ""

    def __repr__(self) -> str:
        return f"<TextPlayer {brief(self.name)}, after {len(self.transcript):,} replies>"


def _prompt(state: BaseState) -> str:
    game, seat = state.game, state.current_player
    mates = [game.agents[other] for other in game.teams[game.teams.of(seat)] if other != seat]
    role = f"You are {game.agents[seat]}"
    if mates:
        role += f", on a team with {' and '.join(mates)}"
    earlier = state.view(seat).earlier()
    own = max((at for at, view in enumerate(earlier) if view.current_player == seat), default=None)
    # With secrets, what was played long ago is still worth knowing.
    own = None if game.has_secrets else own
    views = [*earlier, state.view(seat)][own or 0 :][-_MOST_TOLD - 1 :]
    told = [in_words(after.events_since(before)) for before, after in itertools.pairwise(views)]
    since = (
        "What has happened so far" if own is None else "Your last move, and what has happened since"
    )
    news = ["\n".join([f"{since}:", *told])] if told else []
    return "\n\n".join(
        [f"The rules:\n{game.rules_text()}", f"{role}.", *news, f"The position:\n{state}", _REQUEST]
    )
