import io

import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0
from boardgame_envs.engine.parsing import read_action
from tests.games import toys

DOG = 127


@pytest.mark.parametrize(
    "reply",
    [
        *("dog 0,2", "dog (0,2)", "`dog 0,2`", "Dog 0, 2.", "**DOG [0, 2]**\n", "127", "`127`."),
        *("127: dog 0,2", "Action 127", "I choose 127.", "ｄｏｇ ０，２", "I'll go with 127."),
        *("I will dog 0,2", "I will play **dog 0,2**!", "My move: 127", "Final answer: dog 0,2"),
        *("**Action:** `dog 0,2`", "**Action**: 127", "**Final answer: dog 0,2**", "_dog 0,2_"),
        *("### Answer: 127", "<answer>127</answer>", r"$\boxed{127}$", "<answer>\n127\n</answer>"),
        *("```\ndog 0,2\n```", "```dog 0,2```", "dog 0,3 is worse.\r\n\r\ndog 0,2\r\n"),
        *('{"action": 127}', 'Action: {"action": "dog 0,2"}', '{"Action": "127", "or": "dog 0,3"}'),
        'So:\n```json\n{\n  "why": {"action": "dog 0,3"},\n  "action": "dog 0,2"\n}\n```',
        "With $15 and 3 seeds to plant, dog 0,3 is central.\nAnswer: dog 0,2",
        *("<think>\ndog 0,3\n</think>dog 0,2", "dog 0,3\n</think>\n127", "[THINK]126[/THINK]127"),
        "dog 0,2\n<Thinking>or else\ndog 0,3</Thinking>",
        pytest.param(f"<think>{'dog 0,3? ' * 30_000}</think>127", id="long reasoning"),
    ],
)
def test_a_reply_is_read_however_it_is_dressed(reply):
    state = bg.load_game("farming").new_state()
    assert state.parse_action(reply) == state.game.parse_action(reply) == DOG


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        *(
            (x, "unknown action")
            for x in (
                *("dog 0,2 or dog 0,3", "dog 0,2 or 3", "126: dog 0,2", "127 or 128", "dog 0,2,3"),
                *("dog", "dog 0,22", "dog 02", "dog 0,-2", "999", "127.5", "-127", "12 7", "127?"),
                *("I have 127 dollars", "Don’t play dog 0, 2.", "I will not dog 0,2", "~~127~~"),
                *("dog 0,2 is best", "dog 0,2\nOn second thoughts, no.", "dog 0,2...", "dog 0,2,"),
                *("- dog 0,1\n- dog 0,2", "* dog 0,1\n* dog 0,2", "126: dog 0,1\n127: dog 0,2"),
                *('{"thought": "dog 0,2"}', '{"action": 126, "action": 127}', '{"action": true}'),
                *('{"action": "dog", "to": "0,2"}', '{"action": 127', "**126** or **127**"),
            )
        ),
        *(
            (x, "not legal now")
            for x in ("dog 4,4", "0", "stop buying", "dog 0,2\ndog 4,4", '{"action": 0}')
        ),
        *(
            (x, "no answer")
            for x in (
                *("", " \n", "<think>So far\ndog 0,2", "127\n<think>But", "127</think>"),
                *("<think>\ndog 0,2\n</think>", "<think><reflection>a</reflection>\n127"),
            )
        ),
        (None, "must be text"),
    ],
)
def test_no_action_is_ever_guessed(reply, reason):
    with pytest.raises(bg.IllegalActionError, match=reason):
        bg.load_game("farming").new_state().parse_action(reply)


@pytest.mark.parametrize("reply", ["I will move SE.", "move S-E", "I move S E", "move_se"])
def test_a_longer_name_is_not_taken_for_a_shorter_one(reply):
    state = bg.load_game("trash_pandas").new_state()
    assert state.game.action_name(state.parse_action(reply)) == "move SE"


ALIKE = {
    "+1|-1": {"−1": "-1", "0": "+1", "1": None, "- 1": None},
    "1|2|12|pass": {"1": "1", '{"action": 2}': "2", "0": None, "3": None, "1 2": None},
    "go|go!|go?|*go*": {"Go.": "go", "go!.": "go!"},
    "R|R'|*|_|.": {"'R'": "R", "'R''": "R'"},
    "a-b|a_b|1.5|1,5": {"a b": None, "15": None, "1. 5": None},
    "play 1|play 2|pass": {"I will play 1": "play 1", "I play 0": None, "Action: 2": "pass"},
    "pick up|up": {"I pick up": "pick up", "I will pick up.": "pick up"},
}


@pytest.mark.parametrize("listed", ALIKE)
def test_names_that_are_alike_are_never_taken_for_each_other(listed):
    names, wanted, found = listed.split("|"), dict(ALIKE[listed]), {}
    for form in ("{}", "`{}`", "Hm.\nAction: {}", "</think>\n{}", '{{"action": "{}"}}'):
        wanted |= {form.format(name): name for name in names}
    for reply in wanted:
        try:
            found[reply] = names[read_action(reply, names, range(len(names)))]
        except bg.IllegalActionError:
            found[reply] = None
    assert found == wanted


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


def test_an_action_named_like_a_command_is_played(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(toys.Heap1, "actions", ("Quit", "2"))
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n0\n2\n"))
    status, out, _ = boardgame("play", "heap", "--text", "--players", "human", "human")
    assert status == 0 and "name, which follows a colon. Or type rules, or exit," in out
    assert bg.Replay.load("heap-1.json").moves == (0, 1)


def test_typing_that_is_not_text_is_refused(boardgame, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"take \xe9\n"), "utf-8"))
    status, out, _ = boardgame("play", "heap", "--text")
    assert status == 0 and "Refused: that is not utf-8 text" in out


def test_the_command_to_carry_on_has_what_a_file_may_not_load(boardgame, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("127\n"))
    flags = "--text --import tests.games.toys --players human benchmarks.plain_script:player"
    out = boardgame("play", "farming", *flags.split())[1]
    assert out.endswith(f"boardgame play farming-1.json {flags}\n")
    assert boardgame("play", "farming-1.json", *flags.split())[0] == 0
