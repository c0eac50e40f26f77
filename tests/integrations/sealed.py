"""Ray may probe outside addresses as it starts, so its tests run where there is only loopback."""

import os
import subprocess
import sys

import pytest

from tests.helpers import ROOT

# The new process ids mean that nothing Ray starts can outlive the script.
_UNSHARE = [
    "unshare",
    "--map-root-user",
    "--net",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_LOOPBACK_UP = """
import fcntl, os, socket, struct, sys
set_flags, up = 0x8914, 0x1
fcntl.ioctl(socket.socket(), set_flags, struct.pack("16sH14x", b"lo", up))
assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


def run_sealed(*arguments):
    """Run Python in a network namespace of its own, and return what it printed."""
    try:
        subprocess.run([*_UNSHARE, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this system does not allow a network namespace")
    command = [*_UNSHARE, sys.executable, "-c", _LOOPBACK_UP, *map(str, arguments)]
    env = {key: value for key, value in os.environ.items() if key != "RAY_ADDRESS"} | _QUIET
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    return done.stdout
