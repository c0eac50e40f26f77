"""Oh Hell: a game of hands and tricks, with a table to play it at."""

from dataclasses import replace
from typing import Any

import numpy as np

import boardgame_envs as bg
from boardgame_viewer import Card, Mesh, Piece, Scene, Transition, box, join, text

SUITS = ("clubs", "diamonds", "spades", "hearts")
RANKS = (*map(str, range(2, 11)), "jack", "queen", "king", "ace")
CARDS = tuple(f"{rank} of {suit}" for rank in RANKS for suit in SUITS)
"""A card's suit is `card % 4`, and its rank `card // 4`."""
DECK = len(CARDS)
"""The actions are the cards, and then the bids."""
EIGHT, KING, BONUS = 6, 11, 10


class Table(bg.Position):
    hand: bg.Array = bg.field(per_seat=True, shape=DECK, dtype=bool, seen_by=bg.OWNER)
    held: bg.Array = bg.field(per_seat=True, high="tricks")
    turned_up: int = bg.field(bg.EMPTY, high=DECK - 1)
    bid: bg.Array = bg.field(bg.EMPTY, per_seat=True, high="tricks")
    won: bg.Array = bg.field(per_seat=True, high="tricks")
    trick: bg.Array = bg.field(bg.EMPTY, per_seat=True, high=DECK - 1)
    """It stays on the table until the next is led."""
    led: int = bg.field(bg.EMPTY, high=3)
    """The suit to follow, while a trick is under way."""
    played: bg.Array = bg.field(per_seat=True, shape=DECK, dtype=bool)
    void: bg.Array = bg.field(per_seat=True, shape=4, dtype=bool)
    """The suits that a seat has failed to follow."""
    to_act: int = bg.CHANCE


