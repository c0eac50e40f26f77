"""Games that differ only in what seat 0 cannot see look, and read, the same to it."""

import io
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from PIL import Image

import boardgame_envs as bg
from boardgame_envs.cli import terminal
from boardgame_envs.envs.rendering import EnvRenderer
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.session.timelines import LiveTimeline, Timeline
from boardgame_viewer.app.lobby import LobbyLoop
from boardgame_viewer.app.passing import PassLoop
from boardgame_viewer.app.playing import PlayLoop
from boardgame_viewer.app.watching import WatchLoop
from boardgame_viewer.render.window import GameWindow
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.ui.choices import find_choices
from tests.games import toys
from tests.viewer.pictures import frames_of
from tests.viewer.windows import VIEW, Hands, start_playing

JACK, QUEEN, KING, PASS, BET = 0, 1, 2, 0, 1
SIZE = (320, 240)
TWINS = {
    "kuhn": ({}, (QUEEN, JACK, PASS, BET), (QUEEN, KING, PASS, BET)),
    "goofspiel": ({}, (3, 0), (3, 1)),
    "oh_hell": (
        {"num_players": 3, "tricks": 2},
        (48, 5, 6, 1, 9, 10, 51, 53, 52, 52),
        (48, 4, 7, 1, 8, 11, 51, 53, 52, 52),
    ),
}
each_game = pytest.mark.parametrize("name", TWINS)


def replay_of(game, moves, players=None):
    return bg.Replay.of(Keyframe(game.new_state()).followed_by(moves)[-1].state, players)


def twins(name):
    """Seat 0 is to act in both."""
    options, *lines = TWINS[name]
    return [replay_of(bg.load_game(name, **options), moves) for moves in lines]


def even_model(observations, masks):
    return np.zeros(masks.shape), np.tanh(observations.sum(axis=1))


@each_game
@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_a_picture_shows_a_seat_only_its_view(name, mode):
    one, other = (replay.last_state() for replay in twins(name))

    def are_alike(**seat):
        return np.array_equal(*(bg.render(each, mode, size=SIZE, **seat) for each in (one, other)))

    assert are_alike(seat=0) and not are_alike(seat=1) and not are_alike()
    assert np.array_equal(bg.render(one.view(0), mode), bg.render(one, mode, seat=0))


def test_what_is_unseen_is_drawn_as_unseen():
    state = twins("kuhn")[0].last_state()
    pieces = scene_for(state.game).pieces(state.view(0))
    assert [pieces[seat, "card", 0].arguments[0] for seat in (0, 1)] == ["queen", "?"]
    assert (0, "shown", 0) not in pieces
    assert "card: [1, ?]" in state.view(0)._repr_mimebundle_()["text/plain"]


def test_a_bad_seat_is_refused_and_any_seat_sees_all_of_an_open_game(boardgame):
    state = twins("kuhn")[0].last_state()
    with pytest.raises(bg.OptionError, match="seat"):
        bg.render(state, seat=2)
    with pytest.raises(bg.OptionError, match="view of seat 0, not of seat 1"):
        bg.render(state.view(0), seat=1)
    status, _, error = boardgame("watch", "kuhn", "--seat", 2)
    assert status == 2 and "--seat" in error
    pig = bg.load_game("pig").new_state()
    assert np.array_equal(bg.render(pig, seat=1), bg.render(pig))
    assert np.array_equal(bg.render(pig.view(1)), bg.render(pig))


@each_game
def test_a_video_with_thoughts_shows_a_seat_only_its_view(name, tmp_path):
    def video(replay, seat):
        path = tmp_path / "game.gif"
        bg.save_video(replay, path, seat=seat, size=(160, 120), speed=4, thoughts="mcts:16")
        return frames_of(path)

    assert np.array_equal(*(video(replay, 0) for replay in twins(name)))
    assert not np.array_equal(*(video(replay, None) for replay in twins(name)))


@each_game
def test_a_page_for_a_seat_holds_only_its_view(name, tmp_path):
    def page(replay, seat):
        bg.save_html(replay, tmp_path / "game.html", "mcts:16", seat=seat)
        return (tmp_path / "game.html").read_bytes()

    assert len({page(replay, 0) for replay in twins(name)}) == 1
    assert len({page(replay, 1) for replay in twins(name)}) == 2


def test_watch_takes_a_seat(boardgame, tmp_path):
    def picture(replay, *flags):
        replay.save(file := tmp_path / "game.json")
        assert boardgame("watch", file, "--image", tmp_path / "last.png", *flags)[0] == 0
        return np.array(Image.open(tmp_path / "last.png"))

    assert np.array_equal(*(picture(replay, "--seat", 0) for replay in twins("kuhn")))
    assert not np.array_equal(*map(picture, twins("kuhn")))


