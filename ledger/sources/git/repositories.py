"""Reads git repositories: local ones in place, remote ones through a mirror in the cache."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ledger.model.errors import Broken
from ledger.model.values import clip, fold
from ledger.sources.git.command import Git
from ledger.sources.git.mirrors import Mirror
from ledger.sources.git.remotes import Remote
from ledger.sources.git.settings import with_logins
from ledger.sources.github.api import github_server
from ledger.system.network.downloads import local_path

FULL_COMMIT = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")
_REMOTE = re.compile(r"(https?|ssh|git)://|[\w.-]+@[\w.-]+:")


class Repository:
    def __init__(
        self, name: str, folder: Path, *, private: bool = False, nested: bool = False
    ) -> None:
        self.name, self.private = name, private
        # A partial clone fetches what it lacks, which may take a login.
        self._git = Git(folder, with_logins())
        # A folder that is no repository must not be mistaken for the one around it.
        if not nested and not self._is_rooted_at(folder):
            raise Broken(f"git cannot read {name}: it is not a git repository")
        self.shallow = self._run("rev-parse", "--is-shallow-repository") == "true"

    def find(self, ref: str) -> str | None:
        """The commit that a branch, tag or hash names."""
        for name in (ref, f"origin/{ref}"):
            answer = self._git.run("rev-parse", "--verify", "--end-of-options", name + "^{commit}")
            if answer.code == 0:
                return answer.output
        return None

    def resolve(self, ref: str | None) -> str:
        if commit := self.find(ref or "HEAD"):
            return commit
        raise Broken(f"{self.name} has no branch, tag or commit {ref or 'HEAD'}")

    def contains(self, tip: str, commit: str) -> bool:
        answer = self._git.run("merge-base", "--is-ancestor", commit, tip)
        if answer.code > 1:
            raise Broken(f"git cannot read {self.name}: {fold(answer.problem)}")
        if answer.code and self.shallow:
            raise self.too_shallow()
        return answer.code == 0

    def message(self, commit: str) -> str:
        return self._run("log", "-1", "--no-show-signature", "--format=%B", commit, "--")

    def messages(self, tip: str, *, beyond: str) -> dict[str, str]:
        """By commit, for those that `tip` contains and `beyond` does not."""
        options = ["-z", "--no-show-signature", "--format=%H %B"]
        listed = self._run("log", *options, tip, f"^{beyond}", "--").split("\0")
        return {commit: text for commit, _, text in (one.partition(" ") for one in listed if one)}

    def files_changed(self, commit: str) -> set[str]:
        listed = self._run(
            "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", commit
        )
        return set(filter(None, listed.split("\0")))

    def same_patch(self, tip: str, commit: str) -> list[str]:
        """The commits of `tip` that make the very change that `commit` makes."""
        options = ["--cherry-mark", "--right-only", "--no-merges"]
        marked = self._run("rev-list", *options, f"{commit}...{tip}", "--not", f"{commit}^@", "--")
        return [line[1:] for line in marked.split() if line.startswith("=")]

    def too_shallow(self) -> Broken:
        return Broken(f"{self.name} is a shallow clone; run `git fetch --unshallow` there")

    def tags(self) -> list[str]:
        return self._run("tag", "--list", "--no-column").split()

    def tags_containing(self, commit: str) -> list[str]:
        if self.shallow:
            raise self.too_shallow()
        return self._run("tag", "--contains", commit, "--no-column").split()

    def changes(self, tip: str, paths: Sequence[str]) -> list[tuple[str, str, list[str]]]:
        """Each commit that changed these files, oldest first: its hash, day and such parents."""
        if self.shallow:
            raise self.too_shallow()
        options = ["--topo-order", "--reverse", "--parents", "--format=%cs %H %P"]
        lines = map(str.split, self._run("log", *options, tip, "--", *paths).splitlines())
        return [(commit, day, parents) for day, commit, *parents in lines]

    def additions(self, folder: str, *, anywhere: bool = False) -> dict[str, str]:
        """Each file that was ever added under the folder, with the first commit that did.

        With `anywhere`, that is on every branch and in the reflog too.
        """
        options = ["--full-history", "--no-renames", "--diff-filter=A", "--relative", "--root"]
        options += ["--all", "--reflog"] if anywhere else []
        listing = self._run("log", *options, "--name-only", "-z", "--format=%x01%H", "--", folder)
        added = {}
        for block in listing.split("\1")[1:]:
            commit, *paths = block.replace("\n", "\0").split("\0")
            added.update(dict.fromkeys(filter(None, paths), commit))
        return added

    def removal(self, path: str) -> str | None:
        options = ["-1", "-m", "--full-history", "--no-renames", "--diff-filter=D", "--format=%H"]
        return self._run("log", *options, "--no-patch", "--", path).partition("\n")[0] or None

    def text(self, commit: str, path: str) -> str:
        return self._run("cat-file", "blob", f"{commit}:./{path}")

    def last_change(self, tip: str, path: str) -> str:
        return self._run("rev-list", "-1", tip, "--", path) or tip

    @contextmanager
    def open(self, commit: str, path: str) -> Iterator[IO[bytes]]:
        blob = self._blob(commit, path)
        with self._git.start("cat-file", "blob", blob) as process:
            assert process.stdout
            yield process.stdout
            if not process.stdout.read(1) and process.wait():
                raise Broken(f"git cannot read {path} in {self.name} at {commit[:8]}")

    def _is_rooted_at(self, folder: Path) -> bool:
        if self._git.run("rev-parse", "--resolve-git-dir", ".git").code == 0:
            return True
        return folder.samefile(self._run("rev-parse", "--absolute-git-dir"))

    def _blob(self, commit: str, path: str) -> str:
        for _ in range(8):
            path = posixpath.normpath(path)
            listed = self._git.run("ls-tree", "--full-tree", commit, "--", path).output.split()
            if listed[1:2] != ["blob"]:
                break
            if listed[0] != "120000":
                return listed[2]
            path = posixpath.join(posixpath.dirname(path), self._run("cat-file", "blob", listed[2]))
        raise Broken(f"{self.name} has no file {path} at {commit[:8]}")

    def _run(self, *argv: str) -> str:
        answer = self._git.run(*argv)
        if answer.code:
            raise Broken(f"git cannot read {self.name}: {clip(fold(answer.problem))}")
        return answer.output


def repository_around(folder: Path) -> Repository | None:
    """The work tree that a folder lies in, if there is one with commits."""
    if not any((above / ".git").exists() for above in (folder, *folder.parents)):
        return None
    repository = Repository("the workspace's repository", folder, nested=True)
    return repository if repository.find("HEAD") else None


def open_repository(
    name: str, root: Path, cache: Path, *, offline: bool, pinned: str
) -> Repository:
    """`pinned` is the ref wanted: a full commit hash that is mirrored already needs no fetch."""
    address = name
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not (root / name / ".git").exists():
        address = f"{github_server()}/{name}"
    if _REMOTE.match(address):
        mirror = Mirror(Remote(name, address), cache)
        mirror.update(offline=offline, pinned=pinned)
        return Repository(name, mirror.folder, private=mirror.private)
    path = root / (local_path(address) or Path(address)).expanduser()
    for folder in (path, path.with_name(path.name + ".git")):
        if folder.is_dir():
            return Repository(name, folder.resolve())
    raise Broken(f"there is no git repository at {path}")
