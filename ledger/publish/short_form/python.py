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
    """The import, and an expression for the target. Where the modules end was not recorded."""
    target = probe.target
    parts = target.split(".")
    holder, _, last = target.rpartition(".")
    if any(map(keyword.iskeyword, parts)):
        return "", ""
    # It must not hide a name that the other lines use.
    name = f"{last}_" if last in _OUR_NAMES or hasattr(builtins, last) else last
    if not holder:
        return f"import {target}", target
    if len(parts) == 3 and parts[1][0].isupper():
        return f"from {parts[0]} import {parts[1]}", f"{parts[1]}.{last}"
    # resolve_name would hide a submodule's own failure to import.
    if len(parts) == 2 or re.search("ImportError|ModuleNotFoundError", finding.reason):
        return f"from {holder} import {last}{'' if name == last else f' as {name}'}", name
    subject = f"resolve_name({holder!r}).{last}"
    if probe.kind == "attribute" and not finding.has_observed:
        subject = f"resolve_name({target!r})"
    elif probe.kind in ("attribute", "docstring"):
        # It may be a submodule that nothing has imported, or a function that hides one.
        subject = f"getattr(resolve_name({holder!r}), {last!r}, 0) or resolve_name({target!r})"
    return f"from pkgutil import resolve_name\n{name} = {subject}", name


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
    # The evidence does not say whether the value had to be awaited or drawn out.
    lines = [f"result = {subject}({_arguments(probe)})"]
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
