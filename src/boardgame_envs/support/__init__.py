"""What knows no game, and serves every layer."""
