"""`field`: whether a dataclass, a model or the like declares a field."""

from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.python import short_snippets
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Observation, Presence, Undecided
from ledger.model.outcome import Basis
from ledger.model.replies import FieldsFound
from ledger.model.requests import FieldQuestion
from ledger.model.shapes import Text
from ledger.model.values import clip
from ledger.probes import options, replies
from ledger.probes.context import ProbeContext
from ledger.probes.faults import code, does_not, is_absent
from ledger.probes.kind import Inputs, Kind

_FIELDS = """\
holders = ["model_fields", "_fields", "__dataclass_fields__", "__attrs_attrs__",
           "__struct_fields__", "__fields__", "__annotations__", "__slots__"]
fields = next(filter(None, (getattr({}, name, None) for name in holders)), [])
print([getattr(field, "name", field) for field in fields])"""


def question(probe: Probe) -> FieldQuestion:
    return FieldQuestion(probe.target, probe.options["name"])


def observe(probe: Probe, context: ProbeContext) -> Observation:
    asked = question(probe)
    reply = context.inspect(asked)
    if not isinstance(reply, FieldsFound):
        return replies.unobserved(reply, context)
    target, name = asked.target, asked.name
    if name in reply.names:
        return Presence(True, f"{target} declares the field {name}")
    if reply.alias_of:
        return Undecided(f"in {target}, {name} is only an alias of the field {reply.alias_of}")
    fields = clip(", ".join(reply.names), 200) or "none"
    return Presence(False, f"{target} has no field {name} (fields: {fields})")


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    holders = "dataclass_fields attrs_attrs struct_fields fields annotations slots"
    names = ["model_fields", "_fields", *(f"__{name}__" for name in holders.split())]
    declared = f"next(filter(None, (getattr(find({probe.target!r}), n, 0) for n in {names})), [])"
    return f"show(lambda: [getattr(field, 'name', field) for field in {declared}])"


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    opening, subject = short_snippets.imported(probe.target, finding)
    return short_snippets.program(opening, [_FIELDS.format(subject)], claim)


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    lacks = f"{does_not('declare', once_held)} the field `{probe.options['name']}`"
    return f"{code(probe.target)} {lacks}" if is_absent(probe, finding) else ""


KIND = Kind(
    name="field",
    basis=Basis.MEASURED,
    target=options.DOTTED_NAME,
    options={"name": Text("the name of a field"), **options.EXISTS, **options.FAILS_ON},
    required=("name",),
    mistakes=options.needs_environment,
    question=question,
    exact={PYTHON: reproduce},
    short={PYTHON: short},
    fault=fault,
    observe=observe,
)
