"""`module`: whether a module imports, and has a name that its `__all__` lists."""

import re

from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.python import short_snippets
from ledger.model.causes import Missing
from ledger.model.claim import Claim, Probe
from ledger.model.errors import NoWheel
from ledger.model.evidence import Finding
from ledger.model.observation import Observation, Presence, Seen, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import Absent, ModuleFound, Threw
from ledger.model.requests import ModuleQuestion
from ledger.model.shapes import Text
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.probes.locations import headers


def question(probe: Probe) -> ModuleQuestion:
    return ModuleQuestion(probe.target, probe.options.get("exports"))


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply, name = context.inspect(question(probe)), probe.options.get("exports")
    match reply:
        case ModuleFound(is_only_an_attribute=True):
            reason = f"{context.title}: {probe.target} is an attribute, and no module to import"
            return _lacking(probe.target, reason, context)
        case ModuleFound() if name:
            return Presence(True, f"{context.title} has {probe.target}.{name}")
        case ModuleFound():
            return Presence(True, f"{probe.target} of {context.title} imports")
        case Absent(holder=probe.target) if name:
            similar = f" (similar: {', '.join(reply.similar)})" if reply.similar else ""
            reason = f"{probe.target}.__all__ lists {name}, which the module lacks{similar}"
            return _lacking(f"{probe.target}.{name}", reason, context)
        case Threw(lacking_part=str(part)) if not name:
            raised = replies.raised(reply, context, reply.module or "it")
            if raised.origin != "own-import":
                return Undecided(raised.reason)
            return _lacking(part, raised.reason.removesuffix("."), context)
    return replies.unobserved(reply, context)


def _lacking(part: str, reason: str, context: ProbeContext) -> Observation:
    if doubt := _other_supplier(part, context) or _other_build(part, context):
        return Undecided(f"{reason}, but {doubt}")
    return Presence(False, reason, Seen("the missing part", part), cause=Missing(part))


def _other_supplier(part: str, context: ProbeContext) -> str:
    """A distribution may install into another's folder, as `demo-gui` could into `demo/gui`."""
    own, last = _words(context.release().name), _words(part.rpartition(".")[2])
    for requirement in headers(context).get_all("Requires-Dist", []):
        name = re.split(r"[^\w.-]", requirement)[0]
        if _words(name) > own and _words(name) >= last:
            return f"{name} may supply that"
    # A slim edition, such as `demo-lite`, sends its readers to `demo` for the rest.
    whole = part.partition(".")[0]
    sends_on = re.search(
        rf"""install ["']?{whole}(?![\w.-])""", str(headers(context).get_payload())
    )
    if sends_on and _words(whole) < own:
        return f"{whole} may supply that"
    return ""


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", name.lower()))


def _other_build(part: str, context: ProbeContext) -> str:
    """A compiled or generated module may be in the wheels for some platforms only."""
    if context.claim.setup.existing:
        return "this environment may have been installed without it"
    try:
        builds = context.builds()
    except NoWheel:
        return "it was built here, and another build may have that"
    path = part.replace(".", "/")
    for build in builds.readable:
        with build.open() as files:
            if any(file.path.startswith((f"{path}.", f"{path}/")) for file in files):
                return f"{build.name} has that"
    return ""


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    module = f"__import__({probe.target!r}, fromlist=['__name__'])"
    if name := probe.options.get("exports"):
        listed = f"{name!r} in {module}.__all__"
        return f"show(lambda: {listed})\nshow(lambda: find({f'{probe.target}.{name}'!r}))"
    return f"show(lambda: {module})"


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    if not short_snippets.imported(probe.target, finding)[0]:
        return ""
    if name := probe.options.get("exports"):
        # `import *` would stop at the first name that is missing, which may be another.
        lines = [f"assert {name!r} in __all__", f"from {probe.target} import {name}"]
        return short_snippets.program(f"from {probe.target} import __all__", lines, claim)
    return short_snippets.program(f"import {probe.target}", [], claim)


def _lacks_a_part(probe: Probe, finding: Finding) -> bool:
    return finding.has_observed


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    if not finding.has_observed:
        return ""
    if name := probe.options.get("exports"):
        return f"`{probe.target}.__all__` lists `{name}`, which does not exist"
    return f"`import {probe.target}` fails because `{finding.observed}` is missing"


KIND = Kind(
    name="module",
    basis=Basis.MEASURED,
    target=options.MEMBER,
    options={"exports": Text("a name in the module's __all__", r"[^\W\d]\w*"), **options.FAILS_ON},
    mistakes=options.needs_package,
    question=question,
    exact={PYTHON: reproduce},
    short={PYTHON: short},
    fault=fault,
    short_raises=_lacks_a_part,
    observe=observe,
)