def test_a_scene_is_given_nothing_but_views(monkeypatch, tmp_path):
    given, pieces = [], toys.oh_hell.CardTable.pieces
    monkeypatch.setattr(
        toys.oh_hell.CardTable, "pieces", lambda s, state: given.append(state) or pieces(s, state)
    )
    bg.save_video(twins("oh_hell")[0], tmp_path / "game.gif", seat=0, size=(64, 64), speed=2)
    assert {(type(state), state.seat) for state in given} == {(bg.View, 0)}


@each_game
def test_the_windows_process_is_sent_only_views(name):
    class Window(list):
        def show(self, keyframes, _):
            self.extend(keyframes)

    def sent(replay, seat):
        renderer, state = EnvRenderer("human", None, None), replay.game.new_state()
        renderer._window = window = Window()
        for move in replay.moves:
            state.apply(move)
            renderer.render(state, 5, seat)
        return pickle.dumps(list(window))

    assert len({sent(replay, 0) for replay in twins(name)}) == 1
    assert len({sent(replay, 1) for replay in twins(name)}) == 2


def test_envs_render_the_view_of_the_seat_that_they_serve():
    aec = pettingzoo.make("aec", "boardgame_envs/kuhn-v0", render_mode="ansi")
    aec.reset(seed=0)
    for seat in (0, 1):
        assert aec.render() == str(aec.unwrapped.game_state.view(seat))
        aec.step(PASS)
    given = {"side": "player_1", "render_mode": "ansi"}
    env = gymnasium.make("boardgame_envs/Kuhn-v0", **given)
    env.reset(seed=0)
    assert env.render() == str(env.unwrapped.game_state.view(1))
    vector = gymnasium.make_vec("boardgame_envs/Kuhn-v0", 3, **given)
    vector.reset(seed=0)
    assert list(vector.render()) == [str(each.view(1)) for each in vector.get_attr("game_state")]


@each_game
def test_a_seats_review_and_thoughts_use_only_what_it_knew(name):
    judges = ["mcts:32", *([bg.Model(even_model)] if name == "kuhn" else [])]
    for judge in judges:
        one, other = (bg.analyse(replay, judge, seat=0).summary() for replay in twins(name))
        assert one == other and all(row["seat"] == 0 for row in one["mistakes"])
        background = BackgroundPlayers(twins(name)[0].game, chosen=judge)
        for pair in zip(*(replay.states() for replay in twins(name)), strict=True):
            first, second = (background.about(state.view(0)) for state in pair)
            assert first == second and any(first.weights) == (pair[0].current_player == 0)


def test_a_review_judges_a_move_by_what_its_mover_knew(boardgame, tmp_path):
    """To fold the king is a mistake, and to fold the queen costs the same against either card."""
    game = bg.load_game("kuhn")

    def folds(*cards):
        review = bg.analyse(replay_of(game, (*cards, PASS, BET, PASS)), "mcts:256")
        return [mistake for mistake in review.mistakes if mistake.index == 4]

    assert folds(KING, JACK) == [(4, PASS, BET, pytest.approx(3), 0)]
    assert folds(QUEEN, JACK) == folds(QUEEN, KING) and not folds(JACK, QUEEN)
    replay_of(game, (KING, JACK, PASS, BET, PASS)).save(file := tmp_path / "game.json")
    assert "Player 1  pass" in boardgame("analyse", file)[1]
    assert "Player 1  pass" not in boardgame("analyse", file, "--seat", 1)[1]


class Screen(io.StringIO):
    def isatty(self):
        return True


def typed(monkeypatch, so_far, players, lines):
    monkeypatch.setattr("sys.stdin", io.StringIO(lines))
    timeline, screen = LiveTimeline.between(so_far.game, players, 0, so_far), Screen()
    terminal.play(timeline, Autosave(), screen)
    return screen.getvalue(), timeline.replay().moves


