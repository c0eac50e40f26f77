import io

from matplotlib.image import imread

from boardgame_training.run import columns, logs


def test_a_curve_of_many_teams_keeps_the_size_by_which_it_is_known():
    row = {"steps": 0} | {f"win_rate/player_{n}_vs_random": 0.5 for n in range(16)}
    picture = logs.draw_learning_curve([row], "Many", columns.WIN_RATE)
    assert imread(io.BytesIO(picture)).shape[:2] == (540, 960)
