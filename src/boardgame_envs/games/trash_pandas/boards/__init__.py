"""Boards: those that are shipped, and how one is read, checked and generated."""