def test_the_terminal_tells_a_person_nothing_of_the_others_card(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    game, transcripts = bg.load_game("kuhn"), {}
    for seed in range(24):
        timeline = LiveTimeline.between(game, ["Human", "random"], seed, replay_of(game, [QUEEN]))
        monkeypatch.setattr("sys.stdin", io.StringIO("bet\n"))
        terminal.play(timeline, Autosave(), screen := Screen())
        _, theirs, _, reply = timeline.replay().moves
        if reply == PASS:
            transcripts[theirs] = screen.getvalue()
    assert transcripts[JACK] == transcripts[KING] and "card: [1, ?]" in transcripts[JACK]


def test_people_at_one_terminal_pass_the_screen(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    start = replay_of(bg.load_game("goofspiel"), ())
    pages = []
    for bid in ("bid 1", "bid 2"):
        text, moves = typed(monkeypatch, start, ["human", "human"], f"\n{bid}\n\nbid 4\nquit\n")
        first, second, third = text.split("\x1b[H\x1b[2J\x1b[3J")
        assert len(moves) == 2 and f"player_0: {bid}." in first
        assert second.startswith("\nPass the screen to player_1, and press Enter. player_0 acts")
        assert third.strip() == "Pass the screen to player_0, and press Enter."
        pages.append(second)
    assert pages[0] == pages[1]


def all_that_is_shown(hands):
    shot = hands.shot
    pieces = [(p.model.__name__, p.arguments, p.x, p.y) for p in (*shot.pieces, *shot.markers)]
    return shot.content, pieces, shot.log, shot.dialog


@pytest.mark.usefixtures("window_process")
@each_game
def test_a_window_gives_a_person_the_same_log_thoughts_tooltips_and_hint(name):
    def shown(replay):
        game = replay.game
        players = ["human", *["mcts:16"] * (len(game.agents) - 1)]
        timeline = LiveTimeline.between(game, players, 0, replay)
        hands = Hands(PlayLoop(GameWindow(game, VIEW), timeline, Autosave()))
        hands.do("key", "t", "i")
        hands.wait_for(lambda: "Enter plays" in hands.loop.hint and hands.has_thoughts())
        state = hands.loop.keyframe.state
        seen = all_that_is_shown(hands), hands.stage.scene.preview(state, state.legal_actions()[:1])
        hands.loop.window.close()
        return seen

    one, other = map(shown, twins(name))
    assert one == other and one[0][2].entries


@pytest.mark.usefixtures("window_process")
def test_a_replay_and_the_lobby_keep_secrets_too():
    def shown(replay):
        window, timeline = GameWindow(replay.game, VIEW), Timeline(replay)
        hands = Hands(LobbyLoop(window, replay.last_state(), None))
        seen = [all_that_is_shown(hands)]
        timeline.show_to(0)
        hands.loop = WatchLoop(window, timeline, 32, BackgroundPlayers(replay.game, (), "mcts:16"))
        hands.do("key", "space", "End")
        hands.wait_for(lambda: hands.loop.review and hands.loop.has_rested)
        seen += [hands.log(), hands.loop.review.summary(), hands.shot.content.cards]
        window.close()
        return seen

    one, other = map(shown, twins("kuhn"))
    assert one == other


@pytest.mark.usefixtures("window_process")
def test_people_at_one_window_pass_the_screen_and_cannot_undo():
    hands, timeline = start_playing(bg.load_game("goofspiel"))
    for turn, bid in enumerate((4, 1, 3, 2, 2, 3)):
        hands.wait_for(lambda: isinstance(hands.loop, PassLoop) and hands.shot.dialog)
        assert hands.shot.dialog.title == f"Pass the screen to Player {turn % 2 + 1}"
        assert not (hands.shot.pieces or hands.shot.content.names or hands.shot.log)
        hands.do("key", "Return")
        hands.press("I am")
        assert hands.shot.state.seat == turn % 2 and hands.loop.is_ready
        other = f"Player {2 - turn % 2}"
        assert not [line for line in hands.log() if line.startswith(f"{other}: ")]
        hands.press(f"bid {bid}")
    hands.do("key", "u")
    assert "no undo" in hands.loop.hint and timeline.replay().moves == (3, 0, 2, 1, 1, 2)


@pytest.mark.usefixtures("window_process")
def test_oh_hell_is_played_by_clicking_cards():
    game = bg.load_game("oh_hell", tricks=3)
    hands, timeline = start_playing(game, ["greedy", "human", "greedy", "greedy"])
    adviser = bg.load_player("greedy", game)
    while True:
        hands.wait_for(lambda: hands.has_a_choice() or hands.loop.keyframe.state.is_over)
        view, count = hands.loop.keyframe.state, len(timeline.keyframes)
        if view.is_over:
            break
        action = adviser.act(view)
        if place := hands.stage.scene.place_of(view, action):
            assert len(hands.shot.markers) == len(view.legal_actions())
            hands.click(place)
        else:
            assert hands.log().count("Chance acts") == 2
            hands.press(game.action_name(action))
        assert timeline.replay().moves[count - 1] == action
    assert hands.loop._undo_lengths[1:], "a card was chosen"
    hands.wait_for(lambda: hands.shot.dialog)
    hands.press("Review")
    assert hands.shot.state.seat == 1


class Minefield(bg.Position):
    cells: bg.Array = bg.grid(2, 2)
    mine: int = bg.field(high=2, seen_by=bg.NOBODY)
    to_act: int = bg.CHANCE


@bg.register("minefield-v0")
class Sweep(bg.Rules[Minefield]):
    """Its rules divide by a secret, which is 0 in a view."""

    actions, outcomes = 4, (1, 2)

    def apply_outcome(self, state, outcome):
        state.mine, state.to_act = outcome, 0

    def apply_action(self, state, action):
        state.cells[action // 2, action % 2] = 0
        self.win(state, action % state.mine)


def test_rules_that_cannot_be_tried_on_a_view_get_buttons():
    view = bg.load_game("minefield").new_state().after(2).view(0)
    assert find_choices(scene_for(view.game), view, None, None).others == [0, 1, 2, 3]
