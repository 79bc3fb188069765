"""A Node program that died of something other than the package's own doing."""

import re
from pathlib import Path
from urllib.parse import unquote

from ledger.model.replies import Origin, Threw

_SANDBOX = re.compile(r".*\b(EROFS|EACCES|ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b.*")
_NOT_LOADED = re.compile(r"Cannot find (module|package) .*|.*\bERR_(DLOPEN|REQUIRE|PACKAGE)_.*")
_UNCAUGHT = re.compile(r"^Node\.js v\d\S*\s*\Z", re.MULTILINE)
_ERROR = re.compile(r"^(\w*(?:Error|Exception))\b[^:\n]*: (.*)", re.MULTILINE)
_FRAME = re.compile(r"^ +at (?:.*?[ (])??(?:file://)?(/.*?):\d+:\d+", re.MULTILINE)


def crash(stderr: str, own: list[Path]) -> Threw | None:
    """As a worker would describe it. `own` holds the package's folders."""
    if refused := _SANDBOX.search(stderr):
        return _threw("Error", refused[0].removeprefix("Error: "), "sandbox")
    if missing := _NOT_LOADED.search(stderr):
        return _threw("Error", missing[0], "import")
    if not _UNCAUGHT.search(stderr):
        return None
    frame, error = _FRAME.search(stderr), _ERROR.search(stderr)
    file = unquote(frame[1]) if frame else ""
    if any(_is_within(file, folder) for folder in own):
        return None
    # A line of the user's own, as in `node -e`, fails by throwing.
    if "/node_modules/" not in file and not (error and error[1] == "SyntaxError"):
        return None
    name, message = error.groups() if error else ("Error", "")
    return _threw(name, message, "dependency" if file else "import")


def _is_within(file: str, folder: Path) -> bool:
    inside = file.removeprefix(f"{folder.resolve()}/")
    return inside != file and "node_modules/" not in inside


def _threw(name: str, message: str, origin: Origin) -> Threw:
    return Threw([name, "javascript.Error"], message, origin)
