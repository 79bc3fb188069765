"""`command`: a program's exit code and output."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from ledger.judge.verdicts import has_matcher
from ledger.model.claim import Claim, Probe
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken
from ledger.model.observation import Decided, Observation, Seen
from ledger.model.outcome import Basis, Judgement, Outcome
from ledger.model.shapes import ListOf, Text
from ledger.model.values import Record, clip
from ledger.probes import options, replies
from ledger.probes.kind import Kind
from ledger.subjects.subject import Subject

_IMPORT_FAILURE = re.compile(r"^(ImportError|ModuleNotFoundError): (.*)\Z", re.MULTILINE)
_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n((?: .*\n)+)([\w.]+):? ?(.*)", re.MULTILINE
)
# What Python, a shell and the dynamic loader say when they cannot start a program.
_NOT_STARTED = re.compile(
    r"^\S*python[\d.]*: No module named .*|^\S*sh: .*not found$"
    r"|error while loading shared libraries.*",
    re.MULTILINE,
)
_SANDBOX_FAILURE = re.compile(
    "Network is unreachable|Temporary failure in name resolution|Could not resolve host"
    "|Read-only file system|Connection refused"
)


def observe(probe: Probe, subject: Subject) -> Observation:
    reply = subject.serve({"task": "commanding", "argv": probe.target})
    if reply["status"] != "returned":
        raise Broken(reply["reason"])
    value, name = OwnRecord(reply["value"]), f"`{clip(' '.join(probe.target), 100)}`"
    if value["exit_code"] and (refusal := _NOT_STARTED.search(value["stderr"])):
        raise Broken(f"{name} could not start a program: {clip(refusal[0])}")
    if value["exit_code"] and (breakage := _breakage(value["stderr"])):
        return replies.raised(breakage, subject, name)
    with suppress(ValueError):
        value["json"] = json.loads(value["stdout"])
    if not has_matcher(probe.options):
        code, last_line = value["exit_code"], value["stderr"].strip().rpartition("\n")[2]
        said = f": {clip(last_line)}" if code and last_line else ""
        outcome = Outcome.FAIL if code else Outcome.PASS
        return Decided(Judgement(outcome, f"{name} exited with code {code}{said}"), value)
    if "path" not in probe.options and probe.options.keys() & {
        "contains",
        "lacks",
        "matches",
        "figure",
    }:
        return Seen(f"the output of {name}", value["stdout"] + value["stderr"], value)
    return Seen(f"the result of {name}", value)


def _breakage(stderr: str) -> Record | None:
    """A program that died of its surroundings has not been checked."""
    reply: Record = {"loading": False, "traceback": []}
    if failed := _IMPORT_FAILURE.search(stderr.rstrip()):
        classes = [f"builtins.{failed[1]}", "builtins.ImportError"]
        return reply | {"classes": classes, "message": failed[2], "origin": "import"}
    if failed := _SANDBOX_FAILURE.search(stderr):
        return reply | {"classes": ["builtins.OSError"], "message": failed[0], "origin": "sandbox"}
    for frames, name, message in _TRACEBACK.findall(stderr):
        if _passes_through_an_import(frames):
            return reply | {"classes": [name], "message": message, "origin": "import"}
    return None


def _passes_through_an_import(frames: str) -> bool:
    """The program itself is one module being run; any other is being imported."""
    modules = re.findall(r'(?m)^[ |]+File "(.*)", line \d+, in <module>', frames)
    return len(modules) > 1 or any(file.endswith("/__init__.py") for file in modules)


def scripts(probe: Probe) -> Iterator[str]:
    """The working directory starts empty, so files under probes/ that it names are copied in."""
    for argument in probe.target:
        if argument.removeprefix("./").startswith("probes/") and ".." not in argument:
            yield options.relative_path(argument)


def mistakes(probe: Probe, claim: Claim) -> Iterator[str]:
    if len(probe.target) == 1 and " " in probe.target[0]:
        yield "`command` is not run by a shell. Write a list, as in [python, --version]."


def reproduce(probe: Probe, claim: Claim, read: Record) -> str:
    return f"print('exit code', subprocess.run({probe.target!r}).returncode)"


KIND = Kind(
    name="command",
    basis=Basis.MEASURED,
    target=ListOf(Text(may_be_empty=True), may_be_empty=False),
    options={**options.VALUE_MATCHERS, **options.FAILS_ON},
    mistakes=mistakes,
    scripts=scripts,
    runs_alone=True,
    reproduce=reproduce,
    observe=observe,
)
