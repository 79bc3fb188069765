"""Runs the steps of one example, and reports what came of each. The process is spent after it."""

from __future__ import annotations

import ast
import builtins
import doctest
import inspect
import linecache
import os
import re
import shutil
import sys
import tempfile
import types
from contextlib import suppress
from typing import IO, Any

from .absence import NotThere
from .blame import describe, raised_by_import
from .influences import watching
from .names import resolve
from .questions import docstring

_LONGEST_OUTPUT = 64_000
_FENCE = re.compile(r"(?m)^[ \t]*(```+|~~~)\w*[ \t]*$")
# The parser refuses a directive that it does not know, so it is shown none.
_DIRECTIVE, _HIDDEN_DIRECTIVE = "doctest:", "doctest\0"
_DIRECTIVES = re.compile(r"(?m)#\s*x?doctest:([^\n'\"]*)")
_NO_SUCH_NAME = (
    re.compile(r"module '(?P<holder>[\w.]+)' has no attribute '(?P<name>\w+)'"),
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<holder>[\w.]+)'"),
    re.compile(r"No module named '(?P<holder>[\w.]+)\.(?P<name>\w+)'"),
)


def run_example(found: Any, question: dict[str, Any]) -> dict[str, Any]:
    text = question["text"]
    if text is None:
        text = docstring(found, question)["text"]
        session = _Session(_names_around(found, question["target"]), question["target"])
    else:
        session = _Session({"__name__": "__main__"}, "")
    setup, examples = _parse(question["setup"]), _parse(text)
    steps = []
    for number, example in enumerate([*setup, *examples]):
        if number == len(setup) and setup:
            session.inherit()
        steps.append({**session.run(example), "is_setup": number < len(setup)})
    return {"steps": steps}


def _parse(text: str) -> list[doctest.Example]:
    text = _FENCE.sub("", text).replace(_DIRECTIVE, _HIDDEN_DIRECTIVE)
    try:
        examples = doctest.DocTestParser().get_examples(text, "the example")
    except ValueError as error:
        raise NotThere("undecided", reason=f"doctest cannot read it: {error}") from None
    for example in examples:
        example.source = example.source.replace(_HIDDEN_DIRECTIVE, _DIRECTIVE)
        example.want = example.want.replace(_HIDDEN_DIRECTIVE, _DIRECTIVE)
    return examples


def _names_around(found: Any, target: str) -> dict[str, Any]:
    """As doctest does, the globals of the defining module; and the package, as readers assume."""
    parts = target.split(".")
    holders = [found, *(resolve(".".join(parts[:end])) for end in range(len(parts) - 1, 0, -1))]
    module = next(filter(None, map(inspect.getmodule, holders)))
    names = {parts[0]: sys.modules[parts[0]], **vars(module)}
    # With it, a step would be taken for the loading of that module.
    names.pop("__file__", None)
    return names


