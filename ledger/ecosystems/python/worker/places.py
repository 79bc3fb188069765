"""Where the vendor's words stand in the installed source. Nothing is parsed, as that is slow."""

from __future__ import annotations

import functools
import inspect
import linecache
import re
import sys
from typing import Any

_QUOTED = re.compile(r"""["'](\w+)["']""")
# From a definition's first decorator to its docstring.
_MOST_LINES = 200


@functools.lru_cache(maxsize=64)
def source_of(file: str) -> str:
    return "".join(linecache.getlines(file)) if file.endswith(".py") else ""


def installed_path(file: str) -> str | None:
    """From the top of site-packages."""
    roots = [root for root in sys.path if root and file.startswith(f"{root}/")]
    return file[len(max(roots, key=len)) + 1 :] if roots else None


def export_lines(file: str, names: list[str]) -> dict[str, int]:
    """A name that `__all__` does not spell out gets the line of `__all__` itself."""
    lines = linecache.getlines(file) if names and file.endswith(".py") else []
    start = next((n for n, line in enumerate(lines) if line.lstrip().startswith("__all__")), 0)
    quoted: dict[str, int] = {}
    for number, line in enumerate(lines[start:], start + 1):
        for name in _QUOTED.findall(line):
            quoted.setdefault(name, number)
    return {name: quoted.get(name, start + 1) for name in names}


def docstring_place(found: Any, docstring: str) -> dict[str, Any]:
    """Where it begins or, if the source does not have it line for line, the definition does."""
    file, start = _definition(found)
    if not start:
        return {"file": installed_path(file)}
    lines, own = linecache.getlines(file), docstring.rstrip().split("\n")
    for number in range(start - 1, min(start + _MOST_LINES, len(lines) - len(own) + 1)):
        if own[0].strip() in lines[number] and all(map(_holds, lines[number:], own)):
            return {"file": installed_path(file), "line": number + 1, "is_verbatim": True}
    return {"file": installed_path(file), "line": start}


def _holds(line: str, words: str) -> bool:
    """An escape reads differently in the source."""
    return words.strip() in line or "\\" in line


def _definition(found: Any) -> tuple[str, int | None]:
    if inspect.ismodule(found):
        file = vars(found).get("__file__") or ""
        return file, 1 if source_of(file) else None
    if not isinstance(found, type):
        function = getattr(found, "fget", None) or getattr(found, "func", found)
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code and installed_path(code.co_filename):
            return code.co_filename, code.co_firstlineno
    home = getattr(sys.modules.get(found.__module__), "__file__", None) or ""
    # Some packages rewrite `__module__`, but a method still knows its file.
    methods = filter(inspect.isfunction, getattr(found, "__dict__", {}).values())
    for file in (home, *(method.__code__.co_filename for method in methods)):
        source = source_of(file)
        for start in (f"\nclass {found.__name__}", f"    class {found.__name__}"):
            if match := re.search(rf"{re.escape(start)}\b", f"\n{source}"):
                return file, source.count("\n", 0, match.end() - 1) + 1
    return home, None
