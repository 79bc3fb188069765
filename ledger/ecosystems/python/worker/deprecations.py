"""The words in which a vendor deprecates a name or a keyword, whatever else a call passes."""

from __future__ import annotations

import ast
import builtins
import inspect
import linecache
import re
import sys
import types
import warnings
from typing import Any, Iterator

from .absence import MISSING
from .bodies import always_run, call_in, definition_of, outer_names, value_of
from .signatures import receiver

_MOST_WRAPPERS = 20
_SAYS_SO = re.compile(r"(?i)deprecat")
_WARNS = re.compile(r"(?i)warn")
_WARNS_ON_IMPORT = re.compile(r"[\w.]*warn\w*\(")
_DIRECTIVE = re.compile(r"(?m)^( *)\.\. deprecated::(.*(?:\n+\1 +.*)*)")
_SECTION = re.compile(r"(?m)^(-{3,}|={3,})$")
_PARAMETER_ENTRY = re.compile(r":param (?:\S+ )?(\w+):|(\w+) :")
# A directive with these words may be about one way of using the thing.
_QUALIFIED = re.compile(
    r"(?i)\b(if|when|unless|passing|using|support|values?|default|behaviou?r)\b"
)
_OF_A_PART = re.compile(r"(?i)\b(parameter|argument|keyword|option|attribute|flag)s?\b")
_SUBJECT = re.compile(r"\s*\S+\s+(?:The )?(?::\w+:)?[`'\"*]+~?([^`'\"*(]+)")


def of_name(found: Any, holder: Any, target: str) -> str | None:
    """None unless every use of the name is deprecated."""
    words = next(filter(None, _statements_about(found, holder, target)), None)
    return " ".join(words.split()) if words else None


def _statements_about(found: Any, holder: Any, target: str) -> Iterator[str | None]:
    parts = target.split(".")
    yield _on_access(holder, parts[-1])
    layers = list(_layers(found))
    for layer in layers:
        mark = _own(layer, "__deprecated__")
        yield mark if type(mark) is str else None
    for function in filter(_may_warn, layers):
        if definition := definition_of(function):
            yield _warning_in(definition.body, outer_names(function))
    for end in range(len(parts), 0, -1):
        yield _on_import(sys.modules.get(".".join(parts[:end])))
    docstring = _docstring(layers[0])
    for directive in _DIRECTIVE.finditer(_SECTION.split(docstring)[0]):
        if not directive[1] and _is_about(directive[2], parts[-1]):
            yield None if _OF_A_PART.search(directive[2]) else _worded(directive[2])


def of_keywords(found: Any) -> dict[str, str]:
    """By keyword, for those that are deprecated whatever their value."""
    words = dict(_documented_keywords(_docstring(found)))
    for function in filter(_may_warn, _layers(receiver(found))):
        if definition := definition_of(function):
            words.update(_tested_keywords(definition, outer_names(function)))
    return {keyword: " ".join(text.split()) for keyword, text in words.items()}


def _layers(found: Any) -> Iterator[Any]:
    """The thing, a class's own constructor, and what decorators have wrapped."""
    if type(found) is types.MethodType:
        found = found.__func__
    elif issubclass(type(found), property):
        found = found.fget
    elif issubclass(type(found), type):
        yield found
        found = vars(found).get("__init__")
    for _ in range(_MOST_WRAPPERS):
        yield found
        found = _own(found, "__wrapped__")
        if found is None:
            return


def _own(thing: Any, name: str) -> Any:
    """Neither inherited, nor made up by a proxy."""
    if issubclass(type(thing), type):
        return vars(thing).get(name)
    try:
        return object.__getattribute__(thing, "__dict__").get(name)
    except (AttributeError, TypeError):
        return None


def _may_warn(function: Any) -> bool:
    """Spares reading the source of most functions."""
    if type(function) is not types.FunctionType:
        return False
    return any(map(_WARNS.search, (*function.__code__.co_names, *function.__code__.co_varnames)))


def _on_access(holder: Any, name: str) -> str | None:
    """Reads the name again, so that what its first reading imported is not blamed on it."""
    if holder is MISSING:
        return None
    with warnings.catch_warnings(record=True) as issued:
        warnings.simplefilter("always")
        getattr(holder, name, None)
    said = (str(w.message) for w in issued if _deprecates(w.category, str(w.message)))
    return next(said, None)


def _on_import(module: Any) -> str | None:
    """From the source, as some earlier import may have had the warning."""
    lines = linecache.getlines(_own(module, "__file__") or "")
    if not any(map(_WARNS_ON_IMPORT.match, lines)):
        return None
    return _warning_in(ast.parse("".join(lines)).body, vars(module), returns=False)


