"""Released names, signatures and flags stay as they are."""

from tests import public_interface


def test_no_released_name_signature_or_flag_has_changed():
    assert public_interface.frozen() - set(public_interface.current()) == set()


def test_every_public_name_is_in_the_frozen_list():
    assert set(public_interface.current()) - public_interface.frozen() == set()
