"""What a window's process answers to a keyframe. Any other line is an error's message."""

SHOWING, CLOSED = "showing", "closed"
