import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="module")
def display():
    """An Xvfb of our own, on whichever display number is free."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("window tests need Xvfb and xdotool")
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x1024x24", "-noreset"]
    server = subprocess.Popen([*command, "-nolisten", "tcp"], pass_fds=[writer])
    os.close(writer)
    with open(reader) as announcement:
        number = announcement.readline().strip()
    assert number, "Xvfb did not start"
    yield f":{number}"
    server.terminate()
    server.wait()
