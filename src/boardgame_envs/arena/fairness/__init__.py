"""Balance studies and their reports."""
