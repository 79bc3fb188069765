"""Runs pytest in this process, and notes what became of each test."""

from __future__ import annotations

import importlib.util
import os
import sys
import tempfile
import traceback
from collections.abc import Iterator
from typing import Any

from .blame import chain, describe
from .channel import Send
from .resources import ends_of

_MOST_MESSAGES = 50
_MOST_OUTPUT = 64_000
# Of each text, once there have been too many failures to send them whole.
_SHORT_TEXT = 600
# From best to worst. A test comes to the worst of its phases and subtests.
_OUTCOMES = ("skipped", "xfailed", "passed", "failed", "error")
# pytest counts these as part of the test.
_UNITTEST_FIXTURES = {"setUp", "tearDown", "asyncSetUp", "asyncTearDown"}


def serve(request: dict[str, Any], send: Send) -> None:
    send(_run(request))


def _run(request: dict[str, Any]) -> dict[str, Any]:
    try:
        pytest = importlib.import_module("pytest")
    except Exception as error:
        return {"status": "broken", "reason": f"pytest does not import there: {error}"}
    # As `python -m pytest` does.
    sys.path.insert(0, os.getcwd())
    recorder = _Recorder(request["own"])
    plugins = [recorder, _in_one_process(pytest, request["idle_options"])]
    with tempfile.TemporaryFile() as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
        code = pytest.main(request["arguments"], plugins)
        sys.stdout.flush()
        output.seek(0)
        printed = output.read(_MOST_OUTPUT).decode("utf-8", "replace")
    return {
        "status": "tested",
        "exit_code": int(code),
        "tests": list(recorder.tests.values()),
        "output": printed,
    }


def _in_one_process(pytest: Any, idle_options: dict[str, list[str]]) -> object:
    """A plugin that takes the options of absent ones, and keeps xdist from sending tests away."""

    def pytest_addoption(parser: Any) -> None:
        for module, options in idle_options.items():
            if not importlib.util.find_spec(module):
                for option in options:
                    # The public method refuses `-n`.
                    parser.getgroup("idle")._addoption(option, nargs="?", dest=f"idle{option}")

    def pytest_cmdline_main(config: Any) -> Iterator[None]:
        config.option.numprocesses = 0
        yield

    plugin = type(sys)("in_one_process")
    vars(plugin).update(
        pytest_addoption=pytest_addoption,
        pytest_cmdline_main=pytest.hookimpl(hookwrapper=True)(pytest_cmdline_main),
    )
    return plugin


class _Recorder:
    def __init__(self, own: list[str]) -> None:
        self.tests: dict[str, dict[str, Any]] = {}
        self._own, self._messages = own, 0

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self._note(report, "error" if report.failed else "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._note(report, "failed" if report.when == "call" else "error")
        elif report.skipped:
            self._note(report, "xfailed" if hasattr(report, "wasxfail") else "skipped")
        elif report.passed and report.when == "call" and not hasattr(report, "context"):
            self._note(report, "passed")

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        error = call.excinfo.value
        if type(error).__name__ == "CollectError":
            error = error.__cause__ or error
        ran = {frame.f_code.co_name for frame, _ in traceback.walk_tb(error.__traceback__)}
        is_the_tests_own = report.when == "call" and not ran & _UNITTEST_FIXTURES
        test = self._note(report, "failed" if is_the_tests_own else "error")
        if "exception" in test:
            return
        described = describe(error, self._own, loading=False)
        # A refusal may have been met by a child process, or caught and logged.
        output = "\n".join(text for _, text in report.sections)
        test.update(exception=described, output=ends_of(output, _MOST_OUTPUT))
        test["failed_import"] = self._failed_import(error)
        self._messages += 1
        if self._messages > _MOST_MESSAGES:
            described.update(message="", traceback=[])
            test["output"] = ends_of(output, _SHORT_TEXT)
            for failure in described["failures"]:
                failure["text"] = ends_of(failure.get("text", ""), _SHORT_TEXT)

    def _note(self, report: Any, outcome: str) -> dict[str, Any]:
        test = self.tests.setdefault(report.nodeid, {"name": report.nodeid, "outcome": outcome})
        test["outcome"] = max(test["outcome"], outcome, key=_OUTCOMES.index)
        if isinstance(report.longrepr, tuple):
            test["note"] = report.longrepr[2]
        elif isinstance(report.longrepr, str):
            test["note"] = report.longrepr
        return test

    def _failed_import(self, error: BaseException) -> str | None:
        for link in chain(error):
            if self._came_from_importing_the_subject(link):
                return "subject"
            if isinstance(link, ModuleNotFoundError) and "." not in (link.name or "."):
                return "other"
        return None

    def _came_from_importing_the_subject(self, error: BaseException) -> bool:
        folders = tuple(f"{root}/" for root in self._own)
        return any(
            code.co_name == "<module>" and f"{code.co_filename}/".startswith(folders)
            for code in (frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__))
        )
