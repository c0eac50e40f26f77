"""What stands on stable-baselines3."""
