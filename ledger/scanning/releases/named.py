"""`--package`: the code's uses, checked at the one release that is named."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct

from ledger.ecosystems.module_names import module_names
from ledger.ecosystems.python.requirements import extras_in
from ledger.ecosystems.releases import Release
from ledger.engine.check_uses import check_uses
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import CannotCheck
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Notice, Place, Tried
from ledger.scanning.context import ScanContext
from ledger.scanning.releases.wheels import modules_in_any, shipped_by
from ledger.uses.records import FoundUses


class Installed(Struct, frozen=True):
    package: str
    modules: set[str]
    search_path: Sequence[str]
    # The latest release, if it is another one. It shows what this one should have had.
    latest: Release | None


class Named(Struct, frozen=True):
    title: str
    tried: Tried
    uses: Sequence[Checked]
    unfollowed: Sequence[Place]
    notices: Sequence[Notice] = ()


def install_named(package: str, context: ScanContext) -> Installed:
    """Raises CannotCheck."""
    setup = SetupContext.of({**context.options, "package": package}, context.run)
    search_path = setup.environment().search_path
    modules = set(module_names(setup.modules(), search_path))
    # Without the index, the release stands alone.
    with suppress(CannotCheck):
        finals = [r for r in context.run.releases(package) if not r.yanked and not r.prerelease]
        if finals and finals[-1].version != setup.release().version:
            modules |= modules_in_any([modules, shipped_by(finals[-1:], context.run) or ()])
            return Installed(package, modules, search_path, finals[-1])
    return Installed(package, modules, search_path, None)


def examine_named(installed: Installed, code: FoundUses, context: ScanContext) -> Named:
    """Tries the uses of the package's modules. Raises CannotCheck."""
    run, keys = context.run, {**context.options, "package": installed.package}
    found = code.of(installed.modules)
    trial = check_uses(keys, found.uses, run, context.scrub)
    compared = []
    if trial.missing_members and (other := installed.latest):
        latest = {**keys, "package": f"{other.name}{extras_in(installed.package)}=={other.version}"}
        with suppress(CannotCheck):
            compared.append(check_uses(latest, found.uses, run, context.scrub))
    rows = list(dict.fromkeys(trial.checked(compared).values()))
    lacks = sorted({row.name for row in rows if row.judgement.outcome is Outcome.FAIL})
    outcome = Outcome.FAIL if lacks else Outcome.PASS
    tried = Tried(trial.version, outcome, lacks=lacks, keys=keys)
    if not lacks and trial.errors:
        tried = Tried(trial.version, Outcome.ERROR, detail=trial.errors[0], keys=keys)
    places = [Place(each.file, each.line, each.dotted, each.how) for each in found.unfollowed]
    return Named(trial.context.title, tried, rows, places, trial.notices(compared))
