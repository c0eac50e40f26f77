"""Random play in a batch."""

from tests.games import toys  # noqa: F401


def walk(batch, count):
    steps = [batch.reset()]
    return steps + [batch.step(batch.random_actions()) for _ in range(count)]
