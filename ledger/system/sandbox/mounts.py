"""What bubblewrap shows of this machine's files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

_CERTIFICATE_FOLDERS = ("/etc/ssl/certs", "/etc/pki/tls/certs")
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/fonts"),
    *("/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf"),
    *("/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/pki/ca-trust"),
    *("/etc/ssl/openssl.cnf", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem"),
    *("/etc/pki/tls/cert.pem", *_CERTIFICATE_FOLDERS),
)
# As many as the kernel follows.
_MOST_LINKS = 40


def mounts(readable: Sequence[str], writable: Sequence[str], linked: Sequence[str]) -> list[str]:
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
    paths = [*_SYSTEM, *_linked_certificates()]
    real = _outermost(map(os.path.realpath, paths))
    return real, {link: to for link, to in _links(paths).items() if not _is_within(link, real)}


def _linked_certificates() -> Iterator[str]:
    """The links that may need more than /usr. Following all of them is slow: there are hundreds."""
    for folder in _CERTIFICATE_FOLDERS:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in filter(os.DirEntry.is_symlink, entries):
                target = os.readlink(entry)
                # A link to a neighbour needs nothing more than that neighbour does.
                if "/" in target and not _is_really_in_usr(target) and os.path.isfile(entry):
                    yield entry.path


def _is_really_in_usr(path: str) -> bool:
    return path.startswith("/usr/") and _is_real(os.path.dirname(path)) and not os.path.islink(path)


@cache
def _is_real(folder: str) -> bool:
    return os.path.realpath(folder) == folder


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
