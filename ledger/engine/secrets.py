"""What this machine knows that must not reach a report or the history."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote

from ledger.claims.workspace import Workspace
from ledger.ecosystems import ECOSYSTEMS, ecosystem_of
from ledger.history.reading import History
from ledger.history.redacting import redacted_words
from ledger.history.store.indexing import open_index
from ledger.history.store.journal import Journal
from ledger.model.claim import Claim
from ledger.model.errors import DamagedHistory, LedgerError
from ledger.system.files import cache_root
from ledger.system.sandbox.sandbox import SCRATCH_PREFIX
from ledger.system.scrubbing.scrubber import Scrubber
from ledger.system.scrubbing.secret_forms import HashedWords

_TOOL = Path(__file__).resolve().parent.parent
_LOGIN = re.compile("://([^/]*)@")
# Some indexes take their token as a part of the path, which their links to files then repeat.
_TOKEN_IN_ADDRESS = re.compile(r"[/=]((?=[\w-]*\d)[\w-]{16,})(?=[/&]|$)")


def scrubber_for(root: Path, claims: Iterable[Claim]) -> Scrubber:
    """For any text of a run. It knows no claim's own secrets: see `secrets_of`."""
    server = os.environ.get("GITHUB_SERVER_URL", "")
    claims = list(claims)
    packages = {each.package for claim in claims for each in (claim, claim.control) if each}
    used = {ecosystem_of(package) for package in (None, *packages)}
    networks = [ecosystem.network_settings(root) for ecosystem in ECOSYSTEMS if ecosystem in used]
    secrets = [os.environ.get(name, "") for name in ("GITHUB_TOKEN", "GH_TOKEN")]
    secrets += [secret for network in networks for secret in network.secrets]
    secrets += _passwords_in([server])
    places = {sys.base_prefix: "<python>", sys.prefix: "<python>", str(Path.home()): "<home>"}
    places |= {str(_TOOL): "<tool>", str(cache_root()): "<cache>"}
    for address in {server, *(address for claim in claims for address in _addresses(claim))}:
        path = address.removeprefix("file://")
        if path.startswith(("/", "../")):
            places[os.path.normpath(root / path)] = "<local>"
    for address in (address for network in networks for address in network.addresses):
        places[address] = "<index>"
        if web := re.match("https?://([^/?]+)(.*)", address):
            places[web[1]] = "<index>"
            secrets += _TOKEN_IN_ADDRESS.findall(web[2])
    places[str(root)] = "<workspace>"
    scratch = re.escape(f"{Path(tempfile.gettempdir()).resolve()}/{SCRATCH_PREFIX}") + r"\w+"
    return Scrubber(secrets, places, scratch)


def secrets_of(*claims: Claim) -> frozenset[str]:
    """The variables that they receive, and the passwords in their addresses."""
    secrets: set[str] = set()
    for claim in filter(None, (each for main in claims for each in (main, main.control))):
        secrets.update(os.environ.get(name, "") for name in claim.needs.variables)
        if claim.repo or claim.setup.existing:
            secrets.update(_passwords_in(_addresses(claim)))
    return frozenset(secrets)


def redacted_in(root: Path) -> dict[str, list[HashedWords]]:
    """The words that were redacted, by claim. `scan` and `draft` may run where no ledger is."""
    if not Journal(root).run_files():
        return {}
    with ExitStack() as stack:
        try:
            index = stack.enter_context(open_index(root))
        except DamagedHistory:
            # It may be another program's folder. Whatever records refuses it by itself.
            return {}
        return redacted_words(History(index))


def _addresses(claim: Claim) -> Iterator[str]:
    for each in filter(None, (claim, claim.control)):
        yield from filter(None, (each.repo, each.setup.existing))


def _passwords_in(addresses: Iterable[str]) -> list[str]:
    logins = filter(None, map(_LOGIN.search, addresses))
    return [unquote(login[1].split(":", 1)[-1]) for login in logins]


def tidy_reason(workspace: Workspace, reason: str) -> str:
    """A reason that a person typed, made fit for the history."""
    if not reason.strip():
        raise LedgerError("the reason is empty. Say why, for whoever reads the history.")
    scrub = scrubber_for(workspace.root, workspace.claims).knowing(secrets_of(*workspace.claims))
    return str(scrub(reason.strip()))
