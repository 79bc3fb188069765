"""The few lines of Python that show what one probe observed."""

import builtins
import keyword
import re

from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.values import typed
from ledger.publish.short_form.trimming import trimmed

_FIELDS = """\
holders = ["model_fields", "_fields", "__dataclass_fields__", "__attrs_attrs__",
           "__struct_fields__", "__fields__", "__annotations__", "__slots__"]
fields = next(filter(None, (getattr({}, name, None) for name in holders)), [])
print([getattr(field, "name", field) for field in fields])"""
_OUR_NAMES = ("asyncio", "inspect", "os", "warnings", "holders", "name", "result", "resolve_name")


def program(probe: Probe, finding: Finding, claim: Claim) -> str:
    """Empty for a probe that has no short form."""
    if probe.kind == "script":
        path, subject = probe.target.split("::")
        opening = trimmed(claim.scripts.get(path) or "", subject)
    elif probe.kind in ("attribute", "parameter", "field", "docstring", "call"):
        opening, subject = _imported(probe, finding)
    else:
        return ""
    if not opening:
        return ""
    modules, lines = _showing(subject, probe, finding)
    before = []
    if probe.kind == "script":
        # It had a HOME of its own, and must not write in the reader's.
        modules += ["os", "tempfile"]
        before.append('os.environ["HOME"] = tempfile.mkdtemp()')
    if claim.env:
        modules.append("os")
        before.append(f"os.environ.update({claim.env!r})")
    if probe.matchers.warns:
        modules.append("warnings")
        before.append('warnings.simplefilter("always")')
    if modules:
        before.insert(0, f"import {', '.join(sorted(set(modules)))}")
    # These are legal only at the top of a file.
    future = re.compile(r"(?m)^from __future__ import .*\n")
    first = [line.rstrip() for line in future.findall(opening)]
    return "\n".join([*first, *before, future.sub("", opening), *lines])


def _imported(probe: Probe, finding: Finding) -> tuple[str, str]:
    """The import, and an expression for the target."""
    parts = probe.target.split(".")
    if any(map(keyword.iskeyword, parts)):
        return "", ""
    if len(parts) == 1:
        return f"import {probe.target}", probe.target
    end = finding.module_parts
    # resolve_name would hide a submodule's own failure to import.
    if not end and (
        len(parts) == 2 or re.search("ImportError|ModuleNotFoundError", finding.reason)
    ):
        end = len(parts) - 1
    if not end:
        return _looked_up(probe, finding)
    name = _unused(parts[end])
    renamed = "" if name == parts[end] else f" as {name}"
    line = f"from {'.'.join(parts[:end])} import {parts[end]}{renamed}"
    return line, ".".join([name, *parts[end + 1 :]])


def _looked_up(probe: Probe, finding: Finding) -> tuple[str, str]:
    """For evidence that does not say where the modules end."""
    target = probe.target
    holder, _, last = target.rpartition(".")
    found = f"resolve_name({holder!r}).{last}"
    if probe.kind == "attribute" and not finding.has_observed:
        found = f"resolve_name({target!r})"
    elif probe.kind in ("attribute", "docstring"):
        # It may be a submodule that nothing has imported, or a function that hides one.
        found = f"getattr(resolve_name({holder!r}), {last!r}, 0) or resolve_name({target!r})"
    return f"from pkgutil import resolve_name\n{_unused(last)} = {found}", _unused(last)


def _unused(name: str) -> str:
    """It must not hide a name that the other lines use."""
    return f"{name}_" if name in _OUR_NAMES or hasattr(builtins, name) else name


def _showing(subject: str, probe: Probe, finding: Finding) -> tuple[list[str], list[str]]:
    """The standard modules that it takes, and the lines."""
    match probe.kind:
        case "attribute":
            return [], [_printed(subject, probe)]
        case "parameter":
            return ["inspect"], [f"print(inspect.signature({subject}))"]
        case "docstring":
            return ["inspect"], [f"print(inspect.getdoc({subject}))"]
        case "field":
            return [], [_FIELDS.format(subject)]
    lines = [f"result = {subject}({_arguments(probe)})"]
    if finding.is_plain:
        return [], [*lines, _printed("result", probe)]
    lines.append("if inspect.iscoroutine(result): result = asyncio.run(result)")
    if isinstance(finding.observed, list) or " raised " in finding.reason:
        lines.append('if hasattr(result, "__next__"): result = list(result)')
    return ["asyncio", "inspect"], [*lines, _printed("result", probe)]


def _arguments(probe: Probe) -> str:
    spelled = [repr(value) for value in typed(list(probe.options.get("args", [])))]
    for name, written in probe.options.get("kwargs", {}).items():
        value = typed(written)
        is_plain = name.isidentifier() and not keyword.iskeyword(name)
        spelled.append(f"{name}={value!r}" if is_plain else f"**{ {name: value}!r}")
    return ", ".join(spelled)


def _printed(value: str, probe: Probe) -> str:
    matchers = probe.matchers
    shown = [f"repr({value})"]
    if "type" in probe.options:
        shown.append(f"type({value})")
    if matchers.path or matchers.has_field or matchers.lacks_field:
        shown.append(f'getattr({value}, "__dict__", "")')
    return f"print({', '.join(shown)})"
