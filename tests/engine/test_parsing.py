import pytest

import boardgame_envs as bg
from boardgame_envs.engine.parsing import read_action

DOG = 127


ALIKE = {
    "+1|-1": {"−1": "-1", "0": "+1", "1": None, "- 1": None},
    "1|2|12|pass": {"1": "1", '{"action": 2}': "2", "0": None, "3": None, "1 2": None},
    "go|go!|go?|*go*": {"Go.": "go", "go!.": "go!"},
    "R|R'|*|_|.": {"'R'": "R", "'R''": "R'"},
    "a-b|a_b|1.5|1,5": {"a b": None, "15": None, "1. 5": None},
    "play 1|play 2|pass": {"I will play 1": "play 1", "I play 0": None, "Action: 2": "pass"},
    "pick up|up": {"I pick up": "pick up", "I will pick up.": "pick up"},
}


@pytest.mark.parametrize(("typed", "meant"), [("mvoe N.", "move N"), ("Moev NE!", "move NE")])
def test_a_hint_names_the_action_that_was_meant(typed, meant):
    with pytest.raises(bg.IllegalActionError, match=f"did you mean '{meant}'"):
        bg.load_game("trash_pandas").parse_action(typed)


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
