"""Players: random, scripted, searching and trained."""
