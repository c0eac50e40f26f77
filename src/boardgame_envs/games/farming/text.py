"""The farming game in words."""

from boardgame_envs import CHANCE
from boardgame_envs.games.farming import farms, rules
from boardgame_envs.games.farming.cells import has
from boardgame_envs.games.farming.dicts import coordinates
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    DOG_BONUS,
    OFF_THE_LAND,
    Action,
    Ending,
    Farm,
    Phase,
    Village,
)

_VERBS = ("plant basic", "plant advanced", "pull", "water", "pest", "dog")
_DEEDS = (
    "plants a Basic seed on",
    "plants an Advanced seed on",
    "pulls the plant on",
    "waters",
    "moves the pest to",
    "moves the dog to",
)
WEATHER_NAMES = ("Rain", "Dry", "Crop failure", "not spun yet")
_ROLLS = {
    Phase.FAILURE_ROLL: "crop failure",
    Phase.WATER_ROLL: "water",
    Phase.PEST_ROLL: "the pest",
    Phase.DOG_ROLL: "the dog",
}
_ENDINGS = {
    Ending.ALL_BANKRUPT: ("all went bankrupt", "the most money before this round"),
    Ending.LAST_STANDING: ("only one farmer is solvent or has any money", ""),
    Ending.GOAL: ("the goal was reached", "the most money"),
    Ending.OUT_OF_ROUNDS: ("the rounds ran out", ""),
}
_LEGEND = (
    "b0 b1 b2 Basic and a0 a1 a2 Advanced plants by growth (2 is mature), . free, D dog, P pest.\n"
    "Cells are [row, col]. Row 0 faces the middle of the table, where the pests wait."
)


def agent(seat: int) -> str:
    return f"player_{seat}"


def plant_name(farm: Farm, cell: int) -> str:
    kind = "Advanced" if has(farm.advanced, cell) else "Basic"
    if has(farm.seeds, cell):
        return f"{kind} seed"
    return f"{'mature' if has(farm.mature, cell) else 'half-grown'} {kind} plant"


def action_names(rows: int, cols: int) -> tuple[str, ...]:
    cells = [f"{row},{col}" for row in range(rows) for col in range(cols)]
    return (*(f"{verb} {cell}" for verb in _VERBS for cell in cells), "stop buying")


def position_text(setup: Setup, state: Village) -> str:
    stage = f"round {state.round_number} of {setup.max_rounds}" if state.round_number else "set-up"
    starter = f" {agent(state.starter)} starts each round." if state.round_number else ""
    lines = [
        f"Farming, {stage}. Weather: {WEATHER_NAMES[state.weather]}. Goal: ${setup.goal}.{starter}"
    ]
    for seat in range(setup.num_players):
        lines += _describe_farm(setup, state, seat)
    return "\n".join([*lines, _LEGEND])


def _describe_farm(setup: Setup, state: Village, seat: int) -> list[str]:
    farm = state.farms[seat]
    if state.finished[seat]:
        return [f"{agent(seat)} has left the game."]
    lock = "" if farm.advanced_unlocked else " (locked)"
    lines = [
        f"{agent(seat)}: {'bankrupt' if farm.bankrupt else f'${farm.money}'}. Basic sells for "
        f"${farm.basic_price}, Advanced for ${farm.advanced_price}{lock}. "
        f"Attacks {agent(farms.opponent_of(setup, state, seat))}."
        + (" No pest is on this land." if farm.pest == OFF_THE_LAND else ""),
        "     " + "".join(f"{col:<4}" for col in range(setup.cols)),
    ]
    for row in range(setup.rows):
        cells = range(row * setup.cols, (row + 1) * setup.cols)
        lines.append(f"  {row}  " + "".join(f"{_symbol(farm, cell):<4}" for cell in cells))
    return [line.rstrip() for line in lines]


def _symbol(farm: Farm, cell: int) -> str:
    piece = ("D" if cell == farm.dog else "") + ("P" if cell == farm.pest else "")
    if not has(farms.plants(farm), cell):
        return piece or "."
    growth = has(farm.sprouts, cell) + 2 * has(farm.mature, cell)
    return f"{'ba'[has(farm.advanced, cell)]}{growth}{piece}"


def prompt(setup: Setup, state: Village) -> str:
    phase, owner = state.phase, agent(rules.land_in_play(setup, state))
    if phase in _ROLLS:
        return f"{owner} rolls for {_ROLLS[phase]}"
    if state.to_act == CHANCE:
        return "Chance spins the weather" if phase == Phase.SPIN else "Chance picks who starts"
    is_unlocked = state.farms[state.turn].advanced_unlocked
    advanced = f", Advanced ${setup.advanced_cost}" if is_unlocked else ""
    steps = f"{state.die} steps" if state.die > 1 else "1 step"
    buying = f"buy seeds: at least {state.to_do}" if state.to_do else "buy another seed, or stop"
    task = {
        Phase.PLACE_DOG: "place the dog on row 0",
        Phase.FIRST_SEEDS: f"plant the first seeds: {state.to_do} to go",
        Phase.BUY: f"{buying} (Basic costs ${setup.basic_cost}{advanced})",
        Phase.PULL: f"pull up {state.to_do} of {owner}'s plants",
        Phase.WATER: f"water plants, to grow them: {state.to_do} to go",
        Phase.MOVE_PEST: f"walk the pest {steps} on {owner}'s land",
        Phase.MOVE_DOG: f"walk the dog {state.die + DOG_BONUS} steps",
    }
    return f"{agent(state.to_act)} to {task[phase]}"


def outcome_name(setup: Setup, state: Village, outcome: int) -> str:
    if state.phase == Phase.PICK_STARTER:
        return f"{agent(outcome)} starts"
    return WEATHER_NAMES[outcome] if state.phase == Phase.SPIN else f"roll {outcome}"


def narrate(setup: Setup, state: Village, move: int) -> str:
    phase = state.phase
    if phase == Phase.PICK_STARTER:
        return f"{agent(move)} starts each round"
    if phase == Phase.SPIN:
        return f"The spinner shows {WEATHER_NAMES[move]}"
    if phase in _ROLLS:
        return f"{agent(state.turn)} rolls {move} for {_ROLLS[phase]}"
    kind, cell = divmod(move, setup.cells)
    if kind == Action.STOP_BUYING:
        return f"{agent(state.to_act)} stops buying"
    cost = setup.advanced_cost if kind == Action.PLANT_ADVANCED else setup.basic_cost
    price = f", for ${cost}" if phase == Phase.BUY else ""
    return f"{agent(state.to_act)} {_DEEDS[kind]} {coordinates(setup, cell)}{price}"


def ending(setup: Setup, state: Village) -> str:
    reason, prize = _ENDINGS[state.ending]
    if not prize:
        return reason
    is_tie = state.returns.max() <= 0
    return f"{reason}, with a tie for {prize}" if is_tie else f"{reason}, so {prize} wins"
