"""Checks many claims about one setup, asking its worker only what no earlier run has asked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from ledger.claims.parsed import tool_stamp
from ledger.engine.check_many import tasks_for
from ledger.engine.claim_context import ClaimContext
from ledger.engine.run_context import RunContext
from ledger.model.claim import Claim
from ledger.model.observation import Result
from ledger.model.replies import (
    Absent,
    AttributeFound,
    ModuleFound,
    NoModule,
    ParametersFound,
    Reply,
    Threw,
    Unsure,
)
from ledger.model.requests import Question
from ledger.model.values import digest
from ledger.probes import KINDS
from ledger.system.files import cache_root, read_record, write_record
from ledger.system.scrubbing.scrubber import Scrubber

_Lasting = AttributeFound | ModuleFound | ParametersFound | Absent | NoModule | Unsure
# Python's words for an import that lacks a name, which fails again on the same Python and pins.
_LACKS_A_NAME = re.compile(
    r"cannot import name '|(module|type object) '[\w.]+' has no attribute '"
    r"|[\w.]+\(\) got an unexpected keyword argument '"
)


def check_batch(
    claims: Sequence[Claim], questions: Sequence[Question], run: RunContext, scrub: Scrubber
) -> tuple[dict[str, Result], list[Reply]]:
    """The results, by id, of claims that differ only in their wording and their probes.

    The same worker replies to the `questions`, which no claim asks.
    Raises CannotCheck if their setup cannot be installed.
    """
    if not claims:
        return {}, []
    probes = [probe for claim in claims for probe in claim.probes]
    asked = [*questions, *(ask(probe) for probe in probes if (ask := KINDS[probe.kind].question))]
    context = ClaimContext(claims[0], run)
    with _cached_answers(context, asked, run):
        replies = context.inspect_all(asked)[: len(questions)]
        results = {each.claim.id: each for task in tasks_for(claims, run, scrub) for each in task()}
    return results, replies


@contextmanager
def _cached_answers(
    context: ClaimContext, questions: Sequence[Question], run: RunContext
) -> Iterator[None]:
    # The user's own environment may change at any time.
    if context.setup.existing:
        yield
        return
    environment, worker = context.environment(), context.worker_key
    # An environment's folder is named for its interpreter, its exact pins and their index.
    key = digest(tool_stamp(), environment.search_path, environment.pins, str(environment))
    path = cache_root() / "parsed" / f"{key}.scan.json"
    known = dict(read_record(path, list[tuple[Question, _Lasting | Threw]]) or ())
    run.answers.update({(worker, question): reply for question, reply in known.items()})
    yield
    new = {}
    for question in questions:
        reply = run.answers.get((worker, question))
        if question not in known and reply and _lasts(reply):
            new[question] = reply
    if new:
        with suppress(OSError, UnicodeError):
            write_record(path, list((known | new).items()))


def _lasts(reply: Reply) -> bool:
    """Any other exception, or a dead worker, may be this machine's fault and is asked again."""
    if isinstance(reply, Threw):
        return "builtins.SyntaxError" in reply.classes or bool(_LACKS_A_NAME.match(reply.message))
    return isinstance(reply, _Lasting)
