"""Follows a dotted name one step at a time, and tells "absent" from "could not look".

`a.b.c` may be reached by attribute access, by `from a.b import c` or by `import a.b.c`. These part
ways where the attribute `a.b` is not the module `a.b`, so a name is absent only if all fail.
"""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import re
import sys
import types
from typing import Any, Iterator

from .absence import MISSING, NotThere, absence_of, type_name
from .blame import chain, raised_by_import

_REMOVED = re.compile(r"\b(been|was) (re)?moved\b")
_PLAIN_MEMBERS = (
    types.FunctionType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    staticmethod,
    classmethod,
    property,
)


def peek(holder: Any, name: str) -> Any:
    """The next step, if taking it runs no vendor code. Otherwise MISSING."""
    if type(holder) is types.ModuleType:
        return vars(holder).get(name, MISSING)
    if issubclass(type(holder), type):
        member = inspect.getattr_static(holder, name, MISSING)
        if type(member) in _PLAIN_MEMBERS or not hasattr(type(member), "__get__"):
            return MISSING if member is MISSING else getattr(holder, name, MISSING)
    return MISSING


def step(holder: Any, parts: list[str]) -> Any:
    """What `parts` names, given what all but its last part named. It imports what it must."""
    if len(parts) == 1:
        if parts[0] not in sys.modules and importlib.util.find_spec(parts[0]) is None:
            raise NotThere("no-module", name=parts[0])
        return importlib.import_module(parts[0])
    failures = []
    for candidate in _holders(holder, parts[:-1]):
        try:
            return _member(candidate, parts)
        except Exception as failure:
            failures.append(failure)
    least_certain = max(failures, key=_doubt)
    reply = least_certain.reply if isinstance(least_certain, NotThere) else {}
    if reply.get("status") == "absent" and reply["holder_type"] != "base class":
        reply["holder_type"] = type_name(holder)
    raise least_certain


def resolve(name: str) -> Any:
    parts, found = name.split("."), None
    for end in range(1, len(parts) + 1):
        found = step(found, parts[:end])
    for module, _ in namesakes(found, parts):
        raise ambiguity(name, module)
    return found


def namesakes(found: Any, parts: list[str]) -> Iterator[tuple[str, Any]]:
    """Other things that go by the same name, each with the hidden module that leads to it."""
    # After `from .thing import thing`, everybody means the function and not its module.
    longest = len(parts) if _is_a_module(found) else len(parts) - 1
    for end in range(2, longest + 1):
        path = ".".join(parts[:end])
        module = sys.modules.get(path)
        attribute = peek(sys.modules.get(".".join(parts[: end - 1])), parts[end - 1])
        if module is None or attribute is MISSING or attribute is module:
            continue
        for other in (attribute, module):
            for name in parts[end:]:
                other = peek(other, name)
            same = other is found or (inspect.ismethod(other) and other == found)
            if other is not MISSING and not same:
                yield path, other


def module_parts(parts: list[str]) -> int:
    """How many of them to write after `from`, once they have been followed."""
    for end in range(1, len(parts) - 1):
        module = sys.modules.get(".".join(parts[: end + 1]))
        if module is None:
            return end
        is_hidden = peek(sys.modules.get(".".join(parts[:end])), parts[end]) is not module
        if is_hidden and peek(module, parts[end + 1]) is MISSING:
            return end
    return len(parts) - 1


def ambiguity(name: str, module: str) -> NotThere:
    why = f"the attribute {module} is not the module {module}"
    advice = "a `script` probe can import the one that you mean"
    return NotThere(
        "undecided", reason=f"{name} names two different things, as {why}", advice=advice
    )


def _holders(first: Any, parts: list[str]) -> Iterator[Any]:
    """All that `parts` can name: each importable start of it, followed by attribute access."""
    yield first
    seen = [first]
    for end in range(1, len(parts) + 1):
        path = ".".join(parts[:end])
        if not is_module(path):
            continue
        holder = importlib.import_module(path)
        try:
            for further in range(end + 1, len(parts) + 1):
                holder = _member(holder, parts[:further])
        except NotThere:
            continue
        if not any(holder is other for other in seen):
            seen.append(holder)
            yield holder


def _member(holder: Any, parts: list[str]) -> Any:
    name, path = parts[-1], ".".join(parts)
    try:
        return getattr(holder, name)
    except Exception as error:
        failure = error
    # A module that is held under an alias keeps its submodules under its own name.
    own_path = f"{holder.__name__}.{name}" if _is_a_module(holder) else path
    for module in (own_path, path):
        if is_module(module):
            return importlib.import_module(module)
    if _means_absent(failure, (own_path, path)):
        absence = absence_of(holder, name, ".".join(parts[:-1]))
        if absence.reply["status"] == "absent" and _REMOVED.search(str(failure)):
            # The vendor's own words are worth more than a name that is spelt alike.
            absence.reply.update(said=str(failure).partition("\n")[0][:300], similar=[])
        raise absence
    if is_proxy(holder) and not _is_breakage(failure):
        reason = (
            f"{'.'.join(parts[:-1])} stands for an object that exists only in a running program: "
            f"reading {name} raised {type(failure).__name__}"
        )
        raise NotThere("undecided", reason=reason) from failure
    raise failure


def _is_a_module(found: Any) -> bool:
    # `isinstance` would ask a lazy object for its class, and so wake it.
    return issubclass(type(found), types.ModuleType)


def is_proxy(holder: Any) -> bool:
    is_object = not issubclass(type(holder), (type, types.ModuleType))
    return is_object and hasattr(type(holder), "__getattr__")


def _is_breakage(error: Exception) -> bool:
    broken = (ImportError, OSError, MemoryError)
    return any(isinstance(link, broken) or raised_by_import(link) for link in chain(error))


def is_module(name: str) -> bool:
    if name in sys.modules:
        return sys.modules[name] is not None
    parent = sys.modules.get(name.rpartition(".")[0])
    return hasattr(parent, "__path__") and importlib.util.find_spec(name) is not None


def _means_absent(error: Exception, paths: tuple[str, ...]) -> bool:
    """Whether reading an attribute failed for want of it, and not because something is broken."""
    if isinstance(error, AttributeError):
        return not any(
            raised_by_import(link) or (isinstance(link, ImportError) and link.name not in paths)
            for link in chain(error)
        )
    if not isinstance(error, ImportError):
        return False
    # A lazy package may try every unknown name as a submodule, or say that a name is gone.
    if error.name:
        return error.name in paths
    says_gone = chain(error) == [error] and _REMOVED.search(str(error))
    return bool(says_gone) and not raised_by_import(error)


def _doubt(failure: Exception) -> int:
    """Of several failed ways, the least certain speaks for all; then the one with suggestions."""
    if not isinstance(failure, NotThere):
        return 3
    if failure.reply["status"] != "absent":
        return 2
    return 1 if failure.reply["similar"] or "said" in failure.reply else 0
