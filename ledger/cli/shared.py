"""What every command has in common: its workspace, its output and its errors."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from ledger.cli import ending
from ledger.model.reports import COULD_NOT_CHECK, INTERRUPTED

if TYPE_CHECKING:
    from pathlib import Path

    from ledger.claims.workspace import Workspace
    from ledger.model.progress import Progress
    from ledger.publish.ci import Case

_Names = tuple[str, ...]


def _check_junit(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    if name:
        from pathlib import Path

        from ledger.publish.ci import require_replaceable

        require_replaceable(Path(name))
    return name


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
junit_option = click.option(
    "--junit",
    type=click.Path(dir_okay=False),
    callback=_check_junit,
    metavar="FILE",
    help="Write JUnit XML too.",
)
known_option = click.option(
    "--known",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="Do not fail for the findings that this claim file expects.",
)
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown"]),
    default="text",
    help="Markdown suits a pull request's comment.",
)
jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1, 256), metavar="N", help="Probes to run at once."
)


def complete_ids(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from ledger.claims.workspace import find_root, load_workspace
    from ledger.model.errors import LedgerError

    try:
        claims = load_workspace(find_root(context.find_root().params.get("folder"))).by_id
    except LedgerError:
        return []
    return [name for name in claims if name.startswith(start)]


def under_github_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def selection_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a `Selection` as its first argument."""

    @click.argument("ids", nargs=-1, metavar="[ID]...", shell_complete=complete_ids)
    @click.option("--vendor", "vendors", multiple=True, help="Only this vendor's.")
    @click.option("--tag", "tags", multiple=True, help="Only claims with this tag.")
    @wraps(command)
    def selecting(ids: _Names, vendors: _Names, tags: _Names, **options: Any) -> None:
        from ledger.claims.workspace import Selection

        command(Selection(ids, vendors, tags), **options)

    return selecting


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """A value read by the function of that name in `ledger.model.times`."""

    def __init__(self, parser: str) -> None:
        self.name = parser

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from ledger.model import times

        try:
            return getattr(times, self.name)(value)
        except ValueError as problem:
            self.fail(str(problem), param, ctx)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        import atexit
        import gc

        # A command is short-lived and makes few cycles, so collecting often, or at exit, only
        # costs time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        ending.prepare()
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ending.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if ctx.params["debug"]:
                import traceback

                traceback.print_exc()
            _report(error)
            # Never 1, which would read as a finding.
            ctx.exit(COULD_NOT_CHECK)


def _report(error: Exception) -> None:
    from msgspec import to_builtins

    from ledger.model.errors import InvalidFiles, LedgerError
    from ledger.model.values import count
    from ledger.publish.terminal.layout import inert

    mistakes = error.mistakes if isinstance(error, InvalidFiles) else []
    if mistakes:
        message = f"{error}\n{count(len(mistakes), 'mistake')}; nothing was run."
    elif isinstance(error, LedgerError | OSError):
        message = f"ledger: {error}"
    else:
        message = f"ledger: a fault in the tool: {error!r}. `ledger --debug ...` shows where."
    ending.echo(inert(message), err=True)
    if mistakes and under_github_actions():
        from ledger.publish.ci import annotation

        for mistake in mistakes:
            line = annotation(
                "error", root() / mistake.file, mistake.line, "Invalid", mistake.message
            )
            ending.echo(line, err="--json" in sys.argv)
    if "--json" in sys.argv:
        emit({"error": str(error), "mistakes": to_builtins(mistakes)})


def named_folder() -> str | None:
    folder: str | None = click.get_current_context().find_root().params["folder"]
    return folder


def root() -> "Path":
    from ledger.claims.workspace import find_root

    return find_root(named_folder())


def workspace() -> "Workspace":
    from ledger.claims.workspace import load_workspace

    return load_workspace(root())


def progress() -> "Progress":
    from ledger.model.progress import NoProgress
    from ledger.publish.terminal.progress import StreamProgress

    # There is none if the command was started with it closed.
    return StreamProgress(sys.stderr) if sys.stderr else NoProgress()


def emit(report: object) -> None:
    """Prints text as it is, and anything else as JSON."""
    if not isinstance(report, str):
        import json

        # Indenting is slow, and only a person wants it.
        report = json.dumps(report, indent=2 if sys.stdout.isatty() else None)
        report = report.replace("##[", "#\\u0023[")
    elif under_github_actions():
        import re

        # The runner would obey vendor text that looks like one of its commands.
        report = re.sub(r"(?m)(^\s*:(?=:)|##(?=\[))", "\\1\u2060", report)
    encoding = sys.stdout.encoding or "utf-8"
    printable = report.encode(encoding, "backslashreplace").decode(encoding)
    ending.echo(printable, color=False if os.environ.get("NO_COLOR") else None)


def add_to_summary(markdown: str) -> None:
    """Appends to the job's summary, under GitHub Actions."""
    if under_github_actions() and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(markdown)


def emit_for_ci(
    suite_name: str,
    cases: "Iterable[Case]",
    junit: str | None,
    as_json: bool,
    folder: str | None = ".",
) -> None:
    """Writes the `--junit` file, and annotates under GitHub Actions.

    Files are in `folder`; None says that they are not in the repository.
    """
    from pathlib import Path

    from ledger.publish import ci

    cases = list(cases)
    if junit:
        ci.write_junit(Path(junit), ci.junit(suite_name, cases))
    if under_github_actions():
        for line in ci.annotations(cases, Path(folder) if folder else None):
            ending.echo(line, err=as_json)
