"""The farming game: dice, weather, pests and a market."""
