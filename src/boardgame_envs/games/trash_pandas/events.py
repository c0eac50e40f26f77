"""What a move in Trash Pandas caused, read off the positions before and after it."""

from collections.abc import Iterator

from boardgame_envs import Event
from boardgame_envs.games.trash_pandas import rules
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import AGENTS, RACCOON, Phase, Town


def events(setup: Setup, before: Town, move: int, after: Town) -> Iterator[Event]:
    if (seat := before.to_act) < 0:
        return
    name, team, place = AGENTS[seat], rules.team_of(seat), setup.place_of(before, move)
    here, raccoon = (divmod(int(after.position[at]), setup.cols) for at in (seat, RACCOON))
    if gain := after.score[team] - before.score[team]:
        total, whose = (
            f"{after.score[team]} of {setup.trash_to_win}",
            ("Humans'", "Raccoon's")[team],
        )
        yield Event(f"The {whose} score is now {total}", f"Delivered {gain}: {total}", place, seat)
    elif change := after.carrying[seat] - before.carrying[seat]:
        load = f"{after.carrying[seat]} of {rules.capacity(setup, seat)} Trash"
        label = "Picked up" if change > 0 else "Dropped"
        yield Event(f"{name} carries {load}", label, place, seat)
    if (speed := rules.speed(setup, after, seat)) != (was := rules.speed(setup, before, seat)):
        verb, moves = (
            "slows down" if speed < was else "speeds up",
            f"move{'' if speed == 1 else 's'}",
        )
        yield Event(f"{name} {verb} to {speed} {moves} a turn", seat=seat)
    if after.poop_held > before.poop_held:
        yield Event(f"{name} gets 1 Poop at the Den", "+1 Poop", here, seat)
    if after.boosts[seat] > before.boosts[seat]:
        yield Event(f"{name} gets a Speed Boost from the Cobbler", "+1 Boost", here, seat)
    elif extra := (before.boosts[seat] - after.boosts[seat]) * (
        after.moves_left - before.moves_left
    ):
        yield Event(f"{name} gains {extra} moves", f"+{extra} moves", here, seat)
    if after.phase == Phase.SCARED:
        text = f"{name} scares {AGENTS[RACCOON]} into dropping a Trash"
        yield Event(text, "Scared!", raccoon, RACCOON)
