"""The Numba code of the built-in players."""
