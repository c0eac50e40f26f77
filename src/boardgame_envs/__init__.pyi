# The public names. `__init__.py` reads this list, and imports each when it is first wanted.

from boardgame_envs.arena.exploitation.exploit import exploit as exploit
from boardgame_envs.arena.fairness.balance import balance as balance
from boardgame_envs.arena.match.matches import match as match
from boardgame_envs.arena.rating.ladder import ladder as ladder
from boardgame_envs.authoring.events import Event as Event
from boardgame_envs.authoring.fields import Seat as Seat
from boardgame_envs.authoring.fields import field as field
from boardgame_envs.authoring.fields import grid as grid
from boardgame_envs.authoring.kernel import kernel as kernel
from boardgame_envs.authoring.observations import SlotGroup as SlotGroup
from boardgame_envs.authoring.position import Position as Position
from boardgame_envs.authoring.position import Record as Record
from boardgame_envs.authoring.registry import register as register
from boardgame_envs.authoring.rules import Rules as Rules
from boardgame_envs.authoring.seats import CHANCE as CHANCE
from boardgame_envs.authoring.seats import EMPTY as EMPTY
from boardgame_envs.authoring.seats import GAME_OVER as GAME_OVER
from boardgame_envs.authoring.studies import Outline as Outline
from boardgame_envs.checking.checker import check_game as check_game
from boardgame_envs.engine.advantages import advantages as advantages
from boardgame_envs.engine.batch import Batch as Batch
from boardgame_envs.engine.game import Game as Game
from boardgame_envs.engine.game import State as State
from boardgame_envs.engine.game import load_game as load_game
from boardgame_envs.engine.replay import Replay as Replay
from boardgame_envs.envs.rendering import render as render
from boardgame_envs.envs.rendering import save_video as save_video
from boardgame_envs.games.trash_pandas.boards.generator import generate_board as generate_board
from boardgame_envs.players.analysis import evaluate as evaluate
from boardgame_envs.players.analysis import search as search
from boardgame_envs.players.loading import load_player as load_player
from boardgame_envs.players.models import Model as Model
from boardgame_envs.players.review import analyse as analyse
from boardgame_envs.players.text import TextPlayer as TextPlayer
from boardgame_envs.support.arrays import Array as Array
from boardgame_envs.support.errors import BoardError as BoardError
from boardgame_envs.support.errors import IllegalActionError as IllegalActionError
from boardgame_envs.support.errors import OptionError as OptionError
from boardgame_envs.support.errors import RulesError as RulesError
from boardgame_envs.support.untrusted import JsonValue as JsonValue

__version__: str
