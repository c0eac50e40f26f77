"""For a game's hottest compiled code. Each is a few instructions, and none checks its arguments."""

from boardgame_envs.authoring.kernel import unchecked
from boardgame_envs.compiler.arrays import cast, copy
from boardgame_envs.compiler.bits import count as count_bits
from boardgame_envs.compiler.bits import first as first_bit
from boardgame_envs.support.arrays import fields_of, record

__all__ = ["cast", "copy", "count_bits", "fields_of", "first_bit", "record", "unchecked"]
