"""`metadata`: one header of the release, such as Requires-Python."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ledger.ecosystems import ecosystem_of, language_of
from ledger.ecosystems.interface import JAVASCRIPT, PYTHON, HeaderMeaning
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.npm.snippets import source
from ledger.judge.combining import all_hold
from ledger.judge.headers import judge_header
from ledger.judge.verdicts import judge
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.observation import Decided, Observation, Passages, Presence, Seen, Undecided
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.shapes import Text
from ledger.model.values import did_you_mean
from ledger.probes import options
from ledger.probes.context import ProbeContext
from ledger.probes.faults import does_not
from ledger.probes.kind import Inputs, Kind
from ledger.probes.kinds.metadata.package_json import manifest_key
from ledger.probes.locations import headers

if TYPE_CHECKING:
    from email.message import Message

_REPEATABLE = (
    *("classifier", "dynamic", "import-name", "import-namespace", "license-file"),
    *("obsoletes-dist", "project-url", "provides-dist", "provides-extra", "requires-dist"),
    "requires-external",
)
_STANDARD = (
    *_REPEATABLE,
    *("author", "author-email", "description", "description-content-type", "download-url"),
    *("home-page", "keywords", "license", "license-expression", "maintainer", "maintainer-email"),
    *("metadata-version", "name", "platform", "requires-python", "summary", "supported-platform"),
    "version",
)
# A release may say the same thing under either name.
_ALSO_KNOWN_AS = {"license": "License-Expression", "license-expression": "License"}
# Without one of these, the release says that it has none. Without another, it says nothing.
_COMPLETE = ("requires-dist", "provides-extra", "requires-python")


def observe(probe: Probe, context: ProbeContext) -> Observation:
    readers = {PYTHON: _header, JAVASCRIPT: manifest_key}
    return readers[language_of(context.claim.package).name](probe, context)


def _header(probe: Probe, context: ProbeContext) -> Observation:
    found, name = headers(context), probe.target.replace("_", "-").lower()
    values = [str(value) for value in found.get_all(name, [])]
    label = f"{probe.target} of {context.title}"
    if name == "description" and not values and (body := str(found.get_payload()).strip()):
        values = [body]
    if not values and (doubt := _doubt_about_absence(name, found, probe, context)):
        return Undecided(f"there is no {label}{doubt}")
    matchers = probe.matchers
    is_list = len(values) > 1 or name in _REPEATABLE
    seen = Seen(label, values if is_list else "".join(values))
    if not probe.matchers.judges_value or (probe.matchers.exists and not values):
        return Presence(bool(values), f"there is {'a' if values else 'no'} {label}", seen)
    # These ask for no comparison of text.
    is_structural = matchers.path or matchers.type or matchers.within is not None
    meaning = ecosystem_of(context.claim.package).header_meaning(name)
    if is_structural or not (is_list or meaning):
        return seen
    return Decided(_judge(name, meaning or HeaderMeaning(), label, values, probe), seen.value)


def _doubt_about_absence(name: str, found: "Message", probe: Probe, context: ProbeContext) -> str:
    """Why a header that is not there cannot be taken for an empty one."""
    if name not in _STANDARD:
        return f", nor is that a standard header.{did_you_mean(name, [*_STANDARD, *found.keys()])}"
    other = _ALSO_KNOWN_AS.get(name)
    if other and other in found and probe.matchers.judges_value:
        return f", but there is a {other}. Look at that."
    if name in ("requires-dist", "provides-extra") and _is_left_to_the_build(name, found, context):
        return ", but it has no wheel, and building it may add one"
    return ""


def _is_left_to_the_build(name: str, found: "Message", context: ProbeContext) -> bool:
    if context.claim.setup.existing or context.release().is_prebuilt:
        return False
    # Before version 2.2, an sdist's metadata promised nothing about its wheel's.
    is_old = found.get("Metadata-Version", "1.0") in ("1.0", "1.1", "1.2", "2.0", "2.1")
    return is_old or name in map(str.lower, found.get_all("Dynamic", []))


def _judge(
    name: str, meaning: HeaderMeaning, label: str, values: list[str], probe: Probe
) -> Judgement:
    judgements = judge_header(meaning, values, probe.matchers)
    if not values and name not in _COMPLETE and probe.matchers.lacks:
        judgements.append(Judgement(Outcome.INCONCLUSIVE, "is empty, so it lacks everything"))
    others = probe.matchers.without("equals", "contains", "lacks")
    if others.judges_value:
        other = judge(Passages(label, tuple(values or [""])), others)
        judgements.append(Judgement(other.outcome, other.reason.removeprefix(f"{label} ")))
    return all_hold(label, judgements)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    yield from options.needs_package(probe, claim)
    if not probe.matchers.judges_value and probe.matchers.exists is None:
        yield "nothing judges what this `metadata` probe sees. Add `exists`, or another matcher."


def reproduce(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    return f"print(importlib.metadata.metadata({claim.package_name!r}).get_all({probe.target!r}))"


def reproduce_js(probe: Probe, claim: Claim, inputs: Inputs) -> str:
    path, key = source(f"{js.folder_of(claim)}/package.json"), source(probe.target)
    inner = "".join(f"?.[{source(part)}]" for part in probe.target.split(".", 1))
    return (
        "await show(async () => {\n"
        f'  const manifest = JSON.parse((await import("node:fs")).readFileSync({path}));\n'
        f"  return {key} in manifest ? manifest[{key}] : manifest{inner};\n"
        "});"
    )


def _extra_sought(probe: Probe) -> str | None:
    extra = probe.options.get("contains")
    is_only_that = probe.target.lower() == "provides-extra" and len(probe.options) == 1
    return extra if is_only_that and isinstance(extra, str) else None


def short(probe: Probe, finding: Finding, claim: Claim) -> str:
    if not _extra_sought(probe):
        return ""
    extras = f"metadata({claim.package_name!r}).get_all('Provides-Extra')"
    return f"from importlib.metadata import metadata\nprint({extras})"


def fault(probe: Probe, finding: Finding, once_held: bool) -> str:
    extra = _extra_sought(probe)
    return f"The extra `{extra}` {does_not('exist', once_held)}" if extra else ""


KIND = Kind(
    name="metadata",
    basis=Basis.DOCUMENTED,
    target=Text(
        "the name of a header, such as Requires-Python, or a key of package.json",
        r"[A-Za-z][A-Za-z0-9_.@/:-]*",
    ),
    options={**options.VALUE_MATCHERS, **options.EXISTS},
    mistakes=mistakes,
    exact={PYTHON: reproduce, JAVASCRIPT: reproduce_js},
    short={PYTHON: short},
    fault=fault,
    observe=observe,
)
