"""What may be named for a seat, besides a player, in a game that people take part in."""

PERSON = "human"
"""The label of a seat that a person plays."""
LEVELS = ("Easy", "Medium", "Hard")
