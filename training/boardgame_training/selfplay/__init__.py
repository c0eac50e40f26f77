"""The games that an agent learns from."""
