"""A game as people follow it, in a window or at a terminal. It needs no Panda3D."""
