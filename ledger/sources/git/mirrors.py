"""The cache's copies of remote repositories. One that is locked or broken mends itself."""

import shutil
from pathlib import Path

from ledger.model.errors import Unavailable
from ledger.model.values import digest
from ledger.sources.git.command import Answer, Git
from ledger.sources.git.remotes import Access, Remote, is_unreachable
from ledger.sources.git.settings import anonymous
from ledger.system.files import lock_of, locked, read_record, write_record

FETCH_TIMEOUT = 1800
_PRIVATE = "ledger-private"
# The state of the files when the mirror was last known to be whole.
_INVENTORY = "ledger-inventory.json"


class Mirror:
    def __init__(self, remote: Remote, cache: Path) -> None:
        self._remote = remote
        self.folder = cache / "repositories" / digest(remote.address)

    @property
    def private(self) -> bool:
        return (self.folder / _PRIVATE).exists()

    def update(self, *, offline: bool, pinned: str) -> None:
        """`pinned` is a full commit hash, or empty. One that is mirrored needs no fetch."""
        with locked(lock_of(self.folder)):
            inventory = read_record(self.folder / _INVENTORY, str)
            whole = inventory == self._inventory() or self._passes_inspection()
            # Without an inventory, nothing says that it was ever tested for being private.
            if not (whole and inventory and pinned and self._has(pinned)):
                if offline:
                    raise Unavailable(f"{self._remote.name} cannot be fetched offline")
                self._fetch(whole)
            write_record(self.folder / _INVENTORY, self._inventory())

    def _inventory(self) -> str:
        """Changes when any file does. Reading every object on every run would take too long."""
        files = [p for p in sorted(self.folder.rglob("*")) if p.name != _INVENTORY]
        states = [(str(path.relative_to(self.folder)), path.lstat()) for path in files]
        return digest([(name, state.st_size, state.st_ctime_ns) for name, state in states])

    def _passes_inspection(self) -> bool:
        # We hold the mirror's own lock, so any lock of git's was left by one that was killed.
        for stale in list(self.folder.rglob("*.lock")):
            _remove(stale)
        return self._git().run("fsck", "--no-dangling", "--no-progress").code == 0

    def _has(self, commit: str) -> bool:
        return self._git().run("cat-file", "-e", f"{commit}^{{commit}}").code == 0

    def _git(self) -> Git:
        return Git.in_bare(self.folder, anonymous())

    def _fetch(self, whole: bool) -> None:
        access = self._remote.reach()
        if whole:
            answer = self._fetch_into(self.folder, access)
            if answer.code == 0:
                return
            if is_unreachable(answer.problem):
                raise self._remote.failure(answer.problem)
        self._replace(access)

    def _replace(self, access: Access) -> None:
        """The old mirror stays until the new one is whole: the fault may be the server's."""
        draft = self.folder.with_suffix(".new")
        _remove(draft)
        draft.mkdir(parents=True)
        options = ("--bare", "--quiet", "--template=", f"--object-format={access.object_format}")
        answer = Git.in_bare(draft, access.env).run("init", *options)
        if answer.code == 0:
            answer = self._fetch_into(draft, access)
        if answer.code:
            _remove(draft)
            raise self._remote.failure(answer.problem)
        _remove(self.folder)
        draft.rename(self.folder)

    def _fetch_into(self, folder: Path, access: Access) -> Answer:
        # Marked first, so that no interruption leaves private text in a mirror that looks public.
        if access.private:
            (folder / _PRIVATE).touch()
        git = Git.in_bare(folder, access.env)
        options = ("--quiet", "--prune", "--no-write-fetch-head")
        refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        answer = git.run(
            "fetch", *options, "--", self._remote.address, *refs, timeout=FETCH_TIMEOUT
        )
        if answer.code == 0 and access.default_branch:
            return git.run("symbolic-ref", "HEAD", access.default_branch)
        return answer


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
