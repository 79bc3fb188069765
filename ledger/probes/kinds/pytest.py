"""`pytest`: the user's own tests, run in the claim's environment."""

import re
from collections import Counter

from ledger.ecosystems.interface import PYTHON
from ledger.judge import obstacles
from ledger.judge.obstacles import Weight
from ledger.model.causes import Obstacle, Obstruction
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken
from ledger.model.observation import Decided, Observation
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import EndedTest, Tested, Threw
from ledger.model.requests import PytestRequest
from ledger.model.shapes import Text
from ledger.model.values import clip, fold, tail
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind

_MOST_LISTED = 50
# pytest's exit codes for: all passed, some did not, and there were none.
_RAN_TO_THE_END = (0, 1, 5)
# By their plugin's module. They change no outcome, so `addopts` may have them without it.
_IDLE_OPTIONS = {
    "pytest_cov": [
        *("--cov", "--cov-report", "--cov-config", "--cov-branch", "--cov-fail-under"),
        *("--cov-append", "--cov-context", "--no-cov", "--no-cov-on-fail"),
    ],
    "xdist": ["-n", "--numprocesses", "--dist", "--maxprocesses"],
}
_ADD_A_PLUGIN = 'If that needs a plugin, add it to `with`, or an extra that has it: ".[test]".'
_IMPORT_REMEDIES = {
    "other": 'Add what provides it to `with`; "." is the project itself.',
    "subject": "The package itself does not import.",
}
_REPRODUCTION = """import pytest

class AbsentPlugins:
    def pytest_addoption(self, parser):
        for module, options in {idle!r}.items():
            for option in [] if importlib.util.find_spec(module) else options:
                parser.getgroup("idle")._addoption(option, nargs="?", dest="idle" + option)

sys.path.insert(0, os.getcwd())
if __name__ == "__main__":
    print("exit code", int(pytest.main({arguments!r}, [AbsentPlugins()])))"""


def _target(text: str) -> str:
    path, colons, node = text.partition("::")
    if path.startswith("-") or re.search(r"\s-", path):
        raise ValueError("name tests alone; options go in `env`, as PYTEST_ADDOPTS.")
    if text in (".", "./"):
        return "."
    return options.relative_path(path.strip()) + colons + node.strip()


def _arguments(probe: Probe) -> list[str]:
    # Stopping at the first failure would hide the tests that pass.
    arguments = ["--maxfail=0", "--color=no"]
    # With no path, pytest goes by its `testpaths`.
    return arguments if probe.target == "." else [*arguments, probe.target]


def observe(probe: Probe, context: ProbeContext) -> Observation:
    own = [str(path) for path in context.modules()]
    reply = context.serve(PytestRequest(_arguments(probe), _IDLE_OPTIONS, own))
    if not isinstance(reply, Tested):
        raise replies.breakage(reply)
    counts = Counter(test.outcome for test in reply.tests)
    if reply.exit_code not in _RAN_TO_THE_END and not counts["error"]:
        raise Broken(_why_it_stopped(reply.output, probe.target))
    if not counts:
        raise Broken(f"pytest found no test in {probe.target}")
    tally: dict[str, int] = {outcome: counts[outcome] for outcome in sorted(counts)}
    failures = [test for test in reply.tests if test.outcome in ("failed", "error")]
    listed = [OwnRecord(test=test.name, message=_said(test)) for test in failures[:_MOST_LISTED]]
    outcome, detail = _outcome(reply.tests, failures, context)
    summary = ", ".join(f"{number} {word}" for word, number in tally.items())
    reason = f"{probe.target}: {summary}; {detail}" if detail else f"{probe.target}: {summary}"
    return Decided(Judgement(outcome, reason), OwnRecord(tally, failures=listed))


def _outcome(
    tests: list[EndedTest], failures: list[EndedTest], context: ProbeContext
) -> tuple[Outcome, str]:
    for test in failures:
        remedy = _remedy(test, context)
        if remedy or test.outcome == "error":
            said = _said(test).removesuffix(".")
            return Outcome.ERROR, f"{test.name} could not be run: {said}. {remedy}".strip()
    passed = any(test.outcome == "passed" for test in tests)
    if failures:
        first = f"{failures[0].name} failed: {_said(failures[0])}"
        return Outcome.PARTIAL if passed else Outcome.FAIL, first
    if passed:
        return Outcome.PASS, ""
    return Outcome.SKIPPED, _said(tests[0]).removeprefix("Skipped: ")


def _remedy(test: EndedTest, context: ProbeContext) -> str:
    """Empty unless the test failed for want of something, which says nothing of the package."""
    cause = _cause(test, context)
    if cause and obstacles.weight_of(cause) >= Weight.WITHHELD:
        return obstacles.sentence(cause)
    if test.failed_import:
        return _IMPORT_REMEDIES[test.failed_import]
    # What is left of MODULE is a name that a package lacks, which a test may well be about.
    return obstacles.sentence(cause) if cause and cause.obstacle is not Obstacle.MODULE else ""


def _cause(test: EndedTest, context: ProbeContext) -> Obstruction | None:
    if not test.exception:
        return None
    cause = replies.cause_of(test.exception, context)
    if cause and obstacles.weight_of(cause) >= Weight.WITHHELD:
        return cause
    # An assertion quotes the values that it compared, and those ask for nothing.
    if cause and not cause.is_certain and "builtins.AssertionError" in test.exception.classes:
        cause = None
    has_network = context.claim.needs.network
    logged = obstacles.cause_of(text=test.output, at_least=Weight.WITHHELD, has_network=has_network)
    return logged or cause


def _said(test: EndedTest) -> str:
    match test.exception:
        case Threw(classes=[name, *_], message=message):
            text = f"{name.rpartition('.')[2]}: {message}".removesuffix(": ")
        case _:
            text = test.note
    return clip(fold(text), 400)


def _why_it_stopped(output: str, target: str) -> str:
    complaint = r"unrecognized arguments.*|Missing required plugins.*|Unknown config option.*"
    if found := re.search(complaint, output):
        return f"pytest refuses its configuration: {clip(found[0])}. {_ADD_A_PLUGIN}"
    if re.search(r"ERROR: (file or directory )?not found", output):
        return f"pytest found no test {target}"
    remedy = f" {_IMPORT_REMEDIES['other']}" if obstacles.tells_of(output, Obstacle.MODULE) else ""
    return f"pytest stopped: {tail(fold(output), 400)}{remedy}"


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return _REPRODUCTION.format(idle=_IDLE_OPTIONS, arguments=_arguments(probe))


KIND = Kind(
    name="pytest",
    basis=Basis.MEASURED,
    target=Text("tests, as in tests/test_store.py::test_saving", parse=_target),
    runs_alone=True,
    exact={PYTHON: reproduce},
    observe=observe,
)
