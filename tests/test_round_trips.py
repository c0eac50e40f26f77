"""Positions, replays and boards come back as they were, whatever they hold."""

import json
import pickle

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import boardgame_envs as bg

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
SIDES = st.integers(6, 12)
BOARDS = st.builds(bg.generate_board, st.integers(0, 2**32), SIDES, SIDES)
ENCODINGS = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
OPTIONS = {
    "trash_pandas": {
        "board": BOARDS,
        "random_trash": st.booleans(),
        "trash_to_win": st.integers(1, 2),
        "max_rounds": st.integers(1, 9),
    },
    "farming": {
        "variant": st.sampled_from(["latest", "playtest_2"]),
        "num_players": st.integers(2, 4),
        "rows": st.integers(4, 6),
        "max_rounds": st.integers(1, 4),
    },
    "mine": {
        "miners": st.integers(1, 6),
        "paired": st.booleans(),
        "gold": st.floats(0, 1e9),
        "max_moves": st.integers(1, 40),
    },
    "connect_four": {},
}


@st.composite
def played(draw):
    """Some positions in a row, and the moves between them. The last may be a forfeit."""
    name = draw(st.sampled_from(list(OPTIONS)))
    game = bg.load_game(name, **draw(st.fixed_dictionaries(OPTIONS[name])))
    rng, states, moves = np.random.default_rng(draw(st.integers(0, 999))), [game.new_state()], []
    for _ in range(draw(st.sampled_from([150, 40, 7, 0]))):
        if (state := states[-1]).is_over:
            break
        moves.append(int(rng.choice(state.legal_actions() or list(dict(state.chance_outcomes())))))
        states.append(state.after(moves[-1]))
    if states[-1].current_player >= 0 and moves and draw(st.booleans()):
        states[-1].forfeit()
    return states, moves


def seen(state):
    looks = [state.observe(0, kind).tobytes() for kind in ("planes", "vector")]
    return state.to_dict(), state.returns, state.legal_actions(), state.chance_outcomes(), looks


@seeded
@given(played())
def test_a_position_survives_json_and_pickle(game_so_far):
    states, _ = game_so_far
    for state in states[::-9]:
        written = json.loads(json.dumps(state.to_dict()))
        assert seen(state.game.state_from_dict(written)) == seen(state)
        unpickled = pickle.loads(pickle.dumps(state))
        assert (unpickled.game, unpickled.key()) == (state.game, state.key())
        assert seen(unpickled) == seen(state)


@seeded
@given(played(), st.text(), ENCODINGS)
def test_a_replay_survives_a_file_and_an_editor(tmp_path_factory, game_so_far, name, encoding):
    states, moves = game_so_far
    last = states[-1]
    game, path = last.game, tmp_path_factory.getbasetemp() / "round trip.json"
    players, forfeited = (name,) * len(game.agents), bool(last.position.forfeited)
    replay = bg.Replay(game, tuple(moves), tuple(last.returns), players, None, forfeited)
    replay.save(path)
    assert bg.Replay.load(path) == replay
    path.write_text(json.dumps(json.loads(path.read_bytes()), ensure_ascii=False), encoding)
    loaded = bg.Replay.load(path)
    assert loaded == replay == pickle.loads(pickle.dumps(replay))
    assert [state.key() for state in loaded.states()] == [state.key() for state in states]


@seeded
@given(
    BOARDS,
    st.sampled_from(["", " ", ",", ";", "\t"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["-.DNCST", "-.dncst", "0123456"]),
    st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0")),
    ENCODINGS,
)
def test_a_board_survives_a_file(tmp_path_factory, board, gap, end, tiles, comment, encoding):
    rows = board.translate(str.maketrans("-.DNCST", tiles)).split()
    path = tmp_path_factory.getbasetemp() / "round trip.txt"
    path.write_bytes(end.join([f"# {comment}", *map(gap.join, rows)]).encode(encoding))
    assert bg.load_game("trash_pandas", board=path, trash_to_win=1).options["board"] == board
