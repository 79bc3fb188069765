"""What `scan` keeps in the cache, until the tool or what it was worked out from changes."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ledger.claims.parsed import tool_stamp
from ledger.engine.claim_context import ClaimContext, worker_key
from ledger.engine.run_context import RunContext
from ledger.model.claim import Claim
from ledger.model.replies import (
    Absent,
    AttributeFound,
    NoModule,
    ParametersFound,
    Reply,
    Threw,
    Unsure,
)
from ledger.model.requests import Question
from ledger.model.values import Json, digest
from ledger.probes import KINDS
from ledger.system.files import cache_root, read_record, write_record

T = TypeVar("T")
_Lasting = AttributeFound | ParametersFound | Absent | NoModule | Unsure
# An import that fails for want of a name fails again on the same Python and pins.
_LACKS_A_NAME = re.compile(r"cannot import name '|(module|type object) '[\w.]+' has no attribute '")


def remembered(key: Json, record_type: type[T], work: Callable[[], T]) -> T:
    path = _path_of(key)
    if (known := read_record(path, record_type)) is not None:
        return known
    record = work()
    _keep(path, record)
    return record


@contextmanager
def remembering_answers(claims: Sequence[Claim], run: RunContext) -> Iterator[None]:
    """For claims of one setup: its worker is asked only what no earlier run has asked it."""
    if not claims or claims[0].setup.existing:
        yield
        return
    environment, worker = ClaimContext(claims[0], run).environment(), worker_key(claims[0])
    # An environment's folder is named for its interpreter, its exact pins and their index.
    path = _path_of(("answers", environment.search_path, environment.pins, str(environment)))
    known = dict(read_record(path, list[tuple[Question, _Lasting | Threw]]) or ())
    run.answers.update({(worker, question): reply for question, reply in known.items()})
    yield
    new = {}
    for probe in (probe for claim in claims for probe in claim.probes):
        if (ask := KINDS[probe.kind].question) and (question := ask(probe)) not in known:
            reply = run.answers.get((worker, question))
            if reply and _lasts(reply):
                new[question] = reply
    if new:
        _keep(path, list((known | new).items()))


def _lasts(reply: Reply) -> bool:
    """Any other exception, or a dead worker, may be this machine's fault and is asked again."""
    if isinstance(reply, Threw):
        return bool(_LACKS_A_NAME.match(reply.message))
    return isinstance(reply, _Lasting)


def _path_of(key: Json) -> Path:
    return cache_root() / "parsed" / f"{digest(tool_stamp(), key)}.scan.json"


def _keep(path: Path, record: object) -> None:
    with suppress(OSError, UnicodeError):
        write_record(path, record)
