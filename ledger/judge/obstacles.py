"""The one table of failures that are the machine's, for every kind of probe.

Facts come first: an exception's class, an errno, a protocol's error code. Words are for programs
that give nothing else, and can only take a verdict away.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from msgspec import Struct

from ledger.model.causes import Failure, Obstacle, Obstruction
from ledger.model.errors import Obstructed


class Weight(IntEnum):
    """How much an obstacle takes from a check."""

    # Too weak a sign, except in a vendor's example, which may leave its setup out.
    FAINT = 0
    # The vendor's users would have it. A claim may still be about the failure.
    LACKING = 1
    # The probe was denied it, so the failure refutes nothing, even with `fails_on`.
    WITHHELD = 2
    # The machine ran out, so nothing that was seen counts.
    EXHAUSTED = 3


class _Row(Struct, frozen=True):
    weight: Weight
    # Reads on from "it".
    what: str
    remedy: str = ""
    # Classes, codes, and a `during` with or without a code. Codes are also sought as words.
    facts: tuple[str, ...] = ()
    # A regex, which ignores case.
    words: str = ""


_GIVE_NETWORK = "probes get none without `needs.network`"
_CREDENTIAL = r"\b(api.?key|token|credentials?)\b(?!')"
_WANTED = r"\b(missing|required|requires?|needs?|no|not found|set|unset|provided?)\b"

_TABLE = {
    Obstacle.MEMORY: _Row(
        Weight.EXHAUSTED,
        "ran out of memory",
        "run it where more is free, and raise `memory` to match",
        facts=("builtins.MemoryError", "ENOMEM"),
        words=r"MemoryError\b|\bout of memory|memory exhausted|memory allocation of \d+ bytes"
        r"|can(no|')t allocate |std::bad_alloc|(?-i:\d Killed\b|\bKilled$)",
    ),
    Obstacle.DISK: _Row(
        Weight.EXHAUSTED,
        "ran out of disk space",
        "free some, or point TMPDIR at a larger disk",
        facts=("ENOSPC", "EDQUOT", "SQLITE_FULL"),
        words="no space left on device|dis[kc] quota exceeded|database or disk is full",
    ),
    Obstacle.FILE_SIZE: _Row(
        Weight.EXHAUSTED,
        "ran out of room for one file",
        "raise the limit with `ulimit -f`",
        facts=("EFBIG",),
        words=r"[:\]] file too large|file size limit exceeded",
    ),
    Obstacle.FILE_HANDLES: _Row(
        Weight.EXHAUSTED,
        "ran out of file handles",
        "raise the limit with `ulimit -n`",
        facts=("EMFILE", "ENFILE"),
        words="too many open files",
    ),
    Obstacle.PROCESSES: _Row(
        Weight.EXHAUSTED,
        "ran out of processes or threads",
        "raise the limit with `ulimit -u`",
        facts=("spawn EAGAIN",),
        words="can't start new thread|can(no|')t fork|fork: (retry: )?resource temp",
    ),
    Obstacle.NETWORK: _Row(
        Weight.WITHHELD,
        "could not reach the network",
        _GIVE_NETWORK,
        facts=("socket.gaierror", "ENETUNREACH", "EAI_AGAIN", "ENOTFOUND"),
        words="network is unreachable|failure in name resolution|could not resolve host"
        "|name or service not known",
    ),
    # With the network, this is SERVICE.
    Obstacle.CONNECTION: _Row(
        Weight.WITHHELD,
        "could not connect over the network",
        _GIVE_NETWORK,
        facts=("ECONNREFUSED", "EHOSTUNREACH"),
        words="connection refused|all connection attempts failed|fetch failed",
    ),
    Obstacle.FILE_ACCESS: _Row(
        Weight.WITHHELD,
        "could not write or read a file",
        "a probe writes only under HOME and its working directory, "
        "and sees the workspace only through `needs.workspace`",
        facts=("EROFS", "EACCES", "EPERM", "EXDEV", "SQLITE_READONLY"),
        words="read-only file system|permission denied|a readonly database"
        "|unable to open database file",
    ),
    Obstacle.HIDDEN_FILE: _Row(
        Weight.WITHHELD, "looked for a file that the sandbox hides", "name it in `needs.workspace`"
    ),
    Obstacle.SANDBOX: _Row(
        Weight.WITHHELD,
        "was refused something by the sandbox",
        "under bubblewrap a probe has its own loopback and /tmp",
    ),
    Obstacle.PROGRAM: _Row(
        Weight.WITHHELD,
        "could not start a program",
        facts=("spawn ENOENT",),
        words=r"exit status 127\b|command not found|sh: .{0,200}: not found"
        r"|\bspawn\w* \S+ ENOENT|python[\d.]*: No module named|while loading shared libraries",
    ),
    Obstacle.MCP_CLIENT: _Row(
        Weight.WITHHELD,
        "needs more from its client than a probe can give",
        # A capability that the client did not declare, and a URL for a person to visit.
        facts=("-32021", "-32042"),
    ),
    Obstacle.SERVICE: _Row(
        Weight.LACKING,
        "failed on the network",
        "a service may be down",
        facts=(
            *("socket", "ECONNRESET", "ECONNABORTED", "EPIPE", "ETIMEDOUT", "UND_ERR_SOCKET"),
            *("UND_ERR_CONNECT_TIMEOUT", "UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"),
        ),
    ),
    Obstacle.LIBRARY: _Row(
        Weight.LACKING,
        "lacks a system library",
        words="cannot open shared object|library not loaded",
    ),
    Obstacle.MODULE: _Row(
        Weight.LACKING,
        "could not load a module",
        words="no module named|cannot import name|cannot find (module|package)"
        "|ERR_(MODULE_NOT_FOUND|DLOPEN_|REQUIRE_|PACKAGE_)",
    ),
    Obstacle.PYTEST_PLUGIN: _Row(
        Weight.LACKING,
        "lacks a plugin or a fixture",
        'add the plugin to `with`, or an extra that has it: ".[test]"',
        facts=("_pytest.fixtures.FixtureLookupError",),
        words="async def functions are not natively supported",
    ),
    Obstacle.PACKAGE: _Row(
        Weight.LACKING,
        "needs another package or program",
        words=r"\b(pip3?|npm|pnpm|yarn|uv|conda|brew|apt|apt-get) (install|add)\b"
        r"|please install\b|\b(not|be) installed\b",
    ),
    Obstacle.SETTING: _Row(
        Weight.LACKING,
        "needs a key or an environment variable",
        words=r"environment variable|\benv var|(?-i:\b[A-Z][A-Z_]*_(KEY|TOKEN|SECRET|URL)\b)"
        rf"|{_WANTED}.{{0,40}}{_CREDENTIAL}|{_CREDENTIAL}.{{0,40}}{_WANTED}"
        r"|\b(invalid|incorrect|expired) (api.?key|(access|auth) token|credentials)",
    ),
    Obstacle.LOCALE: _Row(Weight.LACKING, "lacks a locale", words="unsupported locale"),
    Obstacle.TERMINAL: _Row(
        Weight.LACKING,
        "needs a terminal",
        facts=("ENOTTY", "ENXIO"),
        words="EOF when reading|inappropriate ioctl|no such device or address",
    ),
    Obstacle.DISPLAY: _Row(
        Weight.LACKING,
        "needs a display or a browser",
        facts=("_tkinter.TclError",),
        words=r"no display name|\$DISPLAY"
        r"|\b(window|document|navigator|localStorage) is not defined",
    ),
    Obstacle.SETUP: _Row(Weight.LACKING, "was not installed as the package asks"),
    Obstacle.PREPARATION: _Row(
        Weight.FAINT,
        "needs something to be set up first",
        words=r"\binstall|api.?key|credential|not configured|\bdisplay\b|\blocale\b"
        "|no such file|event loop",
    ),
}
# An obstacle only where the file is in the workspace, which the caller can see.
NOT_FOUND = re.compile(
    r"(?i)no such file|permission denied|not found|(not|n't) (exist|find|open|read|access)|ENOENT"
)
# Colours, the lines of a box, and the margin in which rich names the line that logged.
_DECORATION = re.compile(r"(?m)\x1b\[[\d;]*m|[\u2500-\u257f]| [\w-]+\.py:\d+ *$")
_CODE = re.compile(r"[A-Z_]+")


def cause_of(
    failures: Sequence[Failure] = (),
    text: str = "",
    *,
    at_least: Weight = Weight.LACKING,
    has_network: bool = False,
) -> Obstruction | None:
    """The weightiest obstacle that the failures or the text show; of equals, one that is a fact."""
    rows = {obstacle: row for obstacle, row in _TABLE.items() if row.weight >= at_least}
    facts = {fact for failure in failures for fact in _facts_of(failure)}
    said = _unwrapped("\n".join([*(failure.text for failure in failures), text]))
    causes = [
        Obstruction(obstacle) for obstacle, row in rows.items() if facts.intersection(row.facts)
    ]
    causes += [
        Obstruction(obstacle, is_certain=False) for obstacle in rows if _says(said, obstacle)
    ]
    if has_network:
        causes = [_given_the_network(cause) for cause in causes]
    weighty = [cause for cause in causes if weight_of(cause) >= at_least]
    return max(weighty, key=weight_of, default=None)


def tells_of(text: str, obstacle: Obstacle) -> bool:
    return _says(_unwrapped(text), obstacle)


def weight_of(cause: Obstruction) -> Weight:
    return _TABLE[cause.obstacle].weight


def phrase(cause: Obstruction) -> str:
    """Reads on from "it"."""
    what = _TABLE[cause.obstacle].what
    return what if cause.is_certain else f"probably {what}"


def sentence(cause: Obstruction) -> str:
    said = cause.detail.removesuffix(".") or f"It {phrase(cause)}"
    remedy = _TABLE[cause.obstacle].remedy
    return f"{said}; {remedy}." if remedy else f"{said}."


def obstructed(what_happened: str, cause: Obstruction) -> Obstructed:
    return Obstructed(f"{what_happened.removesuffix('.')}. {sentence(cause)}", cause)


def _facts_of(failure: Failure) -> list[str | None]:
    return [*failure.classes, failure.code, failure.during, f"{failure.during} {failure.code}"]


def _given_the_network(cause: Obstruction) -> Obstruction:
    if cause.obstacle is Obstacle.CONNECTION:
        return Obstruction(Obstacle.SERVICE, cause.is_certain)
    return cause


def _unwrapped(text: str) -> str:
    """One line, so that it does not matter where a logger or a terminal broke it."""
    plain = re.sub(r"- *\n\s*", "-", _DECORATION.sub("", text))
    return " ".join(plain.split())


def _says(unwrapped: str, obstacle: Obstacle) -> bool:
    pattern = _pattern_of(obstacle)
    return bool(pattern and pattern.search(unwrapped))


@cache
def _pattern_of(obstacle: Obstacle) -> re.Pattern[str] | None:
    row = _TABLE[obstacle]
    codes = [rf"(?-i:\b{fact}\b)" for fact in row.facts if _CODE.fullmatch(fact)]
    choices = "|".join(filter(None, [row.words, *codes]))
    return re.compile(choices, re.IGNORECASE) if choices else None
