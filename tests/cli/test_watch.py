import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["farming", "--video", "out.avi"], ".mp4 or .gif"),
        (["farming", "--image", "out.png", "--size", "big"], "WIDTHxHEIGHT"),
        (["farming", "--players", "human", "greedy"], "boardgame play"),
        (["missing.json"], "missing.json"),
        (["farmin"], "did you mean"),
    ],
)
def test_watch_refuses_a_mistake(boardgame, arguments, message):
    status, _, err = boardgame("watch", *arguments)
    assert (status, err.count("\n")) == (2, 1) and message in err
