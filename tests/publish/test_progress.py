import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

# Prints whether rich was imported. The clock is moved by hand, so that nothing is waited for.
WORK = """
import sys, time
from ledger.cli import shared

seconds = 0
time.monotonic = lambda: seconds
progress = shared.progress()
with progress.counting(3, "claims"):
    progress.advance()
    progress.announce("installing [bold]demo\\x1b[2J")
    for seconds in map(float, sys.argv[1:]):
        progress.show()
print("rich" in sys.modules)
"""


def work(times, stderr, **variables):
    argv = [sys.executable, "-c", WORK, *map(str, times)]
    env = {"TERM": "xterm", "COLUMNS": "100", "PYTHONPATH": os.pathsep.join(sys.path)} | variables
    return subprocess.run(
        argv, stdout=subprocess.PIPE, stderr=stderr, text=True, env=env, check=True
    )


def on_a_terminal(times, **variables):
    """What was drawn, and whether it took rich."""
    ours, theirs = pty.openpty()
    run = work(times, theirs, **variables)
    os.close(theirs)
    drawn = b""
    with suppress(OSError):
        while part := os.read(ours, 4096):
            drawn += part
    os.close(ours)
    return drawn.decode(), run.stdout == "True\n"


def test_a_pipe_gets_a_line_every_15_seconds():
    run = work([14, 15, 29, 30], subprocess.PIPE)
    assert run.stdout == "False\n"
    assert run.stderr.splitlines() == [
        rf"1/3 claims, {seconds} s, installing [bold]demo\x1b[2J" for seconds in (15, 30)
    ]


def test_short_work_draws_nothing():
    assert on_a_terminal([0.5]) == ("", False)


def test_a_terminal_gets_a_bar_in_which_a_vendors_text_stays_text():
    drawn, took_rich = on_a_terminal([2])
    assert took_rich and r"1/3 claims, 2 s, installing [bold]demo\x1b[2J" in drawn


def test_the_bar_is_erased_at_the_end():
    assert on_a_terminal([2])[0].endswith("\x1b[2K")


@pytest.mark.parametrize("name", ["dumb", "unknown"])
def test_a_terminal_that_cannot_erase_gets_lines(name):
    drawn, took_rich = on_a_terminal([2, 15], TERM=name)
    assert not took_rich and drawn.startswith("1/3 claims, 15 s") and "\x1b" not in drawn
