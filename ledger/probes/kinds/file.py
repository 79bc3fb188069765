"""`file`: whether the release installs a file, and its text. It is read from the wheels."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.npm.snippets import source
from ledger.ecosystems.releases import InstalledFile
from ledger.judge.verdicts import judge
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.observation import Observation, Passages, Presence, ProbeInput, Seen, Undecided
from ledger.model.outcome import Basis, Outcome
from ledger.model.shapes import Text
from ledger.model.values import count, did_you_mean
from ledger.probes import options
from ledger.probes.context import ProbeContext
from ledger.probes.kind import Inputs, Kind
from ledger.system.text import NotText, decode, decode_script

MOST_TEXT = 32 * 1024 * 1024


def observe(probe: Probe, context: ProbeContext) -> Observation:
    builds, title = context.builds(), context.title
    is_sample = len(builds.readable) < builds.total
    if is_sample:
        title += f" (in {len(builds.readable)} of its {builds.total} wheels, one for each system)"
    # The first wheel to give each outcome, and what was seen in it.
    firsts: dict[Outcome, tuple[str, Observation]] = {}
    for build in builds.readable:
        with build.open() as files:
            seen = _look_in(files, probe, title)
        firsts.setdefault(judge(seen, probe.matchers).outcome, (build.name, seen))
    cited = " ".join(name for name, _ in firsts.values())
    context.note(ProbeInput(f"wheels for {probe.target}", cited, keeps=None))
    if len(firsts) > 1:
        sides = " but ".join(f"{outcome} in {name}" for outcome, (name, _) in firsts.items())
        return Undecided(f"the wheels of {context.title} differ on {probe.target}: {sides}")
    ((_, seen),) = firsts.values()
    if is_sample and isinstance(seen, Presence) and not seen.exists:
        return Undecided(f"{seen.reason} The rest are too large to read; `python` narrows them.")
    return seen


def _look_in(files: Sequence[InstalledFile], probe: Probe, title: str) -> Observation:
    found = [file for file in files if _is_named(file, probe.target)]
    if not found:
        return _missing(files, probe, title)
    if probe.matchers.judges_value and probe.matchers.expects_presence:
        return _texts(found, probe.target, title)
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


def _texts(files: Sequence[InstalledFile], target: str, title: str) -> Observation:
    if sum(file.size for file in files) > MOST_TEXT:
        raise Broken(f"{target} in {title} is larger than {MOST_TEXT >> 20} MB")
    texts = []
    for file in files:
        if not file.read:
            return Undecided(f"the installer writes {file.path}, so {title} has no text for it")
        to_text = decode_script if file.path.endswith((".py", ".pyi")) else decode
        try:
            texts.append(to_text(file.read()))
        except NotText:
            remedy = "name only text files, or drop the text matchers"
            raise Broken(f"{file.path} in {title} cannot be read as text; {remedy}") from None
    if len(texts) == 1:
        return Seen(f"{files[0].path} in {title}", texts[0])
    return Passages(f"{target} ({len(texts)} files) in {title}", tuple(texts))


def _is_named(file: InstalledFile, pattern: str) -> bool:
    """By where it is installed, or by where it is in the wheel."""
    paths = {file.path, file.path_in_archive}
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


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    words = probe.matchers.pattern_sought if probe.matchers.judges_value else None
    return "\n".join(
        f"from_wheel({wheel!r}, {probe.target!r}, {words!r})"
        for wheel in inputs.get(f"wheels for {probe.target}", "").split()
    )


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    glob = re.escape(probe.target.removeprefix("./")).replace(r"\*\*/", "(.+/)?")
    for sign, meaning in ((r"\*\*", ".+"), (r"\*", "[^/]*"), (r"\?", "[^/]")):
        glob = glob.replace(sign, meaning)
    glob = re.sub(r"\\\[(!?)(.+?)\\\]", _character_class, glob)
    files = js.files(js.folder_of(claim), f"^{glob}(/|$)")
    listing = f"console.log({source(f'files matching {probe.target}:')}, {files});"
    return (
        f"{listing}\n{js.grep(files, probe.matchers)}" if probe.matchers.judges_value else listing
    )


def _character_class(found: re.Match[str]) -> str:
    members = found[2].replace(r"\-", "-")
    return f"[^{members}]" if found[1] else f"[{members}]"


KIND = Kind(
    name="file",
    basis=Basis.MEASURED,
    target=Text("a path or a glob, such as package/py.typed", parse=_pattern),
    options={**options.EXISTS, **options.TEXT_MATCHERS},
    mistakes=options.needs_package,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    observe=observe,
)
