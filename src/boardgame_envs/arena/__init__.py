"""Matches, ratings and balance studies."""
