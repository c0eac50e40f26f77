"""A user's own player, which a worker imports by name."""

import random

GUEST = "tests.arena.guests:Whimsical"


class Whimsical:
    """Its choices depend on every earlier one, as a user's own seeded player's would."""

    def __init__(self, game, seed):
        self.rng = random.Random(seed)

    def act(self, state):
        return self.rng.choice(state.legal_actions())
