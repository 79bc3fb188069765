"""Saves claims and watches in a claim file. To one that exists, it only adds what is new."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain, count
from pathlib import Path

from msgspec.structs import asdict, replace

from ledger.claims.appending import (
    CannotAppend,
    with_document,
    with_heading_item,
    with_items,
    with_value,
)
from ledger.claims.defaults import adopted, by_document, common_keys, defaults_of, own_keys
from ledger.claims.keys import SHARED
from ledger.claims.known import expects_failure, question_of
from ledger.claims.parsed import ClaimFile
from ledger.claims.reading import read_file
from ledger.claims.relations import mistakes_between, resolve_watch, watch_mistakes
from ledger.claims.workspace import claim_files
from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim, Tally
from ledger.model.errors import InvalidFiles, LedgerError, Mistake
from ledger.model.issues import Watch, short_ref
from ledger.model.reports.draft import Written
from ledger.model.values import Record, digest
from ledger.system.files import MOST_BYTES, cache_root, locked, require_writable, write_atomically

_LONGEST_STEM = 113


def refuse_unwritable(path: Path) -> None:
    """For before the work starts. Raises LedgerError."""
    _read_target(path)


def write_claims(
    path: Path,
    claims: Sequence[Claim],
    watches: Sequence[Watch] = (),
    as_baseline: bool = False,
    tally: Tally | None = None,
) -> Written:
    """Each claim is whole, with its own setup. Raises LedgerError, and then nothing is changed.

    With `as_baseline` the file exists afterwards, and itself expects each FAIL that these expect.
    `tally` replaces the file's for that release. No file is made for it alone.
    """
    root = workspace_of(path)
    target = path.resolve()
    try:
        with sole_writer(root or target):
            data, present = _read_target(path)
            elsewhere = _other_files(root, target)
            known = _joined([present, elsewhere])
            whole = _as_read(path, claims)
            fresh = _new_claims(whole, known.claims)
            if as_baseline:
                fresh += _unexpected(whole, [*present.claims, *fresh], [*known.claims, *fresh])
            new = ClaimFile(fresh, _new_watches(watches, known.watches))
            edited = data
            if new.claims or new.watches:
                edited = _extended(path, data, present, new, elsewhere)
            if not (new.claims or present.claims or present.tallies):
                tally = None
            if tally and tally not in present.tallies:
                edited = _with_tally(path, edited, tally)
            if edited != data:
                _replace(target, edited)
            elif as_baseline and not target.exists():
                _replace(target, b"claims:\n")
    except OSError as error:
        raise LedgerError(f"cannot write {path}: {error.strerror}. Name another file.") from error
    added = len(new.claims)
    workspace = str(root) if root else None
    ids = {_content(claim): claim.id for claim in (*known.claims, *new.claims)}
    contents = (_content(claim) for claim in whole if expects_failure(claim))
    findings = tuple(dict.fromkeys(ids[each] for each in contents if each in ids))
    return Written(
        str(path), added, len(claims) - added, len(new.watches), workspace, findings, tally
    )


def _with_tally(path: Path, data: bytes, tally: Tally) -> bytes:
    before = read_file(str(path), data)
    releases = [each.release for each in before.tallies]
    try:
        if tally.release in releases:
            for key, value in asdict(tally).items():
                data = with_value(data, "drafted", releases.index(tally.release), key, value)
        else:
            data = with_heading_item(data, "drafted", asdict(tally))
    except CannotAppend as why:
        raise _refusal(path, str(why)) from None
    after = read_file(str(path), data)
    if _meaning(after) != _meaning(before) or tally not in after.tallies:
        raise _refusal(path, "its layout leaves no place for `drafted`")
    return data


def sole_writer(place: Path) -> AbstractContextManager[object]:
    """Other commands that would write to this workspace, or to this lone file, wait meanwhile."""
    return locked(cache_root() / ".locks" / f"write-{digest(str(place))}")


class Edits:
    """Changes to the files of a valid workspace. Each is read back, and none is written early."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._changed: dict[Path, bytes] = {}

    def watch(self, watch: Watch) -> None:
        """Lists it in its file, or gives its `fixed_when` to the item that is there."""
        data, file = self._read(watch.file)
        keys = [resolve_watch(each).key for each in file.watches]
        if watch.key in keys:
            place = keys.index(watch.key)
            file.watches[place] = replace(file.watches[place], fixed_when=watch.fixed_when)
            edit = partial(with_value, data, "watch", place, "fixed_when", watch.fixed_when)
        else:
            file.watches.append(watch)
            item = _watch_keys(watch, (defaults_of(data) or {}).get("vendor"))
            edit = partial(with_items, data, "watch", [item], {})
        self._keep(watch.file, edit, file, f"{watch.ref} under `watch`")

    def name_issue(self, claim: Claim, ref: str) -> None:
        """Adds it to the claim's `issues`."""
        data, file = self._read(claim.file)
        place = [each.id for each in file.claims].index(claim.id)
        issues = [*file.claims[place].issues, str(ref)]
        file.claims[place] = file.claims[place].changed({"issues": issues})
        edit = partial(with_value, data, "claims", place, "issues", issues)
        self._keep(claim.file, edit, file, f"{ref} in the `issues` of {claim.id}")

    def save(self) -> None:
        for target, data in self._changed.items():
            _replace(target, data)

    def _read(self, name: str) -> tuple[bytes, ClaimFile]:
        path = self._root / name
        data = self._changed.get(path.resolve()) or _read_target(path)[0]
        return data, read_file(name, data)

    def _keep(self, name: str, edit: Callable[[], bytes], wanted: ClaimFile, what: str) -> None:
        remedy = f". Write {what} yourself."
        try:
            data = edit()
        except CannotAppend as why:
            raise _refusal(Path(name), str(why), remedy) from None
        if _meaning(read_file(name, data)) != _meaning(wanted):
            raise _refusal(Path(name), "its layout would change something else", remedy)
        self._changed[(self._root / name).resolve()] = data


