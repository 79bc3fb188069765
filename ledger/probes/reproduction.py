"""How to see a recorded observation again without this tool.

The exact form is a shell script with every pin. The short form is one install line and what a
maintainer would have typed. A kind writes the lines for its probe, and a language runs them.
"""

import posixpath
from collections.abc import Iterator, Sequence
from shlex import quote

from ledger.ecosystems import ecosystem_of, language_of
from ledger.ecosystems.interface import SHELL, Snippet, here_document
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import AlteredClaim, Evidence, RecordedEnvironment
from ledger.model.reports.cite import ShortForm
from ledger.model.setup import PYTEST_SETTINGS, PYTEST_SETTINGS_FILES
from ledger.probes import KINDS
from ledger.probes.kind import Inputs


def reproduction(claim: Claim, environment: RecordedEnvironment, inputs: Inputs) -> str:
    """The exact form. `environment` and `inputs` are the entry's: its pins, release and commits."""
    if isinstance(claim, AlteredClaim):
        refusal = f"This entry cannot be reproduced: {claim.why}."
        return f"(echo {quote(refusal)} >&2; exit 2)"
    own, others, scripts = [], [], []
    for probe, written in zip(claim.probes, claim.definition.get("probe", ()), strict=True):
        if _is_in_the_claims_language(probe, claim):
            own.append(probe)
        else:
            others.append(written)
    if own:
        scripts.append("\n".join(["(set -e", *_commands(own, claim, environment, inputs), ")"]))
    if others:
        rest = claim.changed({"package": None, "with": None, "probe": others})
        scripts.append(reproduction(rest, RecordedEnvironment(), inputs))
    return "\n".join(scripts)


def _is_in_the_claims_language(probe: Probe, claim: Claim) -> bool:
    """A probe that does not look at the package, such as `issue`, is written as if it had none."""
    kind, language = KINDS[probe.kind], language_of(claim.package).name
    if language == language_of(None).name:
        return True
    return kind.reads_release(probe) and language in kind.exact


def _commands(
    probes: Sequence[Probe], claim: Claim, environment: RecordedEnvironment, inputs: Inputs
) -> Iterator[str]:
    ecosystem = ecosystem_of(claim.package)
    language, snippets = ecosystem.language, []
    for probe in probes:
        kind = KINDS[probe.kind]
        snippets.append(Snippet(kind.exact[language.name](probe, claim, inputs), kind.runs_alone))
    programs = language.programs(snippets, claim)
    source = "\n".join(programs)
    for name in claim.needs.variables:
        yield f': "${{{name}:?must be set}}"'
    if claim.setup.projects or claim.setup.has_pytest:
        yield "# Run this in the workspace, at the commit that recorded the entry."
    if "WORKSPACE" in source or claim.brought_paths:
        yield 'export WORKSPACE="$PWD"'
    yield 'cd "$(mktemp -d)"'
    yield from ecosystem.install_commands(environment, inputs.get("package"), source)
    for path in claim.copied_paths:
        yield from _copying(path)
    for path, text in claim.scripts.items():
        yield f"mkdir -p {quote(posixpath.dirname(path) or '.')}"
        yield here_document(path, text or "")
        if text and text.startswith("#!"):
            yield f"chmod +x {quote(path)}"
    yield from language.run_commands(programs, claim, environment)


def _copying(path: str) -> Iterator[str]:
    if path == PYTEST_SETTINGS:
        yield f"for file in {' '.join(PYTEST_SETTINGS_FILES)}; do"
        yield '  if [ -f "$WORKSPACE/$file" ]; then cp "$WORKSPACE/$file" .; fi'
        yield "done"
    elif path == ".":
        yield 'tar -C "$WORKSPACE" --exclude=./venv --exclude=./.venv -cf - . | tar -xf -'
    else:
        folder = quote(f"./{posixpath.dirname(path)}")
        yield f"mkdir -p {folder}"
        yield f'cp -RL "$WORKSPACE"/{quote(path)} {folder}'


def short_form(
    claim: Claim, evidence: Evidence, environment: RecordedEnvironment
) -> ShortForm | None:
    """None unless a few lines can show all that was observed."""
    release = evidence.read.get("package")
    if isinstance(claim, AlteredClaim) or not evidence.probes or (claim.package and not release):
        return None
    if claim.setup.existing:
        return None
    ecosystem = ecosystem_of(claim.package)
    kinds = [KINDS[probe.kind] for probe in claim.probes]
    form = SHELL if all(SHELL in kind.short for kind in kinds) else ecosystem.language.name
    programs = []
    # A control's finding comes last, and has no probe.
    for kind, probe, finding in zip(kinds, claim.probes, evidence.probes, strict=False):
        write = kind.short.get(form)
        program = write(probe, finding, claim) if write else ""
        if not program or not ecosystem.language.can_run(program, environment):
            return None
        programs.append(program)
    # A pin in `with` may be later than the day, and an installer would then refuse it.
    until = f"{environment.as_of}T23:59:59Z" if environment.as_of and not claim.setup.extra else ""
    install = ecosystem.install_line(claim, environment, release, until)
    advice = _advice(claim, form, is_dated=bool(until))
    return ShortForm(install, form, tuple(dict.fromkeys(programs)), advice)


def _advice(claim: Claim, form: str, is_dated: bool) -> str:
    sentences = []
    if claim.setup.as_of and not is_dated:
        sentences.append("It ran with older dependencies, which the exact steps pin.")
    if claim.needs.files:
        sentences.append("It needs the files that the exact steps download.")
    if claim.brought_paths:
        sentences.append(f"It reads {', '.join(claim.brought_paths)} from the workspace.")
    if claim.needs.variables:
        sentences.append(f"Set {', '.join(claim.needs.variables)} first.")
    if form == SHELL:
        sentences.append("It ran in a scratch folder, with a HOME of its own.")
    elif claim.scripts:
        sentences.append("It ran in a scratch folder.")
    if form != SHELL:
        sentences.append(language_of(claim.package).how_to_run)
    return " ".join(filter(None, sentences))
