"""Times processes and calls, and prints Markdown tables."""

import subprocess
import sys
import time
from typing import NamedTuple

# A child's peak memory starts at its parent's, so a small process stands between the two.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def process(*command, runs=3, status=0):
    """The fastest of some runs of a whole process."""
    found = []
    for _ in range(runs):
        done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)], capture_output=True)
        *figures, code = map(float, done.stdout.split())
        assert code == status, done.stderr.decode()
        found.append(Run(*figures))
    return min(found)


def cli(*arguments, **options):
    return process(sys.executable, "-m", "tagsetc", *arguments, **options)


def call(function, runs=2):
    """The fastest of some calls, in seconds."""
    found = []
    for _ in range(runs):
        start = time.perf_counter()
        function()
        found.append(time.perf_counter() - start)
    return min(found)


def row(*cells):
    print("|", " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*titles):
    row(*titles)
    print("|" + "---|" * len(titles))


def speed_header():
    header("Work", "Command, s", "Peak, MB", "API, s", "Peer", "Peer, s", "Peer ÷ command")


def speed(name, run, api=None, peer="", peer_seconds=None, runs=2):
    seconds = f"{call(api, runs):.3f}" if api else ""
    row(
        name,
        run.seconds,
        round(run.megabytes),
        seconds,
        peer,
        *([peer_seconds, peer_seconds / run.seconds] if peer else "  "),
    )
