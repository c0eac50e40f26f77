import boardgame_envs as bg
from boardgame_envs.arena.match.leads import are_behind
from tests.arena.pages import Page


def test_skill_is_what_a_weaker_player_loses():
    rows = [
        bg.balance("farming", None, ["greedy"], 200, weaker=each).rows[0]
        for each in ("greedy", None, "random")
    ]
    assert rows[0]["skill_gain"] == 0 < rows[1]["skill_gain"] < rows[2]["skill_gain"]


def test_noise_lets_a_board_without_dice_be_judged(study, tmp_path):
    arguments = ("balance", "trash_pandas", "--players", "greedy", "--games", 60)
    [still] = study(*arguments)[0]["rows"]
    assert still["distinct_games"] == 1 and "cannot be judged" in still["verdict"]
    results, _ = study(*arguments, "--noise", 0.1, "--vary", "raccoon_speed=1..7..6")
    slow, quick = results["rows"]
    assert slow["distinct_games"] > 50 and quick["options"] == {"raccoon_speed": 7}
    assert slow["verdict"].startswith("It is unfair: the “humans” side")
    text = Page((tmp_path / "study" / "report.html").read_text(encoding="utf-8")).text
    assert text.index(results["verdict"][0]) < text.index("Who wins") < text.index("place poop")
    replay = bg.Replay.load(tmp_path / "study" / "replays" / "row-2-long.json")
    assert replay.game.options["raccoon_speed"] == 7


def test_a_raccoon_who_is_about_to_win_is_not_behind():
    game = bg.load_game("trash_pandas")
    position = game.new_state().to_dict()
    den = position["positions"][2]
    position |= {"score": [3, 1], "carrying": [0, 0, 4], "trash": position["trash"][:2], "turn": 2}
    state = game.state_from_dict(
        position | {"moves_left": 3, "positions": [[0, 6], [0, 6], [den[0] - 1, den[1]]]}
    )
    assert are_behind(game, [state.data]).tolist() == [[True, False]]


def test_without_an_agent_playouts_say_who_is_behind():
    game = bg.load_game("pig")
    scores = ([90, 10], [40, 40], [0, 80])
    states = [game.state_from_dict(game.new_state().to_dict() | {"scores": it}) for it in scores]
    assert are_behind(game, [it.data for it in states]).tolist() == [
        [False, True],
        [False, False],
        [True, False],
    ]
