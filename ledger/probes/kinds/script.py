"""`script`: what a plain function of the user's returns, run in the claim's environment."""

from collections.abc import Iterator

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm.snippets import after_script, source
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.evidence import Finding
from ledger.model.matchers import Expected
from ledger.model.observation import Decided, Observation, Seen
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import Returned, Threw
from ledger.model.shapes import Text
from ledger.model.typed import Typed, bare
from ledger.model.values import brief, clip
from ledger.probes import calls, options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.probes.trimming import trimmed


def observe(probe: Probe, context: ProbeContext) -> Observation:
    path, function = probe.target.split("::")
    reply = context.serve(calls.request(probe, context, function, script=path))
    name = clip(calls.spelled(function, probe, context.claim), 120)
    if isinstance(reply, Threw):
        raised = replies.raised_in_script(reply, context, path if reply.loading else name)
        return calls.with_warnings(raised, reply, name)
    if not isinstance(reply, Returned):
        raise replies.breakage(reply)
    value = reply.value.decoded()
    seen = calls.with_warnings(Seen(f"the result of {name}", value), reply, name)
    matchers = probe.matchers
    if matchers.raises or (matchers.warns and not matchers.judges_value):
        return seen
    # A forgotten `return` must neither pass nor refute.
    is_undefined = isinstance(value, Typed) and "undefined" in value.classes
    if is_undefined or (value is None and matchers.equals != Expected(None)):
        raise Broken(f"{name} returned nothing; return what it saw, or True or False")
    if matchers.judges_value:
        return seen
    answer = bare(value)
    if not isinstance(answer, bool):
        raise Broken(f"{name} returned {brief(value)}; return True or False, or add a matcher")
    outcome = Outcome.PASS if answer else Outcome.FAIL
    return Decided(Judgement(outcome, f"{name} returned {answer}"), value)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if mistake := language_of(claim.package).script_mistake(probe.target.split("::")[0]):
        yield mistake


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    path, function = probe.target.split("::")
    return calls.shown_call(f"runpy.run_path({path!r})[{function!r}]", probe, claim)


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    path, function = probe.target.split("::")
    found = f"{{ value: (await import({source(f'./{path}')})).{function} }}"
    return calls.shown_call_js(found, probe)


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    path, function = probe.target.split("::")
    opening = trimmed(claim.scripts.get(path) or "", function)
    # It had a HOME of its own, and must not write in the reader's.
    return calls.short_call(opening, function, probe, finding, claim, own_home=True)


def short_js(probe: Probe, finding: Finding, claim: Claim) -> str:
    path, function = probe.target.split("::")
    call = calls.spelled(function, probe, claim)
    lines = [f"console.dir(await {call}, {{ depth: 8 }});"]
    return after_script(path, [function], lines, claim)


KIND = Kind(
    name="script",
    basis=Basis.MEASURED,
    target=Text("a function, as in probes/vendor.py::my_check", parse=options.script_function),
    options=options.CALL_OPTIONS,
    mistakes=mistakes,
    scripts=lambda probe: [probe.target.split("::")[0]],
    runs_alone=True,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={PYTHON: short, JAVASCRIPT: short_js},
    observe=observe,
)
