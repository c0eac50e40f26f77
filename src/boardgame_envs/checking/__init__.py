"""`check_game`, which looks for mistakes in a game's class."""
