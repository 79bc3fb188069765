"""bubblewrap: new namespaces, in which only the allowed files exist."""

import os
import shutil
from collections.abc import Iterable, Sequence
from functools import cache

from ledger.model.errors import Broken
from ledger.system.sandbox.allowance import Allowance, system_paths

# As many as the kernel follows.
_MOST_LINKS = 40


def confined(command: list[str], allowance: Allowance) -> list[str]:
    if not (program := shutil.which("bwrap")):
        raise Broken("bubblewrap is not installed")
    argv = [program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    if allowance.network:
        argv.append("--share-net")
    argv += _mounts(allowance.readable, allowance.writable, [command[0], *allowance.links])
    return [*argv, "--proc", "/proc", "--dev", "/dev", "--", *command]


def _mounts(readable: Sequence[str], writable: Sequence[str], linked: Sequence[str]) -> list[str]:
    """Arguments that show each path where it really is, with every link that leads there.

    Of `linked`, only the links are shown.
    """
    written = [os.path.realpath(path) for path in writable]
    binds = [argument for path in written for argument in ("--bind", path, path)]
    if "/" in readable:
        return ["--ro-bind", "/", "/", *binds]
    system, system_links = _system()
    read = _outermost([*system, *map(os.path.realpath, readable)])
    links = system_links | _links([*linked, *readable, *writable])
    argv = ["--tmpfs", "/tmp"]
    for link, target in links.items():
        if link != "/tmp" and not _is_within(link, [*read, *written, "/proc", "/dev"]):
            argv += ["--symlink", target, link]
    for path in read:
        argv += ["--ro-bind-try", path, path]
    return [*argv, *binds]


@cache
def _system() -> tuple[list[str], dict[str, str]]:
    paths = system_paths()
    real = _outermost(map(os.path.realpath, paths))
    return real, {link: to for link, to in _links(paths).items() if not _is_within(link, real)}


def _links(paths: Iterable[str]) -> dict[str, str]:
    """The place and the text of every link on the way to these paths."""
    links = {}
    for path in filter(os.path.isabs, paths):
        here, ahead, followed = "/", path.split("/"), 0
        while ahead and followed < _MOST_LINKS:
            step = os.path.normpath(os.path.join(here, ahead.pop(0)))
            if not os.path.islink(step):
                here = step
                continue
            links[step] = target = os.readlink(step)
            here = "/" if os.path.isabs(target) else here
            ahead, followed = [*target.split("/"), *ahead], followed + 1
    return links


def _outermost(paths: Iterable[str]) -> list[str]:
    kept: list[str] = []
    # In this order, whatever lies within a folder follows it directly.
    for path in sorted(paths, key=lambda path: f"{path}/"):
        if not _is_within(path, kept[-1:]):
            kept.append(path)
    return kept


def _is_within(path: str, folders: Iterable[str]) -> bool:
    return f"{path}/".startswith(tuple(f"{folder}/" for folder in folders))
