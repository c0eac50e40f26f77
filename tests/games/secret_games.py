"""Games with every kind of secret. Each is small enough to walk in full."""

from collections import defaultdict
from collections.abc import Sequence

import boardgame_envs as bg


class Spy(bg.Record):
    code: int = bg.field(high=2, seen_by=bg.TEAM)
    badge: int = bg.field(high=2, seen_by=bg.OTHERS)
    plan: int = bg.field(high=1, seen_by=bg.OWNER)
    turns: int = bg.field(high=1)


class Map(bg.Position):
    spies: Sequence[Spy] = bg.field(per_seat=True)
    mines: bg.Array = bg.field(shape=(2, "width"), dtype=bool, seen_by=bg.NOBODY)
    found: int = bg.field(high=4)
    dealt: int = bg.field(high=5)
    to_act: int = bg.CHANCE


@bg.register("spies-v0")
class Spies(bg.Rules[Map]):
    """Each is dealt a code, at uneven odds, and a mine is laid. Each then plots unheard, or digs.

    Its observation and its greedy player try to read everything.
    """

    width: int = bg.field(2, low=2, high=5)
    seats, teams = 4, ((0, 2), (1, 3))
    actions, announced = ("wait", "plot", "dig"), ("dig",)

    def prepare(self):
        self.outcomes = self.width
        self.vector_names = [f"{n}{s}" for n in ("code", "badge", "plan") for s in range(4)]
        self.vector_names.append("mine")

    def chance_weights(self, state, weights):
        for outcome in range(2 if state.dealt < 4 else self.width):
            weights[outcome] = 1 + 2 * outcome

    def apply_outcome(self, state, outcome):
        if state.dealt < 4:
            state.spies[state.dealt].code = 1 + outcome
            state.spies[(state.dealt + 2) % 4].badge = 1 + outcome * (state.dealt == 0)
        else:
            state.mines[0, outcome], state.to_act = True, 0
        state.dealt += 1

    def apply_action(self, state, action):
        seat = state.to_act
        spy = state.spies[seat]
        spy.turns, spy.plan = 1, int(action == 1)
        if action == 2:
            state.found += int(state.mines[0, spy.code - 1])
        if seat < 3:
            state.to_act = seat + 1
        else:
            self.win(state, (state.found + state.spies[0].plan) % 2)

    def observe_vector(self, state, seat, out):
        for other in range(4):
            spy = state.spies[other]
            out[other], out[4 + other], out[8 + other] = spy.code / 2, spy.badge / 2, spy.plan
        out[12] = state.mines[0, 0]

    def greedy_action(self, state):
        return 2 if state.mines[0, 0] else state.spies[(state.to_act + 3) % 4].plan


class Cave(bg.Position):
    loot: bg.Array = bg.field(per_seat=True, high=20, seen_by=bg.OWNER)
    gems: int = bg.field(high=2)
    turns: int = bg.field(high="depth")
    to_act: int = bg.CHANCE


@bg.register("cave-v0")
class Caving(bg.Simultaneous[Cave]):
    """Gems are rolled. Each takes them, rests, or leaves with its loot, which the others hear.

    A lone taker gets one more. Nobody may leave with nothing, and at the end all loot is lost.
    """

    cavers: int = bg.field(3, low=2, high=5, counts_seats=True)
    depth: int = bg.field(3, low=1, high=6)
    max_moves: int = bg.field(100)
    actions, announced = ("take", "rest", "leave"), ("leave",)
    outcomes = range(1, 3)

    def apply_outcome(self, state, outcome):
        state.gems, state.to_act = outcome, 1

    def is_legal(self, state, action):
        return action != 2 or state.loot[state.to_act] > 0

    def apply_actions(self, state, actions):
        for seat in range(self.num_seats):
            if actions[seat] == 0:
                state.loot[seat] += state.gems + int((actions == 0).sum() == 1)
            elif actions[seat] == 2:
                state.returns[seat], state.finished[seat] = state.loot[seat], True
        state.turns += 1
        is_over = state.turns == self.depth or state.finished.all()
        state.to_act = bg.GAME_OVER if is_over else bg.CHANCE


def played(game, *moves, **options):
    state = bg.load_game(game, **options).new_state()
    for move in moves:
        state.apply(move)
    return state


def every_line(state, odds=1.0):
    """Each position from this one on, with its chance if the seats move at random."""
    yield state, odds
    legal = state.legal_actions()
    for move, share in state.chance_outcomes() or [(action, 1 / len(legal)) for action in legal]:
        yield from every_line(state.after(move), odds * share)


def by_information_state(game, seat):
    groups = defaultdict(list)
    for state, odds in every_line(game.new_state()):
        groups[state.view(seat).information_state()].append((state, odds))
    return list(groups.values())
