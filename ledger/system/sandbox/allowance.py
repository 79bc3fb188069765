"""What a confined process may have, whichever sandbox confines it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct, field

_CERTIFICATE_FOLDERS = ("/etc/ssl/certs", "/etc/pki/tls/certs")
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/os-release", "/etc/fonts"),
    *("/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf"),
    *("/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/pki/ca-trust"),
    *("/etc/ssl/openssl.cnf", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem"),
    *("/etc/pki/tls/cert.pem", *_CERTIFICATE_FOLDERS),
)


class Allowance(Struct, frozen=True):
    """All that a sandboxed process gets, beside the system's own files."""

    timeout: float
    readable: Sequence[str] = ()
    writable: Sequence[str] = ()
    # Paths inside those, which may lead out again through links that must be shown too.
    links: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    home_files: Mapping[str, Path] = field(default_factory=dict)
    work_files: Mapping[str, str] = field(default_factory=dict)
    # Files and folders of the workspace, by their place in the working directory.
    work_copies: Mapping[str, Path] = field(default_factory=dict)
    # In bytes, for the process and its children together.
    memory: int | None = None


@cache
def system_paths() -> list[str]:
    """The programs, libraries and settings that any program needs, and that hold no secret."""
    return [*_SYSTEM, *_linked_certificates()]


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
