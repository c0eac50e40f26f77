from boardgame_envs.support.errors import printable


def test_control_characters_are_shown_and_not_obeyed():
    assert printable("Zoë\x1b[2J\r\x9b\u202e\n") == "Zoë\\x1b[2J\\r\\x9b\\u202e\n"
