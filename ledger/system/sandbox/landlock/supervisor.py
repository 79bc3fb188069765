"""Answers the system calls for which Landlock has no rule.

A caller can change a path in its memory after we have read it. So a call with a path is only
passed on where Landlock will still check it. Otherwise we make it ourselves, on what we checked.
"""

import errno
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import CDLL, c_int32, get_errno

from seccompy import syscall_name
from seccompy.notify import Listener, Notification, RespFlag

from ledger.system.sandbox.families import is_descendant
from ledger.system.sandbox.landlock import REFUSAL
from ledger.system.sandbox.landlock.rules import ON_A_PROCESS, Policy

_WORKING_DIRECTORY, _NO_FOLLOW = -100, 0x100
_LONGEST_PATH = 4096
_TWO_TIMES = struct.calcsize("4q")
_SHARED_MEMORY = "/dev/shm/"


class Supervisor:
    def __init__(self, listener: Listener, policy: Policy) -> None:
        self.listener = listener
        self._writable = tuple(os.path.join(os.path.realpath(path), "") for path in policy.writable)
        self._shown = (*self._writable, *(os.path.join(path, "") for path in policy.readable))
        # Held open, since the command could put a link in the place of a name.
        self._scratch = os.open(policy.writable[-1], os.O_PATH)
        self._libc = CDLL(None, use_errno=True)

    def answer(self) -> None:
        call = self.listener.recv()
        try:
            result = self._perform(call)
        except (OSError, OverflowError) as error:
            self.listener.respond(call.id, error=getattr(error, "errno", None) or errno.EFAULT)
            return
        if result is None:
            self.listener.respond(call.id, flags=RespFlag.CONTINUE)
        else:
            self.listener.respond(call.id, val=result)

    def _perform(self, call: Notification) -> int | None:
        """The call's result, or None to let the kernel make it."""
        name, here = syscall_name(call.nr), _WORKING_DIRECTORY
        arguments = list(call.args)
        match name, arguments:
            case "socket", _:
                self._note("a socket")
                raise OSError(errno.ENETUNREACH, "")
            case _, [process, *_] if name in ON_A_PROCESS:
                # A negative number names a group, by its leader.
                if not is_descendant(abs(c_int32(process).value)):
                    raise OSError(errno.ESRCH, "")
            case "chmod", [path, mode, *_]:
                return self._chmod(call, here, path, mode)
            case "fchmod", [file, mode, *_]:
                return self._chmod(call, file, 0, mode)
            case "fchmodat", [folder, path, mode, *_]:
                return self._chmod(call, folder, path, mode)
            case "utimensat", [folder, path, times, flags, *_]:
                return self._set_times(call, folder, path, times, flags)
            case ("open", [path, flags, *_]) | ("openat", [_, path, flags, *_]):
                return self._open(call, _text_at(call, path), flags)
            case ("mkdir", [path, *_]) | ("mkdirat", [_, path, *_]):
                self._note_if_in_tmp(_text_at(call, path))
            case ("link", [old, new, *_]) | ("linkat", [_, old, _, new, *_]):
                return self._link(_text_at(call, old), _text_at(call, new))
            case ("unlink", [path, *_]) | ("unlinkat", [_, path, *_]):
                if private := _private_name(_text_at(call, path)):
                    os.unlink(private, dir_fd=self._scratch)
                    return 0
        return None

    def _chmod(self, call: Notification, folder: int, path: int, mode: int) -> int:
        with self._own_file(call, folder, path) as file:
            os.chmod(file, mode & 0o777)
        return 0

    def _set_times(self, call: Notification, folder: int, path: int, times: int, flags: int) -> int:
        wanted = _bytes_at(call, times, _TWO_TIMES).ljust(_TWO_TIMES, b"\0") if times else None
        with self._own_file(call, folder, path, follow=not flags & _NO_FOLLOW) as file:
            if self._libc.utimensat(_WORKING_DIRECTORY, file.encode(), wanted, 0):
                raise OSError(get_errno(), "")
        return 0

    @contextmanager
    def _own_file(
        self, call: Notification, folder: int, address: int, follow: bool = True
    ) -> Iterator[str]:
        """A name for the file that the caller means, if it is one that it may write."""
        caller, folder = f"/proc/{call.pid}", c_int32(folder).value
        path = f"{caller}/cwd" if folder == _WORKING_DIRECTORY else f"{caller}/fd/{folder}"
        if address:
            path = os.path.join(path, _text_at(call, address))
        if path.startswith("/proc/self/"):
            path = caller + path.removeprefix("/proc/self")
        file = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
        try:
            name = f"/proc/self/fd/{file}"
            if not f"{os.readlink(name)}/".startswith(self._writable):
                raise OSError(errno.EROFS, "")
            yield name
        finally:
            os.close(file)

    def _open(self, call: Notification, path: str, flags: int) -> int | None:
        if not (private := _private_name(path)):
            self._note_if_in_tmp(path)
            return None
        kept = flags & (os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC)
        file = os.open(private, kept | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=self._scratch)
        try:
            closing = flags & os.O_CLOEXEC
            return self.listener.addfd(call.id, file, newfd_flags=closing)
        finally:
            os.close(file)

    def _link(self, old: str, new: str) -> int | None:
        source, target, scratch = _private_name(old), _private_name(new), self._scratch
        if not (source and target):
            return None
        os.link(source, target, src_dir_fd=scratch, dst_dir_fd=scratch, follow_symlinks=False)
        return 0

    def _note_if_in_tmp(self, path: str) -> None:
        is_elsewhere = f"{path}/".startswith(self._shown) or os.path.isdir(path)
        if path.startswith("/tmp/") and not is_elsewhere:
            self._note("a file in /tmp")

    def _note(self, refused: str) -> None:
        """Code may swallow the error, and then give an answer that is the sandbox's doing."""
        with suppress(FileExistsError):
            os.symlink(refused, REFUSAL, dir_fd=self._scratch)


def _private_name(path: str) -> str | None:
    """Semaphores live in /dev/shm, beside other programs' data. The command gets its own."""
    name = path.removeprefix(_SHARED_MEMORY)
    return f".shm-{name}" if name != path and "/" not in name else None


def _text_at(call: Notification, address: int) -> str:
    return os.fsdecode(_bytes_at(call, address, _LONGEST_PATH).partition(b"\0")[0])


def _bytes_at(call: Notification, address: int, size: int) -> bytes:
    with open(f"/proc/{call.pid}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)
