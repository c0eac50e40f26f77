"""OpenSpiel's own MCTS plays a short farming game. Usage: python openspiel_mcts.py [SIMULATIONS]"""

import sys

import numpy as np
import pyspiel
from open_spiel.python.algorithms import evaluate_bots, mcts
from open_spiel.python.bots.uniform_random import UniformRandomBot

import boardgame_envs.envs.openspiel  # noqa: F401 (registers the games)

simulations = int(sys.argv[1]) if len(sys.argv) > 1 else 100
game = pyspiel.load_game("boardgame_farming(goal=30)")
rng = np.random.RandomState(0)

# Use the Python MCTSBot: pyspiel.MCTSBot crashes on every game that is written in Python.
playouts = mcts.RandomRolloutEvaluator(n_rollouts=1, random_state=rng)
searcher = mcts.MCTSBot(game, 2, simulations, playouts, random_state=rng)

state = game.new_initial_state()
evaluate_bots.evaluate_bots(state, [searcher, UniformRandomBot(1, rng)], rng)
print(state)
