"""A script that runs uv, and ends it when it gets nowhere: uv_watch.py SECONDS CACHE COMMAND...

uv's own time limit starts again at every byte. Most runs end within a second, and a sweep makes
dozens, so this imports next to nothing until one takes longer.
"""

import os
import select
import sys
import time

STALLED = 75
PROGRESS = os.path.join(os.path.dirname(__file__), "uv_progress.py")
_SIGKILL = 9


def main(patience: float, cache: str, argv: list[str]) -> int:
    abandoned_builds = _builds(cache)
    # A pipe that only uv holds open: its end can be waited for with a time limit.
    closes_at_exit, held_open = os.pipe()
    os.set_inheritable(held_open, True)
    pid = os.posix_spawn(argv[0], argv, os.environ)
    os.close(held_open)
    progress_of, seen, since = None, None, time.monotonic()
    while (code := _wait(pid, closes_at_exit, min(patience / 4, 2))) is None:
        if not progress_of:
            import runpy

            progress_of = runpy.run_path(PROGRESS)["progress_of"]
        now = progress_of(pid, cache)
        # A compiler may work in silence for minutes.
        if now != seen or _builds(cache) - abandoned_builds:
            seen, since = now, time.monotonic()
        elif time.monotonic() - since >= patience:
            os.kill(pid, _SIGKILL)
            return STALLED
    return code


def _wait(pid: int, closes_at_exit: int, seconds: float) -> int | None:
    """The exit code, if it ends within that time."""
    has_closed, _, _ = select.select([closes_at_exit], [], [], seconds)
    # Something that a build started may hold the pipe for longer.
    ended, status = os.waitpid(pid, 0 if has_closed else os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def _builds(cache: str) -> set[str]:
    try:
        folders = [f"{cache}/{name}" for name in os.listdir(cache) if name.startswith("builds-v")]
        return {name for each in folders for name in os.listdir(each) if name.startswith(".tmp")}
    except OSError:
        return set()


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), sys.argv[2], sys.argv[3:]))
