"""What `measure` and a measured `compare` share: the keys, the timed calls, their circumstances."""

import re

from msgspec import structs

from ledger.model.concealing import OwnRecord
from ledger.model.observation import Raised
from ledger.model.probe_options import Timing
from ledger.model.replies import Threw, Timed
from ledger.model.requests import MeasureRequest
from ledger.model.shapes import Fields, ListOf, Literal, Number, Text
from ledger.model.values import typed
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.system.host import this_host

MOST_CALLS = 100_000


def _setup(text: str) -> str:
    name = text.removesuffix("()")
    return name if name.isidentifier() else options.script_function(text)


def _metric(text: str) -> str:
    metric = text.lower()
    is_percentile = re.fullmatch(r"p[0-9]{1,2}(\.[0-9]{1,3})?", metric) and float(metric[1:]) > 0
    if not is_percentile and metric not in ("median", "mean"):
        raise ValueError("write median, mean, or a percentile between p0 and p100, such as p95.")
    return metric


def _calls(fewest: int) -> Number:
    wanted = f"a whole number from {fewest} to {MOST_CALLS}"
    return Number(wanted, lambda calls: fewest <= calls <= MOST_CALLS and calls == int(calls))


FUNCTION = Text("a function, as in probes/vendor.py::search", parse=options.script_function)
OPTIONS: Fields = {
    "setup": Text("a function, as in probes/vendor.py::fill", parse=_setup),
    "args": ListOf(Literal()),
    "warmup": _calls(0),
    "repeat": _calls(1),
    "metric": Text("median, mean or pNN", parse=_metric),
}


def time_calls(timing: Timing, calls: int, context: ProbeContext) -> list[float] | Raised:
    """Milliseconds for each call, in one fresh process."""
    request = MeasureRequest(
        function=timing.function,
        setup=timing.setup_function,
        args=typed(timing.args),
        warmup=timing.warmup,
        repeat=calls,
        own=[str(path) for path in context.modules()],
    )
    reply = context.serve(request)
    if isinstance(reply, Threw):
        return replies.raised_in_script(reply, context, reply.during or timing.measure)
    if not isinstance(reply, Timed) or len(reply.samples) != calls:
        raise replies.breakage(reply)
    return reply.samples


def circumstances(context: ProbeContext) -> OwnRecord:
    host = OwnRecord(structs.asdict(this_host()))
    return OwnRecord(unit="ms", host=host, conditions=context.claim.conditions)


def timer_arguments(timing: Timing) -> list[object]:
    """What a reproduction passes to `timed`, before the number of calls."""
    return [timing.function, timing.setup_function, typed(timing.args), timing.warmup]
