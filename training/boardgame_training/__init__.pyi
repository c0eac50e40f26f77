# The public names. `__init__.py` reads this list, and imports each when it is first wanted.

from boardgame_training.policy.calibration import calibrate as calibrate
from boardgame_training.policy.extractor import PlanesExtractor as PlanesExtractor
from boardgame_training.policy.network import SlotPolicy as SlotPolicy
from boardgame_training.policy.spec import load_policy as load_policy
from boardgame_training.sb3.player import SB3Player as SB3Player
from boardgame_training.sb3.vec_env import make_vec_env as make_vec_env
from boardgame_training.training import train as train
