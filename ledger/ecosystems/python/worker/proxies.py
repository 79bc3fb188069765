"""Follows a name past what exists only in a running program, by the class that it will have."""

from __future__ import annotations

import ast
import inspect
import types
from typing import Any, NamedTuple

from . import django_setup
from .absence import MISSING, NotThere, absence_of, subclasses
from .annotations import class_of_member, class_of_variable
from .conditional import tree_mentioning
from .names import is_proxy, step


class Unmade(NamedTuple):
    """An object that a running program would have here. `cls` is None if nothing declares it."""

    cls: type | None


def look_up(holder: Any, parts: list[str]) -> Any:
    """As `step`, but what it gives may only be looked at, and never called."""
    if type(holder) is Unmade:
        return _member(holder.cls, parts)
    if django_setup.is_settings(holder) and parts[-1].isupper():
        if django_setup.has_default(parts[-1]):
            return Unmade(None)
        raise NotThere("undecided", reason=f"{'.'.join(parts)} is for a project to set")
    try:
        return step(holder, parts)
    except Exception as error:
        if django_setup.is_wanted_by(error):
            django_setup.set_up()
            return look_up(holder, parts)
        if not isinstance(error, NotThere):
            raise
        absence = error
    if type(holder) is types.ModuleType and (cls := _class_that_fills(holder, parts[-1])):
        return _member(cls, parts)
    if not is_proxy(holder):
        raise absence
    # A proxy that says "absent" has an object behind it, but maybe not the one that it will have.
    is_bound = absence.reply["status"] == "absent"
    if is_bound and holder.__class__ is not type(None) and not django_setup.is_set_up():
        raise absence
    return _member(class_of_variable(holder, parts[0]), parts)


def _member(cls: type | None, parts: list[str]) -> Any:
    name, path = parts[-1], ".".join(parts[:-1])
    if cls is None:
        reason = f"{path} stands for an object that exists only in a running program"
        raise NotThere("undecided", reason=reason)
    member = inspect.getattr_static(cls, name, MISSING)
    if isinstance(member, types.FunctionType):
        return types.MethodType(member, Unmade(cls))
    if isinstance(member, (classmethod, staticmethod, type)):
        return getattr(cls, name)
    if member is MISSING:
        absence = absence_of(cls, name, path)
        if not absence.reply.get("member"):
            raise _absence_behind_proxy(absence, cls, parts)
    return Unmade(class_of_member(cls, name))


def _absence_behind_proxy(absence: NotThere, cls: type, parts: list[str]) -> NotThere:
    if absence.reply["status"] != "absent":
        return absence
    may_be_other = absence.reply["holder_type"] == "base class" or inspect.isabstract(cls)
    if may_be_other or any(hasattr(subclass, parts[-1]) for subclass in subclasses(cls)):
        reason = f"{cls.__name__} has no attribute {parts[-1]}, but a subclass of it may"
        return NotThere("undecided", reason=f"{'.'.join(parts[:-1])}: {reason}")
    absence.reply["holder_type"] = "proxy"
    return absence


def _class_that_fills(module: types.ModuleType, name: str) -> type | None:
    """The class with this attribute to which the module hands itself: `Class.method(globals())`."""
    for statement in tree_mentioning(module, "globals()").body:
        call = getattr(statement, "value", None)
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            continue
        called = [getattr(arg.func, "id", "") for arg in call.args if isinstance(arg, ast.Call)]
        cls = vars(module).get(getattr(call.func.value, "id", ""))
        if "globals" not in called or not isinstance(cls, type) or name.startswith("_"):
            continue
        # Its methods would be there by now. Only an instance's data has to wait.
        if hasattr(cls, name) and not callable(getattr(cls, name)):
            return cls
    return None
