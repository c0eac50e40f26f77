"""Adapters for PettingZoo, Gymnasium and OpenSpiel. They know no game."""