class _Session:
    def __init__(self, names: dict[str, Any], target: str) -> None:
        self._names, self._package = names, target.split(".")[0]
        self._guesses: dict[str, Any] = {}
        self._process, self._count = os.getpid(), 0
        self._loop: Any = None
        self.inherit()
        _move_to_fresh_folders()
        self._stdout, self._stderr = _capture(1), _capture(2)
        sys.stdout = os.fdopen(1, "w", encoding="utf-8", errors="backslashreplace", closefd=False)

    def inherit(self) -> None:
        """`datetime` may be meant as the module or as the class, and so may any such name."""
        for name, value in self._names.items():
            if isinstance(value, types.ModuleType) != (name == self._package):
                self._guesses[name] = value

    def run(self, example: doctest.Example) -> dict[str, Any]:
        directives = " ".join(_DIRECTIVES.findall(example.source)).replace(",", " ").split()
        step = {
            "source": example.source.rstrip("\n"),
            "shown": example.want.rstrip("\n"),
            "shown_error": example.exc_msg,
            "directives": directives,
        }
        if "+SKIP" in directives:
            return {**step, "skipped": True}
        echoed: list[Any] = []
        influences: set[str] = set()
        failure = None
        try:
            self._execute(example.source, echoed, influences)
        except BaseException as error:
            failure = error
        # A child that the example forked may come back here too.
        if os.getpid() != self._process:
            os._exit(0)
        came = _written(sys.stdout, self._stdout)
        return {
            **step,
            "came": came[:_LONGEST_OUTPUT].rstrip("\n"),
            "is_cut": len(came) > _LONGEST_OUTPUT,
            "wrote_to_stderr": bool(_written(sys.stderr, self._stderr)),
            "as_text": _as_text(echoed),
            "influences": sorted(influences),
            "guessed": self._guessed_in(example.source),
            "error": None if failure is None else _described(failure),
        }

    def _execute(self, source: str, echoed: list[Any], influences: set[str]) -> None:
        def echo(value: Any) -> None:
            if value is not None:
                echoed.append(value)
                print(repr(value))
                vars(builtins)["_"] = value

        self._count += 1
        name = f"<step {self._count}>"
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        # Unlike the prompt, this takes several statements in one step.
        tree = ast.Interactive(ast.parse(source, name).body)
        code = compile(tree, name, "single", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        sys.displayhook = echo
        if code.co_flags & inspect.CO_COROUTINE and not self._loop:
            import asyncio

            self._loop = asyncio.new_event_loop()
        with watching(influences):
            awaitable = eval(code, self._names)
            if code.co_flags & inspect.CO_COROUTINE:
                self._loop.run_until_complete(awaitable)

    def _guessed_in(self, source: str) -> list[str]:
        if re.match(r"(import|from)\s", source):
            for name in re.findall(r"\w+", source.rpartition("import")[2]):
                self._guesses.pop(name, None)
        names = self._guesses.keys() & re.findall(r"(?<![\w.])\w+", source)
        return sorted(name for name in names if self._names.get(name) is self._guesses[name])


def _move_to_fresh_folders() -> None:
    """Examples that share a worker must not find each other's files."""
    scratch = tempfile.mkdtemp()
    for name, original in (("work", os.getcwd()), ("home", os.environ["HOME"])):
        shutil.copytree(original, os.path.join(scratch, name), symlinks=True)
    os.chdir(os.path.join(scratch, "work"))
    os.environ["HOME"] = os.path.join(scratch, "home")


def _capture(descriptor: int) -> IO[bytes]:
    """At the descriptor, since a package may hold the stream that it found on import."""
    handle, path = tempfile.mkstemp()
    os.dup2(handle, descriptor)
    return open(path, "rb")


def _written(stream: Any, capture: IO[bytes]) -> str:
    """What was written since the last look."""
    with suppress(Exception):
        stream.flush()
    data = capture.read(_LONGEST_OUTPUT * 4 + 4)
    capture.seek(0, os.SEEK_END)
    return data.decode("utf-8", "replace")


def _as_text(echoed: list[Any]) -> str | None:
    try:
        return str(echoed[-1])[:_LONGEST_OUTPUT]
    except Exception:
        return None


def _described(error: BaseException) -> dict[str, Any]:
    reply = describe(error, [], False)
    return {
        "classes": [name.rpartition(".")[2] for name in reply["classes"]],
        "message": reply["message"],
        "origin": reply["origin"],
        "failures": reply["failures"],
        "files_at_fault": reply["files_at_fault"],
        "in_import": raised_by_import(error),
        "absent": _absent_name(reply["message"]),
    }


def _absent_name(message: str) -> str | None:
    """A module may lack a name only for want of an extra, or until a submodule is imported."""
    named = next(filter(None, (pattern.match(message) for pattern in _NO_SUCH_NAME)), None)
    if not named:
        return None
    name = f"{named['holder']}.{named['name']}"
    try:
        resolve(name)
    except NotThere as absence:
        return name if absence.reply["status"] == "absent" else "?"
    except BaseException:
        return "?"
    return "?"
