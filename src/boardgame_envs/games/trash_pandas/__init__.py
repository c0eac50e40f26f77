"""Trash Pandas, designed by Team 303: two Humans against a Raccoon, on hexes."""
