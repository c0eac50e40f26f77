"""Benchmarks of speed and playing strength."""
