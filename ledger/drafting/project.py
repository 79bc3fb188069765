"""`draft PATH`: a project's folder in the place of a release."""

import filecmp
import os
import re
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ledger.claims.writing import workspace_of
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.claim import Claim
from ledger.model.errors import LedgerError
from ledger.model.reports.draft import CheckedStatement, Draft, Origin
from ledger.model.setup import Project, Setup

# Not a bare word, nor npm:@scope/name, nor name @ URL.
_PATH = re.compile(r"[./~].*|[^@:;]*/.*", re.DOTALL)
_EXTRAS = re.compile(r"\[[\w.,\s-]*\]$")


def is_path(text: str) -> bool:
    return bool(_PATH.fullmatch(text))


def holds_project(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in ("pyproject.toml", "setup.py"))


def locate_project(here: Path, text: str, write: Path | None) -> tuple[Path, Project]:
    """The workspace from which its claims will be verified, and the project as they name it."""
    path = _EXTRAS.sub("", text)
    folder = (here / os.path.expanduser(path)).resolve()
    if not holds_project(folder):
        fault = "has no pyproject.toml or setup.py" if folder.is_dir() else "is not a folder"
        raise LedgerError(f"{path} {fault}. Name the top folder of a Python project.")
    workspace = workspace_of(write) if write else None
    root = (workspace or here).resolve()
    if not folder.is_relative_to(root):
        if workspace:
            raise LedgerError(
                f"claims in {write} cannot reach {path}, which is outside their workspace. "
                f"Save them in {Path(path, 'claims')}, or in a claims/ folder above it."
            )
        root = folder
    try:
        return root, Project.of(f"./{folder.relative_to(root)}{text.removeprefix(path)}")
    except ValueError:
        raise LedgerError(f"a claim cannot name {path}. Run `ledger draft .` in it.") from None


def package_of(project: Project, base: Claim, run: RunContext) -> str:
    """As in `demo @ .`. Only its build can say what it is called. Raises CannotCheck."""
    claim = base.changed({"with": [str(project), *base.setup.extra]})
    installed = SetupContext(claim.setup, run).environment().recorded_for(claim).packages or ()
    (pin,) = (pin for pin in installed if pin.endswith(f" @ {project.path}"))
    return project.as_package(pin.partition(" @ ")[0])


def with_source_files(report: Draft, setup: Setup, project: Project, run: RunContext) -> Draft:
    """Code was read where it is installed, and is mended where it came from."""
    search_path = SetupContext(setup, run).environment().search_path
    sources = {
        os.path.relpath(name, project.path): original
        for name, original in run.brought(project.path).originals.items()
        if original.suffix == ".py"
    }
    names = sorted(sources, key=len)

    @cache
    def source_of(file: str) -> str:
        installed = [path for top in search_path if (path := Path(top, file)).is_file()]
        # A build may rename a folder, or fill in a version, but seldom both.
        alike = [name for name in names if f"/{name}".endswith(f"/{file}")]
        for name in alike or names:
            if installed and filecmp.cmp(installed[0], sources[name], shallow=False):
                return name
        return alike[0] if alike else file

    def moved(checked: CheckedStatement) -> CheckedStatement:
        statement = checked.statement
        if not statement.file or statement.origin in (Origin.README, Origin.DOCS):
            return checked
        return replace(checked, statement=replace(statement, file=source_of(statement.file)))

    return replace(report, statements=list(map(moved, report.statements)))
