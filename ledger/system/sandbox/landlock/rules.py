"""What the kernel is told to refuse the command. None of it can be undone."""

import ctypes
import errno
import os
import socket
from contextlib import suppress
from typing import NamedTuple

import landlockpy
from landlockpy import AccessFS, AccessNet, Ruleset, Scope
from seccompy import ArgCmp, CmpOp, Filter, FilterFlag, syscall_nr
from seccompy.notify import Listener

_READ = AccessFS.EXECUTE | AccessFS.READ_FILE | AccessFS.READ_DIR
_WRITE = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK)
_FOR_FILES = AccessFS.EXECUTE | AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# Not all of /proc, which tells of other processes.
_PROC = "self cpuinfo meminfo stat loadavg uptime version filesystems sys/vm sys/fs"

# The versions of Landlock from which it has rules for these.
_TRUNCATION, _UNIX_SOCKETS = 3, 9

# These take another process's number first.
ON_A_PROCESS = (
    *("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "pidfd_open"),
    *("prlimit64", "sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr"),
)
_SUPERVISED = "chmod fchmod fchmodat utimensat link linkat unlink unlinkat mkdir mkdirat"
_ANSWERS = {
    # Programs fall back on calls that are checked. io_uring would get past this filter.
    errno.ENOSYS: "io_uring_setup openat2 fchmodat2 file_setattr utime utimes futimesat",
    # The user's keyring, and memory and queues that the user's other programs share.
    errno.EACCES: "add_key request_key keyctl shmget shmat shmctl msgget msgsnd msgrcv msgctl "
    "semget semop semtimedop semctl mq_open mq_unlink",
    errno.ENOTSUP: "setxattr lsetxattr fsetxattr setxattrat "
    "removexattr lremovexattr fremovexattr removexattrat",
    # What the command makes is the user's already, and archivers stop if this fails.
    0: "chown fchown lchown fchownat",
}


class Policy(NamedTuple):
    readable: list[str]
    # The last is the scratch folder.
    writable: list[str]
    network: bool
    # Lower than the kernel's only in tests.
    abi: int = landlockpy.abi_version()


def confine(policy: Policy) -> Listener:
    """Confines this process and all that it starts. Supervised calls arrive at the listener."""
    _drop_capabilities()
    _restrict_files(policy)
    calls = Filter(flags=FilterFlag.NEW_LISTENER)
    _filter_files(calls, policy)
    _filter_sockets(calls, policy)
    for name in ON_A_PROCESS:
        calls.notify(name, args=[ArgCmp(0, CmpOp.NE, 0)])
    for error, names in _ANSWERS.items():
        for name in filter(_exists, names.split()):
            calls.errno(name, error)
    _close_x32(calls)
    listener = calls.load()
    assert listener
    return listener


def _drop_capabilities() -> None:
    """With them, root could read other processes' variables despite Landlock."""
    version_3, this_process = 0x20080522, 0
    header, none = (ctypes.c_uint32 * 2)(version_3, this_process), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, none):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _restrict_files(policy: Policy) -> None:
    rights = [
        (path, _READ) for path in [*policy.readable, *(f"/proc/{name}" for name in _PROC.split())]
    ]
    rights += [(path, _WRITE) for path in [*policy.writable, *_DEVICES]]
    handled = landlockpy.fs_for_abi(policy.abi)
    scoped = landlockpy.scope_for_abi(policy.abi) & (Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    with Ruleset(handled_fs=handled, handled_net=AccessNet.NONE, scoped=scoped) as ruleset:
        for path, access in rights:
            with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
                ruleset.allow_path(path, access if os.path.isdir(path) else access & _FOR_FILES)
        ruleset.restrict()


def _filter_files(calls: Filter, policy: Policy) -> None:
    for name in filter(_exists, _SUPERVISED.split()):
        calls.notify(name)
    for name, flags in (("open", 1), ("openat", 2)):
        if not _exists(name):
            continue
        if policy.abi < _TRUNCATION:
            for unchecked in (os.O_RDONLY, os.O_ACCMODE):
                mask = os.O_ACCMODE | os.O_TRUNC
                calls.errno(name, errno.EACCES, args=[_has(flags, unchecked | os.O_TRUNC, mask)])
        for mode in (os.O_WRONLY, os.O_RDWR):
            calls.notify(name, args=[_has(flags, mode, os.O_ACCMODE)])
    if policy.abi < _TRUNCATION:
        calls.errno("truncate", errno.EACCES)


def _filter_sockets(calls: Filter, policy: Policy) -> None:
    """Landlock's own rules for the network go by port, and know only some protocols."""
    family, kind, protocol, kind_bits = 0, 1, 2, 0xF
    if policy.abi >= _UNIX_SOCKETS:
        calls.allow("socket", args={family: socket.AF_UNIX})
    else:
        # A pair of any other kind can send to every socket that has a name.
        for connected in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
            calls.allow("socketpair", args=[_has(kind, connected, kind_bits)])
        calls.errno("socketpair", errno.EACCES)
    # This only lists the network's interfaces.
    calls.allow("socket", args={family: socket.AF_NETLINK, protocol: socket.NETLINK_ROUTE})
    if policy.network:
        calls.allow("socket", args={family: socket.AF_INET})
        calls.allow("socket", args={family: socket.AF_INET6})
    # Not a name look-up, nor a test for IPv6, which many packages make unasked.
    tcp = [ArgCmp(family, CmpOp.EQ, socket.AF_INET), _has(kind, socket.SOCK_STREAM, kind_bits)]
    calls.notify("socket", args=tcp)
    calls.errno("socket", errno.ENETUNREACH)


def _close_x32(calls: Filter) -> None:
    """Some x86 kernels offer each call under a second number too."""
    others = ["socket socketpair open openat truncate", _SUPERVISED, *_ANSWERS.values()]
    for name in filter(_exists, [*ON_A_PROCESS, *" ".join(others).split()]):
        calls.errno(syscall_nr(name) | 0x40000000, errno.ENOSYS)


def _has(argument: int, value: int, mask: int) -> ArgCmp:
    return ArgCmp(argument, CmpOp.MASKED_EQ, value, mask)


def _exists(name: str) -> bool:
    """Arm lacks the oldest calls."""
    try:
        syscall_nr(name)
    except ValueError:
        return False
    return True
