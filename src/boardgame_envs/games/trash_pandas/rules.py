"""The rules of Trash Pandas. `setup` is what the options fix, and `state` is the position."""

from boardgame_envs import CHANCE, GAME_OVER, Array, kernel
from boardgame_envs.games.trash_pandas.boards.board import Tile
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import (
    HUMAN_0,
    HUMAN_1,
    HUMAN_TEAM,
    RACCOON,
    RACCOON_TEAM,
    Action,
    Litter,
    Phase,
    Town,
)

# The board


@kernel
def team_of(seat: int) -> int:
    return RACCOON_TEAM if seat == RACCOON else HUMAN_TEAM


@kernel
def has_pawn(state: Town, at: int) -> bool:
    return (state.position[0] == at) | (state.position[1] == at) | (state.position[2] == at)


@kernel
def is_open(setup: Setup, state: Town, at: int) -> bool:
    """A street, not a Sewer, with no Trash, Poop or pawn on it."""
    is_bare = (setup.tiles[at] == Tile.STREET) & (state.litter[at] == Litter.NONE)
    return is_bare & (not has_pawn(state, at))


@kernel
def are_adjacent(setup: Setup, first: int, second: int) -> bool:
    return setup.distance[first, second] == 1


@kernel
def can_enter(setup: Setup, state: Town, seat: int, at: int) -> bool:
    """Trash and pawns block everyone; Poop blocks only the Humans."""
    litter = state.litter[at]
    is_clear = (litter == Litter.NONE) | ((litter == Litter.POOP) & (seat == RACCOON))
    return (setup.walkable[at] > 0) & is_clear & (not has_pawn(state, at))


@kernel
def capacity(setup: Setup, seat: int) -> int:
    return setup.raccoon_capacity if seat == RACCOON else 1


