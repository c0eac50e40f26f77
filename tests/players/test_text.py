import io

import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0
from tests.games import toys  # noqa: F401

DOG = 127


@pytest.mark.parametrize(
    "reply",
    [
        *("dog 0,2", "dog (0,2)", "`dog 0,2`", "Dog 0, 2.", "**DOG [0, 2]**\n", "127", "`127`."),
        *(
            "127: dog 0,2",
            "Action 127",
            "I choose 127.",
            "I move the dog to [0, 2]!",
            "ｄｏｇ ０，２",
        ),
        *('{"action": 127}', "<answer>127</answer>", r"\boxed{127}", "My move: 127"),
        *("I'll go with 127.", "127 (dog 0,2)", "dog 0,2 (127)", "No, dog 0,2", "dog 0,2 is best"),
        "dog 0,2, then we will see",
        "Row 4 is not allowed, so dog 0,2",
        "I don't like the corners. dog 0,2",
        "dog 0,2, since it is not far from anything",
        "With $15 and 3 seeds to plant, dog 0,2 is central.\nAnswer: dog 0,2",
    ],
)
def test_a_reply_is_read_however_it_is_dressed(reply):
    state = bg.load_game("farming").new_state()
    assert state.parse_action(reply) == state.game.parse_action(reply) == DOG


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        *(
            (x, "more than one")
            for x in (
                "dog 0,2 or dog 0,3",
                "dog 0,2 or 3",
                "126: dog 0,2",
                "127 or 128",
                "dog 0,2,3",
                "126 (dog 0,2)",
                "126 - dog 0,2",
                "dog 4,4, then dog 0,2",
            )
        ),
        *((x, "not legal now") for x in ("dog 4,4", "0", "stop buying")),
        *(
            (x, "unknown action")
            for x in (
                "",
                "dog",
                "dog 0,22",
                "dog 0,-2",
                "999",
                "I have 127 dollars",
                "127.5",
                "-127",
            )
        ),
        *(
            (x, "what not to do")
            for x in (
                *("Don’t play dog 0, 2.", "not action 127", "Anything except action 127"),
                *("No need for dog 0,2; I go left.", "dog 0,2 is not useful. I go left."),
                *("dog 0,2 is blocked, so I go left", "It is too risky to play dog 0,2, so I wait"),
                *("I decide against dog 0,2.", "dog 0,2 would be a mistake", "dog 0,2 isn't good"),
            )
        ),
        (None, "must be text"),
    ],
)
def test_no_action_is_ever_guessed(reply, reason):
    with pytest.raises(bg.IllegalActionError, match=reason):
        bg.load_game("farming").new_state().parse_action(reply)


@pytest.mark.parametrize("reply", ["I will move SE.", "move S-E", "I move S.E.", "I move S E"])
def test_a_longer_name_is_not_taken_for_a_shorter_one(reply):
    state = bg.load_game("trash_pandas").new_state()
    assert state.game.action_name(state.parse_action(reply)) == "move SE"


@pytest.mark.parametrize("reply", ["My next move's SW", "move SE (3)"])
def test_nothing_is_played_that_a_reply_did_not_mean(reply):
    with pytest.raises(bg.IllegalActionError):
        bg.load_game("trash_pandas").new_state().parse_action(reply)


def test_an_illegal_action_may_be_mentioned_beside_the_one_to_play():
    assert bg.load_game("farming").new_state().parse_action("dog 4,4 is illegal, so dog 0,2") == DOG


def test_no_hint_picks_one_of_many_names_that_are_as_near():
    with pytest.raises(bg.IllegalActionError, match="choose from column 0"):
        bg.load_game("connect_four").new_state().parse_action("column three")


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


def first_listed(prompt):
    return prompt.partition("Legal actions: ")[2].partition("\n")[0].partition(";")[0]


def test_a_refused_reply_is_asked_for_again_with_the_reason():
    replies, state = (
        iter(["dog 4,4", "dog 0,1 or dog 0,2", "dog 0,2", *"abc"]),
        bg.load_game("farming").new_state(),
    )
    player = bg.TextPlayer(lambda _: next(replies))
    assert player.act(state) == DOG
    first, second, third = player.transcript
    assert state.game.rules_text() in first.prompt and str(state) in first.prompt
    assert "not legal now" in second.prompt and "more than one" in third.prompt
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


def test_a_person_plays_at_the_terminal_and_carries_on(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("dog 9,9\nrules\ndog (0,2)\n"))
    status, out, _ = boardgame("play", "farming", "--text", "--set", "max_rounds=1", "--seed", 1)
    assert status == 0 and "Refused: unknown action" in out and out.count("1. Buy.") == 2
    assert out.endswith("boardgame play farming-1.json --text\n")
    assert bg.Replay.load("farming-1.json").moves == (DOG,)
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{a}\n" for a in list(range(151)) * 12)))
    assert "Game over" in boardgame("play", "farming-1.json", "--text")[1]
    assert list(bg.Replay.load("farming-1.json").states())[-1].is_over


def test_the_command_to_carry_on_has_what_a_file_may_not_load(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("127\n"))
    flags = "--text --import tests.games.toys --players human benchmarks.plain_script:player"
    out = boardgame("play", "farming", *flags.split())[1]
    assert out.endswith(f"boardgame play farming-1.json {flags}\n")
    assert boardgame("play", "farming-1.json", *flags.split())[0] == 0
