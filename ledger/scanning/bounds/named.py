"""`--package`: the code's uses, checked at the one release that is named."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ledger.ecosystems.python.requirements import extras_in
from ledger.ecosystems.releases import Release
from ledger.model.errors import CannotCheck
from ledger.model.outcome import Outcome
from ledger.model.reports.scan import Checked, Place, Tried
from ledger.scanning.bounds.import_names import shipped_by, together
from ledger.scanning.bounds.ladder import Bench
from ledger.scanning.bounds.trials import context_for, try_uses
from ledger.scanning.files import module_names
from ledger.scanning.use import FoundUses


class Installed(NamedTuple):
    package: str
    modules: set[str]
    search_path: Sequence[str]
    # The latest release, if it is another one. It shows what this one should have had.
    latest: Release | None


class Named(NamedTuple):
    title: str
    tried: Tried
    uses: Sequence[Checked]
    unfollowed: Sequence[Place]


def install_named(package: str, bench: Bench) -> Installed:
    """Raises CannotCheck."""
    context = context_for({**bench.options, "package": package}, bench.run)
    search_path = context.environment().search_path
    modules = set(module_names(context.modules(), search_path))
    # Without the index, the release stands alone.
    with suppress(CannotCheck):
        finals = [r for r in bench.run.releases(package) if not r.yanked and not r.prerelease]
        if finals and finals[-1].version != context.release().version:
            modules |= together([modules, shipped_by(finals[-1:], bench.run) or ()])
            return Installed(package, modules, search_path, finals[-1])
    return Installed(package, modules, search_path, None)


def examine_named(installed: Installed, code: FoundUses, bench: Bench) -> Named:
    run, keys = bench.run, {**bench.options, "package": installed.package}
    found = code.of(installed.modules)
    trial = try_uses(keys, found.uses, run, bench.scrub)
    compared = []
    if trial.missing_members and (other := installed.latest):
        latest = {**keys, "package": f"{other.name}{extras_in(installed.package)}=={other.version}"}
        with suppress(CannotCheck):
            compared.append(try_uses(latest, found.uses, run, bench.scrub))
    rows = list(dict.fromkeys(trial.rows(compared).values()))
    lacks = sorted({row.name for row in rows if row.judgement.outcome is Outcome.FAIL})
    outcome = Outcome.FAIL if lacks else Outcome.PASS
    tried = Tried(trial.version, outcome, lacks=lacks, keys=keys)
    if not lacks and trial.errors:
        tried = Tried(trial.version, Outcome.ERROR, trial.errors[0], keys=keys)
    places = [Place(each.file, each.line) for each in found.unfollowed]
    return Named(trial.context.title, tried, rows, places)
