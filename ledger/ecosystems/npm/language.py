"""JavaScript as a `Language`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec.structs import asdict, replace

from ledger.ecosystems.interface import JAVASCRIPT, Snippet, here_document
from ledger.ecosystems.npm.snippets import download, load_of, program, source
from ledger.model.claim import Claim, Probe
from ledger.model.error_output import complaint
from ledger.model.errors import Broken
from ledger.model.evidence import RecordedEnvironment
from ledger.model.replies import Origin, Threw
from ledger.model.requests import AttributeQuestion, CallRequest
from ledger.system.text import NotText, decode

if TYPE_CHECKING:
    from ledger.ecosystems.releases import Builds

README = r"readme(\.(md|markdown|mdx|txt|rst))?"
SOURCE_SUFFIXES = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
# SPECIFIER#EXPORT.PATH
_TARGET = re.compile(
    r"(@[\w.~-]+/)?\w[\w.~-]*(/(?!\.\.?(/|#|$))[\w.~@$+-]+)*(#[^\s.#]+(\.[^\s.#]+)*)?"
)
_UNCAUGHT = re.compile(r"^Node\.js v\d\S*\s*\Z", re.MULTILINE)
_ERROR = re.compile(r"^(\w*(?:Error|Exception))\b[^:\n]*: (.*)", re.MULTILINE)
_FRAME = re.compile(r"^ +at (?:.*?[ (])??(?:file://)?(/.*?):\d+:\d+", re.MULTILINE)


class ExportQuestion(AttributeQuestion, frozen=True, tag="export"):
    load: str = "import"


class _ExportCallRequest(CallRequest, frozen=True, tag="calling"):
    load: str = "import"


class JavaScriptLanguage:
    name = JAVASCRIPT
    title = "JavaScript"
    import_verb = "load"
    vague_errors: tuple[str, ...] = ("Error",)
    finds_every_module = True
    shell_settings: tuple[str, ...] = ('PATH="$PWD/node_modules/.bin:$PATH"',)
    how_to_run = "Run it as an .mjs file."

    def target_remedy(self, target: str) -> str | None:
        if _TARGET.fullmatch(target):
            return None
        return "write SPECIFIER#EXPORT.PATH, such as uuid#v7."

    def script_mistake(self, path: str) -> str | None:
        if path.endswith(".mjs"):
            return None
        return "a script for an npm package is an ES module. Name a .mjs file."

    def option_mistakes(self, options: Mapping[str, object]) -> Iterator[str]:
        if "kwargs" in options:
            yield "JavaScript has no `kwargs`. Put a mapping last in `args`."

    def spell_call(self, function: str, probe: Probe) -> str:
        return f"{function}({source(*probe.args)})"

    def call_request(self, request: CallRequest, probe: Probe) -> CallRequest:
        request = replace(request, arguments=source(probe.args))
        return _ExportCallRequest(**asdict(request), load=load_of(probe))

    def sources(self, target: str, search_path: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The folder or file that is named, without the packages installed inside it."""
        for root in map(Path, search_path):
            base = root / target
            inside = [f for f in base.rglob("*") if "node_modules" not in f.relative_to(base).parts]
            named = [base, *(Path(f"{base}{suffix}") for suffix in SOURCE_SUFFIXES)]
            for file in sorted(inside) or named:
                if file.suffix in SOURCE_SUFFIXES and file.is_file():
                    name = file.relative_to(root).as_posix()
                    yield name, _text(file.read_bytes(), name)

    def readme(self, builds: Callable[[], "Builds"]) -> tuple[str, str]:
        """The one in the tarball: a registry keeps only the latest release's."""
        with builds().readable[0].open() as files:
            for file in sorted(files, key=lambda file: not file.path.lower().endswith(".md")):
                if file.read and re.fullmatch(README, file.path.lower()):
                    return _text(file.read(), file.path), file.path if "." in file.path else ".md"
        return "", ".md"

    def crash(self, stderr: str, own: list[Path]) -> Threw | None:
        if not _UNCAUGHT.search(stderr):
            return None
        frame, error = _FRAME.search(stderr), _ERROR.search(stderr)
        file = unquote(frame[1]) if frame else ""
        name, message = error.groups() if error else ("Error", "")
        if any(_is_within(file, folder) for folder in own):
            return _threw(name, message, "subject")
        # A line of the user's own, as in `node -e`, fails by throwing.
        if "/node_modules/" not in file and name != "SyntaxError":
            return _threw(name, message, "script")
        return _threw(name, message, "dependency" if file else "import")

    def load_failure(self, stderr: str, own: list[Path], lacks_module: bool) -> Threw | None:
        if lacks_module:
            return _threw("Error", complaint(stderr).removeprefix("Error: "), "import")
        crashed = self.crash(stderr, own)
        if crashed and crashed.origin in ("import", "dependency"):
            return crashed
        return None

    def programs(self, snippets: Sequence[Snippet], claim: Claim) -> list[str]:
        """Each has a process of its own, as loading one module can change another."""
        return [program(each.source) for each in snippets]

    def run_commands(
        self, programs: Sequence[str], claim: Claim, recorded: RecordedEnvironment
    ) -> Iterator[str]:
        yield 'unset NODE_OPTIONS NODE_PATH; export HOME="$(mktemp -d)"'
        for path, file in claim.needs.files.items():
            yield here_document("download.mjs", download(path, file))
            yield "node download.mjs"
        variables = [f"{name}={quote(value)}" for name, value in claim.env.items()]
        for number, text in enumerate(programs, 1):
            name = f"reproduce{number if len(programs) > 1 else ''}.mjs"
            yield here_document(name, text)
            yield " ".join([*self.shell_settings, *variables, "node", name])

    def can_run(self, program: str, recorded: RecordedEnvironment) -> bool:
        return True


def _is_within(file: str, folder: Path) -> bool:
    inside = file.removeprefix(f"{folder.resolve()}/")
    return inside != file and "node_modules/" not in inside


def _threw(name: str, message: str, origin: Origin) -> Threw:
    return Threw([name, "javascript.Error"], message, origin)


def _text(data: bytes, name: str) -> str:
    try:
        return decode(data)
    except NotText as error:
        raise Broken(f"{name} {error}") from None
