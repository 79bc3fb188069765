"""The code's uses, probed in one environment."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from ledger.engine.check_many import tasks_for
from ledger.engine.claim_context import ClaimContext
from ledger.engine.run_context import RunContext
from ledger.model.claim import Claim
from ledger.model.observation import Lookup, Result
from ledger.model.outcome import Outcome
from ledger.model.replies import NoModule, Unsure
from ledger.model.reports.scan import Checked
from ledger.model.requests import AttributeQuestion
from ledger.model.values import Record
from ledger.scanning.files import module_names
from ledger.scanning.remembering import remembered, remembering_answers
from ledger.scanning.use import Use
from ledger.scanning.weighing import claims_for, is_guarded, weigh, without_advice
from ledger.system.scrubbing.scrubber import Scrubber

_NOT_IN_NAMESPACE = re.compile(r"([\w.]+) has no attribute (\w+) here, but it is a namespace")
_SET_ON_SELF = re.compile(rb"\bself\.(\w+)\s*(?::[^=\n]+)?(?:,[\w\s.,]*)?=(?!=)")


@dataclass
class Trial:
    # Those of a claim, which say what the environment is.
    keys: Record
    context: ClaimContext
    uses: Sequence[Use]
    results: dict[str, Result] = field(default_factory=dict)
    # The names whose very module is not installed.
    without_module: set[str] = field(default_factory=set)

    @property
    def version(self) -> str:
        return self.context.release().version

    @cached_property
    def present(self) -> set[str]:
        return {
            name
            for name, result in self.results.items()
            if result.outcome is Outcome.PASS or (result.lookup and result.lookup.member == name)
        }

    @cached_property
    def errors(self) -> list[str]:
        """Why names that the code needs could not be looked up."""
        needed = (self.results.get(use.dotted) for use in self.uses if not is_guarded(use))
        return [
            without_advice(each.reason) for each in needed if each and not each.outcome.is_verdict
        ]

    @property
    def imports(self) -> bool:
        return not self.errors or bool(self.present)

    @cached_property
    def missing_members(self) -> set[str]:
        """What instances are asked for, their class lacks, and no method seems to give them."""
        names = set()
        for use in self.uses:
            result = self.results.get(use.dotted)
            is_missing = result and result.lookup and result.lookup.missing == use.dotted
            if is_missing and (use.through_instance or use.made_by):
                names.add(use.dotted)
        if not names:
            return names
        key = ("set on self", self.context.environment().search_path, self.context.title)
        assigned = set(remembered(key, list[str], lambda: _set_on_self(self.context.modules())))
        return {
            name
            for name in names
            if assigned.isdisjoint((name.rpartition(".")[2], ".".join(name.split(".")[-2:])))
        }

    def rows(self, others: Iterable["Trial"]) -> dict[Use, Checked]:
        """A member that an instance may have gained counts as missing only if another has it."""
        elsewhere = frozenset(
            name for other in others for name in self.missing_members & other.present
        )
        release = self.context.release()
        rows = {}
        for use in self.uses:
            if row := weigh(use, self.results, elsewhere):
                rows[use] = replace(
                    row,
                    package=release.name,
                    version=release.version,
                    lacks_module=use.dotted in self.without_module,
                )
        return rows


def context_for(keys: Record, run: RunContext) -> ClaimContext:
    return ClaimContext(Claim({"id": "scan", "says": "", **keys}), run)


def try_uses(keys: Record, uses: Sequence[Use], run: RunContext, scrub: Scrubber) -> Trial:
    """Raises CannotCheck if the environment cannot be installed."""
    trial = Trial(keys, context_for(keys, run), uses)
    trial.context.environment()
    run.announce(f"checking {trial.context.title}")
    claims = claims_for(uses, trial.context.claim)
    with remembering_answers(claims, run):
        for task in tasks_for(claims, run, scrub):
            trial.results |= {result.claim.id: result for result in task()}
    _fail_missing_modules(trial)
    return trial


def _fail_missing_modules(trial: Trial) -> None:
    """A probe leaves that open, as the name may be misspelt. Here, some release ships it."""
    for name, result in trial.results.items():
        (probe,) = result.claim.probes
        if probe.kind != "attribute" or result.outcome is not Outcome.INCONCLUSIVE:
            continue
        if missing := _missing_module(name, trial.context):
            lookup = Lookup("module", missing=missing)
            reason = f"{trial.context.title} has no module {missing}"
            trial.results[name] = replace(
                result, outcome=Outcome.FAIL, reason=reason, lookup=lookup
            )
            trial.without_module.add(name)


def _missing_module(name: str, context: ClaimContext) -> str | None:
    reply = context.inspect(AttributeQuestion(name))
    if isinstance(reply, NoModule):
        return reply.name
    if isinstance(reply, Unsure) and (part := _NOT_IN_NAMESPACE.match(reply.reason)):
        shipped = module_names(context.modules(), context.environment().search_path)
        if not any(f"{name}.".startswith(f"{module}.") for module in shipped):
            return f"{part[1]}.{part[2]}"
    return None


def _set_on_self(modules: Sequence[Path]) -> list[str]:
    """`Class.name` for a class without bases, as no other class's instance can be one of those."""
    files = [file for path in modules for file in (path, *path.rglob("*.py"))]
    texts = (file.read_bytes() for file in files if file.suffix == ".py" and file.is_file())
    names: set[str] = set()
    for block in (block for text in texts for block in re.split(rb"\n(?=class )", text)):
        baseless = re.match(rb"class (\w+):", block)
        prefix = baseless[1] + b"." if baseless else b""
        names.update((prefix + name).decode() for name in _SET_ON_SELF.findall(block))
    return sorted(names)
