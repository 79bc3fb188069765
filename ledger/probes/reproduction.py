"""A shell script that repeats a recorded observation with only pip and Python, or npm and Node.

Each kind writes a few lines of Python, which may use the helpers in `snippets.py`.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from shlex import quote

from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim, Probe
from ledger.model.evidence import AlteredClaim, RecordedEnvironment
from ledger.model.setup import PYTEST_SETTINGS, PYTEST_SETTINGS_FILES, is_npm
from ledger.probes import KINDS
from ledger.probes.javascript import snippets as js
from ledger.probes.snippets import HELPERS, TOOLS, Inputs
from ledger.system.text import declared_encoding

_LITERAL = re.compile(r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\"""")
_MODULES = "asyncio collections csv gzip hashlib importlib.metadata importlib.util inspect io json"
_MODULES += " os pathlib re runpy statistics subprocess sys tarfile urllib.request warnings"
# `python -I` would do this, but it ignores the hash seed and the claim's own variables too.
_ISOLATION = "unset PYTHONPATH $(env | grep -o '^PYTHON[A-Z0-9_]*'{})"


def reproduction(claim: Claim, environment: RecordedEnvironment, inputs: Inputs) -> str:
    """`environment` and `inputs` are those of the entry: its pins, release and commits."""
    if isinstance(claim, AlteredClaim):
        refusal = f"This entry cannot be reproduced: {claim.why}."
        return f"(echo {quote(refusal)} >&2; exit 2)"
    if is_npm(claim.package):
        return _for_npm(claim, environment, inputs)
    programs = [_program(probes, claim, inputs) for probes in _by_process(claim.probes)]
    lines = ["(set -e", *_preparation("\n".join(programs), claim, environment, inputs)]
    variables = [f"{name}={quote(value)}" for name, value in claim.env.items()]
    python, opening = "venv/bin/python -I", ""
    if environment.packages is not None:
        needed = claim.needs.variables
        spared = "".join(f" | grep -vx {name}" for name in needed if name.startswith("PYTHON"))
        lines.append(_ISOLATION.format(spared))
        python, opening = "venv/bin/python", "import os, sys\ndel sys.path[0]\n"
        if "PYTHONHASHSEED" not in (*claim.env, *needed):
            variables.append(f"PYTHONHASHSEED={ecosystem_of(claim.package).hash_seed}")
            opening += 'os.environ.pop("PYTHONHASHSEED", None)  # Children get their own.\n'
        variables = ['HOME="$(mktemp -d)"', 'PATH="$PWD/venv/bin:$PATH"', *variables]
    for number, program in enumerate(programs, 1):
        name = f"reproduce{number if len(programs) > 1 else ''}.py"
        lines += [_file(name, opening + program), " ".join([*variables, python, name])]
    return "\n".join([*lines, ")"])


def _by_process(probes: Sequence[Probe]) -> list[list[Probe]]:
    alone = [[probe] for probe in probes if KINDS[probe.kind].runs_alone]
    together = [probe for probe in probes if not KINDS[probe.kind].runs_alone]
    return [group for group in (together, *alone) if group]


def _for_npm(claim: Claim, environment: RecordedEnvironment, inputs: Inputs) -> str:
    """A probe that does not look at the package, such as `issue`, keeps its Python."""
    steps, others, scripts = [], [], []
    for probe, written in zip(claim.probes, claim.definition.get("probe", ()), strict=True):
        kind = KINDS[probe.kind]
        if kind.reproduce_js and kind.reads_release(probe):
            steps.append(kind.reproduce_js(probe, claim, inputs))
        else:
            others.append(written)
    if steps:
        scripts.append("\n".join(["(set -e", *_in_node(steps, claim, environment, inputs), ")"]))
    if others:
        rest = claim.changed({"package": None, "with": None, "probe": others})
        scripts.append(reproduction(rest, RecordedEnvironment(), inputs))
    return "\n".join(scripts)


def _in_node(
    steps: Sequence[str], claim: Claim, environment: RecordedEnvironment, inputs: Inputs
) -> Iterator[str]:
    """Each step has a process of its own, as loading one module can change another."""
    yield from _preparation("", claim, environment, inputs)
    yield 'unset NODE_OPTIONS NODE_PATH; export HOME="$(mktemp -d)"'
    for path, file in claim.needs.files.items():
        yield _file("download.mjs", js.download(path, file))
        yield "node download.mjs"
    variables = [f"{name}={quote(value)}" for name, value in claim.env.items()]
    for number, step in enumerate(steps, 1):
        name = f"reproduce{number if len(steps) > 1 else ''}.mjs"
        yield _file(name, js.program(step))
        yield " ".join(['PATH="$PWD/node_modules/.bin:$PATH"', *variables, "node", name])


def _preparation(
    source: str, claim: Claim, environment: RecordedEnvironment, inputs: Inputs
) -> Iterator[str]:
    for name in claim.needs.variables:
        yield f': "${{{name}:?must be set}}"'
    if claim.setup.projects or claim.setup.has_pytest:
        yield "# Run this in the workspace, at the commit that recorded the entry."
    if "WORKSPACE" in source or claim.brought_paths:
        yield 'export WORKSPACE="$PWD"'
    yield 'cd "$(mktemp -d)"'
    reads_release = "importlib.metadata" in source or is_npm(claim.package)
    release = inputs.get("package") if reads_release else None
    yield from ecosystem_of(claim.package).install_commands(environment, release)
    if tools := [name for name in TOOLS if re.search(rf"(?m)^import .*\b{name}", source)]:
        yield f"venv/bin/pip install -q {' '.join(tools)}"
    for path in claim.copied_paths:
        yield from _copying(path)
    for path, text in claim.scripts.items():
        yield f"mkdir -p {quote(posixpath.dirname(path) or '.')}"
        yield _file(path, text or "")
        if encoding := declared_encoding((text or "").encode()):
            # The lines above are UTF-8, and Python will go by the script's `coding:` line.
            recode = f"import pathlib; p = pathlib.Path({path!r}); "
            recode += f"p.write_bytes(p.read_text('utf-8').encode({encoding!r}))"
            yield f"venv/bin/python -I -c {quote(recode)}"
        if (text or "").startswith("#!"):
            yield f"chmod +x {quote(path)}"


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


def _program(probes: Sequence[Probe], claim: Claim, inputs: Inputs) -> str:
    files = claim.needs.files
    steps = [f"download({path!r}, {file.url!r}, {file.sha256!r})" for path, file in files.items()]
    steps += [KINDS[probe.kind].reproduce(probe, claim, inputs) for probe in probes]
    text = "\n".join(steps)
    # Later helpers use earlier ones, so going backwards finds them all.
    for name, helper in reversed(HELPERS.items()):
        if f"{name}(" in _code_of(text):
            text = f"{helper.strip()}\n\n{text}"
    code = _code_of(text)
    modules = [
        name
        for name in (*_MODULES.split(), *TOOLS)
        if f"{name}." in code and re.search(rf"\b{name}\.", code)
    ]
    modules = ["scipy.stats" if name == "scipy" else name for name in modules]
    return f"import {', '.join(modules)}\n\n{text}" if modules else text


def _code_of(program: str) -> str:
    """Without its text literals, in which a claim may name anything, `scipy.stats` included."""
    return _LITERAL.sub("", program)


def _file(path: str, text: str) -> str:
    end = "END"
    while end in text:
        end += "_"
    return f"cat > {quote(path)} <<'{end}'\n{text.rstrip()}\n{end}"
