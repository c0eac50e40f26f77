"""The algorithm `search`, which learns from the rules."""
