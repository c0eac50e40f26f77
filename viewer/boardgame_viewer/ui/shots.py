"""What is in each picture of a game, whether Panda3D is to draw it or a browser."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boardgame_envs.authoring.events import Event
from boardgame_envs.authoring.introspection import overrides
from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.engine.game import BaseState, Game
from boardgame_envs.players.seat_names import SeatNames
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_viewer.scene import props
from boardgame_viewer.scene.base import Piece, Scene, Transition
from boardgame_viewer.scene.colours import legible
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.scene.meshes import join
from boardgame_viewer.ui import thoughts
from boardgame_viewer.ui.dialogs import Dialog, Row
from boardgame_viewer.ui.endings import result, winner
from boardgame_viewer.ui.hud import Controls, HudContent
from boardgame_viewer.ui.painting import ACCENT, DIM, TEXT
from boardgame_viewer.ui.panels import Label, Log, LogLine, Tooltip

MOVING_SHARE = 0.8
"""Pieces move for this much of each step, and rest for the remainder."""
_EVENT_STEPS = 2.5
"""A move with a label stays on show for this many steps."""
_DEALING_SPEED = 4
"""A deal is a long run of chance's steps."""


class Shot(NamedTuple):
    """All that is in one picture."""

    state: BaseState
    content: HudContent
    pieces: Sequence[Piece]
    labels: Sequence[Label] = ()
    markers: Sequence[Piece] = ()
    """They stand on the places that can be clicked."""
    log: Log | None = None
    dialog: Dialog | None = None
    tooltip: Tooltip | None = None


class Director:
    """Composes a game's shots."""

    def __init__(self, game: Game) -> None:
        self.scene = scene = scene_for(game)
        self.seat_names = functools.cache(functools.partial(SeatNames, game))
        """For a tuple of the players' labels."""
        self.bounds, own = np.array(scene.bounds(), float), scene.scenery()
        floor = own.triangles[own.colours[:, 3] == 255, :, 2].min(initial=0)
        self.scenery = join(own, props.ground(self.bounds, floor, scene.background))
        self.colours = [card.colour for card in scene.cards(Keyframe.opening(game).state)]
        """The seats'."""
        self.team_colours = tuple(legible(self.colours[team[0]]) for team in game.teams)

    def describe(
        self, keyframe: Keyframe, players: Sequence[str] = (), controls: Controls | None = None
    ) -> HudContent:
        state, seat_names = keyframe.state, self.seat_names(tuple(players))
        if state.is_over:
            status, team = " — ".join(result(state, seat_names)), winner(state)
            winners = () if team is None else state.game.teams[team]
        else:
            is_live, winners = controls is not None and controls.takes_moves, None
            prompt = state.game.rules.prompt(state.position)
            status = seat_names.prompt(prompt, state.current_player, is_live)
        return HudContent(
            heading=self.scene.heading(state),
            caption=seat_names.tell(keyframe.caption),
            status=status,
            winners=winners,
            names=seat_names.titles,
            players=seat_names.players,
            cards=tuple(self.scene.cards(state)),
            active=state.current_player,
            controls=controls or Controls(),
        )

    def shot(
        self,
        keyframe: Keyframe,
        players: Sequence[str] = (),
        progress: float = 1,
        thought: Thoughts | None = None,
        events: Sequence[Event] = (),
        controls: Controls | None = None,
    ) -> Shot:
        scene, state = self.scene, keyframe.state
        content, labels = self.describe(keyframe, players, controls), self.labels(state, events)
        [pieces] = self.poses(keyframe, [progress])
        if thought:
            marks, numbers = thoughts.on_the_board(scene, state, thought, content.controls)
            content = thoughts.in_the_hud(content, state, thought)
            pieces, labels = [*pieces, *marks], [*numbers, *labels]
        return Shot(state, content, pieces, labels)

    def labels(self, state: BaseState, events: Sequence[Event]) -> list[Label]:
        return [
            Label(event.label, self.scene.point_of(state, event), is_raised=True)
            for event in events
            if event.label
        ]

    def poses(self, keyframe: Keyframe, moments: Sequence[float]) -> list[list[Piece]]:
        """As `poses_of`, with confetti for a winner."""
        poses, state = poses_of(self.scene, keyframe, moments), keyframe.state
        if not state.is_over or (team := winner(state)) is None:
            return poses
        (x, y, _), (width, depth, _) = self.bounds.min(axis=0), np.ptp(self.bounds, axis=0).tolist()
        arguments = self.team_colours[team], width, depth
        confetti = Piece(props.confetti, arguments, x + width / 2, y + depth / 2)
        return [
            [*pieces, replace(confetti, z=0.1 + 0.3 * depth * (1 - progress))]
            for pieces, progress in zip(poses, moments, strict=True)
        ]

    def log_lines(
        self, keyframe: Keyframe, previous: Keyframe | None, players: Sequence[str]
    ) -> list[LogLine]:
        """Of the move that led to a keyframe."""
        if not keyframe.before or (keyframe.is_unnoticed and previous and previous.is_unnoticed):
            return []
        rules, (move, *caused) = keyframe.state.game.rules, keyframe.events
        tell = self.seat_names(tuple(players)).tell
        stripe = None if move.seat is None else legible(self.colours[move.seat])
        lines = [LogLine(tell(move.text), DIM if move.seat is None else TEXT, stripe)]
        lines += [LogLine(tell(event.text), ACCENT, stripe) for event in caused]
        was, now = (rules.round_of(state.position) for state in (keyframe.before, keyframe.state))
        if now != was and overrides(type(rules), "round_of"):
            lines.append(LogLine(f"— Round {now} —", DIM))
        return lines

    def rules(self, players: Sequence[str], how_to: Sequence[str], buttons: Row) -> Dialog:
        game, tell = self.scene.game, self.seat_names(tuple(players)).tell
        paragraphs = (*filter(None, game.rules_text().splitlines()), *how_to)
        legend = tuple((piece, tell(text)) for piece, text in self.scene.legend())
        return Dialog(f"{game.rules.title}: the rules", paragraphs, (buttons,), legend, 640)


def poses_of(scene: Scene, keyframe: Keyframe, moments: Sequence[float]) -> list[list[Piece]]:
    """Every piece, at each progress from 0 to 1 of the way to a keyframe from the one before."""
    new, die = scene.pieces(keyframe.state), scene.outcome_piece(keyframe.outcome)
    before = keyframe.before if min(moments) < 1 else None
    old = scene.pieces(before) if before else new
    changed = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    still = [piece for key, piece in new.items() if key not in changed]

    def at(progress: float) -> list[Piece]:
        if before is None or progress >= 1:
            return [*new.values(), *filter(None, [die])]
        transition, pieces = Transition(before, keyframe.state, progress), list(still)
        for key in changed:
            pieces += scene.animate(key, old.get(key), new.get(key), transition)
        if die and before.current_player == CHANCE:
            height = 0.8 * die.scale * transition.arc
            return [*pieces, replace(die, z=die.z + height, heading=die.heading + 360 * progress)]
        return [*pieces, *filter(None, [die])]

    return list(map(at, moments))


def steps_to_reach(keyframe: Keyframe) -> float:
    """How long the way to it takes, where a usual move takes 1."""
    state, before = keyframe.state, keyframe.before
    is_dealing = before and before.current_player == state.current_player == CHANCE
    return 1 / _DEALING_SPEED if is_dealing and state.game.has_secrets else 1


def times_to_stay(keyframe: Keyframe) -> float:
    """How many times as long as that it is on show."""
    return _EVENT_STEPS if any(event.label for event in keyframe.events) else 1
