import pytest

import boardgame_envs as bg
from boardgame_envs.players.seat_names import SeatNames, titles_of


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("player_0 goes bankrupt", "You go bankrupt"),
        ("player_0 carries 1. player_0 catches it", "You carry 1. You catch it"),
        ("The pest eats player_0's seed", "The pest eats your seed"),
        ("player_1 scares player_0 into it", "Farmer 2 scares you into it"),
        ("player_0's price falls", "Your price falls"),
        ("player_0: roll", "You: roll"),
        ("player_10 sells", "player_10 sells"),
    ],
)
def test_the_person_at_the_window_is_you(text, told):
    game = bg.load_game("farming")
    assert SeatNames(game, ("human", "greedy")).tell(text) == told


def test_seats_have_titles():
    assert titles_of(bg.load_game("trash_pandas").agents) == ["Human 1", "Human 2", "Raccoon"]