@kernel
def speed(setup: Setup, state: Town, seat: int) -> int:
    """The Raccoon grows plump: every 2 Trash cost it a move, down to 1."""
    if seat == RACCOON:
        return max(1, setup.raccoon_speed - state.carrying[RACCOON] // 2)
    return setup.human_speed


# Set-up


def set_up(setup: Setup, state: Town) -> None:
    for seat in (HUMAN_0, HUMAN_1, RACCOON):
        state.position[seat] = setup.home[team_of(seat)]
    state.boosts[HUMAN_0] = state.boosts[HUMAN_1] = 1
    state.poop_held = setup.start_poop
    start_turn(setup, state, HUMAN_0)
    if setup.random_trash:
        state.trash_to_scatter = setup.num_trash
        enter(state, Phase.SCATTER)
    else:
        state.litter[setup.printed_trash] = Litter.TRASH


@kernel
def chance_weights(setup: Setup, state: Town, weights: Array) -> None:
    """Random Trash falls evenly on the open hexes that touch neither base."""
    for at in range(setup.places):
        weights[at] = (setup.may_scatter[at] > 0) & is_open(setup, state, at)


@kernel
def apply_outcome(setup: Setup, state: Town, outcome: int) -> None:
    state.litter[outcome] = Litter.TRASH
    state.trash_to_scatter -= 1
    if state.trash_to_scatter == 0:
        enter(state, Phase.TURN)


# What is legal


@kernel
def can_pick_up(setup: Setup, state: Town, seat: int, at: int) -> bool:
    return (state.litter[at] == Litter.TRASH) & (state.carrying[seat] < capacity(setup, seat))


@kernel
def can_remove_poop(state: Town, at: int) -> bool:
    """It takes a Human's whole turn, so it must be the first action."""
    return (state.litter[at] == Litter.POOP) & (not state.has_acted)


@kernel
def can_deliver(setup: Setup, state: Town, seat: int) -> bool:
    """The Raccoon may visit its Den empty-handed, for the Poop."""
    is_home = are_adjacent(setup, state.position[seat], setup.home[team_of(seat)])
    return is_home & ((seat == RACCOON) | (state.carrying[seat] > 0))


@kernel
def can_teleport(setup: Setup, state: Town, sewer: int) -> bool:
    on_a_sewer = setup.tiles[state.position[RACCOON]] == Tile.SEWER
    return on_a_sewer & (not has_pawn(state, setup.sewers[sewer]))


@kernel
def offer(legal: Array, count: int, action: int, is_legal: bool) -> int:
    """Append `action` if it is legal, with no branch to mispredict."""
    legal[count] = action
    return count + is_legal


@kernel
def legal_actions(setup: Setup, state: Town, legal: Array) -> int:
    """List the legal actions in order, and return how many there are."""
    seat, count = state.to_act, 0
    around = setup.neighbours[state.position[seat]]
    if state.phase == Phase.SCARED:
        for d in range(6):
            count = offer(legal, count, Action.DROP_TRASH + d, is_open(setup, state, around[d]))
        return count
    if state.moves_left > 0:
        for d in range(6):
            count = offer(legal, count, Action.MOVE + d, can_enter(setup, state, seat, around[d]))
    for d in range(6):
        count = offer(legal, count, Action.PICK_UP + d, can_pick_up(setup, state, seat, around[d]))
    if seat != RACCOON:
        for d in range(6):
            count = offer(legal, count, Action.REMOVE_POOP + d, can_remove_poop(state, around[d]))
    elif state.poop_held > 0:
        for d in range(6):
            count = offer(legal, count, Action.PLACE_POOP + d, is_open(setup, state, around[d]))
    count = offer(legal, count, Action.BOOST, state.boosts[seat] > 0)
    count = offer(legal, count, Action.DELIVER, can_deliver(setup, state, seat))
    count = offer(legal, count, Action.END_TURN, True)
    if seat == RACCOON:
        for sewer in range(setup.num_sewers):
            count = offer(legal, count, Action.TELEPORT + sewer, can_teleport(setup, state, sewer))
    return count


# What each action does


@kernel
def target_of(setup: Setup, state: Town, action: int) -> int:
    """The hex that an action with a direction, or a teleport, is aimed at."""
    if action >= Action.TELEPORT:
        return setup.sewers[action - Action.TELEPORT]
    return setup.neighbours[state.position[state.to_act], action % 6]


@kernel
def apply_action(setup: Setup, state: Town, action: int) -> None:
    seat, at = state.to_act, target_of(setup, state, action)
    state.has_acted = True
    if action < Action.PICK_UP:
        state.position[seat] = at
        state.moves_left -= 1
    elif action < Action.PLACE_POOP:
        pick_up_trash(setup, state, at)
    elif action < Action.REMOVE_POOP:
        place_poop(state, at)
    elif action < Action.DROP_TRASH:
        remove_poop(setup, state, at)
    elif action < Action.BOOST:
        drop_trash(setup, state, at)
    elif action == Action.BOOST:
        state.boosts[seat] = 0
        state.moves_left += setup.boost_hexes
    elif action == Action.DELIVER:
        deliver(setup, state)
    elif action == Action.END_TURN:
        end_turn(setup, state)
    else:
        state.position[RACCOON] = at
        end_turn(setup, state)


@kernel
def pick_up_trash(setup: Setup, state: Town, at: int) -> None:
    state.litter[at] = Litter.NONE
    state.carrying[state.turn] += 1
    end_turn(setup, state)


@kernel
def place_poop(state: Town, at: int) -> None:
    state.litter[at] = Litter.POOP
    state.poop_held -= 1
    state.poop_placed += 1


@kernel
def remove_poop(setup: Setup, state: Town, at: int) -> None:
    state.litter[at] = Litter.NONE
    state.poop_placed -= 1
    end_turn(setup, state)


@kernel
def drop_trash(setup: Setup, state: Town, at: int) -> None:
    state.litter[at] = Litter.TRASH
    state.carrying[RACCOON] -= 1
    pass_turn(setup, state)


@kernel
def deliver(setup: Setup, state: Town) -> None:
    seat, team = state.turn, team_of(state.turn)
    state.score[team] += state.carrying[seat]
    state.carrying[seat] = 0
    if seat == RACCOON:
        restock_poop(setup, state)
    if state.score[team] >= setup.trash_to_win:
        win(setup, state, team)
    else:
        end_turn(setup, state)


@kernel
def restock_poop(setup: Setup, state: Town) -> None:
    in_supply = setup.poop_tokens - state.poop_held - state.poop_placed
    if state.poop_held < setup.poop_capacity and in_supply > 0:
        state.poop_held += 1


# Turns


@kernel
def enter(state: Town, phase: Phase) -> None:
    state.phase = phase
    if phase == Phase.TURN:
        state.to_act = state.turn
    elif phase == Phase.SCATTER:
        state.to_act = CHANCE
    else:
        state.to_act = RACCOON if phase == Phase.SCARED else GAME_OVER
        state.moves_left = 0
        state.has_acted = False


@kernel
def start_turn(setup: Setup, state: Town, seat: int) -> None:
    state.turn = seat
    state.moves_left = speed(setup, state, seat)
    state.has_acted = False
    enter(state, Phase.TURN)


@kernel
def end_turn(setup: Setup, state: Town) -> None:
    if state.turn != RACCOON:
        visit_cobbler(setup, state)
        if scares_raccoon(setup, state):
            enter(state, Phase.SCARED)
            return
    pass_turn(setup, state)


@kernel
def visit_cobbler(setup: Setup, state: Town) -> None:
    if setup.to_cobbler[state.position[state.turn]] == 1:
        state.boosts[state.turn] = 1


@kernel
def scares_raccoon(setup: Setup, state: Town) -> bool:
    """A Raccoon with no open hex beside it keeps its Trash."""
    raccoon = state.position[RACCOON]
    if state.carrying[RACCOON] > 0 and are_adjacent(setup, state.position[state.turn], raccoon):
        for d in range(6):
            if is_open(setup, state, setup.neighbours[raccoon, d]):
                return True
    return False


@kernel
def pass_turn(setup: Setup, state: Town) -> None:
    if state.turn != RACCOON:
        start_turn(setup, state, state.turn + 1)
    elif state.round_number < setup.max_rounds:
        state.round_number += 1
        start_turn(setup, state, HUMAN_0)
    else:
        run_out_of_rounds(state)


# The end


@kernel
def win(setup: Setup, state: Town, team: int) -> None:
    setup.win(state, RACCOON if team == RACCOON_TEAM else HUMAN_0)
    enter(state, Phase.OVER)


@kernel
def run_out_of_rounds(state: Town) -> None:
    state.truncated = True
    enter(state, Phase.OVER)
