"""The tool's side of the conversation with a worker."""

import signal
from collections.abc import Sequence
from contextlib import suppress

from ledger.model.complaints import complaint
from ledger.model.values import Record
from ledger.subjects import bytecode
from ledger.subjects.environments import Environment
from ledger.subjects.processes import Ending
from ledger.subjects.sandbox import Allowance
from ledger.subjects.world import World

_REMEDIES = {
    "timeout": "; raise `timeout` if it needs longer",
    "memory": "; raise `memory` if it needs more",
}


def serve(world: World, environment: Environment, allowance: Allowance, request: Record) -> Record:
    """One request, in a fresh process."""
    ending = _work(world, environment, allowance, request)
    replies = [message for message in ending.messages if "status" in message]
    return replies[-1] if replies else _death(ending)


def inspect(
    world: World, environment: Environment, allowance: Allowance, questions: Sequence[Record]
) -> list[Record]:
    """Many questions in one worker. If it dies, only those that it was busy with share its fate."""
    replies: dict[int, Record] = {}
    while waiting := [number for number in range(len(questions)) if number not in replies]:
        request = {"task": "inspecting", "questions": [questions[number] for number in waiting]}
        ending = _work(world, environment, allowance, request)
        answered = {m["number"]: m["reply"] for m in ending.messages if "number" in m}
        busy: list[int] = next((m["busy"] for m in reversed(ending.messages) if "busy" in m), [])
        lost = [n for n in busy if n not in answered] or ([] if answered else range(len(waiting)))
        answered |= dict.fromkeys(lost, _death(ending))
        replies |= {waiting[number]: reply for number, reply in answered.items()}
    return [replies[number] for number in range(len(questions))]


def _work(world: World, environment: Environment, allowance: Allowance, request: Record) -> Ending:
    worker = world.once(
        ("worker", environment.version),
        lambda: bytecode.compiled_worker(environment, world.cache, world.processes),
    )
    with environment.in_use():
        bytecode.compile_if_reused(environment, world.processes)
        return world.sandbox.work(environment.python, request, allowance, worker)


def _death(ending: Ending) -> Record:
    if ending.cut_short:
        remedy = _REMEDIES.get(ending.limit or "", "")
        return {"status": "broken", "reason": f"the probe {ending.cut_short}{remedy}"}
    how = f"exited with code {ending.code}"
    if ending.code < 0 or ending.code > 128:
        with suppress(ValueError):
            how = f"was killed by {signal.Signals(abs(ending.code) % 128).name}"
    error = complaint(ending.output)
    said = f" (it wrote: {error})" if error else ""
    return {"status": "broken", "reason": f"the probe {how} before it gave an answer{said}"}
