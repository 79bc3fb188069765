"""The parts of a short reproduction: the few lines of Python that a maintainer would type."""

import builtins
import keyword
import re
from collections.abc import Sequence

from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding

# Ways to reach a target, for evidence that does not say where its modules end.
AS_MEMBER = "resolve_name({holder!r}).{last}"
AS_NAME = "resolve_name({target!r})"
# It may be a submodule that nothing has imported, or a function that hides one.
AS_MEMBER_OR_MODULE = "getattr(resolve_name({holder!r}), {last!r}, 0) or resolve_name({target!r})"
OWN_HOME = 'os.environ["HOME"] = tempfile.mkdtemp()'
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_OUR_NAMES = ("asyncio", "inspect", "os", "warnings", "holders", "name", "result", "resolve_name")


def program(
    opening: str,
    lines: Sequence[str],
    claim: Claim,
    modules: Sequence[str] = (),
    settings: Sequence[str] = (),
) -> str:
    """Empty without an `opening`. The standard `modules` and the `settings` come before it."""
    if not opening:
        return ""
    if claim.env:
        modules, settings = [*modules, "os"], [*settings, f"os.environ.update({claim.env!r})"]
    if modules:
        settings = [f"import {', '.join(sorted(set(modules)))}", *settings]
    # These are legal only at the top of a file.
    future = re.compile(r"(?m)^from __future__ import .*\n")
    first = [line.rstrip() for line in future.findall(opening)]
    return "\n".join([*first, *settings, future.sub("", opening), *lines])


def imported(target: str, finding: Finding, lookup: str = AS_MEMBER) -> tuple[str, str]:
    """The import, and an expression for the target. Both are empty if it cannot be spelled."""
    parts = target.split(".")
    if any(map(keyword.iskeyword, parts)):
        return "", ""
    if len(parts) == 1:
        return f"import {target}", target
    end = finding.module_parts
    # resolve_name would hide a submodule's own failure to import.
    if not end and (len(parts) == 2 or finding.exception in _IMPORT_ERRORS):
        end = len(parts) - 1
    if not end:
        holder, _, last = target.rpartition(".")
        found = lookup.format(holder=holder, last=last, target=target)
        return f"from pkgutil import resolve_name\n{_unused(last)} = {found}", _unused(last)
    name = _unused(parts[end])
    renamed = "" if name == parts[end] else f" as {name}"
    line = f"from {'.'.join(parts[:end])} import {parts[end]}{renamed}"
    return line, ".".join([name, *parts[end + 1 :]])


def dummy_call(function: str, positional: int, keywords: Sequence[str]) -> str:
    """For a call that is refused whatever its values are."""
    named = [
        f"{name}=..." if name.isidentifier() and not keyword.iskeyword(name) else f"**{ {name: 0} }"
        for name in keywords
    ]
    return f"{function}({', '.join(['...'] * positional + named)})"


def printed(value: str, probe: Probe) -> str:
    """The line that prints as much of a value as the matchers look at."""
    matchers = probe.matchers
    shown = [f"repr({value})"]
    if "type" in probe.options:
        shown.append(f"type({value})")
    if matchers.path or matchers.has_field or matchers.lacks_field:
        shown.append(f'getattr({value}, "__dict__", "")')
    return f"print({', '.join(shown)})"


def _unused(name: str) -> str:
    """It must not hide a name that the other lines use."""
    return f"{name}_" if name in _OUR_NAMES or hasattr(builtins, name) else name
