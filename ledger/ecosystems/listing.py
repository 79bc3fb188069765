"""The tool's side of listing a package's public names."""

from msgspec.structs import replace

from ledger.ecosystems.workers import RunWorker
from ledger.model.error_output import complaint
from ledger.model.errors import Broken
from ledger.model.replies import Failed, Listed, Reading, decode_reply
from ledger.model.requests import ListRequest
from ledger.system.sandbox.processes import Ending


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
