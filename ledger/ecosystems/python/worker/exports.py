"""What a module promises by being there: that it imports, and has each name in its `__all__`."""

from __future__ import annotations

import glob
import importlib
import os
import re
import sys
import traceback
from types import ModuleType
from typing import Any

from .absence import NotThere, absence_of
from .blame import chain
from .conditional import hint_for_module
from .names import is_module
from .places import source_of

_NO_NAME = re.compile(r"cannot import name '(\w+)'")
# With these, a package can have modules that are not in its folder.
_MODULES_FROM_ELSEWHERE = re.compile(r"__path__|declare_namespace|meta_path|sys\.modules")
_UNSPELLED_NAMES = r"import\s*\*|\b(globals|locals|vars|exec|setattr|__getattr__)\("


def listed_in(module: ModuleType) -> list[str]:
    names = vars(module).get("__all__")
    if not isinstance(names, (list, tuple)):
        return []
    return [name for name in names if isinstance(name, str) and name.isidentifier()]


def is_loaded(question: dict[str, Any]) -> bool:
    """Whether `module` can answer without running the vendor's code."""
    imported, name = sys.modules.get(question["target"]), question["exports"]
    return imported is not None and (not name or name in vars(imported))


def module(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    target, name = question["target"], question["exports"]
    # The attribute `a.b` need not be the module `a.b`.
    try:
        imported = importlib.import_module(target)
    except Exception as error:
        is_missing = isinstance(error, ModuleNotFoundError) and error.name == target
        if is_missing and not name and _is_left_out(target, error):
            return {"is_only_an_attribute": True}
        reason = f"{target} is there, but importing it as a module raised {type(error).__name__}"
        raise NotThere("undecided", reason=reason) from None
    if not name:
        return {}
    if name not in listed_in(imported):
        raise NotThere("undecided", reason=f"{target}.__all__ does not list {name}")
    # `import *` imports the submodules that are listed.
    if name in vars(imported) or ("__path__" in vars(imported) and is_module(f"{target}.{name}")):
        return {}
    try:
        getattr(imported, name)
    except Exception:
        raise _absence(imported, name, target) from None
    return {}


def _absence(holder: ModuleType, name: str, path: str) -> NotThere:
    """Certain only if no Python, platform, dependency or type checker would find the name."""
    if doubt := hint_for_module(holder, name, anywhere=True):
        return NotThere("undecided", reason=f"{path} has no attribute {name} here, but {doubt}")
    return absence_of(holder, name, path)


def lacking_part(error: BaseException) -> str | None:
    """The module or name that a package tried to import from itself, and certainly lacks."""
    # Code that caught one error and raised another knows that the part may be missing.
    if not isinstance(error, ImportError) or not error.name or len(chain(error)) > 1:
        return None
    importer = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1].f_globals
    if str(importer.get("__name__")).partition(".")[0] != error.name.partition(".")[0]:
        return None
    if isinstance(error, ModuleNotFoundError):
        return error.name if _is_left_out(error.name, error) else None
    if not (wanted := _NO_NAME.match(str(error))):
        return None
    part = f"{error.name}.{wanted[1]}"
    if (holder := sys.modules.get(error.name)) is None:
        # It was still being imported. If it may bind the name later, the imports are circular.
        source = source_of(error.path or "")
        may_bind = not source or re.search(rf"\b{wanted[1]}\b|{_UNSPELLED_NAMES}", source)
        is_absent = importer["__name__"] == error.name or not may_bind
    else:
        is_absent = _absence(holder, wanted[1], error.name).reply["status"] == "absent"
    is_in_package = str(error.path).endswith("__init__.py")
    return part if is_absent and (not is_in_package or _is_left_out(part, error)) else None


def _is_left_out(name: str, error: BaseException) -> bool:
    """Whether the folder of its package is the only place for it, and has no trace of it."""
    package, _, last = name.rpartition(".")
    # A package that failed to import is gone from `sys.modules`.
    scopes = [frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__)]
    scopes.append(getattr(sys.modules.get(package), "__dict__", {}))
    file = next((s.get("__file__") for s in scopes if s.get("__name__") == package), None)
    if not file or os.path.basename(file) != "__init__.py":
        return False
    if _MODULES_FROM_ELSEWHERE.search(source_of(file)):
        return False
    # A stub, a C source or an extension for another Python shows that it is made by a build.
    stem = glob.escape(os.path.join(os.path.dirname(file), last))
    return not (glob.glob(stem) or glob.glob(f"{stem}.*"))
