"""Git repositories, through GitPython: local ones in place, remote ones mirrored in the cache."""

import base64
import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ledger.model.errors import Broken, CannotCheck, Unavailable
from ledger.model.files import lock_of, locked
from ledger.model.values import clip, digest, fold
from ledger.subjects.downloads import local_path

if TYPE_CHECKING:
    import git

FULL_COMMIT = re.compile(r"[0-9a-f]{40}([0-9a-f]{24})?")
FETCH_TIMEOUT = 1800
_REMOTE = re.compile(r"(https?|ssh|git)://|[\w.-]+@[\w.-]+:")
_NEEDS_LOGIN = re.compile(r"could not read Username|Authentication failed|error: 40[13]|denied")
_UNREACHABLE = re.compile(r"unable to (access|connect)|Could not resolve|Connection |Timeout|slow")


def github_token() -> str | None:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip() or None


def github_server() -> str:
    return (os.environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")


def _git(folder: Path, nested: bool = False) -> "git.Git":
    try:
        import git
    except ImportError as error:
        raise Unavailable("git is not installed") from error
    command = git.Git(folder)
    command.update_environment(
        LC_ALL="C",
        GIT_TERMINAL_PROMPT="0",
        GIT_LITERAL_PATHSPECS="1",
        GIT_NO_REPLACE_OBJECTS="1",
        # A folder that is no repository must not be mistaken for the one around it.
        GIT_CEILING_DIRECTORIES="" if nested else str(folder.parent),
    )
    return command


class Repository:
    def __init__(
        self, name: str, folder: Path, *, private: bool = False, nested: bool = False
    ) -> None:
        self.name, self.private = name, private
        self._git = _git(folder, nested)
        self.shallow = self._run("rev-parse", "--is-shallow-repository") == "true"

    def find(self, ref: str) -> str | None:
        """The commit that a branch, tag or hash names."""
        for name in (ref, f"origin/{ref}"):
            code, found, _ = self._try(
                "rev-parse", "--verify", "--end-of-options", name + "^{commit}"
            )
            if code == 0:
                return found
        return None

    def resolve(self, ref: str | None) -> str:
        if commit := self.find(ref or "HEAD"):
            return commit
        raise Broken(f"{self.name} has no branch, tag or commit {ref or 'HEAD'}")

    def contains(self, tip: str, commit: str) -> bool:
        code, _, problem = self._try("merge-base", "--is-ancestor", commit, tip)
        if code > 1:
            raise Broken(f"git cannot read {self.name}: {fold(problem)}")
        if code and self.shallow:
            raise self.too_shallow()
        return code == 0

    def too_shallow(self) -> Broken:
        return Broken(f"{self.name} is a shallow clone; run `git fetch --unshallow` there")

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

    def additions(self, folder: str) -> dict[str, str]:
        """Each file that was ever added under the folder, with the first commit that did."""
        options = ["--full-history", "--no-renames", "--diff-filter=A", "--relative", "--root"]
        listing = self._run("log", *options, "--name-only", "-z", "--format=%x01%H", "--", folder)
        added = {}
        for block in listing.split("\1")[1:]:
            commit, *paths = block.replace("\n", "\0").split("\0")
            added.update(dict.fromkeys(filter(None, paths), commit))
        return added

    def removal(self, path: str) -> str | None:
        options = ["-1", "-m", "--full-history", "--no-renames", "--diff-filter=D", "--format=%H"]
        return self._run("log", *options, "--no-patch", "--", path)[:40] or None

    def text(self, commit: str, path: str) -> str:
        return self._run("show", f"{commit}:./{path}")

    def last_change(self, tip: str, path: str) -> str:
        return self._run("rev-list", "-1", tip, "--", path) or tip

    @contextmanager
    def open(self, commit: str, path: str) -> Iterator[IO[bytes]]:
        blob = self._blob(commit, path)
        process = self._git.execute(["git", "cat-file", "blob", blob], as_process=True)
        assert process.proc and process.proc.stdout
        with process.proc as running:
            yield process.proc.stdout
            if not process.proc.stdout.read(1) and running.wait():
                raise Broken(f"git cannot read {path} in {self.name} at {commit[:8]}")

    def _blob(self, commit: str, path: str) -> str:
        for _ in range(8):
            path = posixpath.normpath(path)
            listed = self._try("ls-tree", "--full-tree", commit, "--", path)[1].split()
            if listed[1:2] != ["blob"]:
                break
            if listed[0] != "120000":
                return listed[2]
            path = posixpath.join(posixpath.dirname(path), self._run("cat-file", "blob", listed[2]))
        raise Broken(f"{self.name} has no file {path} at {commit[:8]}")

    def _try(self, *argv: str) -> tuple[int, str, str]:
        return _execute(self._git, argv)

    def _run(self, *argv: str) -> str:
        code, output, problem = self._try(*argv)
        if code:
            raise Broken(f"git cannot read {self.name}: {clip(fold(problem))}")
        return output


def repository_around(folder: Path) -> Repository | None:
    """The work tree that a folder lies in, if there is one with commits."""
    if not any((above / ".git").exists() for above in (folder, *folder.parents)):
        return None
    repository = Repository("the workspace's repository", folder, nested=True)
    return repository if repository.find("HEAD") else None


def _execute(command: "git.Git", argv: tuple[str, ...], **options: object) -> tuple[int, str, str]:
    code, output, problem = command.execute(  # type: ignore[call-overload]
        ["git", *argv], with_extended_output=True, with_exceptions=False, **options
    )
    return code, output, problem


def open_repository(
    name: str, root: Path, cache: Path, *, offline: bool, pinned: str
) -> Repository:
    """`pinned` is the ref wanted: a full commit hash that is mirrored already needs no fetch."""
    address, on_github = name, False
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not (root / name / ".git").exists():
        address, on_github = f"{github_server()}/{name}", True
    if not _REMOTE.match(address):
        path = root / (local_path(address) or Path(address)).expanduser()
        for folder in (path, path.with_name(path.name + ".git")):
            if folder.is_dir():
                return Repository(name, folder.resolve())
        raise Broken(f"there is no git repository at {path}")
    folder = cache / "repositories" / digest(address)
    with locked(lock_of(folder)):
        private_mark = folder / "ledger-private"
        mirrored = (folder / "HEAD").exists() and FULL_COMMIT.fullmatch(pinned)
        if not (mirrored and Repository(name, folder).find(pinned)):
            if offline:
                raise Unavailable(f"{name} cannot be fetched offline")
            if _fetch(name, address, folder, on_github) or "@" in address or "ssh:" in address:
                private_mark.touch()
        folder.touch()
        return Repository(name, folder, private=private_mark.exists())


def _fetch(name: str, address: str, folder: Path, on_github: bool) -> bool:
    """Brings the mirror up to date, and says whether that took credentials."""
    folder.mkdir(parents=True, exist_ok=True)
    command = _git(folder)
    patience = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "30"}
    # Anonymous first: that is how we learn whether the repository is private.
    attempts = [_config("credential.helper", ""), {}]
    if on_github and (token := github_token()):
        login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        attempts[1] = _config("http.extraHeader", f"Authorization: Basic {login}")
    for attempt in attempts:
        env = patience | attempt
        argv = ("ls-remote", "--symref", "--", address, "HEAD")
        code, listing, problem = _execute(command, argv, env=env, kill_after_timeout=10)
        if not (code and _NEEDS_LOGIN.search(problem)):
            break
    if code == 0:
        _execute(command, ("init", "--bare", "--quiet"))
        refs = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
        fetch = ("fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", address, *refs)
        code, _, problem = _execute(command, fetch, env=env, kill_after_timeout=FETCH_TIMEOUT)
    if code:
        if not (folder / "HEAD").exists():
            shutil.rmtree(folder)
        raise _fetch_failure(name, fold(problem))
    if default := re.match(r"ref: (\S+)", listing):
        _execute(command, ("symbolic-ref", "HEAD", default[1]))
    return attempt is attempts[1]


def _config(key: str, value: str) -> dict[str, str]:
    # Through variables, a token shows in neither the process list nor the mirror's config.
    return {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": value}


def _fetch_failure(name: str, problem: str) -> CannotCheck:
    if _NEEDS_LOGIN.search(problem):
        return Unavailable(f"{name} needs credentials, or does not exist; set GITHUB_TOKEN")
    if _UNREACHABLE.search(problem) and "returned error" not in problem:
        return Unavailable(f"{name} cannot be fetched: the git server cannot be reached")
    return Broken(f"{name} cannot be fetched: {clip(problem)}")
