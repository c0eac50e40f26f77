"""The engine's compiled loops, which serve every game."""
