"""Tells the worker's own forks from a vendor's, whose children may return into our code too."""

import os

_ours = os.getpid()


def fork() -> int:
    global _ours
    child = os.fork()
    if child == 0:
        _ours = os.getpid()
    return child


def is_ours() -> bool:
    return os.getpid() == _ours
