"""Chooses one public path for each of a package's objects, and reads the vendor's docstring."""

from __future__ import annotations

import functools
import inspect
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any, Iterator, NamedTuple

from .public_modules import is_own, is_public, is_script

_CALLED_BY_USERS = ("__init__", "__new__", "__call__")
_LONGEST_DEFAULT = 40


class Name(NamedTuple):
    """One way to an object. Of two ways to the same object, the lesser `rank` is the better."""

    rank: tuple[bool, bool, int, bool, bool]
    target: str
    # The imported module that the way starts from.
    start: str
    found: Any
    what: str


class PublicNames:
    def __init__(self, roots: list[str]) -> None:
        self._roots = roots
        # By the identity of the object, which its Name keeps alive.
        self._best: dict[int, Name] = {}
        self._opened: set[int] = set()

    def add_module(self, path: str, module: ModuleType, start: str) -> None:
        self._offer(module, Name((False, False, 0, False, False), path, start, module, "module"))
        exported = _exports(module)
        for name in sorted({*filter(is_public, dir(module)), *exported}):
            # A lazy name or a proxy may raise anything, and then documents nothing.
            with suppress(Exception):
                self._add_global(f"{path}.{name}", module, name in exported, start)

    def unopened(self) -> list[Name]:
        """The classes and instances whose members have yet to be added."""
        holders = [
            name
            for key, name in self._best.items()
            if name.what in ("class", "instance") and key not in self._opened
        ]
        self._opened.update(self._best)
        return holders

    def add_members(self, holder: Name) -> None:
        is_class = holder.what == "class"
        cls = holder.found if is_class else type(holder.found)
        members = {
            name: (base, vars(base)[name]) for base in cls.__mro__[::-1] for name in vars(base)
        }
        for name, (base, member) in members.items():
            is_called = is_class and name in _CALLED_BY_USERS
            if (is_public(name) or is_called) and is_own(base.__module__, self._roots):
                with suppress(Exception):
                    self._add_member(holder, name, member, is_inherited=base is not cls)

    def chosen(self) -> list[Name]:
        named = (name for name in self._best.values() if name.what != "instance")
        return sorted(named, key=lambda name: name.target)

    def _add_global(self, target: str, module: ModuleType, is_exported: bool, start: str) -> None:
        path, _, name = target.rpartition(".")
        found = getattr(module, name)
        if isinstance(found, ModuleType):
            is_private = not all(map(is_public, found.__name__.split(".")))
            if is_private and self._is_api(found.__name__) and id(found) not in self._best:
                self.add_module(target, found, start)
            return
        what = _what_is(found)
        home = _home_of(type(found) if what == "instance" else found)
        if not self._is_api(home):
            return
        # A module holds all that it imports for its own use, and a package what it offers.
        is_meant = is_exported or f"{home}.".startswith(f"{path}.")
        is_alias = what != "instance" and name != getattr(found, "__name__", name)
        rank = (False, not is_meant, target.count("."), is_alias, home != path)
        self._offer(found, Name(rank, target, start, found, what))

    def _add_member(self, holder: Name, name: str, member: Any, is_inherited: bool) -> None:
        code = _code_of(member)
        if isinstance(member, (property, functools.cached_property)):
            if holder.what == "instance":
                return  # Its path leads to the value, and not to the docstring.
            what, found = "property", member
        else:
            found = getattr(holder.found, name)
            what = _what_is(found)
        is_slot = name in _CALLED_BY_USERS and not isinstance(code, FunctionType)
        if what == "instance" or is_slot or not self._is_api(_home_of(code)):
            return
        target = f"{holder.target}.{name}"
        is_alias = name != getattr(code, "__name__", name)
        rank = (True, is_inherited or holder.what == "instance", target.count("."), is_alias, False)
        what = "method" if what == "function" else what
        self._offer(code, Name(rank, target, holder.start, found, what))

    def _is_api(self, module: str) -> bool:
        return is_own(module, self._roots) and (module in self._roots or not is_script(module))

    def _offer(self, identity: Any, name: Name) -> None:
        key = id(identity.__func__ if inspect.ismethod(identity) else identity)
        if key not in self._best or name[:2] < self._best[key][:2]:
            self._best[key] = name


def _exports(module: ModuleType) -> set[str]:
    names = vars(module).get("__all__") or ()
    return {name for name in names if isinstance(name, str) and name.isidentifier()}


def _what_is(found: Any) -> str:
    if isinstance(found, type):
        return "class"
    if inspect.isroutine(found) or (callable(found) and hasattr(found, "__wrapped__")):
        return "function"
    return "instance"


def _code_of(member: Any) -> Any:
    if isinstance(member, (staticmethod, classmethod)):
        return member.__func__
    if isinstance(member, property):
        return member.fget
    if isinstance(member, functools.cached_property):
        return member.func
    return member


def _home_of(found: Any) -> str:
    """A method that is written in C knows only its class."""
    return str(getattr(getattr(found, "__objclass__", found), "__module__", ""))


def own_docstring(found: Any) -> str:
    """Neither one that it inherits, which was written about something else, nor a generated one."""
    if not isinstance(found, type):
        text = found.__doc__
    else:
        text = vars(found).get("__doc__")
        is_record = hasattr(found, "__dataclass_fields__") or hasattr(found, "_fields")
        if is_record and str(text).startswith(f"{found.__name__}(") and "\n" not in str(text):
            return ""
    return inspect.cleandoc(text) if isinstance(text, str) else ""


def shown_signature(signature: inspect.Signature) -> str:
    """Without the annotations, among which the names and defaults would be lost."""
    return str(inspect.Signature(list(_shown(signature)), __validate_parameters__=False))


def _shown(signature: inspect.Signature) -> Iterator[inspect.Parameter]:
    for parameter in signature.parameters.values():
        default = parameter.default
        if default is not parameter.empty:
            text = repr(default)
            if len(text) > _LONGEST_DEFAULT or " at 0x" in text:
                default = _Elided()
        yield parameter.replace(annotation=parameter.empty, default=default)


class _Elided:
    def __repr__(self) -> str:
        return "..."
