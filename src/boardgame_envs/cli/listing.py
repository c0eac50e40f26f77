"""List the games, their options and boards, and the players; or explain one game's options."""

import argparse

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.options import as_typed
from boardgame_envs.cli.common import Report, add_json, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "game", nargs="?", metavar="GAME", help="for its options' meanings and limits"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> Report:
    return _explain(registry.find(args.game)) if args.game else _list_all()


def _explain(listing: registry.Listing) -> Report:
    from boardgame_envs.authoring.meanings import limits_in_words, meanings_in

    rules = listing.rules_type()
    meanings = meanings_in(rules)
    options = {
        name: {
            "default": option.default,
            "low": option.low,
            "high": option.high,
            "limits": limits_in_words(option),
            "meaning": meanings.get(name, meanings["seats"] if option.counts_seats else ""),
        }
        for name, option in listing.declared.items()
    }
    rows = [
        (name, as_typed(it["default"]), it["limits"], it["meaning"]) for name, it in options.items()
    ]
    lines = [
        table([("option", "default", "limits", "meaning"), *rows]) if rows else "It has no options."
    ]
    lines += [f"Boards: {', '.join(rules.boards)}"] if rules.boards else []
    document = {"game": listing.name, "version": listing.version, "options": options}
    return Report("\n\n".join([listing.id, *lines]), document | {"boards": list(rules.boards)})


def _list_all() -> Report:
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
