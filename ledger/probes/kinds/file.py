"""`file`: whether the release installs a file, and its text. It is read from the wheels."""

import zipfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from ledger.ecosystems.python import wheels
from ledger.ecosystems.python.releases import ReleaseFile
from ledger.ecosystems.python.wheels import InstalledFile
from ledger.engine.claim_context import ClaimContext
from ledger.judge.verdicts import judge
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken, NoWheel
from ledger.model.observation import Observation, Passages, Presence, ProbeInput, Seen, Undecided
from ledger.model.outcome import Basis, Outcome
from ledger.model.shapes import Text
from ledger.model.values import count, did_you_mean
from ledger.probes import options, snippets
from ledger.probes.kind import Kind
from ledger.probes.snippets import Inputs
from ledger.system.text import NotText, decode, decode_script

MOST_TEXT = 32 * 1024 * 1024


def observe(probe: Probe, context: ClaimContext) -> Observation:
    candidates = _wheels_of(context)
    read = wheels.affordable(candidates)
    # The first wheel to give each outcome, and what was seen in it.
    firsts: dict[Outcome, tuple[str, Observation]] = {}
    title = context.title
    if len(read) < len(candidates):
        title += f" (in {len(read)} of its {len(candidates)} wheels, one for each system)"
    for wheel in read:
        path = context.run.downloads.fetch(wheel.url, wheel.sha256)
        with wheels.open_wheel(path, wheel.name) as archive:
            seen = _look_in(archive, probe, title)
        firsts.setdefault(judge(seen, probe.matchers).outcome, (wheel.name, seen))
    cited = " ".join(name for name, _ in firsts.values())
    context.note(ProbeInput(f"wheels for {probe.target}", cited, keeps=None))
    if len(firsts) > 1:
        sides = " but ".join(f"{outcome} in {name}" for outcome, (name, _) in firsts.items())
        return Undecided(f"the wheels of {context.title} differ on {probe.target}: {sides}")
    ((_, seen),) = firsts.values()
    if len(read) < len(candidates) and isinstance(seen, Presence) and not seen.exists:
        return Undecided(f"{seen.reason} The rest are too large to read; `python` narrows them.")
    return seen


def _wheels_of(context: ClaimContext) -> list[ReleaseFile]:
    release, python = context.release(), context.claim.setup.python
    if not release.files:
        release = context.run.index.release(f"{release.name}=={release.version}")
    if found := wheels.for_python(release.wheels, python):
        return found
    context.lacks_wheel = True
    raise NoWheel(
        f"{release} has no wheel for Python {python or 3}, so what it installs is unknown; "
        "`readme: sdist:PATH` reads a file of its source"
    )


def _look_in(archive: zipfile.ZipFile, probe: Probe, title: str) -> Observation:
    files = list(wheels.installed_files(archive))
    found = [file for file in files if _is_named(file, probe.target)]
    if not found:
        return _missing(files, probe, title)
    if probe.matchers.judges_value and probe.matchers.expects_presence:
        return _texts(archive, found, probe.target, title)
    others = f" and {count(len(found) - 1, 'other file')}" if len(found) > 1 else ""
    return Presence(True, f"{title} installs {found[0].path}{others}")


def _missing(files: Sequence[InstalledFile], probe: Probe, title: str) -> Observation:
    target = probe.target
    deeper = [file for file in files if "/" not in target and _is_named(file, f"**/{target}")]
    if deeper:
        return Undecided(
            f"{title} has no {target} at the top, but has {deeper[0].path}; "
            f"write **/{target} for any folder, or ./{target} for the top alone"
        )
    similar = did_you_mean(target, [file.path for file in files[:5000]])
    reason = f"{title} does not install {target}.{similar}"
    # Words that are not in a file which is not there neither prove nor refute anything.
    if probe.matchers.lacks and probe.matchers.exists is None:
        return Undecided(reason)
    return Presence(False, reason)


def _texts(
    archive: zipfile.ZipFile, files: Sequence[InstalledFile], target: str, title: str
) -> Observation:
    if sum(file.member.file_size for file in files if file.member) > MOST_TEXT:
        raise Broken(f"{target} in {title} is larger than {MOST_TEXT >> 20} MB")
    texts = []
    for file in files:
        if not file.member:
            return Undecided(f"the installer writes {file.path}, so {title} has no text for it")
        to_text = decode_script if file.path.endswith((".py", ".pyi")) else decode
        try:
            texts.append(to_text(archive.read(file.member)))
        except NotText:
            remedy = "name only text files, or drop the text matchers"
            raise Broken(f"{file.path} in {title} cannot be read as text; {remedy}") from None
    if len(texts) == 1:
        return Seen(f"{files[0].path} in {title}", texts[0])
    return Passages(f"{target} ({len(texts)} files) in {title}", tuple(texts))


def _is_named(file: InstalledFile, pattern: str) -> bool:
    """By where it is installed, or by where it is in the wheel."""
    paths = {file.path, file.member.filename} if file.member else {file.path}
    return any(_matches(path.split("/"), pattern.removeprefix("./").split("/")) for path in paths)


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    if not pattern:
        return True  # A folder stands for all that is in it.
    if not parts:
        return False
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    fits = parts[0] == pattern[0] or fnmatchcase(parts[0], pattern[0])
    return fits and _matches(parts[1:], pattern[1:])


def _pattern(text: str) -> str:
    path = options.relative_path(text)
    if path.split("/").count("**") > 3:
        raise ValueError("write `**` at most three times.")
    return f"./{path}" if text.startswith("./") else path


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if not claim.package:
        yield "`file` is read from a release. Add `package`."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    words = snippets.sought(probe.matchers) if probe.matchers.judges_value else None
    return "\n".join(
        f"from_wheel({wheel!r}, {probe.target!r}, {words!r})"
        for wheel in inputs.get(f"wheels for {probe.target}", "").split()
    )


KIND = Kind(
    name="file",
    basis=Basis.MEASURED,
    target=Text("a path or a glob, such as package/py.typed", parse=_pattern),
    options={**options.EXISTS, **options.TEXT_MATCHERS},
    mistakes=mistakes,
    reproduce=reproduce,
    observe=observe,
)
