"""`scan`: the vendor API that the user's code uses, checked against the real package."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ledger.claims.workspace import Workspace
from ledger.engine.check_many import in_parallel, open_world, tasks_for
from ledger.engine.claim_context import ClaimContext
from ledger.model.claim import Claim
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.lookup import Lookup
from ledger.model.observation import Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.progress import Progress
from ledger.model.reports.scan import Checked, Scan
from ledger.model.values import Record
from ledger.scanning.bindings import Meaning
from ledger.scanning.usage import Use, uses_in
from ledger.system.files import MOST_BYTES, files_under

_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")


def scan(paths: Sequence[str], setup: Record, progress: Progress) -> Scan:
    """`setup` has the keys of a claim that say which environment to look in."""
    base = Claim({"id": "scan", "says": "", **setup})
    run, scrub = open_world(Workspace(Path.cwd(), (base,)), progress)
    context = ClaimContext(base, run)
    try:
        prefixes = tuple(f"{name}." for name in _module_names(context))
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
    found, unread = _read(paths, prefixes)
    results: dict[str, Result] = {}
    claims = claims_for([use for _, use in found], base)
    with progress.counting(len(claims), "names"):
        tasks = tasks_for(claims, run, scrub)
        in_parallel(tasks, run, None, lambda r: results.update({r.claim.id: r}), progress.show)
    checked = (weigh(file, use, results) for file, use in found)
    return Scan(context.title, list(dict.fromkeys(filter(None, checked))), unread)


def _module_names(context: ClaimContext) -> Iterator[str]:
    for path in context.modules():
        root = next(root for root in context.environment().search_path if path.is_relative_to(root))
        yield ".".join(part.partition(".")[0] for part in path.relative_to(root).parts)


def _read(
    paths: Sequence[str], prefixes: tuple[str, ...]
) -> tuple[list[tuple[str, Use]], list[str]]:
    found, unread = [], []
    for file in dict.fromkeys(_python_files(paths)):
        try:
            if file.stat().st_size > MOST_BYTES:
                raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
            with warnings.catch_warnings(action="ignore"):
                uses = uses_in(ast.parse(file.read_bytes()))
            found += [
                (str(file), use) for use in uses if f"{use.meaning.dotted}.".startswith(prefixes)
            ]
        except (SyntaxError, ValueError, OSError, RecursionError, MemoryError) as error:
            unread.append(
                f"{file}:{getattr(error, 'lineno', None) or 1}: {getattr(error, 'msg', error)}"
            )
    return found, unread


def _python_files(paths: Sequence[str]) -> Iterator[Path]:
    def passes_over(folder: Path) -> bool:
        is_environment = (folder / "pyvenv.cfg").exists()
        return is_environment or folder.name.startswith(".") or folder.name in _NOT_SOURCE

    named = set(map(Path, paths))
    return (f for f in files_under(paths, passes_over) if f.suffix == ".py" or f in named)


def claims_for(uses: Iterable[Use], base: Claim) -> list[Claim]:
    """A claim for each name and keyword that is used, and for each name that made an object."""
    wanted: list[tuple[str, str | None]] = []
    for use in uses:
        wanted.append((use.meaning.dotted, use.keyword))
        if use.meaning.made_by:
            wanted.append((use.meaning.made_by, None))
    claims = []
    for name, keyword in dict.fromkeys(wanted):
        probe = {"parameter": name, "name": keyword} if keyword else {"attribute": name}
        claims.append(base.changed({"id": _claim_id(name, keyword), "probe": [probe]}))
    return claims


def _claim_id(name: str, keyword: str | None = None) -> str:
    return f"{name}({keyword}=)" if keyword else name


def weigh(file: str, use: Use, results: Mapping[str, Result]) -> Checked | None:
    """What the probe's answer means for this use. None where the use is not about the vendor."""
    meaning = use.meaning
    if meaning.made_by and not _is_class(results[_claim_id(meaning.made_by)].lookup):
        return None
    result = results[_claim_id(meaning.dotted, use.keyword)]
    if use.keyword and result.lookup is None:
        return None  # The function was not found, which its own use reports.
    lookup = result.lookup or Lookup()
    judgement = Judgement(result.outcome, result.reason)
    is_bad = result.outcome is Outcome.FAIL or (result.outcome is Outcome.ERROR and meaning.guarded)
    if is_bad and (doubt := _doubt(meaning, lookup)):
        judgement = Judgement(Outcome.INCONCLUSIVE, f"{result.reason}; but {doubt}")
    return Checked(lookup.missing or meaning.dotted, use.keyword, file, use.line, judgement)


def _is_class(lookup: Lookup | None) -> bool:
    return lookup is not None and not lookup.missing and lookup.type == "class"


def _doubt(meaning: Meaning, lookup: Lookup) -> str | None:
    """Why the user's code may work all the same."""
    if meaning.guarded:
        return "the code is ready for that, or does not run this"
    if lookup.missing and (meaning.made_by or lookup.type not in ("module", "class")):
        return "an object may gain attributes at run time"
    if lookup.disguised:
        return "a decorator or a custom signature may accept it"
    return None
