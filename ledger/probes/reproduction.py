"""A shell script that repeats a recorded observation with nothing but pip and Python.

Each kind writes a few lines of Python, which may use the helpers in `snippets.py`.
"""

import posixpath
import re
from shlex import quote

from ledger.model.claim import Claim
from ledger.model.values import Record
from ledger.probes import KINDS
from ledger.probes.snippets import HELPERS, TOOLS

_MODULES = "asyncio collections csv gzip hashlib importlib.metadata importlib.util inspect io json"
_MODULES += " os pathlib re runpy statistics subprocess sys tarfile urllib.request"


def reproduction(claim: Claim, environment: Record, read: Record) -> str:
    """`environment` and `read` are those of the entry: its pins, release and commits."""
    program = _program(claim, read)
    python = (
        f"python{environment['python'].rpartition('.')[0]}"
        if "packages" in environment
        else "python3"
    )
    lines = [
        "(set -e",
        'export WORKSPACE="$PWD"' if "WORKSPACE" in program else "",
        'cd "$(mktemp -d)"',
    ]
    lines.append(f'"${{PYTHON:-{python}}}" -m venv venv')
    pins = environment.get("packages")
    if pins is None and "package" in read and "importlib.metadata" in program:
        pins = [read["package"]]
    if pins:
        lines.append(f"venv/bin/pip install -q --no-deps {' '.join(map(quote, pins))}")
    if tools := [name for name in TOOLS if re.search(rf"\b{name}\.", program)]:
        lines.append(f"venv/bin/pip install -q {' '.join(tools)}")
    for path, text in claim.scripts.items():
        lines += [f"mkdir -p {quote(posixpath.dirname(path) or '.')}", _file(path, text or "")]
        lines.append(f"chmod +x {quote(path)}" if (text or "").startswith("#!") else "")
    lines += [f': "${{{name}:?must be set}}"' for name in claim.get("needs", {}).get("env", ())]
    variables = [f"{name}={quote(value)}" for name, value in claim.get("env", {}).items()]
    if "packages" in environment:
        lines.append("mkdir home")
        variables = ['HOME="$PWD/home"', 'PATH="$PWD/venv/bin:$PATH"', *variables]
    lines += [
        _file("reproduce.py", program),
        " ".join([*variables, "venv/bin/python -I reproduce.py"]),
        ")",
    ]
    return "\n".join(filter(None, lines))


def _program(claim: Claim, read: Record) -> str:
    files = claim.get("needs", {}).get("files", {})
    steps = [
        f"download({path!r}, {file['url']!r}, {file['sha256']!r})" for path, file in files.items()
    ]
    steps += [KINDS[probe.kind].reproduce(probe, claim, read) for probe in claim.probes]
    text = "\n".join(steps)
    # Later helpers use earlier ones, so going backwards finds them all.
    for name, helper in reversed(HELPERS.items()):
        if re.search(rf"\b{name}\(", text):
            text = f"{helper.strip()}\n\n{text}"
    modules = [name for name in (*_MODULES.split(), *TOOLS) if re.search(rf"\b{name}\.", text)]
    modules = ["scipy.stats" if name == "scipy" else name for name in modules]
    return f"import {', '.join(modules)}\n\n{text}" if modules else text


def _file(path: str, text: str) -> str:
    end = "END"
    while end in text:
        end += "_"
    return f"cat > {quote(path)} <<'{end}'\n{text.rstrip()}\n{end}"