def _meaning(file: ClaimFile) -> object:
    definitions = [claim.definition for claim in file.claims]
    return definitions, list(map(_unplaced, file.watches)), file.mistakes


def _read_target(path: Path) -> tuple[bytes, ClaimFile]:
    require_writable(path)
    if not path.exists():
        return b"", ClaimFile()
    data = _bytes_of(path) if path.is_file() else b""
    file = read_file(str(path), data)
    # An empty `__init__.py`, or one with only comments, is valid YAML too.
    is_yaml = path.is_file() and path.resolve().suffix.lower() in (".yaml", ".yml")
    if not (is_yaml or file.claims or file.watches):
        raise _refusal(path, "it is not a claim file", ". Name one such as claims/new.yaml.")
    if file.mistakes:
        mistakes = InvalidFiles(file.mistakes)
        raise LedgerError(f"nothing is added to {path}. Mend it, or name a new file.\n{mistakes}")
    return data, file


def _bytes_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(MOST_BYTES + 1)


def workspace_of(path: Path) -> Path | None:
    folders = Path(os.path.abspath(path)).parents
    return next((folder.parent for folder in folders if folder.name == "claims"), None)


def _other_files(root: Path | None, target: Path) -> ClaimFile:
    """Their mistakes are for `check` to report."""
    paths = claim_files(root) if root else []
    readable = (path for path in paths if path.resolve() != target and os.access(path, os.R_OK))
    return _joined([read_file(str(path), _bytes_of(path)) for path in readable])


def _joined(files: Sequence[ClaimFile]) -> ClaimFile:
    claims = [claim for file in files for claim in file.claims]
    return ClaimFile(claims, [resolve_watch(watch) for file in files for watch in file.watches])


def _as_read(path: Path, claims: Sequence[Claim]) -> list[Claim]:
    """Validated and tidied, so that they can be compared with those of a file."""
    if not claims:
        return []
    items = [own_keys(claim, {}) for claim in claims]
    file = read_file(str(path), with_items(b"", "claims", items, {}))
    if file.mistakes:
        raise _refusal(path, f"a new claim is not valid: {file.mistakes[0].message}", "")
    return file.claims


def _new_claims(claims: Sequence[Claim], known: Sequence[Claim]) -> list[Claim]:
    """A claim is known by its content or, once the user has edited that, by its id."""
    offered, present = set(map(_content, claims)), set(map(_content, known))
    owners = {name: claim for claim in known for name in claim.names}
    new = []
    for claim in claims:
        if _content(claim) in present:
            continue
        if claim.id in owners and _content(owners[claim.id]) in offered:
            # Another claim got this id first, as `a.client` may have before `a.Client`.
            other_id = f"{claim.id[:_LONGEST_STEM]}-{_content(claim)[:6]}"
            claim = claim.changed({"id": other_id})
        if claim.id not in owners:
            new.append(claim)
    return new


