import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0

DOG = 127


def first_listed(prompt):
    return prompt.partition("Legal actions: ")[2].partition("\n")[0].partition(";")[0]


def test_an_ask_that_gives_no_text_is_a_bug_and_no_forfeit():
    players = [bg.TextPlayer(lambda _: {"content": "roll"}), "random"]
    with pytest.raises(ValueError, match="must return text"):
        bg.match(bg.load_game("pig"), players, 2, on_illegal="forfeit")


def test_ladders_and_studies_name_forfeits_as_the_cause():
    players = {"mute": bg.TextPlayer(lambda _: None, 0), "other": "random"}
    with pytest.warns(UserWarning, match="mute forfeited 2 of 2"):
        rated = bg.ladder("pig", players, 4, options={"goal": 50}, on_illegal="forfeit")
    assert {row["player"]: row["forfeits"] for row in rated.rows} == {"mute": 4, "other": 0}
    assert rated.game.options["goal"] == 50
    with pytest.warns(UserWarning, match="mute forfeited"):
        [verdict] = bg.balance("pig", None, players, 4, on_illegal="forfeit").verdict
    assert verdict == "It cannot be judged, since mute forfeited 4 of 4 games by illegal actions."


def test_a_refused_reply_is_asked_for_again_with_the_reason():
    replies, state = (
        iter(["dog 4,4", "dog 0,1 or dog 0,2", "dog 0,2", *"abc"]),
        bg.load_game("farming").new_state(),
    )
    player = bg.TextPlayer(lambda _: next(replies))
    assert player.act(state) == DOG
    first, second, third = player.transcript
    assert state.game.rules_text() in first.prompt and str(state) in first.prompt
    assert "not legal now" in second.prompt and "unknown action" in third.prompt
    assert first.prompt.endswith("alone on the last line.")
    with pytest.raises(bg.IllegalActionError, match="3 tries"):
        player.act(state)
    assert [each.action for each in player.transcript] == [None, None, DOG, None, None, None]


@pytest.mark.parametrize("way", ["match", "env"])
def test_each_prompt_tells_all_that_happened_since_the_seats_last_move(way):
    game, player = bg.load_game("farming", max_rounds=2), bg.TextPlayer(first_listed)
    if way == "match":
        [replay] = bg.match(game, ["greedy", player], 1, replays=True).replays
    else:
        env = farming_v0.env(max_rounds=2)
        env.reset(seed=0)
        while not (state := env.game_state).is_over:
            env.step(player.act(state) if state.current_player else state.legal_actions()[-1])
        replay = env.replay()
    states = list(replay.states())
    turns = [at for at, state in enumerate(states) if state.current_player == 1]
    for start, stop, exchange in zip([0, *turns[:-1]], turns, player.transcript, strict=True):
        told = "\n".join(states[at].describe(replay.moves[at]) for at in range(start, stop))
        assert f":\n{told}\n\nThe position:" in exchange.prompt


@pytest.mark.parametrize("bad", [bg.TextPlayer(lambda _: "pass", 0), lambda _: 999, lambda _: None])
def test_an_illegal_action_forfeits_one_game_and_not_the_match(bad):
    game = bg.load_game("farming")
    result = bg.match(game, ["greedy", bad], 3, replays=True, on_illegal="forfeit")
    assert (result.wins, result.forfeits, result.summary()["forfeits"]) == ([3, 0], [0, 3], 3)
    assert result.replays[0].forfeited and list(result.replays[0].states())[-1].returns == [0, -1]
    with pytest.raises(bg.IllegalActionError):
        bg.match(game, ["greedy", bad], 3)


def test_only_the_games_with_an_illegal_action_are_forfeited():
    class Stubborn:
        def act_batch(self, states):
            return [state.parse_action("column 0") for state in states]

    result = bg.match(
        bg.load_game("connect_four"), [Stubborn(), "random"], 40, on_illegal="forfeit"
    )
    assert 0 < result.forfeits[0] <= result.wins[1] < 40
