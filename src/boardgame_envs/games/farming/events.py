"""What a move in the farming game caused, read off the positions before and after it."""

from collections.abc import Iterator

from boardgame_envs import Event
from boardgame_envs.games.farming import farms, market, rules
from boardgame_envs.games.farming.cells import count, first, has, only
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    OFF_THE_LAND,
    Action,
    Farm,
    Phase,
    Village,
    Weather,
)
from boardgame_envs.games.farming.text import agent, plant_name


def events(setup: Setup, before: Village, move: int, after: Village) -> Iterator[Event]:
    kind, cell = divmod(move, setup.cells) if before.to_act >= 0 else (None, OFF_THE_LAND)
    land = int(rules.land_in_play(setup, before))
    yield from _on_the_cell(setup, before, after, kind, cell, land)
    for seat, (old, new) in enumerate(zip(before.farms, after.farms, strict=True)):
        if after.phase == Phase.PEST_ROLL and seat == after.turn:
            is_taken = seat == land and kind in (Action.PULL, Action.MOVE_PEST)
            yield from _at_market(setup, after, seat, old, only(cell) if is_taken else 0)
        if new.bankrupt and not old.bankrupt:
            yield _bankruptcy(setup, before, move, seat)
        if after.finished[seat] and not before.finished[seat]:
            yield Event(f"{agent(seat)} leaves the game", "Out", seat=seat)


def _on_the_cell(
    setup: Setup, before: Village, after: Village, kind: int | None, cell: int, land: int
) -> Iterator[Event]:
    old, new, place = before.farms[land], after.farms[land], divmod(cell, setup.cols)
    if kind in (Action.PULL, Action.MOVE_PEST) and has(farms.plants(old), cell):
        plant = f"{agent(land)}'s {plant_name(old, cell)}"
        if kind == Action.PULL:
            yield Event(f"The crop failure destroys {plant}", "Pulled up", place, land)
        else:
            yield Event(f"The pest eats {plant}", "Eaten!", place, land)
    elif kind == Action.MOVE_DOG and old.pest == cell and new.pest == OFF_THE_LAND:
        yield Event("The dog catches the pest, which goes back outside", "Caught!", place, land)
    elif after.phase == Phase.WATER and before.phase == Phase.WATER_ROLL:
        bill = old.money - new.money
        plants = f"{after.to_do} plant{'' if after.to_do == 1 else 's'}"
        yield Event(f"{agent(land)} pays ${bill} to water {plants}", f"Water −${bill}", seat=land)


def _at_market(setup: Setup, after: Village, seat: int, old: Farm, taken: int) -> Iterator[Event]:
    new, name = after.farms[seat], agent(seat)
    crop = farms.plants(old) & ~farms.plants(new) & ~taken
    if after.weather == Weather.RAIN and (crop or new.sprouts or new.mature != old.mature):
        yield Event(f"The rain grows {name}'s plants", seat=seat)
    if crop:
        lots = (
            ("Basic", count(crop & ~old.advanced), old.basic_price),
            ("Advanced", count(crop & old.advanced), old.advanced_price),
        )
        sold = " and ".join(f"{many} {kind} at ${price}" for kind, many, price in lots if many)
        paid, place = market.worth(old, crop), divmod(first(crop), setup.cols)
        yield Event(f"{name} sells {sold}, for ${paid}", f"Sold +${paid}", place, seat)
    for kind, was, now in (
        ("Basic", old.basic_price, new.basic_price),
        ("Advanced", old.advanced_price, new.advanced_price),
    ):
        if now != was:
            verb, arrow = ("falls", "↓") if now < was else ("goes back up", "↑")
            text = f"{name}'s {kind} price {verb} from ${was} to ${now}"
            yield Event(text, f"{kind} price {arrow} ${now}", seat=seat)
    if new.advanced_unlocked and not old.advanced_unlocked:
        yield Event(f"{name} unlocks Advanced seeds", "Advanced unlocked", seat=seat)


def _bankruptcy(setup: Setup, before: Village, move: int, seat: int) -> Event:
    farm = before.farms[seat]
    if before.phase == Phase.WATER_ROLL and seat == before.turn:
        debt = f"${rules.water_bill(setup, farm, move)} for water"
    else:
        debt = f"${rules.seed_bill(setup, farm)} for the seeds that must be bought"
    text = f"{agent(seat)} goes bankrupt, with ${farm.money} and unable to pay {debt}"
    return Event(text, "Bankrupt!", seat=seat)
