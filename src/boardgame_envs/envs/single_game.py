"""What the PettingZoo and Gymnasium envs share: an episode, its dice, forfeits and rendering."""

import warnings
from collections.abc import Mapping
from typing import Any

from boardgame_envs.engine.batch import INTERRUPTED
from boardgame_envs.engine.compiled.dice import make_dice
from boardgame_envs.engine.episode import Episode
from boardgame_envs.engine.game import OBSERVATIONS, Game, State, as_move
from boardgame_envs.envs.arguments import (
    ON_ILLEGAL,
    check_reset_options,
    read_changes,
    read_start,
    warn_of_forfeit,
)
from boardgame_envs.envs.rendering import NO_RENDER_MODE, EnvRenderer
from boardgame_envs.support.errors import IllegalActionError, OptionError, RulesError
from boardgame_envs.support.validation import check_seed, one_of


class _NoEpisode:
    """In an episode's place until the next reset, which spares every step a check."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> Any:
        error = AttributeError if name.startswith("__") else RuntimeError
        raise error(name if error is AttributeError else self._reason)


class SingleGameEnv:
    """Comes before the framework's own class among an env's bases."""

    metadata: dict[str, Any]

    def __init__(
        self, game: Game, observation: str, on_illegal: str, renderer: EnvRenderer
    ) -> None:
        self._game, self._renderer = game, renderer
        self._observation = one_of("observation", observation, OBSERVATIONS)
        self._on_illegal = one_of("on_illegal", on_illegal, ON_ILLEGAL)
        self._episode: Episode = _NoEpisode("call reset() before anything else")  # type: ignore[assignment]
        self.render_mode = renderer.mode

    @property
    def game(self) -> Game:
        return self._game

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.game!r}>"

    @property
    def game_state(self) -> State:
        """The live position. Clone it before applying moves of your own."""
        return self._episode.state

    def _start_episode(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        """A loaded option stays for later episodes; a starting position is for this one alone."""
        seed, options = check_seed(seed), check_reset_options(options)
        game, changed = self._game, ""
        if options and (changes := read_changes(game, options)):
            game, changed = game.with_options(**changes), " and ".join(changes)
            self._require_same_spaces(game, changed)
        start = read_start(game, options)
        self._require_playable(start)
        if changed and start.game != game:
            raise OptionError(f"the state has another {changed} or other options: give only one")
        fresh_dice = seed is not None or isinstance(self._episode, _NoEpisode)
        dice = make_dice(seed, 1)[0] if fresh_dice else self._episode.dice.copy()
        self._game, self._episode = game, Episode(start, dice)

    def _require_playable(self, start: State) -> None:
        self._require_same_spaces(start.game, "state")

    def _require_same_spaces(self, other: Game, what: str) -> None:
        if other is self._game:
            return

        def spaces(game: Game) -> str:
            shape = game.plane_shape if self._observation == "planes" else (game.vector_size,)
            teams = f" in teams {game.teams}" if len(game.teams) < len(game.agents) else ""
            return (
                f"{game.id}, {len(game.agents)} seats{teams}, {game.num_actions} actions, "
                f"{self._observation} of shape {shape}"
            )

        if spaces(other) != spaces(self._game):
            raise OptionError(
                f"this {what} would change the env's spaces, from {spaces(self._game)} "
                f"to {spaces(other)}"
            )

    def _play(self, action: Any) -> bool:
        """Play an action, or forfeit on it. Returns whether it was legal."""
        episode = self._episode
        try:
            episode.state.play(action, episode.dice)
        except IllegalActionError as refusal:
            # What is no action at all is a bug in the caller, and never a forfeit.
            as_move(action, self._game.num_actions)
            if self._on_illegal == "raise":
                raise
            warn_of_forfeit(str(refusal))
            episode.state.forfeit()
            return False
        except RulesError:
            self._episode = _NoEpisode(INTERRUPTED)  # type: ignore[assignment]
            raise
        return True

    def render(self) -> Any:
        if self._renderer.mode is None:
            warnings.warn(NO_RENDER_MODE, stacklevel=2)
            return None
        state, fps = self.game_state, self.metadata["render_fps"]
        return self._renderer.render(state, fps, self._rendered_seat())

    def _rendered_seat(self) -> int | None:
        """Whose view `render` shows. With None, it shows everything."""
        return None

    def close(self) -> None:
        self._renderer.close()
