"""Groups of runs, side by side. Only a run with a user's own policy needs torch."""
