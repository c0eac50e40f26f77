"""The loops that training compiles, as one library."""
