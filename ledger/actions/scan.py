"""`scan`: the vendor API that the user's code uses, checked against the real package."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from ledger.actions.running import in_parallel, open_world, tasks_for
from ledger.claims.workspace import Workspace
from ledger.judge.usage import Use, uses_in
from ledger.model.claim import Claim, Probe
from ledger.model.errors import CannotCheck, LedgerError
from ledger.model.files import MOST_BYTES, files_under
from ledger.model.observation import Result
from ledger.model.outcome import Judgement, Outcome
from ledger.model.values import Record, compact, digest
from ledger.probes import KINDS
from ledger.publish.progress import Progress
from ledger.publish.scans import Checked, Scan
from ledger.subjects.subject import Subject

_NOT_SOURCE = ("node_modules", "site-packages", "__pycache__")


def scan(paths: Sequence[str], setup: Record, progress: Progress) -> Scan:
    """`setup` has the keys of a claim that say which environment to look in."""
    base = Claim({"id": "scan", "says": "", **setup})
    world, scrub = open_world(Workspace(Path.cwd(), (base,)), progress)
    subject = Subject(base, world)
    try:
        prefixes = tuple(f"{name}." for name in _module_names(subject))
    except CannotCheck as failure:
        raise LedgerError(scrub(str(failure))) from failure
    found, unread = _read(paths, prefixes)
    results: dict[str, Result] = {}
    claims = {_id(use): base.changed({"id": _id(use), "probe": [_probe(use)]}) for _, use in found}
    with progress.counting(len(claims), "names"):
        tasks = tasks_for(list(claims.values()), world, scrub)
        in_parallel(tasks, world, None, lambda r: results.update({r.claim.id: r}), progress.show)
    subject.prepare(_kind_question(use.meaning.made_by) for _, use in found if use.meaning.made_by)
    checked = (_weigh(file, use, results[_id(use)], subject) for file, use in found)
    return Scan(subject.title, list(dict.fromkeys(filter(None, checked))), unread)


def _module_names(subject: Subject) -> Iterator[str]:
    for path in subject.modules():
        root = next(root for root in subject.environment().search_path if path.is_relative_to(root))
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


def _probe(use: Use) -> Record:
    dotted = use.meaning.dotted
    return {"parameter": dotted, "name": use.keyword} if use.keyword else {"attribute": dotted}


def _id(use: Use) -> str:
    return compact(_probe(use))


def _kind_question(name: str) -> Record:
    return {"ask": "attribute", "target": name, "value": False}


def _weigh(file: str, use: Use, result: Result, subject: Subject) -> Checked | None:
    """What the probe's answer means for this use. None where the use is not about the vendor."""

    def kind_of(name: str) -> str | None:
        kind: str | None = subject.inspect(_kind_question(name)).get("type")
        return kind

    meaning, probe = use.meaning, _probe(use)
    if meaning.made_by and kind_of(meaning.made_by) != "class":
        return None
    ask = KINDS[next(iter(probe))].question
    assert ask
    reply = subject.inspect(ask(Probe.of(probe)))
    if reply["status"] != "found" and use.keyword:
        return None  # The name itself is reported.
    if reply["status"] == "absent":
        probe = {"attribute": f"{reply['holder']}.{reply['name']}"}
    judgement = Judgement(result.outcome, result.reason)
    if result.outcome is Outcome.FAIL or (result.outcome is Outcome.ERROR and meaning.guarded):
        on_object = reply["status"] == "absent" and (
            meaning.made_by or kind_of(reply["holder"]) not in ("module", "class")
        )
        doubts = {
            "the code is ready for that, or does not run this": meaning.guarded,
            "an object may gain attributes at run time": on_object,
            "a decorator or a custom signature may accept it": reply.get("disguised"),
        }
        if doubt := next(filter(doubts.get, doubts), None):
            judgement = Judgement(Outcome.INCONCLUSIVE, f"{result.reason}; but {doubt}")
    return Checked(Probe.of(probe).target, use.keyword, file, use.line, judgement)


def write_claims(done: Scan, setup: Record, path: Path) -> int:
    """Saves what was decided, each as it is expected to stay. Returns how many claims that is."""
    claims: dict[str, Record] = {}
    decided = {
        use.name: use
        for use in reversed(done.uses)
        if use.judgement.outcome in (Outcome.PASS, Outcome.FAIL)
    }
    for name, use in sorted(decided.items()):
        slug = re.sub(r"[^a-z0-9._]+", "-", f"uses-{name.lower()}").strip("-")[:110]
        claims[slug + (f"-{digest(name)[:6]}" if slug in claims else "")] = {
            "says": f"{use.target} takes {use.keyword}."
            if use.keyword
            else f"There is {use.target}.",
            "probe": {"parameter": use.target, "name": use.keyword}
            if use.keyword
            else {"attribute": use.target},
            **({"expect": "FAIL"} if use.judgement.outcome is Outcome.FAIL else {}),
        }
    listed = [{"id": name, **claim} for name, claim in claims.items()]
    document = {**setup, "source": {"by": "self"}, "tags": ["scanned"], "claims": listed}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        yaml.safe_dump(document, file, sort_keys=False, allow_unicode=True)
    return len(listed)
