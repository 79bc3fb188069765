"""The tool's side of the conversation with a worker."""

import signal
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ledger.model.error_output import complaint
from ledger.model.errors import Broken
from ledger.model.replies import (
    Answer,
    Busy,
    Failed,
    Listed,
    Reading,
    Reply,
    decode_progress,
    decode_reply,
)
from ledger.model.requests import InspectRequest, ListRequest, Question, Request, SkimRequest
from ledger.system.sandbox.processes import Ending

# Starts a fresh worker, of any ecosystem, and waits for its end.
RunWorker = Callable[[Request], Ending]

_REMEDIES = {
    "timeout": "; raise `timeout` if it needs longer",
    "memory": "; raise `memory` if it needs more",
}


def serve(run_worker: RunWorker, request: Request) -> Reply:
    """One request, in a fresh process."""
    ending = run_worker(request)
    return decode_reply(ending.messages[-1]) if ending.messages else _death(ending)


def inspect(
    run_worker: RunWorker, questions: Sequence[Question], *, skims: bool = False
) -> list[Reply]:
    """Many questions in one worker. If it dies, only those that it was busy with share its fate."""
    replies: dict[int, Reply] = {}
    while waiting := [number for number in range(len(questions)) if number not in replies]:
        asked = [questions[number] for number in waiting]
        ending = run_worker(SkimRequest(asked) if skims else InspectRequest(asked))
        for place, reply in _answers(ending, range(len(waiting))).items():
            replies[waiting[place]] = reply
    return [replies[number] for number in range(len(questions))]


def _answers(ending: Ending, asked: range) -> dict[int, Reply]:
    """Never empty, so that asking again for the rest comes to an end."""
    answers: dict[int, Reply] = {}
    busy: list[int] = []
    for message in map(decode_progress, ending.messages):
        if isinstance(message, Busy):
            busy = message.numbers
        elif isinstance(message, Answer) and message.number in asked:
            answers[message.number] = decode_reply(message.reply)
    lost = [number for number in busy if number in asked and number not in answers]
    if not lost and not answers:
        lost = list(asked)
    return answers | dict.fromkeys(lost, _death(ending))


def _death(ending: Ending) -> Failed:
    if ending.cut_short:
        remedy = _REMEDIES.get(ending.limit or "", "")
        return Failed(f"the probe {ending.cut_short}{remedy}")
    how = f"exited with code {ending.code}"
    if ending.code < 0 or ending.code > 128:
        with suppress(ValueError):
            how = f"was killed by {signal.Signals(abs(ending.code) % 128).name}"
    error = complaint(ending.output)
    said = f" (it wrote: {error})" if error else ""
    return Failed(f"the probe {how} before it gave an answer{said}")


def list_names(run_worker: RunWorker, request: ListRequest) -> Listed:
    """If a module kills the worker, another starts afresh and leaves that module out."""
    while True:
        ending = run_worker(request)
        last = decode_reply(ending.messages[-1]) if ending.messages else None
        if isinstance(last, Listed):
            return last
        if not isinstance(last, Reading) or last.module in request.fatal:
            reason = last.reason if isinstance(last, Failed) else f"it {_fate(ending)}"
            raise Broken(f"cannot list the package's names: {reason}")
        request = replace(
            request, fatal=request.fatal | {last.module: f"importing it {_fate(ending)}"}
        )


def _fate(ending: Ending) -> str:
    if ending.cut_short:
        return ending.cut_short
    error = complaint(ending.output)
    said = f" (it wrote: {error})" if error else ""
    return f"ended the process with code {ending.code}{said}"
