"""What can be seen of uv's progress from outside, since it tells nothing of it.

That is what it writes to its cache and, on Linux, what it receives and computes.
"""

import os
import socket
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path


def progress_of(pid: int, cache: str) -> object:
    """It differs whenever the process has got further."""
    return _written(Path(cache)), _processor_time(pid), _received(pid) >> 14


def _written(cache: Path) -> tuple[int, float]:
    """How much of the downloads is unpacked, and when a listing or metadata last came."""
    unpacking = [*cache.glob(".tmp*"), *cache.glob("sdists-v*/.tmp*")]
    answers = [*cache.glob("simple-v*"), *cache.glob("wheels-v*")]
    return (
        sum(file.st_size for file in _files(unpacking)) >> 14,
        max((file.st_mtime for file in _files(answers)), default=0),
    )


def _files(folders: Iterable[Path]) -> Iterator[os.stat_result]:
    for top in folders:
        for folder, _, names in os.walk(top):
            for name in names:
                with suppress(OSError):
                    yield os.lstat(f"{folder}/{name}")


def _processor_time(pid: int) -> int:
    """In fifths of a second, where the system tells."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return 0
    return (int(fields[11]) + int(fields[12])) * 5 // os.sysconf("SC_CLK_TCK")


def _received(pid: int) -> int:
    """The bytes that have come over the process's open TCP connections, where the system tells."""
    own = set()
    for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
        with suppress(OSError):
            own.add(descriptor.stat().st_ino)
    total = 0
    for family in (socket.AF_INET, socket.AF_INET6) if own else ():
        with suppress(OSError, struct.error):
            total += sum(count for inode, count in _connections(family) if inode in own)
    return total


def _connections(family: int) -> Iterator[tuple[int, int]]:
    """Each connection's inode and `tcpi_bytes_received`, asked for as sock_diag(7) describes."""
    sock_diag, by_family, dump, info, established = 4, 20, 0x301, 2, 1
    request = struct.pack("BBBxI48x", family, socket.IPPROTO_TCP, 1 << info - 1, 1 << established)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, sock_diag) as kernel:
        kernel.settimeout(1)
        kernel.send(struct.pack("IHH8x", 16 + len(request), by_family, dump) + request)
        while True:
            for kind, message in _parts(kernel.recv(1 << 16), "IH10x"):
                if kind != by_family:
                    return
                if tcp_info := dict(_parts(message[72:], "HH")).get(info):
                    inode = struct.unpack_from("I", message, 68)[0]
                    yield inode, struct.unpack_from("Q", tcp_info, 128)[0]


def _parts(data: bytes, header: str) -> Iterator[tuple[int, bytes]]:
    """Netlink's messages and attributes each start with their length and kind."""
    while data:
        length, kind = struct.unpack_from(header, data)
        yield kind, data[struct.calcsize(header) : length]
        data = data[max(4, length + -length % 4) :]
