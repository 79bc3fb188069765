"""A client of ty's language server. ty reads code, and neither imports nor runs any."""

import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec
from ty import find_ty_bin

SECONDS_UNTIL_HUNG = 30.0
_ERROR = 1


class TyFailed(Exception):
    """ty did not start, crashed, hung or refused a question."""


class Position(NamedTuple):
    """As `ast` counts: lines from 1, and columns in bytes from 0."""

    file: Path
    line: int
    column: int


class _Error(msgspec.Struct):
    message: str


class _Message(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None
    params: Any = None
    result: Any = None
    error: _Error | None = None


class TyServer:
    def __init__(self, folder: Path, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        # Where it unpacks its stubs of the standard library.
        self.cache = folder / "home"
        self._folder, self._process = folder, process
        self._input: IO[bytes] = process.stdin
        self._output: IO[bytes] = process.stdout
        self._opened: set[Path] = set()
        self._texts: dict[str, Path] = {}
        self._last_id = 0
        self._exchange: object = None
        self._is_hung = False

    def type_definitions(self, position: Position) -> list[Position]:
        """Where the type of the name here is defined. A union has several places."""
        return _positions(self._ask("typeDefinition", position))

    def definitions(self, position: Position) -> list[Position]:
        return _positions(self._ask("definition", position))

    def type_text(self, position: Position) -> str:
        """The type of the name here, as ty writes it."""
        hover = self._ask("hover", position)
        return str(hover["contents"]["value"]).partition("\n")[0] if hover else ""

    def end_of(self, text: str) -> Position:
        """Shows ty a text of our own, and gives the place of its last name."""
        if text not in self._texts:
            self._texts[text] = self._folder / f"question{len(self._texts)}.py"
            self._texts[text].write_text(text, encoding="utf-8")
        lines = text.encode().splitlines()
        return Position(self._texts[text], len(lines), len(lines[-1]))

    def initialize(self) -> None:
        capabilities = {
            "general": {"positionEncodings": ["utf-8"]},
            # A client that can ask for diagnostics is sent none unasked.
            "textDocument": {"diagnostic": {}},
        }
        parameters = {
            "capabilities": capabilities,
            "workspaceFolders": [{"uri": self._folder.as_uri(), "name": "scan"}],
            "initializationOptions": {"diagnosticMode": "off"},
        }
        self._request("initialize", parameters)
        self._send(method="initialized", params={})

    def _ask(self, question: str, position: Position) -> Any:
        if position.file not in self._opened:
            self._opened.add(position.file)
            text = position.file.read_text(encoding="utf-8", errors="replace")
            document = {
                "uri": position.file.as_uri(),
                "languageId": "python",
                "version": 1,
                "text": text,
            }
            self._send(method="textDocument/didOpen", params={"textDocument": document})
        parameters = {
            "textDocument": {"uri": position.file.as_uri()},
            "position": {"line": position.line - 1, "character": position.column},
        }
        return self._request(f"textDocument/{question}", parameters)

    def _request(self, method: str, parameters: object) -> Any:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=parameters)
        while (reply := self._receive()).method or reply.id != self._last_id:
            # After an error in its settings it would go on with others, and know nothing.
            if reply.method == "window/showMessage" and reply.params["type"] == _ERROR:
                raise TyFailed(f"ty failed: {reply.params['message']}")
        if reply.error:
            raise TyFailed(f"ty failed: {reply.error.message}")
        return reply.result

    def _send(self, **message: object) -> None:
        body = msgspec.json.encode({"jsonrpc": "2.0", **message})
        with self._watched():
            self._input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self._input.flush()

    def _receive(self) -> _Message:
        with self._watched():
            length = int(self._output.readline().partition(b":")[2])
            self._output.readline()
            return msgspec.json.decode(self._output.read(length), type=_Message)

    def watch(self, done: threading.Event) -> None:
        """Ends ty if one read or write lasts from one look to the next."""
        seen = None
        while not done.wait(SECONDS_UNTIL_HUNG):
            if seen and seen is self._exchange:
                self._is_hung = True
                self._process.kill()
            seen = self._exchange

    @contextmanager
    def _watched(self) -> Iterator[None]:
        self._exchange = object()
        try:
            yield
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise TyFailed("ty did not answer" if self._is_hung else "ty crashed") from error
        finally:
            self._exchange = None


@contextmanager
def running_ty(folder: Path, search_path: Sequence[str]) -> Iterator[TyServer]:
    """ty works in this new folder, where it finds no settings but ours."""
    folder.mkdir()
    paths = [str(Path(path).resolve()) for path in search_path if Path(path).is_dir()]
    settings = (
        "[environment]\n"
        f'python-version = "{sys.version_info.major}.{sys.version_info.minor}"\n'
        'python-platform = "all"\n'
        f"extra-paths = {msgspec.json.encode(paths).decode()}\n"
    )
    (folder / "ty.toml").write_text(settings, encoding="utf-8")
    process = subprocess.Popen(
        [find_ty_bin(), "server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=folder,
        # Without PATH, VIRTUAL_ENV and the like, it finds no program to start, and no other code.
        env={"HOME": str(folder / "home"), "PATH": str(folder / "home")},
    )
    server, done = TyServer(folder, process), threading.Event()
    threading.Thread(target=server.watch, args=[done], daemon=True).start()
    try:
        server.initialize()
        yield server
    finally:
        done.set()
        process.kill()
        with suppress(BrokenPipeError):
            process.communicate()


@lru_cache(maxsize=1024)
def _path_of(uri: str) -> Path:
    return Path(url2pathname(urlsplit(uri).path))


def _positions(locations: Any) -> list[Position]:
    positions = []
    for location in locations or ():
        start = location["range"]["start"]
        positions.append(Position(_path_of(location["uri"]), start["line"] + 1, start["character"]))
    return positions
