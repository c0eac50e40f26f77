"""Many games between the same players, and what is counted of them."""
