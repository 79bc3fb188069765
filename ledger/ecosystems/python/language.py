"""Python as a `Language`."""

import keyword
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ledger.ecosystems.interface import PYTHON, Snippet, here_document
from ledger.ecosystems.python import crashes
from ledger.ecosystems.python.snippets import program
from ledger.model.claim import Claim, Probe
from ledger.model.errors import Broken
from ledger.model.evidence import RecordedEnvironment
from ledger.model.replies import Threw
from ledger.model.requests import CallRequest
from ledger.system.text import NotText, declared_encoding, decode_script

if TYPE_CHECKING:
    from ledger.ecosystems.releases import Builds

# `python -I` would do this, but it ignores the hash seed and the claim's own variables too.
_ISOLATION = "unset PYTHONPATH $(env | grep -o '^PYTHON[A-Z0-9_]*'{})"


class PythonLanguage:
    name = PYTHON
    title = "Python"
    import_verb = "import"
    vague_errors: tuple[str, ...] = ()
    finds_every_module = False
    shell_settings: tuple[str, ...] = ()
    how_to_run = ""

    def __init__(self, hash_seed: str) -> None:
        self.hash_seed = hash_seed

    def target_remedy(self, target: str) -> str | None:
        if all(part.isidentifier() for part in target.split(".")):
            return None
        return (
            "write a name as Python imports it, such as package.module.Class, "
            "or name an npm package, as in `package: npm:uuid`."
        )

    def script_mistake(self, path: str) -> str | None:
        if path.endswith((".mjs", ".cjs", ".js")):
            return "a JavaScript script needs an npm package. Add `package: npm:NAME`."
        return None

    def option_mistakes(self, options: Mapping[str, object]) -> Iterator[str]:
        if "load" in options:
            yield "`load` is for npm packages. Remove it, or write `package: npm:NAME`."

    def spell_call(self, function: str, probe: Probe) -> str:
        arguments = [repr(value) for value in probe.args]
        for name, value in probe.kwargs.items():
            if name.isidentifier() and not keyword.iskeyword(name):
                arguments.append(f"{name}={value!r}")
            else:
                arguments.append(f"**{ {name: value}!r}")
        return f"{function}({', '.join(arguments)})"

    def call_request(self, request: CallRequest, probe: Probe) -> CallRequest:
        return replace(request, arguments=ascii((probe.args, probe.kwargs)))

    def sources(self, target: str, search_path: Sequence[str]) -> Iterator[tuple[str, str]]:
        for root in map(Path, search_path):
            base = root.joinpath(*target.split("."))
            files = [*base.rglob("*.py"), *base.rglob("*.pyi")]
            files = sorted(files) or [base.with_suffix(".py"), base.with_suffix(".pyi")]
            if files := [file for file in files if file.is_file()]:
                yield from ((file.relative_to(root).as_posix(), _text(file)) for file in files)
                return

    def readme(self, builds: Callable[[], "Builds"]) -> None:
        return None

    def crash(self, stderr: str, own: list[Path]) -> Threw | None:
        return crashes.crash(stderr, own)

    def load_failure(self, stderr: str, own: list[Path], lacks_module: bool) -> Threw | None:
        return crashes.import_failure(stderr)

    def programs(self, snippets: Sequence[Snippet], claim: Claim) -> list[str]:
        files = claim.needs.files.items()
        downloads = [f"download({path!r}, {file.url!r}, {file.sha256!r})" for path, file in files]
        together = [each.source for each in snippets if not each.runs_alone]
        alone = [[each.source] for each in snippets if each.runs_alone]
        return [program("\n".join([*downloads, *group])) for group in (together, *alone) if group]

    def run_commands(
        self, programs: Sequence[str], claim: Claim, recorded: RecordedEnvironment
    ) -> Iterator[str]:
        yield from _recoding(claim)
        variables = [f"{name}={quote(value)}" for name, value in claim.env.items()]
        python, opening = "venv/bin/python -I", ""
        if recorded.packages is not None:
            needed = claim.needs.variables
            spared = "".join(f" | grep -vx {name}" for name in needed if name.startswith("PYTHON"))
            yield _ISOLATION.format(spared)
            python, opening = "venv/bin/python", "import os, sys\ndel sys.path[0]\n"
            if "PYTHONHASHSEED" not in (*claim.env, *needed):
                variables.append(f"PYTHONHASHSEED={self.hash_seed}")
                opening += 'os.environ.pop("PYTHONHASHSEED", None)  # Children get their own.\n'
            variables = ['HOME="$(mktemp -d)"', 'PATH="$PWD/venv/bin:$PATH"', *variables]
        for number, text in enumerate(programs, 1):
            name = f"reproduce{number if len(programs) > 1 else ''}.py"
            yield here_document(name, opening + text)
            yield " ".join([*variables, python, name])

    def can_run(self, program: str, recorded: RecordedEnvironment) -> bool:
        # pkgutil.resolve_name came with Python 3.9.
        return not (recorded.python.startswith("3.8.") and "resolve_name" in program)


def _recoding(claim: Claim) -> Iterator[str]:
    """A script is written out as UTF-8, and Python will go by its `coding:` line."""
    for path, text in claim.scripts.items():
        if encoding := declared_encoding((text or "").encode()):
            recode = f"import pathlib; p = pathlib.Path({path!r}); "
            recode += f"p.write_bytes(p.read_text('utf-8').encode({encoding!r}))"
            yield f"venv/bin/python -I -c {quote(recode)}"


def _text(file: Path) -> str:
    try:
        return decode_script(file.read_bytes())
    except NotText as error:
        raise Broken(f"{file.name} {error}") from None
