# The public names. `__init__.py` reads this list, and imports each when it is first wanted.

from boardgame_viewer.scene.base import Card as Card
from boardgame_viewer.scene.base import Piece as Piece
from boardgame_viewer.scene.base import Scene as Scene
from boardgame_viewer.scene.base import Transition as Transition
from boardgame_viewer.scene.meshes import Mesh as Mesh
from boardgame_viewer.scene.meshes import ball as ball
from boardgame_viewer.scene.meshes import box as box
from boardgame_viewer.scene.meshes import cone as cone
from boardgame_viewer.scene.meshes import cylinder as cylinder
from boardgame_viewer.scene.meshes import disc as disc
from boardgame_viewer.scene.meshes import join as join
from boardgame_viewer.scene.meshes import lathe as lathe
from boardgame_viewer.scene.meshes import ring as ring
from boardgame_viewer.scene.meshes import text as text
