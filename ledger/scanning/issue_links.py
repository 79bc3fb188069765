"""Finds the issues and pull requests that a project's text files name."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ledger.claims.workspace import claim_files
from ledger.model.issues import IssueRef, is_elsewhere, is_public, resolve
from ledger.model.reports.scan import Mention
from ledger.system.files import MOST_BYTES, files_under
from ledger.system.git import ignored_by_git
from ledger.system.text import decode, encoding_of

_NAME = r"(?P<repository>[A-Za-z0-9][\w-]{0,38}/(?!\.+\W)[\w.-]{1,100})"
_NUMBER = r"0*(?P<number>[1-9]\d{0,9})"
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?://)|(?<![\w./-]))(?P<host>[\w.-]{1,253}(?::\d+)?)"
    rf"/{_NAME}/(?P<kind>issues|pulls?)/{_NUMBER}(?![A-Za-z0-9])",
    re.ASCII,
)
# Not the end of a longer path or address, nor an anchor such as `#1-intro`.
_SHORT = re.compile(rf"(?<![\w./@%~-])(?!(?<=:)\d+/){_NAME}#{_NUMBER}(?![-.]?\w)", re.ASCII)
_DOCUMENTS = (".md", ".rst", ".txt", ".html", ".htm", ".pdf", ".svg", ".png")
# Each is quick to search for, and few lines have one.
_HINTS = (re.compile(r"#\d"), re.compile(r"/(?:issues|pulls?)/\d"))
# Decoding is slow, so most files are ruled out before it. Wide encodings pad ASCII with zeros.
_HINT_IN_BYTES = re.compile("|".join(hint.pattern for hint in _HINTS).encode())
# Other tools' YAML has a `watch` too, so a claim file is known by both.
_CLAIM_FILE = (re.compile(r"(?m)^(?:claims|watch):"), re.compile(r"\b(?:says|issue):"))
_NOT_THE_PROJECTS = (".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__")


def find_mentions(paths: Sequence[str]) -> list[Mention]:
    """A file that is named outright is read even if git ignores it."""
    files: dict[Path, Path] = {}
    for path in paths:
        for file in _files(path):
            files.setdefault(file.resolve(), file)
    return [mention for file in files.values() for mention in mentions_in(_text(file), str(file))]


def mentions_in(text: str, file: str) -> Iterator[Mention]:
    """Those in one text, which `file` names."""
    for number, line in enumerate(text.split("\n"), 1):
        if "/" in line and any(hint.search(line) for hint in _HINTS):
            yield from _mentions_on(line, file, number)


def _mentions_on(line: str, file: str, number: int) -> Iterator[Mention]:
    """Each once: in `[a/b#1](ADDRESS)` it is the address that says where the issue is."""
    seen = set()
    for found in _ADDRESS.finditer(line):
        ref = _ref(found)
        address = f"{found['scheme'] or 'https://'}{found['host']}/{ref}"
        # One on the public GitHub is listed even where another is configured, as not read.
        if ref.key not in seen and (is_public(address) or not is_elsewhere(address)):
            yield Mention(resolve(address), file, number, found["kind"] != "issues")
        seen.add(ref.key)
    for found in _SHORT.finditer(line):
        ref = _ref(found)
        if ref.key not in seen and not ref.repository.endswith(_DOCUMENTS):
            yield Mention(ref, file, number)
        seen.add(ref.key)


def _ref(found: re.Match[str]) -> IssueRef:
    return IssueRef(f"{found['repository']}#{found['number']}")


def _files(path: str) -> Iterator[Path]:
    ignored = ignored_by_git(Path(path)) if Path(path).is_dir() else set()
    files = files_under([path], lambda folder: folder in ignored or _is_passed_over(folder))
    return (file for file in files if file not in ignored)


def _is_passed_over(folder: Path) -> bool:
    is_our_history = folder.name == "history" and any(claim_files(folder.parent))
    return is_our_history or folder.name in _NOT_THE_PROJECTS or (folder / "pyvenv.cfg").exists()


def _text(file: Path) -> str:
    """Empty for what is huge, binary, unreadable or without links, and for a claim file."""
    try:
        data = file.read_bytes() if file.stat().st_size <= MOST_BYTES else b""
        if not _HINT_IN_BYTES.search(data.replace(b"\0", b"")):
            return ""
        text = decode(data, encoding_of(data, prose=False))
    except (OSError, ValueError):
        return ""
    is_yaml = file.suffix in (".yaml", ".yml")
    is_claim_file = is_yaml and all(sign.search(text) for sign in _CLAIM_FILE)
    return "" if is_claim_file or "\0" in text else text
