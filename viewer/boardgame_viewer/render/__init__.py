"""Draws a scene with Panda3D, in a window or without one."""
