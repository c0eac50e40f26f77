import shutil

import pytest

from benchmarks.screens import virtual_display


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("window tests need Xvfb and xdotool")
    with virtual_display() as name:
        yield name
