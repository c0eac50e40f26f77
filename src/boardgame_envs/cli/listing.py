"""List the games, their options and boards, and the players."""

import argparse

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.options import as_typed
from boardgame_envs.cli.common import Report, add_json, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(_: argparse.Namespace) -> Report:
    from boardgame_envs.players.loading import BUILT_IN

    games, sections = {}, []
    registry.load_entry_points()
    for name in registry.names():
        versions = list(registry.versions_of(name))
        listing = registry.find(name)
        defaults, boards = listing.declared.defaults, list(listing.rules_type().boards)
        games[name] = {
            "version": versions[-1],
            "versions": versions,
            "options": defaults,
            "boards": boards,
        }
        rows = [("", option, as_typed(value)) for option, value in defaults.items()]
        sections.append(
            f"{name}: options and their defaults\n{table(rows)}" if rows else f"{name}: no options"
        )
        if boards:
            sections.append(f"{name}: boards\n  {', '.join(boards)}")
        if len(versions) > 1:
            sections.append(f"{name}: versions\n  {', '.join(f'{name}-v{v}' for v in versions)}")
    players = [("", name, about) for name, about in BUILT_IN.items()]
    players += [
        ("", "PATH", "a training run's folder, or an exported agent"),
        ("", "module:attribute", "your own, made by attribute(game, seed)"),
    ]
    sections.append(f"players\n{table(players)}")
    return Report("\n\n".join(sections), {"games": games, "players": list(BUILT_IN)})
