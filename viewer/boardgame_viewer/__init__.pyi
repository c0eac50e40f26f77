# The public names. `__init__.py` reads this list, and imports each when it is first wanted.

from boardgame_viewer.meshes import Mesh as Mesh
from boardgame_viewer.meshes import ball as ball
from boardgame_viewer.meshes import box as box
from boardgame_viewer.meshes import cone as cone
from boardgame_viewer.meshes import cylinder as cylinder
from boardgame_viewer.meshes import disc as disc
from boardgame_viewer.meshes import join as join
from boardgame_viewer.meshes import lathe as lathe
from boardgame_viewer.meshes import ring as ring
from boardgame_viewer.meshes import text as text
from boardgame_viewer.scene import Card as Card
from boardgame_viewer.scene import Piece as Piece
from boardgame_viewer.scene import Scene as Scene
from boardgame_viewer.scene import Transition as Transition
