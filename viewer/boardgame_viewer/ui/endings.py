"""How a game ended, for people."""

import numpy as np

from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.authoring.teams import winning_team
from boardgame_envs.engine.game import BaseState
from boardgame_envs.players.seat_names import SeatNames
from boardgame_viewer.scene import props
from boardgame_viewer.scene.base import Piece, Scene
from boardgame_viewer.ui.dialogs import Dialog, Row

_MOST_STANDINGS = 8


def winner(state: BaseState) -> int | None:
    return winning_team(state.game.teams, tuple(state.returns))


def result(state: BaseState, seat_names: SeatNames) -> list[str]:
    """Who won a game that is over, and then why, if the rules have more to say."""
    team, rules = winner(state), state.game.rules
    line = "No winner" if team is None else f"Winner: {seat_names.teams[team]}"
    says_more = overrides(type(rules), "ending") or state.truncated or state.position.forfeited
    return [line, seat_names.tell(state.ending())] if says_more else [line]


def sheet(scene: Scene, state: BaseState, seat_names: SeatNames, buttons: Row) -> Dialog:
    """The result, its reason, and the standings, with a trophy for the winner."""
    (title, *why), won, game = result(state, seat_names), winner(state), state.game
    if won is not None and seat_names.your_team is not None:
        title = "You win!" if won == seat_names.your_team else f"You lose. {title}"
    cards, teams = scene.cards(state), range(len(game.teams))
    returns = game.teams.means(np.array([state.returns]))[0]
    standings = []
    for team in sorted(teams, key=lambda team: -returns[team])[:_MOST_STANDINGS]:
        card, name = cards[game.teams[team][0]], seat_names.teams[team]
        icon = Piece(props.trophy) if team == won else Piece(props.pawn, (card.colour,))
        standings.append((icon, f"{name}: {card.figure}" if card.figure else name))
    score = "" if any(card.figure for card in cards) else scene.heading(state).partition("\n")[0]
    text = "  ".join([*(f"Why: {reason}." for reason in why), score])
    return Dialog(title, (text,), (buttons,), tuple(standings), width=None)