@bg.register("oh_hell-v0")
class OhHell(bg.Rules[Table]):
    """Say exactly how many tricks you will take. Each trick scores 1, and an exact bid 10 more.

    After the deal, a card is turned up, and its suit is trumps. Each player bids in turn. The
    dealer, who is last, may not make the bids add up to the number of tricks.

    The first player leads any card, and the others must follow suit if they can. The highest trump
    takes the trick, or else the highest card of the suit that was led. Its winner leads the next.
    """

    num_players: int = bg.field(4, low=3, high=4, counts_seats=True)
    tricks: int = bg.field(7, low=1, high=10)

    outcomes = CARDS

    def prepare(self) -> None:
        self.actions = self.announced = [*CARDS, *(f"bid {n}" for n in range(self.tricks + 1))]
        self.return_range = (0, self.tricks + BONUS)
        self.max_decisions = self.num_players * (self.tricks + 1)

    # The deal.

    def chance_weights(self, state: Table, weights: bg.Array) -> None:
        for card in range(DECK):
            weights[card] = not state.hand[:, card].any()

    def apply_outcome(self, state: Table, outcome: int) -> None:
        seat = state.held.argmin()
        if state.held[seat] < self.tricks:
            state.hand[seat, outcome] = True
            state.held[seat] += 1
        else:
            state.turned_up, state.to_act = outcome, 0

    # The bids and the tricks.

    def is_legal(self, state: Table, action: int) -> bool:
        seat, dealer = state.to_act, self.num_seats - 1
        if state.bid[seat] == bg.EMPTY:
            adds_up = seat == dealer and state.bid[:dealer].sum() + action - DECK == self.tricks
            return action >= DECK and not adds_up
        if action >= DECK or not state.hand[seat, action]:
            return False
        if state.led == bg.EMPTY or action % 4 == state.led:
            return True
        return not state.hand[seat, state.led :: 4].any()

    def apply_action(self, state: Table, action: int) -> None:
        seat = state.to_act
        state.to_act = self.next_seat(state, seat)
        if action >= DECK:
            state.bid[seat] = action - DECK
            return
        if state.led == bg.EMPTY:
            state.trick[:], state.led = bg.EMPTY, action % 4
        if action % 4 != state.led:
            state.void[seat, state.led] = True
        state.hand[seat, action], state.played[seat, action] = False, True
        state.trick[seat] = action
        state.held[seat] -= 1
        if state.trick[state.to_act] != bg.EMPTY:
            self.take_trick(state)

    def strength(self, state: Table, card: int) -> int:
        """In the trick that is under way, where a discard has none."""
        if card == bg.EMPTY:
            return 0
        if card % 4 == state.turned_up % 4:
            return 2 * DECK + card
        return DECK + card if card % 4 == state.led else 0

    def winning_seat(self, state: Table) -> int:
        best = 0
        for seat in range(1, self.num_seats):
            if self.strength(state, state.trick[seat]) > self.strength(state, state.trick[best]):
                best = seat
        return best

    def take_trick(self, state: Table) -> None:
        state.to_act = winner = self.winning_seat(state)
        state.won[winner] += 1
        state.led = bg.EMPTY
        if state.held[winner] == 0:
            for seat in range(self.num_seats):
                is_exact = state.won[seat] == state.bid[seat]
                state.returns[seat] = state.won[seat] + (BONUS if is_exact else 0)
            state.to_act = bg.GAME_OVER

    # For the players.

    def resample(self, state: Table, seat: int, rng: np.random.Generator) -> None:
        """Deal the others as many cards as they hold, and none of a suit that they have lacked."""
        unseen = ~state.hand[seat] & ~state.played.any(axis=0)
        if state.turned_up != bg.EMPTY:
            unseen[state.turned_up] = False
        others = [other for other in range(self.num_seats) if other != seat]
        others.sort(key=lambda other: -state.void[other].sum())
        while True:  # One hand may take the cards that another needs.
            stock = unseen.copy()
            for other in others:
                cards = np.flatnonzero(stock & ~np.tile(state.void[other], len(RANKS)))
                state.hand[other] = False
                state.hand[other, rng.permutation(cards)[: state.held[other]]] = True
                stock &= ~state.hand[other]
            if (state.hand.sum(axis=1) == state.held).all():
                return

    def greedy_action(self, state: Table) -> int:
        """Bid the high cards. Then try to win tricks until the bid is met, and to lose the rest."""
        seat, trumps = state.to_act, state.turned_up % 4
        if state.bid[seat] == bg.EMPTY:
            bid = DECK
            for card in range(DECK):
                if state.hand[seat, card] and card // 4 >= (EIGHT if card % 4 == trumps else KING):
                    bid += 1
            return bid if self.is_legal(state, bid) else bid - 1 if bid > DECK else bid + 1
        wants_it = state.won[seat] != state.bid[seat]
        to_beat = self.strength(state, state.trick[self.winning_seat(state)])
        best, best_merit = 0, -3 * DECK
        for card in range(DECK):
            if self.is_legal(state, card):
                wins = state.led == bg.EMPTY or self.strength(state, card) > to_beat
                height = card + 1 + (DECK if card % 4 == trumps else 0)
                # The highest card that does what is wanted, or else the lowest.
                merit = height if wins == wants_it else -height
                if merit > best_merit:
                    best, best_merit = card, merit
        return best

    # In words.

    def position_text(self, state: Table) -> str:
        lines = [f"Oh Hell. {self.summary(state)}."]
        for seat, agent in enumerate(self.agents):
            facts = [standing(state, seat)]
            if state.trick[seat] != bg.EMPTY:
                when = "played" if state.led == bg.EMPTY else "has played"
                facts.append(f"{when} the {CARDS[state.trick[seat]]}")
            facts += [f"has no {SUITS[suit]}" for suit in np.flatnonzero(state.void[seat])]
            hand = (
                in_words(state.hand[seat])
                if self.sees(state, "hand", seat)
                else " ".join("?" * state.held[seat])
            )
            lines += [f"{agent}: {', '.join(facts)}", f"  holds {hand or 'nothing'}"]
        gone = in_words(state.played.sum(axis=0))
        return "\n".join([*lines, f"Played so far: {gone or 'nothing'}"])

    def summary(self, state: Table) -> str:
        if state.turned_up == bg.EMPTY:
            return f"{self.tricks} cards each"
        trumps = f"Trumps are {SUITS[state.turned_up % 4]}, by the {CARDS[state.turned_up]}"
        return f"{trumps}. Trick {self.round_of(state)} of {self.tricks}"

    def round_of(self, state: Table) -> int:
        return min(int(state.won.sum()) + 1, self.tricks)

    def prompt(self, state: Table) -> str:
        if state.to_act < 0:
            return "Dealing"
        task = "lead" if state.led == bg.EMPTY else f"follow {SUITS[state.led]}"
        task = "bid" if state.bid[state.to_act] == bg.EMPTY else task
        return f"{self.agents[state.to_act]} to {task}"

    def narrate(self, state: Table, move: int) -> str:
        if state.to_act >= 0:
            deed = f"bids {move - DECK}" if move >= DECK else f"plays the {CARDS[move]}"
            return f"{self.agents[state.to_act]} {deed}"
        if state.held.min() == self.tricks:
            return f"The {CARDS[move]} is turned up"
        return f"{self.agents[state.held.argmin()]} is dealt the {CARDS[move]}"

    def events(self, before: Table, move: int, after: Table) -> list[bg.Event]:
        if after.turned_up != before.turned_up:
            return [bg.Event(f"Trumps are {SUITS[after.turned_up % 4]}")]
        return [
            bg.Event(f"{self.agents[seat]} takes the trick", "Takes it", seat=seat)
            for seat in np.flatnonzero(after.won > before.won).tolist()
        ]

    def rules_text(self) -> str:
        """Without the list of actions, which is the whole deck."""
        return super().rules_text().partition("\nSides:")[0]

    def scene(self) -> type[Scene]:
        return CardTable