def _deprecates(category: Any, message: str) -> bool:
    bases = category.__mro__ if issubclass(type(category), type) else ()
    return any(map(_SAYS_SO.search, (message, *(base.__name__ for base in bases))))


def _warning_in(body: list[ast.stmt], names: dict[str, Any], returns: bool = True) -> str | None:
    """The deprecation that these statements always issue."""
    names = {**vars(builtins), **names}
    for statement in always_run(body) if returns else body:
        call = call_in(statement)
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            names[statement.targets[0].id] = _text(statement.value, names)
        if not call or not call.args:
            continue
        message, category = call.args[0], None
        if isinstance(message, ast.Call) and message.args and not _is_formatting(message):
            category = value_of(message.func, names)
            message = message.args[0]
        for node in (*call.args[1:2], *(k.value for k in call.keywords if k.arg == "category")):
            category = value_of(node, names)
        callee = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
        text = _text(message, names)
        if callee == "warn" and _deprecates(category, text):
            return text if text != "…" else "It warns that it is deprecated."
        # A vendor's own helper, such as `warn_deprecated`, which may also be one that only checks.
        if _WARNS.search(callee) and _SAYS_SO.search(callee) and _SAYS_SO.search(text):
            return text
    return None


def _is_formatting(call: ast.Call) -> bool:
    return getattr(call.func, "attr", "") == "format"


def _text(node: ast.expr, names: dict[str, Any]) -> str:
    """A message, with "…" for each part that only a call would show."""
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part, names) for part in node.values)
    if isinstance(node, ast.FormattedValue):
        return _text(node.value, names)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _text(node.left, names) + _text(node.right, names)
    if isinstance(node, ast.BinOp):
        return re.sub(r"%(\(\w+\))?[srd]", "…", _text(node.left, names))
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and _is_formatting(node):
        return re.sub(r"{[^{}]*}", "…", _text(node.func.value, names))
    value = value_of(node, names)
    return value if type(value) is str else "…"


def _tested_keywords(definition: Any, names: dict[str, Any]) -> Iterator[tuple[str, str]]:
    rebound: set[str] = set()
    for statement in always_run(definition.body):
        if isinstance(statement, ast.If):
            keyword = _keyword_given(statement.test, definition.args)
            words = _warning_in(statement.body, names)
            if keyword and words and keyword not in rebound:
                yield keyword, words
        mentioned = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        rebound.update(node.id for node in mentioned if isinstance(node.ctx, ast.Store))


def _keyword_given(test: ast.expr, parameters: ast.arguments) -> str | None:
    """The keyword, if all that the test asks is whether the call gave it."""
    defaults = {p.arg: d for p, d in zip(parameters.kwonlyargs, parameters.kw_defaults) if d}
    defaults.update((p.arg, d) for p, d in zip(parameters.args[::-1], parameters.defaults[::-1]))
    if isinstance(test, ast.Name):
        default = defaults.get(test.id)
        return test.id if isinstance(default, ast.Constant) and default.value is None else None
    if not isinstance(test, ast.Compare) or len(test.ops) > 1:
        return None
    left, operator, right = test.left, test.ops[0], test.comparators[0]
    if isinstance(operator, ast.In) and isinstance(left, ast.Constant) and parameters.kwarg:
        return str(left.value) if getattr(right, "id", "") == parameters.kwarg.arg else None
    if isinstance(operator, (ast.IsNot, ast.NotEq)) and isinstance(left, ast.Name):
        is_default = left.id in defaults and ast.dump(defaults[left.id]) == ast.dump(right)
        return left.id if is_default else None
    return None


def _docstring(found: Any) -> str:
    """Its own, and not that of its class or a base."""
    is_routine = type(found) in (types.FunctionType, types.MethodType, types.BuiltinFunctionType)
    text = found.__doc__ if is_routine else _own(found, "__doc__")
    return inspect.cleandoc(text) if type(text) is str else ""


def _documented_keywords(docstring: str) -> Iterator[tuple[str, str]]:
    """The directives that are indented under a parameter's entry."""
    for directive in _DIRECTIVE.finditer(docstring):
        outermost = re.findall(r"(?m)^\S.*", docstring[: directive.start()])
        entry = _PARAMETER_ENTRY.match(outermost[-1]) if directive[1] and outermost else None
        if entry and _is_about(directive[2], entry[1] or entry[2]):
            yield entry[1] or entry[2], _worded(directive[2])


def _is_about(directive: str, name: str) -> bool:
    subject = _SUBJECT.match(directive)
    is_of_another = subject and subject[1].rpartition(".")[2] != name
    return not is_of_another and not _QUALIFIED.search(directive)


def _worded(directive: str) -> str:
    version, _, words = " ".join(directive.split()).partition(" ")
    return f"Deprecated since {version.rstrip('.:')}. {words}"
