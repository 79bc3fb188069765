"""The exception that a Python program died of, as a worker would describe it.

`own` holds the files and folders of the claim's package.
"""

import builtins
import os
import re
from pathlib import Path

from ledger.model.error_output import Traceback, tracebacks
from ledger.model.replies import Origin, Threw

_IMPORT_FAILURE = re.compile(r"^(ImportError|ModuleNotFoundError): (.*)\Z", re.MULTILINE)
_IMPORTED_FROM = re.compile(r" \((/.+)\)$")
_STANDARD_LIBRARY = re.compile(r"<frozen |.*/lib(64)?/python3[.\d]*t?/(?!(site|dist)-packages/)")


def crash(stderr: str, own: list[Path]) -> Threw | None:
    if not (raised := tracebacks(stderr)):
        return None
    file = _last_file(raised[-1])
    if is_own(file, own):
        return _described(raised[-1], "subject")
    return _described(raised[-1], "dependency" if "-packages/" in file else "script")


def import_failure(stderr: str) -> Threw | None:
    raised = tracebacks(stderr)
    if failed := _IMPORT_FAILURE.search(stderr.rstrip()):
        last = Traceback(failed[1], failed[2], raised[-1].frames if raised else [])
        return _described(last, "import")
    for traceback in raised:
        if _passes_through_an_import(traceback):
            return _described(traceback, "import")
    return None


def is_own(file: str, own: list[Path]) -> bool:
    """A module may be named without its suffix."""
    if not os.path.isabs(file):
        return False
    path, roots = Path(file).resolve(), [module.resolve() for module in own]
    return any(path.is_relative_to(root) or path == root.with_suffix("") for root in roots)


def _described(traceback: Traceback, origin: Origin) -> Threw:
    known = getattr(builtins, traceback.exception, None)
    classes = [traceback.exception, "builtins.Exception", "builtins.BaseException"]
    if isinstance(known, type):
        classes = [f"builtins.{cls.__name__}" for cls in known.__mro__[:-1]]
    files = [_last_file(traceback), *_IMPORTED_FROM.findall(traceback.message)]
    return Threw(classes, traceback.message, origin, files_at_fault=files)


def _last_file(traceback: Traceback) -> str:
    """The standard library raises on behalf of whoever called it."""
    files = [file for file, _ in traceback.frames if not _STANDARD_LIBRARY.match(file)]
    return files[-1] if files else ""


def _passes_through_an_import(traceback: Traceback) -> bool:
    """The program itself is one module being run; any other is being imported."""
    modules = [file for file, function in traceback.frames if function == "<module>"]
    return len(modules) > 1 or any(file.endswith("/__init__.py") for file in modules)
