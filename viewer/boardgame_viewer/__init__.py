"""The 3D viewer. It reads states and holds no rule. It needs the [viewer] extra.

Nothing here is public: use `render_mode`, `boardgame_envs.render`, or the `boardgame` command.
"""
