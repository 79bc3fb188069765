"""`mcp`: the tools that an MCP server lists, or its reply to a call."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.judge import obstacles
from ledger.judge.obstacles import Weight
from ledger.judge.verdicts import judge
from ledger.model.causes import Failure, Obstacle, Obstruction
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.error_output import complaint
from ledger.model.errors import Broken, Obstructed
from ledger.model.evidence import Finding
from ledger.model.matchers import Matchers
from ledger.model.observation import Decided, Observation, Seen, Undecided
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import Conversed
from ledger.model.requests import McpRequest, ToolCall
from ledger.model.shapes import ListOf, Literal, MapOf, Text
from ledger.model.shapes import Struct as Keys
from ledger.model.values import NUMBER, Record, clip, compact, count, did_you_mean, tail, typed
from ledger.probes import options, programs, replies
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.probes.kinds.mcp import answers, reproduction
from ledger.probes.programs import EndedCommand
from ledger.readers.paths import fields_in

_STDERR_SHOWN = 400
_EVERY_CAPABILITY: Record = {"roots": {}, "sampling": {}, "elicitation": {"form": {}, "url": {}}}


class _Server(Struct, frozen=True):
    """One that has been talked to."""

    name: str
    said: Conversed
    context: ProbeContext

    def broken(self, what: str, sent: str = "", remedy: str = "") -> Broken:
        stderr = self.said.stderr.strip()
        shown = tail(stderr, _STDERR_SHOWN)
        if (error := complaint(stderr)) not in shown:
            shown = f"{error} {shown}"
        sentences = [
            f"{self.name} {what}: {clip(sent.strip(), 300)}" if sent else f"{self.name} {what}",
            f"Its stderr: {' '.join(shown.split())}" if stderr else "Its stderr is empty",
            remedy,
        ]
        return Broken(" ".join(f"{each.removesuffix('.')}." for each in sentences if each))

    def obstructed(self, what: str, sent: str, cause: Obstruction) -> Obstructed:
        return Obstructed(str(self.broken(what, sent, obstacles.sentence(cause))), cause)

    def cause_of(self, sent: str, at_least: Weight, code: str | None = None) -> Obstruction | None:
        """A server may keep the reason for an error from its client, and only log it."""
        failures = [Failure(code=code, text=sent), *self.said.failures]
        has_network = self.context.claim.needs.network
        return obstacles.cause_of(
            failures, self.said.stderr, at_least=at_least, has_network=has_network
        )

    @property
    def drift_hint(self) -> str:
        if replies.dependencies_may_drift(self.context):
            return "A dependency may have moved on; try `dependencies_as_of: release`."
        return ""


def observe(probe: Probe, context: ProbeContext) -> Observation:
    calls, timeout = _calls(probe), context.claim.timeout
    request = McpRequest(probe.target, calls, timeout - min(timeout / 3, 5))
    said = context.serve(request)
    if not isinstance(said, Conversed):
        if "/" in probe.target[0]:
            programs.refuse_hidden(programs.hidden_among(probe.target[:1], context), "the probe")
        raise replies.breakage(said)
    command = EndedCommand(probe.target, said.exit_code or 0, "", said.stderr, context)
    server = _Server(f"the server {command.name}", said, context)
    programs.refuse_hidden(programs.files_named(command), server.name)
    if said.fault:
        return _crash(server, said.fault, command, probe.matchers)
    # A server may log a refused write and carry on, with nothing stored.
    if obstacles.tells_of(said.stderr, Obstacle.FILE_ACCESS):
        raise server.obstructed(
            "logged an error", "", Obstruction(Obstacle.FILE_ACCESS, is_certain=False)
        )
    if calls:
        return _last_reply(server, calls, probe.matchers)
    return _listing_for_any_client(server, request, probe.matchers)


def _crash(server: _Server, fault: str, command: EndedCommand, matchers: Matchers) -> Observation:
    """It refutes the claim only by an exception that `fails_on` names."""
    sent = server.said.sent
    if cause := server.cause_of(sent, Weight.WITHHELD):
        raise server.obstructed(fault, sent, cause)
    remedy = server.drift_hint
    if command.exit_code > 0 and (exception := command.breakage() or command.exception()):
        raised = replies.raised(exception, server.context, server.name, in_script=True)
        if judge(raised, matchers).outcome is Outcome.FAIL:
            return raised
        if not matchers.fails_on:
            name = raised.details["exception"]
            remedy = f"{remedy} If that refutes the claim, add `fails_on: {name}`.".strip()
    raise server.broken(fault, sent, remedy)


def _listing_for_any_client(
    server: _Server, request: McpRequest, matchers: Matchers
) -> Observation:
    """A server may list some tools only for a client that has roots, sampling or elicitation."""
    listing = _listing(server, matchers)
    if not matchers.judges_value:
        return listing
    again = server.context.serve(replace(request, capabilities=_EVERY_CAPABILITY))
    if not isinstance(again, Conversed) or again.fault:
        return listing
    fuller = _listing(replace(server, said=again), matchers)
    plain, capable = judge(listing, matchers), judge(fuller, matchers)
    if plain.outcome is capable.outcome:
        return listing
    other = f"a client with roots, sampling and elicitation gets {capable.outcome}"
    return Undecided(f"it depends on the client: {plain.reason}, but {other}")


def _listing(server: _Server, matchers: Matchers) -> Observation:
    listing = OwnRecord(server=server.said.server, tools=server.said.tools)
    if not matchers.judges_value:
        reason = f"{server.name} lists {count(len(server.said.tools), 'tool')}"
        return Decided(Judgement(Outcome.PASS, reason), listing)
    if emptied := answers.emptied_in_sight(listing, matchers):
        what = "lists empty schemas, which cannot show what a tool takes"
        raise server.broken(what, ", ".join(emptied), server.drift_hint)
    details = {"revision": server.said.revision}
    value = compact(listing) if _reads_text(matchers) else listing
    return Seen(f"the listing of {server.name}", value, details)


def _last_reply(server: _Server, calls: list[ToolCall], matchers: Matchers) -> Observation:
    said = server.said
    for call in calls:
        if call.tool not in said.tools:
            hint = did_you_mean(call.tool, said.tools)
            return Undecided(f"{server.name} lists no tool {call.tool}.{hint}")
        match said.tools[call.tool]:
            case {"execution": {"taskSupport": "required"}}:
                what = f"runs `{call.tool}` only as a task"
                raise server.obstructed(what, "", Obstruction(Obstacle.MCP_CLIENT))
    if said.wanted:
        what = f"could not finish `{calls[len(said.responses) - 1].tool}`"
        raise server.obstructed(what, ", ".join(said.wanted), Obstruction(Obstacle.MCP_CLIENT))
    for number, (call, response) in enumerate(zip(calls, said.responses, strict=False), 1):
        reply = _reply(server, call, response)
        if number < len(calls) and answers.tells_of_failure(reply):
            what = f"failed at `{call.tool}`, which is a precondition"
            raise server.broken(what, reply["text"], server.drift_hint)
    observation = _shown(server, call, reply, matchers)
    if answers.looks_failed(reply) and judge(observation, matchers).outcome is Outcome.FAIL:
        _refuse_obstacle(
            server, call, reply["text"], server.cause_of(reply["text"], Weight.LACKING)
        )
    return observation


def _shown(server: _Server, call: ToolCall, reply: Record, matchers: Matchers) -> Observation:
    """What the matchers look at."""
    if reply["is_error"] and not _looks_at_is_error(matchers):
        remedy = "If it is meant to fail, judge `path: is_error`."
        raise server.broken(f"answered `{call.tool}` with an error", reply["text"], remedy)
    label = f"the reply to `{call.tool}`"
    if not matchers.judges_value:
        if answers.tells_of_failure(reply):
            raise server.broken(f"reported a failure of `{call.tool}`", reply["text"])
        return Decided(Judgement(Outcome.PASS, f"{label} is no error"), reply)
    if not _reads_text(matchers):
        return Seen(label, reply, {"revision": server.said.revision})
    if not reply["text"] and "structured" in reply:
        return Undecided(f"{label} has no text; judge `path: structured`")
    return Seen(f"the text of {label}", reply["text"], reply)


def _reply(server: _Server, call: ToolCall, response: Record) -> Record:
    """Unless it tells only of the sandbox or of a broken install."""
    try:
        reply = answers.reply_in(response)
    except ValueError as problem:
        what = f"gave a malformed reply to `{call.tool}` ({problem})"
        raise server.broken(what, compact(response)) from None
    text = reply["text"]
    if answers.looks_failed(reply):
        code = str(response["error"].get("code")) if "error" in response else None
        _refuse_obstacle(server, call, text, server.cause_of(text, Weight.WITHHELD, code))
        if obstacles.tells_of(f"{text}\n{server.said.stderr}", Obstacle.MODULE):
            _refuse_obstacle(server, call, text, Obstruction(Obstacle.MODULE, is_certain=False))
    elif obstacles.tells_of(text, Obstacle.FILE_ACCESS):
        _refuse_obstacle(server, call, text, Obstruction(Obstacle.FILE_ACCESS, is_certain=False))
    return reply


def _refuse_obstacle(server: _Server, call: ToolCall, text: str, cause: Obstruction | None) -> None:
    if cause:
        raise server.obstructed(f"failed at `{call.tool}`", text, cause)


def _reads_text(matchers: Matchers) -> bool:
    """Without `path`, words are sought in the text, and not among the keys of our record."""
    if matchers.path or matchers.has_field or matchers.lacks_field:
        return False
    whole = matchers.equals and matchers.equals.literal
    return not isinstance(whole, dict) or NUMBER in whole


def _looks_at_is_error(matchers: Matchers) -> bool:
    if matchers.path:
        return "is_error" in fields_in(matchers.path)
    whole = matchers.equals and matchers.equals.literal
    return isinstance(whole, dict) and "is_error" in whole


def _calls(probe: Probe) -> list[ToolCall]:
    written = probe.options.get("calls", ())
    return [ToolCall(call["tool"], typed(call.get("args", {}))) for call in written]


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if len(probe.target) == 1 and " " in probe.target[0]:
        yield "`mcp` is not run by a shell. Write a list, as in [python, -m, vendor.server]."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return reproduction.in_python(probe.target, _calls(probe))


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return reproduction.in_javascript(probe.target, _calls(probe))


_CALL = Keys({"tool": Text("the name of a tool"), "args": MapOf(Literal())}, ("tool",))


def _short(language: str, probe: Probe, finding: Finding, claim: Claim) -> str:
    """Empty if the server is a script of the user's, which the reader does not have."""
    match finding.details:
        case {"revision": str(revision)} if revision >= reproduction.FIRST_WITHOUT_GREETING:
            return ""
    if claim.scripts:
        return ""
    return reproduction.short(language, probe.target, _calls(probe), claim.env)


KIND = Kind(
    name="mcp",
    basis=Basis.MEASURED,
    target=ListOf(Text(may_be_empty=True), may_be_empty=False),
    options={
        "calls": ListOf(_CALL, may_be_empty=False),
        **options.VALUE_MATCHERS,
        **options.FAILS_ON,
    },
    mistakes=mistakes,
    scripts=programs.scripts_named,
    runs_alone=True,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={language: partial(_short, language) for language in (PYTHON, JAVASCRIPT)},
    observe=observe,
)
