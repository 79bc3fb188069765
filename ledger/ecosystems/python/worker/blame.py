"""Describes an exception, and works out whose it is.

Only an exception of the subject's own can refute a claim. Whether the machine caused it is for the
tool to say, from the facts in `failures`.
"""

from __future__ import annotations

import dis
import functools
import gc
import os
import re
import sys
import traceback
import types
from collections.abc import Sequence
from typing import Any

from .resources import facts_of, shortages_now

# Far more than the tool keeps: only it can cut without cutting through a secret.
_LONGEST_MESSAGE = 64_000
_WORKER = os.path.dirname(__file__)
_STARTED_IN = os.path.join(os.getcwd(), "")
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_FOREIGN = ("import", "dependency", "script")
_BAD_ARGUMENTS = re.compile(r"([\w.<>]+)\(\) (?:got |missing \d|takes )")
_NO_ATTRIBUTE = re.compile(r"module '([\w.]+)' has no attribute")


def describe(
    error: BaseException, own: list[str], loading: bool, names: Sequence[str] = ()
) -> dict[str, Any]:
    """`own` holds the files and folders that make up the subject; `names`, classes to try."""
    failures = [
        {"classes": _classes(link), **facts_of(link, _message(link))} for link in chain(error)
    ]
    origins = [_origin(link, own) for link in chain(error)]
    foreign = [origin for origin in _FOREIGN if origin in origins]
    frames = traceback.extract_tb(error.__traceback__)
    shown = [f for f in frames if not f.filename.startswith((_WORKER, "<frozen"))][-8:]
    return {
        "status": "raised",
        **identify(error, names),
        "origin": foreign[0] if foreign else "subject",
        "failures": failures + shortages_now(),
        # Only the tool can tell whether these are absent, or merely hidden by the sandbox.
        "missing_files": [
            _as_named(link.filename)
            for link in chain(error)
            if isinstance(link, FileNotFoundError) and link.filename
        ],
        "files_at_fault": [path for link in chain(error) for path in _files_at_fault(link)],
        "loading": loading,
        "traceback": [f"{_short(f.filename)}:{f.lineno} in {f.name}" for f in shown],
    }


def identify(error: BaseException, names: Sequence[str]) -> dict[str, Any]:
    """What matchers need to know of an exception or a warning."""
    message = _message(error)
    is_cut = len(message) > _LONGEST_MESSAGE
    return {
        "classes": _classes(error),
        "known_as": [name for name in names if isinstance(error, _class_named(name))],
        "message": message[:_LONGEST_MESSAGE] + "…" if is_cut else message,
        "is_cut": is_cut,
    }


def _classes(error: BaseException) -> list[str]:
    return [f"{cls.__module__}.{cls.__qualname__}" for cls in type(error).__mro__[:-1]]


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _class_named(name: str) -> Any:
    """A class may be re-exported from another package, or be an alias, as IOError is."""
    first, *rest = (name if "." in name else f"builtins.{name}").split(".")
    try:
        found = functools.reduce(getattr, rest, sys.modules[first])
    except Exception:
        return ()
    return found if isinstance(found, type) else ()


def chain(error: BaseException) -> list[BaseException]:
    """The exception and all that led to it, also where `from None` hides that."""
    links = [error]
    for link in links:
        grouped = getattr(link, "exceptions", ()) if "Group" in type(link).__name__ else ()
        for cause in (link.__cause__, link.__context__, *grouped):
            if isinstance(cause, BaseException) and all(cause is not seen for seen in links):
                links.append(cause)
    return links


def raised_by_import(error: BaseException) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return any(
        frame.f_code.co_name == "<module>"
        and "__file__" in frame.f_globals
        and not _is_script(frame.f_code.co_filename)
        for frame in frames
    )


def _is_script(path: str) -> bool:
    script = getattr(sys.modules.get("_probe"), "__file__", None)
    return os.path.join(_STARTED_IN, path) == script


def _files_at_fault(error: BaseException) -> list[str]:
    """Where it was raised, and the files of what it is about. The tool knows whose they are."""
    ran = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    files: list[str | None] = [*[path for path in ran if _owner(path, [])][-1:]]
    if isinstance(error, SyntaxError) and _owner(error.filename, []):
        files = [error.filename]
    if isinstance(error, ImportError):
        files.append(error.path or _file_of(str(error.name).split(".")[0]))
    files += [_file_of(type(error).__module__), _holder_file(error), *_refusing_files(error)]
    return [path for path in files if path and _owner(path, [])]


def _as_named(filename: Any) -> str:
    path = os.fsdecode(filename) if isinstance(filename, bytes) else str(filename)
    return path[len(_STARTED_IN) :] if path.startswith(_STARTED_IN) else path


def _short(path: str) -> str:
    return path.split("-packages/")[-1].replace(_STANDARD_LIBRARY + "/", "")


def _owner(path: str | None, own: list[str]) -> str | None:
    """None for code that is nobody's: the standard library, generated code and the worker."""
    if path is None or path.startswith(("<", _WORKER)):
        return None
    if _is_script(path):
        return "script"
    if any(path == root or path.startswith((root + "/", root + ".")) for root in own):
        return "subject"
    if path.startswith(_STANDARD_LIBRARY) and "-packages/" not in path:
        return None
    # Cython frames carry a relative path from the machine that built them.
    if not os.path.isabs(path) and {os.path.basename(r) for r in own} & set(path.split("/")):
        return "subject"
    return "dependency"


def _file_of(module: object) -> str | None:
    return getattr(sys.modules.get(str(module)), "__file__", None)


def _origin(error: BaseException, own: list[str]) -> str:
    steps = []
    step = error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    if isinstance(error, ImportError) or raised_by_import(error):
        return "import"
    owned = [(_owner(step.tb_frame.f_code.co_filename, own), step) for step in steps]
    owned = [(owner, step) for owner, step in owned if owner]
    if not owned:
        return "subject"
    owner, step = owned[-1]
    if step.tb_next or dis.opname[step.tb_frame.f_code.co_code[step.tb_lasti]] != "RAISE_VARARGS":
        owner = _implied_owner(error, own) or owner
    return str(owner)


def _implied_owner(error: BaseException, own: list[str]) -> str | None:
    """Whose object it was, where the interpreter raised in the frame that merely used it."""
    if _owner(_holder_file(error), own) == "dependency":
        return "dependency"
    owners = {_owner(path, own) for path in _refusing_files(error)} - {None}
    if len(owners) == 1:
        return owners.pop()
    return "dependency" if _owner(_file_of(type(error).__module__), own) == "dependency" else None


def _holder_file(error: BaseException) -> str | None:
    """The file of the module or class that lacks an attribute."""
    if not isinstance(error, AttributeError):
        return None
    named = _NO_ATTRIBUTE.match(str(error))
    holder = getattr(error, "obj", None)
    cls = holder if isinstance(holder, type) else type(holder)
    return _file_of(named[1] if named else cls.__module__)


def _refusing_files(error: BaseException) -> list[str]:
    """The files of the functions that may have refused their arguments."""
    refusal = _BAD_ARGUMENTS.match(str(error)) if isinstance(error, TypeError) else None
    if not refusal:
        return []
    return [
        function.__code__.co_filename
        for function in gc.get_objects()
        if type(function) is types.FunctionType
        and refusal[1] in (function.__qualname__, function.__name__)
    ]
