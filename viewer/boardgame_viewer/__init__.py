"""The 3D viewer. It reads states and holds no rule.

What is public is what a game needs for a scene of its own. Importing it loads no Panda3D, so a
scene may share a file with its rules. To draw, use `render_mode`, `boardgame_envs.render` or the
`boardgame` command, which need the [viewer] extra.
"""

from boardgame_envs.support import lazy as _lazy

_names = _lazy.PublicNames(__name__)
__all__, __getattr__, __dir__ = sorted(_names.homes), _names.load, _names.listed
