"""Follows a dotted name one step at a time, and tells "absent" from "could not look"."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import inspect
import os
import re
import sys
import types
from typing import Any

from .blame import chain, raised_by_import
from .jsonify import declared_fields

MISSING: Any = object()
_REMOVED = re.compile(r"\b(been|was) (re)?moved\b")
_PLAIN_MEMBERS = (
    types.FunctionType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    staticmethod,
    classmethod,
    property,
)


class NotThere(Exception):
    """The name leads nowhere. `reply` says how sure that is."""

    def __init__(self, status: str, **facts: Any) -> None:
        self.reply = {"status": status, **facts}


def peek(holder: Any, parts: list[str], depth: int) -> Any:
    """The next step, if taking it runs no vendor code. Otherwise MISSING."""
    name = parts[depth]
    if type(holder) is types.ModuleType:
        found = vars(holder).get(name, MISSING)
        return MISSING if _may_hide_module(holder, found, parts, depth) else found
    if isinstance(holder, type):
        member = inspect.getattr_static(holder, name, MISSING)
        if type(member) in _PLAIN_MEMBERS or not hasattr(type(member), "__get__"):
            return MISSING if member is MISSING else getattr(holder, name, MISSING)
    return MISSING


def step(holder: Any, parts: list[str], depth: int) -> Any:
    """The next step, importing a module if that is what it takes."""
    name, path = parts[depth], ".".join(parts[: depth + 1])
    if depth == 0:
        if name not in sys.modules and importlib.util.find_spec(name) is None:
            raise NotThere("no-module", name=name)
        return importlib.import_module(name)
    failure = None
    try:
        found = getattr(holder, name)
    except AttributeError as error:
        found, failure = MISSING, error
    except ImportError as error:
        # A lazy package may try every unknown name as a submodule, or say that a name is gone.
        gone = not error.name and chain(error) == [error] and _REMOVED.search(str(error))
        if error.name != path and (not gone or raised_by_import(error)):
            raise
        found = MISSING
    if isinstance(holder, types.ModuleType) and (
        found is MISSING or _may_hide_module(holder, found, parts, depth)
    ):
        module = f"{holder.__name__}.{name}"
        if _is_module(module, holder):
            return importlib.import_module(module)
    if found is not MISSING:
        return found
    if failure and _hides_breakage(failure, path):
        raise failure
    raise _absence(holder, name, ".".join(parts[:depth]))


def resolve(name: str) -> Any:
    parts, found = name.split("."), None
    for depth in range(len(parts)):
        found = step(found, parts, depth)
    return found


def _is_module(name: str, parent: types.ModuleType) -> bool:
    if name in sys.modules:
        return True
    return hasattr(parent, "__path__") and importlib.util.find_spec(name) is not None


def _may_hide_module(holder: Any, found: Any, parts: list[str], depth: int) -> bool:
    """`from .thing import thing` hides the module, whose other names can still be imported."""
    if found is MISSING or isinstance(found, types.ModuleType) or depth + 1 == len(parts):
        return False
    if inspect.getattr_static(found, parts[depth + 1], MISSING) is not MISSING:
        return False
    return "__path__" in vars(holder)


def _hides_breakage(error: AttributeError, path: str) -> bool:
    return any(
        raised_by_import(link) or (isinstance(link, ImportError) and link.name != path)
        for link in chain(error)
    )


def _absence(holder: Any, name: str, path: str) -> NotThere:
    doubt = None
    if isinstance(holder, type):
        doubt = instance_hint(holder, name)
    elif isinstance(holder, types.ModuleType):
        doubt = _module_hint(holder, name)
    elif hasattr(type(holder), "__get__") and not inspect.isroutine(holder):
        doubt = f"{path} has a value only on instances"
    elif inspect.getattr_static(holder, name, MISSING) is not MISSING:
        doubt = "it is defined, but reading it raised AttributeError"
    if doubt:
        return NotThere("undecided", reason=f"{path} has no attribute {name} here, but {doubt}")
    import difflib

    names = {other.lower(): other for other in dir(holder) if not other.startswith("__")}
    if isinstance(holder, types.ModuleType) and hasattr(holder, "__path__"):
        import pkgutil

        names.update((m.name.lower(), m.name) for m in pkgutil.iter_modules(holder.__path__))
    similar = [names[close] for close in difflib.get_close_matches(name.lower(), names, 3, 0.75)]
    return NotThere("absent", holder=path, name=name, similar=similar)


def instance_hint(cls: type, name: str) -> str | None:
    """Why instances may have a member that their class lacks."""
    if name in (declared_fields(cls) or ()):
        return "it is a declared field; use a `field` probe"
    advice = "; use a `script` probe on an instance"
    for base in cls.__mro__[:-1]:
        if name in vars(base):
            return "it is defined for instances only" + advice
        if name in annotated(base):
            return "the class annotates it" + advice
    for base in cls.__mro__[:-1]:
        if _sets_on_instances(base, name):
            return "the class sets it on its instances" + advice
        # Pydantic's own hook serves only private attributes and extras.
        if "__getattr__" in vars(base) and not base.__module__.startswith("pydantic."):
            return "instances answer through __getattr__" + advice
    return None


def annotated(cls: type) -> list[str]:
    try:
        return list(getattr(cls, "__annotations__", ()))
    except Exception:
        if sys.version_info < (3, 14):
            raise
        # Python 3.14 evaluates annotations on demand, and they may name what is not imported.
        library = importlib.import_module("annotationlib")
        return list(library.get_annotations(cls, format=library.Format.STRING))


def _sets_on_instances(cls: type, name: str) -> bool:
    import dis

    for member in vars(cls).values():
        if isinstance(member, (staticmethod, classmethod)):
            member = member.__func__
        elif isinstance(member, property):
            member = member.fset or member.fget
        if "cython_function" in type(member).__name__ and _compiled_may_set(cls, name):
            return True
        if not isinstance(member, types.FunctionType):
            continue
        codes = [getattr(inspect.unwrap(member), "__code__", member.__code__)]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
            if name in code.co_consts and {"setattr", "__setattr__", "__dict__"} & {*code.co_names}:
                return True
            if name in code.co_names and any(
                op.opname == "STORE_ATTR" and op.argval == name for op in dis.get_instructions(code)
            ):
                return True
    return False


def _compiled_may_set(cls: type, name: str) -> bool:
    """Cython leaves no bytecode to read, but often ships its source beside the extension."""
    folder, file = os.path.split(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")
    try:
        with open(os.path.join(folder, file.partition(".")[0] + ".py"), encoding="utf-8") as source:
            return bool(re.search(rf"self\.{name}\b[^=\n(]*=(?!=)", source.read()))
    except (OSError, ValueError):
        return bool(cls.__dictoffset__)


def _module_hint(module: types.ModuleType, name: str) -> str | None:
    """Why the module may have the name elsewhere, or later."""
    if hasattr(module, "__path__") and getattr(module, "__file__", None) is None:
        return "it is a namespace package, so another distribution may supply that"
    try:
        source = inspect.getsource(module)
    except (OSError, TypeError):
        return None
    tree = ast.parse(source if name in source else "")
    for block in tree.body:
        suppressed = isinstance(block, ast.With) and "suppress" in ast.dump(block.items[0])
        if suppressed or isinstance(block, ast.Try):
            for node in ast.walk(block):
                if isinstance(node, ast.alias) and (node.asname or node.name) == name:
                    return "the module imports it only when it can, so an extra may be missing"
    if any(isinstance(node, ast.Global) and name in node.names for node in ast.walk(tree)):
        return "one of the module's functions sets it"
    return None
