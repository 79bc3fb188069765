"""Runs the command in forks of a process that has imported it: imports are most of a short run.

A fork has its own arguments, folder, variables and pipes. Forks share one hash seed.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module

TIMEOUT = 600
# Variables that are read at start or on import, which is too early for a fork.
READ_AT_START = ("PYTHON", "PATH", "LANG", "LC_", "TZ", "GIT_PYTHON")
# Programs of their own, and the site, whose libraries would make every fork slower.
NOT_PRELOADED = {"__main__", "worker", "launcher", "instances", "site"}
# The command imports these inside functions.
LIBRARIES = ["bs4", "github", "jinja2", "markdown_it", "pypi_simple", "requests", "sqlite_utils"]

# The command has bytecode even where the developer writes none: see conftest.py.
_START_ENV = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
_turn = threading.Lock()


def can_run(env):
    """Whether a fork would behave as a new process with these variables does."""
    names = [name for name in env | _START_ENV if name.startswith(READ_AT_START)]
    return not _turn.locked() and all(env.get(name) == _START_ENV.get(name) for name in names)


def run(arguments, folder, env):
    """The command's exit code, output and error output."""
    request = json.dumps({"arguments": arguments, "folder": str(folder), "env": env})
    with _turn, ThreadPoolExecutor() as readers:
        connection = _connection()
        (stdout, stdout_end), (stderr, stderr_end) = os.pipe(), os.pipe()
        socket.send_fds(connection, [b"."], [stdout_end, stderr_end])
        os.close(stdout_end)
        os.close(stderr_end)
        connection.sendall(f"{request}\n".encode())
        texts = readers.map(_read, [stdout, stderr])
        with connection.makefile() as replies:
            code = replies.readline()
        assert code, "the fork server has ended"
        return int(code), *texts


def _read(descriptor):
    with open(descriptor) as pipe:
        return pipe.read()


@cache
def _connection():
    ours, theirs = socket.socketpair()
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            env=_START_ENV | {"OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(server.terminate)
    return ours


def _preload(name):
    module = import_module(name)
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name not in NOT_PRELOADED:
            _preload(f"{name}.{child.name}")


def _serve(connection):
    """Returns only in a fork, with the request and the pipes that are its own."""
    while pipes := socket.recv_fds(connection, 1, 2)[1]:
        with connection.makefile() as requests:
            request = json.loads(requests.readline())
        pid = os.fork()
        if pid == 0:
            connection.close()
            return request, pipes
        for pipe in pipes:
            os.close(pipe)
        _, status = os.waitpid(pid, 0)
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))
    sys.exit()


def _become_command(request, pipes):
    for standard, pipe in enumerate(pipes, start=1):
        os.dup2(pipe, standard)
        os.close(pipe)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["env"])
    sys.argv[1:] = request["arguments"]
    signal.alarm(TIMEOUT)
    try:
        runpy.run_module("ledger", run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        _exit(ending.code)


def _exit(code):
    """Python's own steps but the last, freeing every module, which costs more than a short run."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


if __name__ == "__main__":
    _preload("ledger")
    for library in LIBRARIES:
        import_module(library)
    # Or each fork's collector would touch, and so copy, every page.
    gc.freeze()
    _become_command(*_serve(socket.socket(fileno=int(sys.argv[1]))))
