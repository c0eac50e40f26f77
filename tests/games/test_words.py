"""What `describe` and `rules_text` say."""

import re

import pytest

import boardgame_envs as bg


def story(game, players, games):
    for replay in bg.match(game, players, games, replays=True).replays:
        states = list(replay.states())
        for before, move, after in zip(states, replay.moves, states[1:], strict=False):
            yield before.to_dict(), before.describe(move), after.to_dict()


@pytest.mark.parametrize("options", [{"num_players": 3}, {"variant": "playtest_2"}])
def test_every_dollar_and_every_plant_of_a_farming_game_is_accounted_for(options):
    game = bg.load_game("farming", **options)
    for before, text, after in story(game, ["greedy", "random", "greedy"][: len(game.agents)], 3):
        for agent, old, new in zip(game.agents, before["players"], after["players"], strict=True):
            own = " ".join(line for line in text.split(". ") if line.startswith(agent))
            has_failed = new["bankrupt"] > old["bankrupt"]
            assert has_failed == bool(re.search(r"bankrupt, with \$\d+ and unable to pay", own))
            sold = [(int(n), int(price)) for n, price in re.findall(r"(\d+) \w+ at \$(\d+)", own)]
            spent = sum(map(int, re.findall(r"(?:\], for|pays) \$(\d+)", own)))
            if not new["bankrupt"]:
                assert new["money"] - old["money"] == sum(n * price for n, price in sold) - spent
                lost = len(re.findall(f"(?:eats|destroys) {agent}'s", text)) + sum(
                    n for n, _ in sold
                )
                assert len(new["plants"]) - len(old["plants"]) == (f"{agent} plants" in own) - lost
            assert ("unlocks Advanced" in own) == (
                new["advanced_unlocked"] > old["advanced_unlocked"]
            )
            fall = f"Basic price falls from ${old['basic_price']} to ${new['basic_price']}"
            assert (fall in own) == (new["basic_price"] < old["basic_price"])


def test_scares_and_deliveries_are_told():
    game, seen = bg.load_game("trash_pandas", random_trash=True), ""
    for before, text, after in story(game, ["greedy", "greedy"], 4):
        assert ("scares" in text) == (after["phase"] == "scared")
        assert ("score is now" in text) == (after["score"] != before["score"])
        assert ("Game over" in text) == (after["phase"] == "over")
        seen += text
    assert all(words in seen for words in ("scares", "delivers", "Trash lands on", "slows down"))


def test_any_game_is_described_from_its_fields():
    state = bg.load_game("pig").new_state().after(0)
    assert state.describe(4) == "Chance: roll 4. At stake went from 0 to 4."
    assert "player_0's scores went from 0 to 4." in state.after(4).describe(1)
    rack = bg.load_game("connect_four").new_state()
    assert rack.describe(2) == "player_0: column 2. player_0 takes [5, 2]."
    with pytest.raises(bg.IllegalActionError):
        rack.describe(7)
    assert rack.key() == rack.game.new_state().key()


@pytest.mark.parametrize("name", ["trash_pandas", "farming", "pig"])
def test_each_option_changes_the_rules_text(name):
    game = bg.load_game(name)
    others = {
        "variant": "playtest_2",
        "spinner": (1, 0, 0),
        "pest_entry": "any_edge",
        "board": "alley",
    }
    others |= {"unlock": "price", "trash_to_win": 4}
    for option, value in game.options.items():
        other = others.get(option) or (not value if isinstance(value, bool) else value + 1)
        assert bg.load_game(name, **{option: other}).rules_text() != game.rules_text(), option


def test_a_pieces_move_is_told_as_one_and_aimed_at_its_target():
    game = bg.load_game("clobber")
    state, action = game.new_state(), game.parse_action("0,0 right")
    assert state.describe(action) == "white moves from [0, 0] to [0, 1]. black loses [0, 1]."
    assert game.rules.place_of(state.position, action) == (0, 1)
