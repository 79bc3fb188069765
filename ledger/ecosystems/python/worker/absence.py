"""How sure it is that a name which could not be read is really not there."""

from __future__ import annotations

import inspect
import os
import re
import sys
import types
from typing import Any, Iterator

from .conditional import hint_for_class, hint_for_module
from .fields import annotated, declared_fields

MISSING: Any = object()
_ANY_NAME = "instances answer through __getattr__"
_SETS, _MAY_SET = "the class sets it on its instances", "the class may set it on its instances"
# What a table of an instance's members tends to be called.
_OF_MEMBERS = re.compile("field|attr|prop|member|default|option|param|key|column", re.IGNORECASE)
# What Python has taken from its own classes since 3.8, and so from all that inherit from them.
_REMOVED_FROM_PYTHON = {
    "unittest.case.TestCase": "assert_ assertEquals assertNotEquals assertAlmostEquals "
    "assertNotAlmostEquals assertRegexpMatches assertNotRegexpMatches assertRaisesRegexp "
    "assertDictContainsSubset failIf failUnless failIfEqual failUnlessEqual failIfAlmostEqual "
    "failUnlessAlmostEqual failUnlessRaises",
    "configparser.RawConfigParser": "readfp",
    "html.parser.HTMLParser": "unescape",
    "threading.Thread": "isAlive",
    "array.array": "tostring fromstring",
    "asyncio.tasks.Task": "all_tasks current_task",
    "_asyncio.Task": "all_tasks current_task",
    "pathlib.Path": "link_to",
    "xml.etree.ElementTree.Element": "getchildren getiterator",
    "xml.etree.ElementTree.ElementTree": "getiterator",
}


class NotThere(Exception):
    """The name leads nowhere. `reply` says how sure that is."""

    def __init__(self, status: str, **facts: Any) -> None:
        self.reply = {"status": status, **facts}


def type_name(found: Any) -> str:
    # `isinstance` would ask a lazy object for its class, and so wake it.
    return "class" if issubclass(type(found), type) else type(found).__name__


def absence_of(holder: Any, name: str, path: str) -> NotThere:
    def undecided(doubt: str, **facts: str | None) -> NotThere:
        reason = f"{path} has no attribute {name} here, but {doubt}"
        return NotThere("undecided", reason=reason, **facts)

    doubt, dotted = None, f"{path}.{name}"
    if isinstance(holder, type):
        if name in (declared_fields(holder) or ()):
            return undecided("it is a declared field", member=dotted, advice="use a `field` probe")
        if doubt := _instance_hint(holder, name):
            member = None if doubt in (_ANY_NAME, _MAY_SET) else dotted
            return undecided(doubt, member=member, advice="use a `script` probe on an instance")
        doubt = _removed_by_python(holder, name) or hint_for_class(holder, name)
    elif isinstance(holder, types.ModuleType):
        if hasattr(holder, "__path__") and getattr(holder, "__file__", None) is None:
            doubt = "it is a namespace package, so another distribution may supply that"
            return undecided(doubt, not_in_namespace=dotted)
        doubt = _module_hint(holder, name)
    elif hasattr(type(holder), "__get__") and not inspect.isroutine(holder):
        doubt = f"{path} has a value only on instances"
    elif inspect.getattr_static(holder, name, MISSING) is not MISSING:
        doubt = "it is defined, but reading it raised AttributeError"

    if doubt:
        return undecided(doubt)
    import difflib

    names = {other.lower(): other for other in dir(holder) if not other.startswith("__")}
    if isinstance(holder, types.ModuleType) and hasattr(holder, "__path__"):
        import pkgutil

        names.update((m.name.lower(), m.name) for m in pkgutil.iter_modules(holder.__path__))
    for base in holder.__mro__ if isinstance(holder, type) else ():
        if isinstance(init := vars(base).get("__init__"), types.FunctionType):
            names.update((n.lower(), n) for n, hint in _stores(init.__code__) if hint == _SETS)
    names = {key: other for key, other in names.items() if _could_replace(holder, other, name)}
    similar = [names[close] for close in difflib.get_close_matches(name.lower(), names, 3, 0.75)]
    holder_type = type_name(holder)
    if isinstance(holder, type) and any(
        any(_settings(subclass, name, set())) for subclass in subclasses(holder)
    ):
        holder_type = "base class"
    return NotThere("absent", holder=path, holder_type=holder_type, name=name, similar=similar)


def _could_replace(holder: Any, other: str, name: str) -> bool:
    """Not a private name for a public one, nor what a module only borrows from Python."""
    found = vars(holder).get(other) if type(holder) is types.ModuleType else None
    is_borrowed = is_pythons_own(found) and not is_pythons_own(holder)
    return not is_borrowed and (name.startswith("_") or not other.startswith("_"))


def is_pythons_own(found: Any) -> bool:
    """Whether it is a module, a class or a function of the standard library."""
    if type(found) is types.FunctionType or issubclass(type(found), type):
        found = sys.modules.get(found.__module__)
    file = vars(found).get("__file__") if type(found) is types.ModuleType else None
    return bool(file and file.startswith(os.path.dirname(os.__file__)) and "-packages" not in file)


