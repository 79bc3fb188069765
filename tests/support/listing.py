"""Run in a vendor's environment: what plain Python says of its names. It uses none of our code.

`list` prints every [name, parameter] that it finds, and `lacking` those on stdin that are missing.
"""

import importlib
import inspect
import json
import pkgutil
import sys
from contextlib import suppress


def modules(top):
    package = importlib.import_module(top)
    yield top, package
    for found in pkgutil.walk_packages(getattr(package, "__path__", []), f"{top}."):
        if "__main__" not in found.name:
            with suppress(Exception):  # It needs another system, or an extra.
                yield found.name, importlib.import_module(found.name)


def facts(name, thing, module):
    yield name, None
    is_at_home = getattr(thing, "__module__", None) == module
    if is_at_home and inspect.isfunction(thing):
        yield from ((name, parameter) for parameter in inspect.signature(thing).parameters)
    if is_at_home and inspect.isclass(thing):
        for member, value in vars(thing).items():
            if not member.startswith("_") and inspect.isfunction(value):
                yield from facts(f"{name}.{member}", value, module)


def everything(tops):
    for top in tops:
        for path, module in modules(top):
            yield path, None
            for name, thing in list(vars(module).items()):
                if not name.startswith("_"):
                    yield from facts(f"{path}.{name}", thing, path)


def reached(name):
    """What each statement that a person could write for this name gives."""
    parts = name.split(".")
    for end in range(1, len(parts) + 1):
        module, rest = ".".join(parts[:end]), parts[end:]
        statements = [f"import {module}; it = {name}"]
        if rest:
            statements.append(f"from {module} import {rest[0]}; it = {'.'.join(rest)}")
        for statement in statements:
            with suppress(ImportError, AttributeError):
                exec(statement, scope := {})
                yield scope["it"]


def may_have(name, parameter):
    for thing in reached(name):
        if parameter is None:
            return True
        with suppress(TypeError, ValueError):
            declared = inspect.signature(thing).parameters
            # A wrapper's **kwargs may reach a function that declares it.
            if parameter in declared or any(p.kind is p.VAR_KEYWORD for p in declared.values()):
                return True
    return False


if __name__ == "__main__":
    task, *tops = sys.argv[1:]
    if task == "list":
        json.dump(sorted(set(everything(tops)), key=str), sys.stdout)
    else:
        json.dump([fact for fact in json.load(sys.stdin) if not may_have(*fact)], sys.stdout)
