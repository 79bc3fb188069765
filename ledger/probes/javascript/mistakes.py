"""Probes that are written for the other ecosystem than their claim's."""

from collections.abc import Iterator

from ledger.model.claim import Claim, Probe
from ledger.model.setup import is_npm
from ledger.model.values import clip
from ledger.probes.javascript.targets import TARGET
from ledger.probes.kind import Kind
from ledger.probes.options import MEMBER, is_dotted

_SCRIPT_SUFFIXES = (".mjs", ".cjs", ".js")


def misfits(kind: Kind, probe: Probe, claim: Claim) -> Iterator[str]:
    if is_npm(claim.package):
        return _for_npm(kind, probe)
    return _for_python(kind, probe)


def _for_npm(kind: Kind, probe: Probe) -> Iterator[str]:
    if kind.reads_release(probe) and not kind.reproduce_js:
        yield f"`{kind.name}` is for Python packages. For an npm package, use `script` or `code`."
        return
    if kind.target is MEMBER and not TARGET.fullmatch(probe.target):
        remedy = "write SPECIFIER#EXPORT.PATH, such as uuid#v7."
        yield f'`{kind.name}` is "{clip(probe.target, 60)}": {remedy}'
    elif kind.name == "code" and "#" in probe.target:
        yield "`code` reads files, not exports. Name the package, or a folder or file in it."
    if "kwargs" in probe.options:
        yield "JavaScript has no `kwargs`. Put a mapping last in `args`."
    if kind.name == "script" and not probe.target.split("::")[0].endswith(".mjs"):
        yield "a script for an npm package is an ES module. Name a .mjs file."


def _for_python(kind: Kind, probe: Probe) -> Iterator[str]:
    if kind.target is MEMBER and not is_dotted(probe.target):
        yield (
            f'`{kind.name}` is "{clip(probe.target, 60)}": write a name as Python imports it, '
            "such as package.module.Class, or name an npm package, as in `package: npm:uuid`."
        )
    if "load" in probe.options:
        yield "`load` is for npm packages. Remove it, or write `package: npm:NAME`."
    if kind.name == "script" and probe.target.split("::")[0].endswith(_SCRIPT_SUFFIXES):
        yield "a JavaScript script needs an npm package. Add `package: npm:NAME`."
