"""The combinations of options that a study tries, each checked before any game is played."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from boardgame_envs.arena.fairness.rows import Row, describe
from boardgame_envs.arena.match.competitors import Competitor, Players, labelled
from boardgame_envs.arena.study.studies import StudySettings
from boardgame_envs.authoring import registry
from boardgame_envs.engine.game import Game
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.seating import by_seat
from boardgame_envs.support.errors import BoardgameError, OptionError, PlayerError, brief
from boardgame_envs.support.validation import one_of

MAX_ROWS = 1000
_MOST_NAMED = 3

Options = dict[str, Any]


def read_vary(vary: Any) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping | None):
        raise OptionError(f"vary must be a dict of options and their values, not {brief(vary)}")
    varied = {}
    for name, values in (vary or {}).items():
        is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes)
        varied[name] = list(itertools.islice(values, MAX_ROWS + 1)) if is_list else []
        if not (varied[name] and isinstance(name, str)):
            raise OptionError(f"vary needs a list of values for {name}, not {brief(values)}")
    if math.prod(map(len, varied.values())) > MAX_ROWS:
        raise OptionError(f"a study has at most {MAX_ROWS:,} combinations of options")
    return varied


def combinations(varied: Mapping[str, Sequence[Any]]) -> list[Options]:
    return [dict(zip(varied, row, strict=True)) for row in itertools.product(*varied.values())]


class Grid:
    def __init__(
        self,
        game: Game | str,
        options: Mapping[str, Any] | None,
        players: Players,
        weaker: PlayerLike | None,
        settings: StudySettings,
    ) -> None:
        if not isinstance(options, Mapping | None):
            raise OptionError(f"options must be a dict, not {brief(options)}")
        self.listing = game.listing if isinstance(game, Game) else registry.find(game)
        self.given = (game.options_set() if isinstance(game, Game) else {}) | dict(options or {})
        """The options that make the present rules."""
        self.settings, self._players = settings, labelled(players)
        self._weaker = labelled([] if weaker is None else [weaker])
        self.players: list[Competitor] = []
        self.weaker: Competitor | None = None
        self.rows: list[Row] = []
        self.left_out: list[tuple[Options, BoardgameError]] = []

    def present(self) -> Game:
        return Game(self.listing, **self.given)

    def add(self, tried: Iterable[Options]) -> None:
        """A row for each that the rules and the players allow. If there is none, it raises."""
        try:
            present = self.present().options
        except OptionError:  # The options that vary may be what makes the rest allowed.
            present = None
        for options in tried:
            for name in options:
                one_of("option", name, self.listing.declared)
            try:
                self.rows.append(self._row(options, present))
            except BoardgameError as error:
                if not (options and isinstance(error, OptionError | PlayerError)):
                    raise _placed(options, error) from None
                self.left_out.append((options, error))
        if not self.rows:
            raise _placed(*self.left_out[0])

    def _row(self, options: Options, present: Options | None) -> Row:
        game = Game(self.listing, **self.given | options)
        if not self.players:
            with unwarned():  # One warning speaks for all the rows.
                self.weaker = next((Competitor.enter(*each, game) for each in self._weaker), None)
                self.players = [Competitor.enter(*each, game) for each in self._players]
        for player in self.entered:
            if not player.spec.is_users_code:  # Making one may take long.
                player.load(game, 0)
        # The last player fills the seats left over, if it is alone or their number varies.
        fills = self.listing.declared.seats_option in options or len(self.players) == 1
        spare = self.players[-1:] * (len(game.agents) - len(self.players) if fills else 0)
        # Every row has the same dice, so that it is the options that differ.
        match = self.settings.match(
            game, by_seat(game, self.players + spare), 0, self.settings.games
        )
        return Row(options, match, is_present=game.options == present)

    @property
    def entered(self) -> list[Competitor]:
        return [*self.players, *filter(None, [self.weaker])]

    def unfamiliar(self, rows: Sequence[Row]) -> list[str]:
        """What the trained players never met in these rows."""
        games, given = [row.match.game for row in rows], [self.given | row.options for row in rows]
        everyone = {player.label: player for player in self.entered}.values()
        return [text for player in everyone for text in player.warnings(games, given)]

    def refusals(self) -> list[str]:
        if not (count := len(self.left_out)):
            return []
        reasons = [str(_placed(*each)) for each in self.left_out[:_MOST_NAMED]]
        what = "1 combination is" if count == 1 else f"{count} combinations are"
        more = f"; and {count - _MOST_NAMED} more" if count > _MOST_NAMED else ""
        return [f"{what} refused, and left out: {'; '.join(reasons)}{more}"]


def _placed(options: Options, error: BoardgameError) -> BoardgameError:
    return type(error)(f"with {describe(options)}: {error}") if options else error
