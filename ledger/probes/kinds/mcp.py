"""`mcp`: the tools that an MCP server lists, or its reply to a call."""

from collections.abc import Iterator

from msgspec import Struct

from ledger.model.claim import Claim, Probe
from ledger.model.complaints import complaint
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken
from ledger.model.matchers import Matchers
from ledger.model.observation import Decided, Observation, Seen, Undecided
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.replies import Conversed
from ledger.model.requests import McpRequest, ToolCall
from ledger.model.shapes import ListOf, Literal, MapOf, Text
from ledger.model.shapes import Struct as Keys
from ledger.model.values import NUMBER, Record, clip, compact, count, did_you_mean, tail, typed
from ledger.probes import hidden_files, mcp_replies, mcp_reproduction, options, programs, replies
from ledger.probes.context import ProbeContext
from ledger.probes.ended_command import EndedCommand
from ledger.probes.kind import Kind
from ledger.probes.mcp_schemas import emptied_in_sight
from ledger.probes.snippets import Inputs
from ledger.readers.paths.picking import fields_in

_STDERR_SHOWN = 400
_WRITE_REMEDY = "The install is read-only; have it write under HOME or the working directory."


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

    @property
    def drift_hint(self) -> str:
        setup = self.context.claim.setup
        may_drift = setup.package and not setup.existing and setup.as_of != "release"
        if may_drift and len(self.context.environment().pins) > 1:
            return "A dependency may have moved on; try `dependencies_as_of: release`."
        return ""


def observe(probe: Probe, context: ProbeContext) -> Observation:
    calls, timeout = _calls(probe), context.claim.timeout
    said = context.serve(McpRequest(probe.target, calls, timeout - min(timeout / 3, 5)))
    if not isinstance(said, Conversed):
        if "/" in probe.target[0]:
            hidden_files.refuse(hidden_files.hidden(probe.target[:1], context), "the probe")
        raise replies.breakage(said)
    command = EndedCommand(probe.target, 0, "", said.stderr, context)
    server = _Server(f"the server {command.name}", said, context)
    hidden_files.refuse(hidden_files.named(command), server.name)
    # A server may log a refused write and carry on, with nothing stored.
    if mcp_replies.refused_write(said.stderr):
        raise server.broken("could not write", remedy=_WRITE_REMEDY)
    if said.fault:
        raise server.broken(said.fault, said.sent, server.drift_hint)
    if calls:
        return _last_reply(server, calls, probe.matchers)
    return _listing(server, probe.matchers)


def _listing(server: _Server, matchers: Matchers) -> Observation:
    listing = OwnRecord(server=server.said.server, tools=server.said.tools)
    if not matchers.judges_value:
        reason = f"{server.name} lists {count(len(server.said.tools), 'tool')}"
        return Decided(Judgement(Outcome.PASS, reason), listing)
    if emptied := emptied_in_sight(listing, matchers):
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
    for number, (call, response) in enumerate(zip(calls, said.responses, strict=False), 1):
        reply = _reply(server, call, response)
        if number < len(calls) and mcp_replies.tells_of_failure(reply):
            what = f"failed at `{call.tool}`, which is a precondition"
            raise server.broken(what, reply["text"], server.drift_hint)
    if reply["is_error"] and not _looks_at_is_error(matchers):
        remedy = "If it is meant to fail, judge `path: is_error`."
        raise server.broken(f"answered `{call.tool}` with an error", reply["text"], remedy)
    label = f"the reply to `{call.tool}`"
    if not matchers.judges_value:
        if mcp_replies.tells_of_failure(reply):
            raise server.broken(f"reported a failure of `{call.tool}`", reply["text"])
        return Decided(Judgement(Outcome.PASS, f"{label} is no error"), reply)
    if not _reads_text(matchers):
        return Seen(label, reply, {"revision": said.revision})
    if not reply["text"] and "structured" in reply:
        return Undecided(f"{label} has no text; judge `path: structured`")
    return Seen(f"the text of {label}", reply["text"], reply)


def _reply(server: _Server, call: ToolCall, response: Record) -> Record:
    """Unless it tells only of the sandbox or of a broken install."""
    try:
        reply = mcp_replies.reply_in(response)
    except ValueError as problem:
        what = f"gave a malformed reply to `{call.tool}` ({problem})"
        raise server.broken(what, compact(response)) from None
    text = reply["text"]
    if mcp_replies.refused_write(text):
        raise server.broken(f"could not write in `{call.tool}`", text, _WRITE_REMEDY)
    has_failed = mcp_replies.tells_of_failure(reply) or text.lower().startswith(("error", "failed"))
    if has_failed and (obstacle := mcp_replies.obstacle_in(f"{text}\n{server.said.stderr}")):
        raise server.broken(f"{obstacle}, in `{call.tool}`", text)
    return reply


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
    return mcp_reproduction.in_python(probe.target, _calls(probe))


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return mcp_reproduction.in_javascript(probe.target, _calls(probe))


_CALL = Keys({"tool": Text("the name of a tool"), "args": MapOf(Literal())}, ("tool",))

KIND = Kind(
    name="mcp",
    basis=Basis.MEASURED,
    target=ListOf(Text(may_be_empty=True), may_be_empty=False),
    options={"calls": ListOf(_CALL, may_be_empty=False), **options.VALUE_MATCHERS},
    mistakes=mistakes,
    scripts=programs.scripts_named,
    runs_alone=True,
    reproduce=reproduce,
    reproduce_js=reproduce_js,
    observe=observe,
)
