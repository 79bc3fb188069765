"""`command`: a program's exit code and output."""

import json
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import JAVASCRIPT, PYTHON, SHELL
from ledger.ecosystems.npm.snippets import source
from ledger.judge import obstacles
from ledger.judge.verdicts import judge
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken, Obstructed
from ledger.model.evidence import Finding
from ledger.model.observation import Decided, Observation, Seen, Undecided
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import Exited
from ledger.model.requests import CommandRequest
from ledger.model.shapes import ListOf, Text
from ledger.model.values import NUMBER, Json, spelling
from ledger.probes import options, programs, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.probes.programs import EndedCommand

_MEANT_TO_FAIL = "If it is meant to fail, judge `path: exit_code`."


def observe(probe: Probe, context: ProbeContext) -> Observation:
    reply = context.serve(CommandRequest(probe.target))
    if not isinstance(reply, Exited):
        if "/" in probe.target[0]:
            programs.refuse_hidden(programs.hidden_among(probe.target[:1], context), "the probe")
        raise replies.breakage(reply)
    command = EndedCommand(probe.target, reply.exit_code, reply.stdout, reply.stderr, context)
    programs.refuse_hidden(programs.files_missed(command), command.name)
    observation = _shown(command, probe)
    if command.exit_code:
        programs.refuse_hidden(programs.files_named(command), command.name)
        if cause := command.obstacle(reply.failures):
            raise obstacles.obstructed(command.ending, cause)
        return _after_failure(command, probe, observation)
    # A program may pass over a missing file in silence, and then has nothing to say about it.
    unseen = list(programs.files_named(command))
    if unseen and (probe.matchers.lacks or _outcome(observation, probe) is not Outcome.PASS):
        programs.refuse_hidden(unseen, command.name)
    return observation


def _shown(command: EndedCommand, probe: Probe) -> Observation:
    """What the matchers look at."""
    result = OwnRecord(exit_code=command.exit_code, stdout=command.stdout, stderr=command.stderr)
    with suppress(ValueError):
        result["json"] = json.loads(command.stdout)
    if not probe.matchers.judges_value:
        outcome = Outcome.FAIL if command.exit_code else Outcome.PASS
        return Decided(Judgement(outcome, command.ending), result)
    matchers = probe.matchers
    path, equals = matchers.path, matchers.equals
    if equals and path in ("stdout", "stderr"):
        result[path] = _as_typed(result[path], equals.literal)
    searches = matchers.contains or matchers.lacks or matchers.matches or matchers.figure
    if path or not (equals or searches) or _looks_at_exit_code(probe):
        return Seen(f"the result of {command.name}", result)
    label = f"the output of {command.name}"
    if not equals:
        return Seen(label, command.output, result)
    wanted = equals.literal
    if not _is_text_or_number(wanted):
        if "json" not in result:
            return Undecided(f"{label} is not JSON; to compare it as text, put `equals` in quotes")
        return Seen(label, result["json"], result)
    # A warning beside the right answer does not make it wrong.
    answer = Seen(label, _as_typed(command.stdout, wanted), result)
    if not searches and command.stdout and _outcome(answer, probe) is Outcome.PASS:
        return answer
    return Seen(label, _as_typed(command.output, wanted), result)


