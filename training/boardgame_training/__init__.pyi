# The public names. `__init__.py` reads this list, and imports each when it is first wanted.

from boardgame_training.blueprint import load_policy as load_policy
from boardgame_training.calibration import calibrate as calibrate
from boardgame_training.extractor import PlanesExtractor as PlanesExtractor
from boardgame_training.policy import SlotPolicy as SlotPolicy
from boardgame_training.sb3_player import SB3Player as SB3Player
from boardgame_training.training import train as train
from boardgame_training.vec_env import make_vec_env as make_vec_env
