"""A process and all that it starts, as /proc shows them. Without /proc, a family is empty."""

import os
import re
import threading
from contextlib import suppress

# Pages that the system cannot simply drop. Address space that is merely reserved does not count:
# numerical libraries and virtual machines reserve far more than they use.
_HELD = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB", re.MULTILINE)
_SHARE_HELD = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB", re.MULTILINE)


class Family:
    def __init__(self, variable: str | None = None) -> None:
        """Made before its head starts. `variable`, as NAME=value, marks members that detach."""
        self._mark = variable and os.fsencode(f"{variable}\0")
        self._older = _running()
        self._strangers: set[int] = set()
        self._parents: dict[int, int] = {}
        self._head = -1
        self._lock = threading.Lock()

    def headed_by(self, head: int) -> None:
        self._head, self._parents = head, {head: 0}

    def holds_more_than(self, limit: int) -> bool:
        """Whether the members together hold more bytes of memory than that."""
        parents = self._members()
        held = {pid: _total(_HELD, _read(pid, "status")) for pid in parents}
        if sum(held.values()) <= limit:
            return False
        # Forks share pages, so that sum may be too high. Each one's fair share is slower to read.
        maps = {pid: _read(pid, "smaps_rollup") for pid in parents}
        shares = [
            _total(_SHARE_HELD, maps[pid]) or _total(_HELD, _read(pid, "status"))
            for pid, parent in parents.items()
            # Until it starts its program, a child may live in its parent's very memory.
            if not maps[pid] or maps[pid] != maps.get(parent)
        ]
        return sum(shares) > limit

    def signal(self, number: int) -> None:
        """Signals every member but the head, and those that they start meanwhile."""
        signalled = {self._head}
        while found := self._members(afresh=True).keys() - signalled:
            for pid in sorted(found):
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, number)
            signalled |= found

    def _members(self, afresh: bool = False) -> dict[int, int]:
        """Each member's parent."""
        with self._lock:
            running = _running()
            # A number that falls free may be given to anybody.
            self._older &= running
            self._strangers = set() if afresh else self._strangers & running
            self._parents = {pid: parent for pid, parent in self._parents.items() if pid in running}
            new = running - self._older - self._strangers - self._parents.keys()
            unplaced = {pid: _parent_and_session(pid) for pid in new}
            while joining := [pid for pid in unplaced if self._belongs(pid, *unplaced[pid])]:
                self._parents |= {pid: unplaced.pop(pid)[0] for pid in joining}
            self._strangers |= unplaced.keys()
            return dict(self._parents)

    def _belongs(self, pid: int, parent: int, session: int) -> bool:
        if parent in self._parents or session == self._head:
            return True
        return bool(self._mark and self._mark in _read(pid, "environ"))


def is_descendant(pid: int) -> bool:
    """Whether this process started that process or thread, directly or not."""
    while pid > 1:
        if (pid := _parent_and_session(pid)[0]) == os.getpid():
            return True
    return False


def _running() -> set[int]:
    try:
        return {int(name) for name in os.listdir("/proc") if name.isdecimal()}
    except OSError:
        return set()


def _parent_and_session(pid: int) -> tuple[int, int]:
    # The fields follow the program's name, which is in brackets and may hold anything.
    fields = _read(pid, "stat").rpartition(b")")[2].split()
    return (int(fields[1]), int(fields[3])) if fields else (0, 0)


def _read(pid: int, name: str) -> bytes:
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return b""


def _total(amounts: re.Pattern[bytes], listing: bytes) -> int:
    return 1024 * sum(map(int, amounts.findall(listing)))