def _unexpected(
    claims: Sequence[Claim], in_file: Sequence[Claim], known: Sequence[Claim]
) -> list[Claim]:
    """The findings that are there already, but in another file or as claims that once held."""

    def finding(claim: Claim) -> tuple[str, bool, str]:
        is_pinned = ecosystem_of(claim.package).is_pinned(claim.package or "")
        return question_of(claim), is_pinned, digest(claim.own_conditions)

    expected = {finding(claim) for claim in in_file if expects_failure(claim)}
    taken = {name for claim in known for name in claim.names}
    new = []
    for claim in claims:
        if expects_failure(claim) and finding(claim) not in expected:
            names = (f"{claim.id[:_LONGEST_STEM]}-{number}" for number in count(2))
            new.append(claim.changed({"id": next(name for name in names if name not in taken)}))
            taken.add(new[-1].id)
    return new


def _content(claim: Claim) -> str:
    """What stays the same from one release to the next."""
    words = [claim.definition.get(key) for key in ("says", "probe")]
    return digest([claim.package_name, claim.source.get("docstring"), *words])


def _new_watches(watches: Sequence[Watch], known: Sequence[Watch]) -> list[Watch]:
    keys = {watch.key for watch in known}
    distinct = {resolve_watch(watch).key: watch for watch in watches}
    return [watch for key, watch in distinct.items() if key not in keys]


def _extended(
    path: Path, data: bytes, present: ClaimFile, new: ClaimFile, elsewhere: ClaimFile
) -> bytes:
    """The file's new content, once it has been read back and found to say what it should."""
    defaults = defaults_of(data)
    first, *later = by_document(new.claims, defaults)
    if defaults is None:
        defaults = common_keys(first)
    first, *later = ([adopted(claim, defaults) for claim in each] for each in (first, *later))
    claims = list(chain(first, *later))
    lists = {
        "claims": [own_keys(claim, defaults) for claim in first],
        "watch": [_watch_keys(watch, defaults.get("vendor")) for watch in new.watches],
    }
    try:
        for key, items in lists.items():
            data = with_items(data, key, items, defaults) if items else data
    except CannotAppend as why:
        raise _refusal(path, str(why)) from None
    for document in later:
        shared = common_keys(document)
        data = with_document(data, [own_keys(claim, shared) for claim in document], shared)
    result = read_file(str(path), data)
    mistakes = result.mistakes
    if not any(_conflicts(_joined([present, elsewhere]))):
        mistakes = mistakes or list(_conflicts(_joined([result, elsewhere])))
    if mistakes:
        raise _refusal(path, f"it would then have a mistake: {mistakes[0].message}", "")
    found = {claim.id: claim.definition for claim in result.claims}
    for claim in [*present.claims, *claims]:
        read = found.get(claim.id, {})
        if changed := [key for key in SHARED if read.get(key) != claim.definition.get(key)]:
            raise _refusal(
                path, f"its layout or defaults would change `{changed[0]}` of {claim.id}"
            )
    if not set(map(_unplaced, present.watches)) <= set(map(_unplaced, result.watches)):
        raise _refusal(path, "its layout would change an item under `watch`")
    return data


def _watch_keys(watch: Watch, file_vendor: str | None) -> Record:
    implied_vendor = file_vendor or short_ref(watch.ref).partition("/")[0]
    keys = {
        "issue": str(watch.ref),
        "fix": list(map(str, watch.fixes)),
        "fixed_when": watch.fixed_when,
        "triage": None if watch.triage == "tracking" else watch.triage,
        "note": watch.note,
        "relied_on_at": list(watch.relied_on_at),
        "vendor": None if watch.vendor == implied_vendor else watch.vendor,
    }
    return {key: value for key, value in keys.items() if value}


def _unplaced(watch: Watch) -> Watch:
    return replace(watch, line=0)


def _conflicts(files: ClaimFile) -> Iterator[Mistake]:
    yield from mistakes_between(files.claims)
    yield from watch_mistakes(files.watches, files.claims)


def _refusal(path: Path, why: str, remedy: str = ". Name a new file.") -> LedgerError:
    return LedgerError(f"nothing is added to {path}, since {why}{remedy}")


def _replace(target: Path, data: bytes) -> None:
    mode = target.stat().st_mode if target.exists() else None
    write_atomically(target, data, durable=True)
    if mode is not None:
        target.chmod(mode)
