"""Where the command starts. It can answer Ctrl-C before it imports anything slow."""

import sys
from collections.abc import Sequence

from boardgame_envs.support.interrupts import CommandInterrupts


def main(arguments: Sequence[str] | None = None) -> int:
    """With no `arguments`, this is the process's own command."""
    interrupts = CommandInterrupts(owns_process=arguments is None)

    def command() -> int:
        from boardgame_envs.cli import commands

        return commands.run(sys.argv[1:] if arguments is None else list(arguments), interrupts)

    return interrupts.run(command)