def subclasses(cls: type) -> Iterator[type]:
    """Those that are loaded, at any depth."""
    subclass: type
    for subclass in type.__subclasses__(cls):
        yield subclass
        yield from subclasses(subclass)


def _removed_by_python(cls: type, name: str) -> str | None:
    for base in cls.__mro__:
        dotted = f"{base.__module__}.{base.__name__}"
        is_pythons_own = cls.__module__.partition(".")[0] == dotted.partition(".")[0]
        if name in _REMOVED_FROM_PYTHON.get(dotted, "").split() and not is_pythons_own:
            return f"it was Python that removed it, from {dotted}"
    return None


def _instance_hint(cls: type, name: str) -> str | None:
    """Why instances may have a member that their class lacks."""
    for base in cls.__mro__[:-1]:
        if name in vars(base):
            return "it is defined for instances only"
        if name in annotated(base):
            return "the class annotates it"
    tables = {table for base in cls.__mro__[:-1] for table in _tables_with(base, name)}
    hints: set[str] = set()
    for base in cls.__mro__[:-1]:
        hints.update(_settings(base, name, tables))
        # Pydantic's own hook serves only private attributes and extras.
        if "__getattr__" in vars(base) and not base.__module__.startswith("pydantic."):
            hints.add(_ANY_NAME)
    return next((hint for hint in (_SETS, _ANY_NAME, _MAY_SET) if hint in hints), None)


def _tables_with(cls: type, name: str) -> Iterator[str]:
    """The class's own collections, such as `_fields`, that hold the name."""
    for table, items in vars(cls).items():
        is_table = type(items) in (list, tuple, set, frozenset, dict)
        if is_table and any(type(item) is str and item == name for item in items):
            yield table


def _settings(cls: type, name: str, tables: set[str]) -> Iterator[str]:
    """`_SETS` or `_MAY_SET`, for each sign that the class's own methods set the name."""
    if any("cython_function" in type(member).__name__ for member in vars(cls).values()):
        yield from _compiled_settings(cls, name)
    for member in vars(cls).values():
        if isinstance(member, (staticmethod, classmethod)):
            member = member.__func__
        elif isinstance(member, property):
            member = member.fset or member.fget
        if not isinstance(member, types.FunctionType):
            continue
        codes = [getattr(inspect.unwrap(member), "__code__", member.__code__)]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
            sets_by_text = {"setattr", "__setattr__", "__dict__"} & {*code.co_names}
            is_listed = any(t in code.co_names or _OF_MEMBERS.search(t) for t in tables)
            if sets_by_text and (is_listed or name in code.co_consts):
                yield _SETS
            if name in code.co_names:
                yield from (hint for stored, hint in _stores(code) if stored == name)


def _stores(code: types.CodeType) -> Iterator[tuple[str, str]]:
    """Each attribute that it assigns. That of another object than `self` proves nothing."""
    import dis

    own = ("self", *code.co_varnames[:1])
    steps = [op for op in dis.get_instructions(code) if op.opname != "EXTENDED_ARG"]
    for load, store in zip(steps, steps[1:]):
        if store.opname == "STORE_ATTR":
            # Since Python 3.13, one instruction may load the value and then the object.
            holder = load.argval[-1] if type(load.argval) is tuple and load.argval else load.argval
            is_own = holder in own or "__new__" in code.co_names
            yield store.argval, _SETS if is_own else _MAY_SET


def _compiled_settings(cls: type, name: str) -> list[str]:
    """Cython leaves no bytecode to read, but often ships its source beside the extension."""
    folder, file = os.path.split(getattr(sys.modules.get(cls.__module__), "__file__", None) or "")
    try:
        with open(os.path.join(folder, file.partition(".")[0] + ".py"), encoding="utf-8") as source:
            text = source.read()
    except (OSError, ValueError):
        return [_MAY_SET] if cls.__dictoffset__ else []
    # As far as the next definition at the top of the module, whose attributes are its own.
    own = re.search(rf"(?ms)^class {cls.__name__}\b.*?(?=^class |^def |\Z)", text)
    return [_SETS] if re.search(rf"self\.{name}\b[^=\n(]*=(?!=)", own[0] if own else text) else []


def _module_hint(module: types.ModuleType, name: str) -> str | None:
    """Why the module may have the name elsewhere, or later."""
    if needed := _modules_missed(module, name):
        return f"reading it looks for {needed[0]}, which is not installed; an extra may be missing"
    return hint_for_module(module, name)


def _modules_missed(module: types.ModuleType, name: str) -> list[str]:
    """The packages that a module's `__getattr__` asks for in vain, when the name is read again."""
    missed: list[str] = []
    # The last finder hears only of what no other has found.
    last: Any = types.SimpleNamespace(find_spec=lambda wanted, *_, **__: missed.append(wanted))
    sys.meta_path.append(last)
    try:
        getattr(module, name, None)
    except ImportError:
        pass
    finally:
        sys.meta_path.remove(last)
    return [wanted for wanted in missed if "." not in wanted and wanted != name]
