"""What a game gets from its fields, where its author has written nothing."""
