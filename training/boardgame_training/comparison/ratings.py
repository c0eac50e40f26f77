"""Rates the final agents of groups of runs by a round robin."""

import itertools
import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import boardgame_training
from boardgame_envs.arena.match.matches import MAX_GAMES
from boardgame_envs.arena.rating.bradley_terry import MEAN_ELO, Meeting, fit_ratings
from boardgame_envs.arena.rating.duels import play_duels
from boardgame_envs.arena.statistics import margin_of_mean
from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import load_player
from boardgame_envs.players.models import TrainedPlayer
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import MissingExtraError, PlayerError
from boardgame_envs.support.progress import counting_bar
from boardgame_envs.support.validation import whole_number
from boardgame_training.comparison.groups import Group
from boardgame_training.selfplay.curriculum import Curriculum


def rate_groups(groups: Sequence[Group], games: int, seed: int) -> dict[str, Any]:
    """What `boardgame compare --json` prints. They play what the first run was evaluated on."""
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0, None)
    first = next(iter(groups[0].runs.values()))
    game = Curriculum.plan(
        first.weights.game, first.fixed_options, first.settings.variety, first.settings.seed
    ).evaluation
    players: dict[Path, BulkPlayer] = {}
    for group in groups:
        players |= _players_of(group, game)
    elos, margins = _rate(game, players, games, seed) if len(players) > 1 else ({}, {})
    by_group = [[elos[path] for path in group.runs if path in elos] for group in groups]
    # A group with more seeds must not pull the middle of the scale to itself.
    shift = MEAN_ELO - fmean(fmean(each) for each in by_group if each) if elos else 0.0
    rows = []
    for group, by_seed in zip(groups, by_group, strict=True):
        runs = group.runs.values()
        row: dict[str, Any] = {
            "run": group.name,
            "seeds": len(runs),
            "steps": round(fmean(run.weights.steps for run in runs)),
            "seconds": fmean(run.progress.seconds for run in runs),
            "elo": None,
            "interval": None,
            "elo_by_seed": [round(elo + shift, 1) for elo in by_seed],
        }
        if by_seed:
            luck = math.hypot(*(margins[path] for path in group.runs)) / len(runs)
            elo, margin = fmean(by_seed) + shift, math.hypot(luck, margin_of_mean(by_seed))
            interval = [round(elo - margin, 1), round(elo + margin, 1)]
            row |= {"elo": round(elo, 1), "interval": interval}
        rows.append(row)
    return {**game.stamp(), "seed": seed, "rows": rows}


def _players_of(group: Group, game: Game) -> dict[Path, BulkPlayer]:
    """None if only the user's own code could build them."""
    players: dict[Path, BulkPlayer] = {}
    for path, run in group.runs.items():
        weights = run.weights.fitted(game, str(path))
        if not weights.own:
            players[path] = TrainedPlayer(weights, str(path))
            continue
        try:
            players[path] = _torch_player(weights, path, game)
        except (PlayerError, MissingExtraError) as error:
            warnings.warn(f"{group.name} is not rated: {error}", stacklevel=1)
            return {}
    return players


def _torch_player(weights: Weights, path: Path, game: Game) -> BulkPlayer:
    assert weights.own
    stock = {repr(name): name for name in ("MlpPolicy", "CnnPolicy")}
    if weights.own.name not in stock or weights.own.kwargs:
        raise PlayerError(f"only your own code can build its policy, {weights.own.name}")
    module = boardgame_training.load_policy(path, game, stock[weights.own.name])
    return load_player(boardgame_training.SB3Player(module), game)


def _rate(
    game: Game, players: dict[Path, BulkPlayer], games: int, seed: int
) -> tuple[dict[Path, float], dict[Path, float]]:
    """Each agent's rating, and half of the interval that the luck of the games gives it."""
    agents, teams, meetings = list(players.values()), range(len(game.teams)), list[Meeting]()
    each = math.ceil(games / (len(agents) - 1))
    # With more than two teams, one against many is not the same as many against one.
    pairings = itertools.permutations if len(teams) > 2 else itertools.combinations
    pairs = list(pairings(range(len(agents)), 2))
    with counting_bar(len(pairs) * each * len(teams), "games", None) as bar:
        for index, (one, other) in enumerate(pairs):
            numbers = range(index * each, (index + 1) * each)
            duels = play_duels(
                game, agents[one], [agents[other]], teams, numbers, seed, varies_openings=True
            )
            meetings += [duel.meeting(one, other) for duel in duels]
            bar.update(each * len(teams))
    elos, intervals = fit_ratings(meetings, seed)
    margins = dict(zip(players, (np.diff(intervals)[:, 0] / 2).tolist(), strict=True))
    return dict(zip(players, elos.tolist(), strict=True)), margins
