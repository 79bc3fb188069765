"""The exception that a Node program died of."""

import re
from pathlib import Path
from urllib.parse import unquote

from ledger.judge.obstacles import tells_of
from ledger.model.error_output import complaint
from ledger.model.obstacles import Obstacle
from ledger.model.replies import Origin, Threw

_UNCAUGHT = re.compile(r"^Node\.js v\d\S*\s*\Z", re.MULTILINE)
_ERROR = re.compile(r"^(\w*(?:Error|Exception))\b[^:\n]*: (.*)", re.MULTILINE)
_FRAME = re.compile(r"^ +at (?:.*?[ (])??(?:file://)?(/.*?):\d+:\d+", re.MULTILINE)


def crash(stderr: str, own: list[Path]) -> Threw | None:
    """As a worker would describe it. `own` holds the package's folders."""
    if tells_of(stderr, Obstacle.MODULE):
        return _threw("Error", complaint(stderr).removeprefix("Error: "), "import")
    if not _UNCAUGHT.search(stderr):
        return None
    frame, error = _FRAME.search(stderr), _ERROR.search(stderr)
    file = unquote(frame[1]) if frame else ""
    name, message = error.groups() if error else ("Error", "")
    if any(_is_within(file, folder) for folder in own):
        return _threw(name, message, "subject")
    # A line of the user's own, as in `node -e`, fails by throwing.
    if "/node_modules/" not in file and name != "SyntaxError":
        return _threw(name, message, "script")
    return _threw(name, message, "dependency" if file else "import")


def _is_within(file: str, folder: Path) -> bool:
    inside = file.removeprefix(f"{folder.resolve()}/")
    return inside != file and "node_modules/" not in inside


def _threw(name: str, message: str, origin: Origin) -> Threw:
    return Threw([name, "javascript.Error"], message, origin)
