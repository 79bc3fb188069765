"""The tools of `ledger mcp`. Each record is a tool's arguments, and its docstring the description.

An agent may name any package. So only a registry's releases are taken, and only in a sandbox.
Nothing is built, as only a claim's `build` or a path could ask for that.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from ledger.claims.workspace import Workspace, find_root, load_workspace
from ledger.ecosystems import read_package
from ledger.model.errors import LedgerError, Unavailable
from ledger.model.progress import NoProgress
from ledger.model.reports.agents import AskReply, ClaimsReply, CodeReply
from ledger.model.setup import NPM_PREFIX
from ledger.publish.agent_replies import ask_reply, claims_reply, code_reply
from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import UNCONFINED, Sandbox

_Line = Annotated[str, Meta(max_length=300)]
_FROM_A_REGISTRY = re.compile(r"(npm:(@[\w.-]+/)?)?\w[\w .,*+!=<>~^|@\[\]-]*", re.ASCII)
# Installers read such a name as a file's.
_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|gz|bz2|xz)\b(?![-.])", re.IGNORECASE)


class Ask(Struct, tag="ask", forbid_unknown_fields=True):
    """Ask whether a real release has a name or takes a call, before you write code against it.

    `package` is a requirement, such as "httpx==0.28.1", "rich" or "npm:uuid@9". Each of `names` is
    like "httpx.Client", "httpx.Client(proxies=)", "httpx.get(2 positional)" or, for npm, "uuid#v7".
    `releases` is a range, such as ">=0.24", in which to find where the answer turns.
    Gives the signature, summary, similar names and deprecation. Only PASS means yes, and only
    FAIL means no. Quotations stop at 1,000 characters, and `ranges` has the newest 20.
    """

    package: _Line
    names: Annotated[list[_Line], Meta(min_length=1, max_length=20)]
    releases: _Line | None = None

    def run(self, folder: str | None) -> AskReply:
        from ledger.actions.ask import AskOptions, ask

        package, options = _from_a_registry(self.package), AskOptions(releases=self.releases)
        _require_sandbox()
        return ask_reply(ask(_project_folder(folder), package, self.names, options, NoProgress()))


class CheckCode(Struct, tag="check_code", forbid_unknown_fields=True):
    """Find the broken and deprecated uses of packages in Python code, without running it.

    `code` is a whole module, with its imports. `packages` are requirements, such as
    ["httpx==0.28.1"]; by default, the project's locked releases, or else the newest that it allows.
    INCONCLUSIVE is not a pass: see `unchecked`. The standard library and the project's own modules
    are not checked. Each list stops at 20, and `left_out` counts the rest.
    """

    code: Annotated[str, Meta(max_length=200_000)]
    packages: Annotated[list[_Line], Meta(max_length=20)] | None = None

    def run(self, folder: str | None) -> CodeReply:
        from ledger.scanning.context import open_scan
        from ledger.scanning.project.find import read_project
        from ledger.scanning.scan import scan_text

        packages = list(dict.fromkeys(map(_from_a_registry, self.packages or ())))
        if any(package.startswith(NPM_PREFIX) for package in packages):
            raise LedgerError("`check_code` reads Python only. For an npm package, use `ask`.")
        root = _project_folder(folder)
        project = read_project([str(root)])
        if not packages and not project:
            raise LedgerError(
                "the server's folder has no project file. Give `packages`, or start the server "
                "as `ledger -C PROJECT mcp`."
            )
        _require_sandbox()
        workspace = Workspace(project.root if project else root, ())
        with open_scan(workspace, NoProgress(), {}) as context, context.run.skimming():
            # A byte order mark comes along when a file is read as plain UTF-8.
            report = scan_text(self.code.removeprefix("\ufeff"), packages, project, context)
        if report.interrupted:
            raise KeyboardInterrupt
        return code_reply(report)


class Claims(Struct, tag="claims", forbid_unknown_fields=True):
    """Look up what this workspace has recorded about packages: verdicts, ranges and watched issues.

    Gives what has every word of `query`, such as "httpx proxies"; without one, everything. It runs
    nothing, so see `verified_at` and `flags`. Each list stops at 20; `left_out` counts the rest.
    """

    query: _Line = ""

    def run(self, folder: str | None) -> ClaimsReply:
        from ledger.history.reading import open_history
        from ledger.history.standing import standings
        from ledger.history.state import state_of
        from ledger.tracking.stages import track

        workspace = load_workspace(find_root(folder))
        with open_history(workspace.root) as history:
            everything = standings(workspace.claims, history)
            tracked = track(workspace.watches, everything, history)
            found = {}
            for standing in everything:
                claim = standing.claim
                words = [claim.says, claim.package, claim.vendor, *claim.tags, *claim.refs]
                if standing.is_live and self._matches(*claim.names, *words):
                    found[claim.id] = state_of(standing, history)
        issues = []
        for issue in tracked:
            watch, title = issue.watch, issue.item.facts.title if issue.item.facts else None
            is_named = self._matches(watch.ref, watch.vendor, watch.note, title)
            if is_named or found.keys() & watch.claims:
                issues.append(issue)
        return claims_reply(list(found.values()), issues)

    def _matches(self, *texts: str | None) -> bool:
        whole = " ".join(filter(None, texts)).casefold()
        return all(word in whole for word in self.query.casefold().split())


Call = Ask | CheckCode | Claims


def _from_a_registry(package: str) -> str:
    try:
        if not _FROM_A_REGISTRY.fullmatch(package) or _ARCHIVE.search(package):
            raise ValueError("name a release in the registry, such as rich==14.2.0 or npm:uuid@9.")
        return read_package(package)
    except ValueError as remedy:
        raise LedgerError(f'the package is "{package}": {remedy}') from None


def _project_folder(folder: str | None) -> Path:
    if folder and not Path(folder).is_dir():
        raise LedgerError(f"{folder} is not a folder. Correct `-C` in the server's command.")
    return Path(folder or ".").resolve()


def _require_sandbox() -> None:
    with suppress(Unavailable):
        if Sandbox(Processes()).kind != UNCONFINED:
            return
    raise LedgerError(
        "no sandbox works here, and this server imports no package without one. Install "
        "bubblewrap, or use Linux 5.13 or newer with Landlock on, and unset LEDGER_SANDBOX."
    )