def _after_failure(command: EndedCommand, probe: Probe, observation: Observation) -> Observation:
    if breakage := command.breakage():
        return replies.raised(breakage, command.context, command.name)
    ending = command.ending.removesuffix(".")
    if command.context.claim.needs.network:
        if not _looks_at_exit_code(probe):
            raise Broken(f"{ending}. The network or a service may be down. {_MEANT_TO_FAIL}")
    elif _names_an_address(command) and not command.is_the_packages_doing():
        raise Broken(f"{ending}. Probes get no network without `needs: {{network: true}}`.")
    lack = obstacles.cause_of(text=command.complaint)
    if lack and _refutes_by_failing(observation, probe):
        raise Obstructed(f"{ending}. {obstacles.sentence(lack)} {_MEANT_TO_FAIL}", lack)
    if isinstance(observation, Decided):
        return observation
    if _looks_at_exit_code(probe) or _is_proven(command, probe, observation):
        if isinstance(observation, Seen) and _outcome(observation, probe) is not Outcome.PASS:
            return replace(observation, remark=f" ({ending.replace(command.name, 'it', 1)})")
        return observation
    if probe.matchers.fails_on and (exception := command.exception()):
        raised = replies.raised(exception, command.context, command.name, in_script=True)
        if _outcome(raised, probe) is Outcome.FAIL:
            return raised
    raise Broken(
        f"{ending}. A failed command's output cannot show that something is missing. "
        + _MEANT_TO_FAIL
    )


def _refutes_by_failing(observation: Observation, probe: Probe) -> bool:
    """A claim about the failure itself, or about words that must not come, does not."""
    if _looks_at_exit_code(probe) or probe.matchers.lacks or probe.matchers.fails_on:
        return False
    return _outcome(observation, probe) is Outcome.FAIL


def _is_proven(command: EndedCommand, probe: Probe, observation: Observation) -> bool:
    """Words in a failed command's output are there. Others might have come, had it gone on."""
    outcome = _outcome(observation, probe)
    if probe.matchers.lacks:
        alone = probe.matchers.only("path", "lacks")
        if judge(observation, alone).outcome is Outcome.FAIL:
            return True
        if outcome is not Outcome.FAIL:
            return False
    if outcome is Outcome.PASS or command.is_the_packages_doing():
        return True
    # JSON that parses was written to its end, as by a linter that exits with 1 on a finding.
    reads_json = (probe.matchers.path or "").startswith("json")
    return reads_json and outcome is not Outcome.INCONCLUSIVE


def _outcome(observation: Observation, probe: Probe) -> Outcome:
    return judge(observation, probe.matchers).outcome


def _looks_at_exit_code(probe: Probe) -> bool:
    if path := probe.matchers.path:
        return bool(re.search(r"(?<![\w.])exit_code\b", path))
    whole = probe.matchers.equals and probe.matchers.equals.literal
    return isinstance(whole, dict) and "exit_code" in whole


def _names_an_address(command: EndedCommand) -> bool:
    return any(re.search(r"\bhttps?://", argument) for argument in command.argv)


def _is_text_or_number(literal: Json) -> bool:
    if isinstance(literal, dict):
        return NUMBER in literal
    return isinstance(literal, str | int | float) and not isinstance(literal, bool)


def _as_typed(text: str, wanted: Json) -> str:
    """Programs end their output with a line break, which nobody types into `equals`."""
    return text if spelling(wanted).endswith("\n") else text.rstrip("\r\n")


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if len(probe.target) == 1 and " " in probe.target[0]:
        yield "`command` is not run by a shell. Write a list, as in [python, --version]."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"print('exit code', subprocess.run({probe.target!r}).returncode)"


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    program, *arguments = probe.target
    run = f'spawnSync({source(program, arguments)}, {{ stdio: "inherit" }})'
    return f'console.log("exit code", (await import("node:child_process")).{run}.status);'


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    """Empty if it runs a script of the user's, which the reader does not have."""
    if claim.scripts:
        return ""
    settings = [f"{name}={shlex.quote(value)}" for name, value in claim.env.items()]
    settings += language_of(claim.package).shell_settings
    return " ".join([*settings, shlex.join(probe.target)])


KIND = Kind(
    name="command",
    basis=Basis.MEASURED,
    target=ListOf(Text(may_be_empty=True), may_be_empty=False),
    options={**options.VALUE_MATCHERS, **options.FAILS_ON},
    mistakes=mistakes,
    scripts=programs.scripts_named,
    runs_alone=True,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={SHELL: short},
    observe=observe,
)