def in_order(flags: bg.Array) -> list[int]:
    """The cards that are flagged, by suit and then by rank."""
    return sorted(np.flatnonzero(flags).tolist(), key=lambda card: card % 4)


def in_words(flags: bg.Array) -> str:
    ranks = ([RANKS[rank] for rank in np.flatnonzero(flags[suit::4])] for suit in range(4))
    return "; ".join(
        f"{', '.join(some)} of {suit}" for some, suit in zip(ranks, SUITS, strict=True) if some
    )


def standing(state: Table, seat: int) -> str:
    bid = state.bid[seat]
    return "no bid yet" if bid == bg.EMPTY else f"bid {bid}, took {state.won[seat]}"


# The table. It is given a seat's view, so it could not show another's cards if it tried.

WHITE, BLACK, RED, BLUE = "#fdfdf8", "#1c1c24", "#cf2030", "#2b4c9b"
HANDS = ((0, -3.1), (-3.9, 0.4), (0, 2.9), (3.9, 0.4))
"""Clockwise from the near side."""
TRICK = ((0, -0.75), (-1.15, 0), (0, 0.8), (1.15, 0))
STOCK = (-4.3, 2.9)


def blank() -> Mesh:
    return join(box(1.04, 1.49, 0.01, BLACK), box(1, 1.45, 0.02, WHITE))


