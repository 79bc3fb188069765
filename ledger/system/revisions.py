"""A copy of a project's files as a git revision has them. The repository is only read."""

import io
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from ledger.model.errors import LedgerError
from ledger.system.files import MOST_BYTES
from ledger.system.git import ask_git, outside_any_hook

_CODE = ("", ".py", ".pyw", ".ipynb", ".cgi", ".fcgi", ".wsgi")
_PROJECT_FILES = (".toml", ".lock", ".cfg", ".txt", ".in", ".pip")
_LINK, _SUBMODULE = "120000", "160000"
_REMEDY = (
    "Fetch the history with `git fetch` (in a shallow clone, `git fetch --unshallow`). "
    "Under GitHub Actions, give actions/checkout `fetch-depth: 0`."
)


class Revision(Struct, frozen=True):
    checkout: Path
    copy: Path

    def then(self, path: str | Path) -> Path:
        """Where the copy has a path of the checkout."""
        real = Path(path).resolve()
        if not real.is_relative_to(self.checkout):
            raise LedgerError(f"{path} is outside {self.checkout}; scan it without `--since`.")
        return self.copy / real.relative_to(self.checkout)

    def now(self, path: str | Path) -> Path:
        return self.checkout / os.path.relpath(path, self.copy)


@contextmanager
def revision_at(ref: str, folder: Path) -> Iterator[Revision]:
    """Where HEAD parted from `ref`, so that its own later changes are not counted."""
    top = ask_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n")
    if not top:
        raise LedgerError(
            f"`--since` needs git and a repository, and {folder} is in none. "
            "Under GitHub Actions, run actions/checkout with `fetch-depth: 0`."
        )
    checkout = Path(top).resolve()
    commit = _merge_base(ref, checkout)
    with TemporaryDirectory(prefix="ledger-") as temporary:
        revision = Revision(checkout, Path(temporary).resolve())
        _copy(checkout, commit, revision.copy, revision)
        # The search for a project ends here, as it does at the checkout's top.
        (revision.copy / ".git").touch()
        yield revision


def _merge_base(ref: str, checkout: Path) -> str:
    commit = ""
    if not ref.startswith(("-", "^")):
        commit = ask_git(checkout, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").strip()
    if not commit.isalnum():
        raise LedgerError(f'git knows no revision "{ref}" here. Check the name. {_REMEDY}')
    if not (base := ask_git(checkout, "merge-base", "HEAD", commit).strip()):
        raise LedgerError(f'this clone has no commit that HEAD and "{ref}" share. {_REMEDY}')
    return base


def _copy(repository: Path, commit: str, target: Path, revision: Revision) -> None:
    """Not `git archive`, which leaves out and rewrites files as their attributes say."""
    files, links = {}, {}
    for entry in _read(repository, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        facts, _, name = os.fsdecode(entry).partition("\t")
        (mode, _, blob, size), path = facts.split(), target / name
        if {"..", ".git"} & set(Path(name).parts) or Path(name).is_absolute():
            continue
        if mode == _SUBMODULE:
            if (repository / name / ".git").exists():
                _copy(repository / name, blob, path, revision)
        elif mode == _LINK:
            links[path] = blob
        elif path.suffix in _PROJECT_FILES or (path.suffix in _CODE and int(size) <= MOST_BYTES):
            files[path] = blob
    wanted = files | links
    asked = "".join(f"{blob}\n" for blob in wanted.values())
    blobs = io.BytesIO(_read(repository, "cat-file", "--batch", stdin=asked))
    for path in wanted:
        size = blobs.readline().decode().split()[-1]
        if not size.isdigit():
            raise LedgerError(f"this clone lacks {revision.now(path)} of {commit}. {_REMEDY}")
        data = blobs.read(int(size) + 1)[:-1]
        if not path.parent.resolve().is_relative_to(revision.copy):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if path in links:
            with suppress(FileExistsError):
                path.symlink_to(_link_target(path, os.fsdecode(data), revision))
        else:
            path.write_bytes(data)


def _link_target(link: Path, text: str, revision: Revision) -> Path:
    """What lies outside the checkout has no history, so it is the same on both sides."""
    target = Path(os.path.normpath(revision.now(link).parent / text))
    if target.is_relative_to(revision.checkout):
        return revision.copy / target.relative_to(revision.checkout)
    return target


def _read(repository: Path, *argv: str, stdin: str = "") -> bytes:
    env = outside_any_hook()
    done = subprocess.run(
        ["git", *argv], input=stdin.encode(), cwd=repository, env=env, capture_output=True
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise LedgerError(f"git cannot read the revision in {repository}: {said}. {_REMEDY}")
    return done.stdout
