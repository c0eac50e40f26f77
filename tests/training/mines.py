"""Self-play in the toy game `mine`, whose rewards come at any step."""

import torch

import boardgame_envs as bg
from boardgame_envs.authoring.registry import Listing
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.settings import TrainingSettings

DIG, PASS, LEAVE = range(3)


def altered(rules, options=(), **members):
    """A game that is not registered, with some members replaced."""
    listing = Listing("altered", 0, type(rules.__name__, (rules,), members))
    return bg.Game(listing, **dict(options))


def collect(games, choose, **settings):
    """A rollout in which the learner's values are 0, and `choose` gives every action."""

    def policy(seen, action_masks):
        zeros = torch.zeros(len(seen))
        return torch.tensor([choose() for _ in seen]), zeros, zeros

    settings = TrainingSettings(**{"tables": 1, "rollout": 200, "gae_lambda": 1} | settings)
    selfplay = PPOLearner(games, settings).selfplay
    selfplay.collect(policy)
    return selfplay, selfplay.buffer.returns * selfplay.reward_scale
