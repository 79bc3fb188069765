"""A folder with `claims/` in it: finding it, reading it whole, and selecting from it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ledger.claims.parsed import ClaimFile, parsed, tool_stamp
from ledger.claims.relations import (
    address_mistakes,
    mistakes_between,
    resolve_issues,
    resolve_watch,
    watch_list,
    watch_mistakes,
)
from ledger.model.claim import Claim, Tally
from ledger.model.errors import Broken, InvalidFiles, LedgerError, Mistake
from ledger.model.issues import Watch
from ledger.model.values import did_you_mean, digest, sha256
from ledger.system.files import MOST_BYTES, cache_root, read_record, write_record
from ledger.system.text import NotText, decode, decode_script, script_encoding
from ledger.system.workspace_files import bring


def read_script(path: Path) -> str | None:
    """None if it cannot be read."""
    with suppress(OSError, NotText):
        return decode_script(_bytes_of(path))
    return None


def read_scripts(root: Path, paths: set[str]) -> dict[str, str | None]:
    """As `read_script`, but remembering their encodings: the detector is slow to import."""
    texts: dict[str, str | None] = dict.fromkeys(paths)
    if not paths:
        return texts
    cache_file = cache_root() / "parsed" / f"{digest(str(root))}.encodings.json"
    known = read_record(cache_file, dict[str, str]) or {}
    encodings = {}
    for path in paths:
        with suppress(OSError, NotText):
            data = _bytes_of(root / path)
            key = f"{tool_stamp()}-{sha256(data)}"
            encodings[key] = known.get(key) or script_encoding(data)
            texts[path] = decode(data, encodings[key])
    if encodings != known:
        with suppress(OSError):
            write_record(cache_file, encodings)
    return texts


def _bytes_of(path: Path) -> bytes:
    if path.stat().st_size > MOST_BYTES:
        raise NotText("is too large")
    return path.read_bytes()


def find_root(named: str | os.PathLike[str] | None = None) -> Path:
    start = Path(named or ".").resolve()
    if not start.is_dir():
        raise LedgerError(f"{named} is not a folder.")
    for folder in (start, *start.parents):
        # A Python package that happens to be called claims is not one.
        if (folder / "claims").is_dir() and not (folder / "claims" / "__init__.py").exists():
            return folder
        if named:
            break
    where = f"in {named}" if named else "here or above"
    raise LedgerError(
        f"there is no claims/ folder {where}. Run `ledger init`, or name one with -C."
    )


class Selection(Struct, frozen=True):
    """The claims that a command line names. Ids may be globs."""

    ids: Sequence[str] = ()
    vendors: Sequence[str] = ()
    tags: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.ids or self.vendors or self.tags)

    def _admits(self, claim: Claim) -> bool:
        if self.ids and not any(fnmatchcase(n, p) for n in claim.names for p in self.ids):
            return False
        if self.vendors and not overlap(self.vendors, [claim.vendor]):
            return False
        return overlap(self.tags, claim.tags)

    def apply(self, claims: Sequence[Claim]) -> list[Claim]:
        """Never empty. A mistyped id is an error even beside a good one."""
        known = [name for claim in claims for name in claim.names]
        for pattern in self.ids:
            if not any(fnmatchcase(name, pattern) for name in known):
                raise LedgerError(f'no claim matches "{pattern}".{did_you_mean(pattern, known)}')
        if chosen := list(filter(self._admits, claims)):
            return chosen
        if claims:
            raise LedgerError("no claim has that id, vendor and tag. `ledger status` lists them.")
        raise LedgerError("there are no claims. Write some in a .yaml file under claims/.")


def overlap(wanted: Sequence[str], present: Sequence[str]) -> bool:
    """Whether any that is wanted is present, in any case. Wanting none admits everything."""
    return not wanted or bool({w.casefold() for w in wanted} & {p.casefold() for p in present})


class Workspace(Struct, frozen=True, dict=True):
    root: Path
    claims: tuple[Claim, ...]
    listed_watches: tuple[Watch, ...] = ()

    @cached_property
    def watches(self) -> list[Watch]:
        return watch_list(self.listed_watches, self.claims)

    @cached_property
    def by_id(self) -> dict[str, Claim]:
        return {claim.id: claim for claim in self.claims}

    def with_dependencies(self, claims: Sequence[Claim]) -> list[Claim]:
        """These claims and all that they depend on, in the order of the files."""
        wanted = {claim.id for claim in claims}
        waiting = list(claims)
        while waiting:
            new = set(waiting.pop().depends_on) - wanted
            wanted |= new
            waiting += map(self.by_id.__getitem__, new)
        return [claim for claim in self.claims if claim.id in wanted]

    def obstacles(self) -> list[Mistake]:
        """Mistakes that stop one claim or watch, and leave the others to run."""
        return [
            *self.unreadable_scripts(),
            *self._paths_left_behind(),
            *address_mistakes(self.claims, self.listed_watches),
        ]

    def _paths_left_behind(self) -> Iterator[Mistake]:
        for claim in self.claims:
            for path in (path for path, found in claim.brought.items() if found is None):
                try:
                    bring(self.root, path)
                except Broken as error:
                    yield Mistake(claim.file, claim.line, 1, str(error))

    def unreadable_scripts(self) -> list[Mistake]:
        remedy = "Create it, fix the path, or save it as UTF-8."
        return [
            Mistake(claim.file, claim.line, 1, f"cannot read {path}. {remedy}")
            for claim in self.claims
            for path, text in claim.scripts.items()
            if text is None
        ]


def load_workspace(root: Path) -> Workspace:
    """Raises InvalidFiles with every mistake in every file."""
    claims: list[Claim] = []
    watches: list[Watch] = []
    mistakes: list[Mistake] = []
    tallies: list[Tally] = []
    for path in claim_files(root):
        name = path.relative_to(root).as_posix()
        try:
            with path.open("rb") as stream:
                file = parsed(root, name, stream.read(MOST_BYTES + 1), _read_afresh)
        except OSError as error:
            mistakes.append(Mistake(name, 1, 1, f"{error.strerror}. Fix or remove the file."))
            continue
        claims += map(resolve_issues, file.claims)
        watches += map(resolve_watch, file.watches)
        mistakes += file.mistakes
        tallies += file.tallies
    if mistakes := [*mistakes, *mistakes_between(claims), *watch_mistakes(watches, claims)]:
        raise InvalidFiles(mistakes)
    claims = ClaimFile(claims, tallies=tallies).with_tallies()
    scripts = read_scripts(root, {path for claim in claims for path in claim.scripts})
    fingerprint = cache(lambda path: _fingerprint(root, path))

    def with_files(claim: Claim) -> Claim:
        if claim.scripts:
            claim = replace(claim, scripts={path: scripts[path] for path in claim.scripts})
        if claim.brought:
            claim = claim.changed({"brought": {path: fingerprint(path) for path in claim.brought}})
        return claim

    return Workspace(root, tuple(map(with_files, claims)), tuple(watches))


def _fingerprint(root: Path, path: str) -> str | None:
    try:
        return bring(root, path).fingerprint
    except Broken:
        return None


def _read_afresh(name: str, data: bytes) -> ClaimFile:
    # This loads YAML and the probe kinds, which `status` on unchanged files does without.
    from ledger.claims.reading import read_file

    return read_file(name, data)


def claim_files(root: Path) -> list[Path]:
    found = [
        Path(folder, name)
        for folder, _, names in os.walk(root / "claims", followlinks=True)
        for name in names
        # Editors and macOS leave `.#x.yaml` and `._x.yaml` beside the real file.
        if name.lower().endswith((".yaml", ".yml")) and not name.startswith((".#", "._"))
    ]
    return sorted(found)
