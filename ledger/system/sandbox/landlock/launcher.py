"""The parent of a confined command. It stays outside the sandbox, and leaves no survivors."""

import ctypes
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from typing import Any, NoReturn

from seccompy.notify import Listener

from ledger.system.sandbox.families import Family
from ledger.system.sandbox.landlock.rules import Policy, confine
from ledger.system.sandbox.landlock.supervisor import Supervisor

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_CANNOT_START = 127


def main(settings: dict[str, Any], command: list[str]) -> NoReturn:
    policy, family = Policy(**settings), Family()
    family.headed_by(os.getpid())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    libc = ctypes.CDLL(None)
    libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM)
    # Orphans come here, so a child that detaches stays in the family.
    libc.prctl(_SET_CHILD_SUBREAPER, 1)
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        _become(command, policy, theirs)
    try:
        theirs.close()
        _, listeners, _, _ = socket.recv_fds(ours, 1, 1)
        supervisor = Supervisor(Listener(listeners[0]), policy) if listeners else None
        code = _wait_for(child, supervisor)
    finally:
        family.signal(signal.SIGKILL)
    os._exit(code if code >= 0 else 128 - code)


def _become(command: list[str], policy: Policy, parent: socket.socket) -> NoReturn:
    try:
        # A signal to its own group must not reach the supervisor.
        os.setpgid(0, 0)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        with confine(policy) as listener:
            socket.send_fds(parent, [b"."], [listener.fileno()])
        os.execvp(command[0], command)
    except Exception as error:
        print(f"cannot start {command[0]} under Landlock: {error}", file=sys.stderr, flush=True)
    os._exit(_CANNOT_START)


def _wait_for(child: int, supervisor: Supervisor | None) -> int:
    """Answers its calls meanwhile, and collects orphans."""
    ended, wakeup = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    events = select.poll()
    events.register(ended, select.POLLIN)
    if supervisor:
        events.register(supervisor.listener, select.POLLIN)
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return os.waitstatus_to_exitcode(status)
        for source, event in [] if pid else events.poll():
            if source == ended:
                os.read(ended, 4096)
            elif supervisor and event & select.POLLIN:
                # The caller may have died meanwhile.
                with suppress(OSError):
                    supervisor.answer()