def face(card: int) -> Mesh:
    ink, suit = RED if card % 2 else BLACK, "♣♦♠♥"[card % 4]
    rank = RANKS[card // 4]
    index = text(rank if rank.isdigit() else rank[0].upper(), ink)
    marks = join(
        index.scaled(0.2 if rank == "10" else 0.3, 0.3).at(-0.28, 0.48),
        text(suit, ink).scaled(0.27).at(-0.28, 0.1),
        text(suit, ink).scaled(0.55).at(0.14, -0.33),
    )
    return join(blank(), marks.at(z=0.035))


def back() -> Mesh:
    return join(blank(), box(0.84, 1.29, 0.035, BLUE))


def plate(words: str, colour: str) -> Mesh:
    return join(box(3.3, 0.46, 0.04, colour), text(words, BLACK, 17).scaled(0.18).at(z=0.06))


class CardTable(Scene):
    pitch = 72.0

    def __init__(self, game: bg.Game) -> None:
        super().__init__(game)
        tricks = game.options["tricks"]
        self.width = max(11.6, 1.25 * tricks + 0.5)
        self.slots = {}
        for side, (x, y) in enumerate(HANDS):
            step = min(0.8, 2.55 / max(1, tricks - 1)) if side else 1.25
            for slot in range(tricks):
                self.slots[side, slot] = (x + (slot - (tricks - 1) / 2) * step, y)

    def scenery(self) -> Mesh:
        felt = box(self.width, 8.2, 0.1, "#2f7d57", bevel=0.04).at(y=-0.25, z=-0.1)
        wood = box(self.width + 0.5, 8.7, 0.4, "#a9794a", bevel=0.1).at(y=-0.25, z=-0.46)
        return join(felt, wood.with_shadow(), back().scaled(0.75, 0.75, 3).at(*STOCK))

    def side_of(self, state: bg.State | bg.View, seat: int) -> int:
        """Whoever is looking sits on the near side."""
        seats = len(self.game.agents)
        turns: int = (seat - max(0, state.position.viewer)) % seats
        return 3 if turns == seats - 1 else turns

    def dealt_to(self, state: bg.State | bg.View, seat: int) -> list[int]:
        """Played cards leave gaps, so that none moves from under the pointer."""
        return in_order(state.position.hand[seat] | state.position.played[seat])

    def pieces(self, state: bg.State | bg.View) -> dict[Any, Piece]:
        table, pieces = state.position, dict[Any, Piece]()
        titles, cards = self.seat_titles(), self.cards(state)
        for seat in range(len(titles)):
            side = self.side_of(state, seat)
            held: dict[Any, tuple[int, Piece]]
            if self.game.rules.sees(table, "hand", seat):
                dealt = enumerate(self.dealt_to(state, seat))
                held = {c: (slot, Piece(face, (c,))) for slot, c in dealt if table.hand[seat, c]}
            else:
                held = {(seat, slot): (slot, Piece(back)) for slot in range(table.held[seat])}
            for key, (slot, piece) in held.items():
                x, y = self.slots[side, slot]
                z, scale = (0.04 * slot, 0.75) if side else (0.03, 1.1)
                pieces[key] = replace(piece, x=x, y=y, z=z, scale=scale)
            if (card := int(table.trick[seat])) != bg.EMPTY:
                pieces[card] = Piece(face, (card,), *TRICK[side])
            words = f"{titles[seat]}: {standing(table, seat)}"
            x, y = HANDS[side]
            at = (x, y - 0.95) if side else (x, y + 1.2)
            pieces[titles[seat]] = Piece(plate, (words, cards[seat].colour), *at)
        if table.turned_up != bg.EMPTY:
            at = STOCK[0] + 0.9, STOCK[1]
            pieces[table.turned_up] = Piece(face, (table.turned_up,), *at, scale=0.75)
        return pieces

    def animate(
        self, key: Any, old: Piece | None, new: Piece | None, transition: Transition
    ) -> list[Piece]:
        """Cards slide: from the stock, from a hand, or off to the winner of their trick."""
        if isinstance(key, str):
            return [new] if new else []
        mover = transition.before.current_player
        x, y = HANDS[self.side_of(transition.after, mover)] if mover >= 0 else STOCK
        if new:
            start = old or replace(new, x=x, y=y, scale=0.75)
            return [replace(transition.hop(start, new, 0.5), heading=0)]
        if old and old.model is face:
            return [replace(transition.hop(old, replace(old, x=x, y=y, scale=0.2), 0), heading=0)]
        return []

    def heading(self, state: bg.State | bg.View) -> str:
        return self.game.rules.position_text(state.position).partition("\n")[0]

    def cards(self, state: bg.State | bg.View) -> list[Card]:
        return [
            Card(card.colour, f"{score:g}" if state.is_over else "", standing(state.position, seat))
            for seat, (card, score) in enumerate(
                zip(super().cards(state), state.returns, strict=True)
            )
        ]

    def places(self) -> dict[Any, tuple[float, float]]:
        return self.slots

    def place_of(self, state: bg.State | bg.View, action: int) -> tuple[int, int] | None:
        """A bid has no place, so it gets a button."""
        seat = state.current_player
        dealt = self.dealt_to(state, seat)
        return (self.side_of(state, seat), dealt.index(action)) if action in dealt else None

    def marker(self, is_pointed_at: bool) -> Mesh:
        return box(1.25, 1.8, 0.02, WHITE if is_pointed_at else "#ffd21f")

    def name_of(self, state: bg.State | bg.View, place: Any, key: Any) -> str:
        if isinstance(key, int):
            return f"The {CARDS[key]}"
        return f"One of {self.game.agents[key[0]]}'s cards" if isinstance(key, tuple) else ""

    def point_of(self, state: bg.State | bg.View, event: bg.Event) -> Any:
        """A label with no words asks where the seat is, which its plate shows already."""
        if event.seat is None or not event.label:
            return None
        return (*HANDS[self.side_of(state, event.seat)], 0.5)
