"""What this machine knows that must not reach a report or the history."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ledger.history.scrubbing import Scrubber
from ledger.model.claim import Claim
from ledger.model.files import cache_root
from ledger.subjects.index import configured_index
from ledger.subjects.sandbox import SCRATCH_PREFIX, WORKER
from ledger.subjects.uv import extra_sources


def scrubber_for(root: Path, claims: Iterable[Claim]) -> Scrubber:
    variables = {"GITHUB_TOKEN", "GH_TOKEN"}
    places = {sys.base_prefix: "<python>", sys.prefix: "<python>", str(Path.home()): "<home>"}
    places |= {str(WORKER.parent): "<tool>", str(cache_root()): "<cache>"}
    addresses = {os.environ.get("GITHUB_SERVER_URL", "")}
    for claim in filter(None, (each for main in claims for each in (main, main.control))):
        variables.update(claim.get("needs", {}).get("env", ()))
        addresses.update(filter(None, (claim.get("repo"), claim.get("environment"))))
    for address in addresses:
        path = address.removeprefix("file://")
        if path.startswith(("/", "../")):
            places[os.path.normpath(root / path)] = "<local>"
    secrets = [os.environ.get(name, "") for name in variables]
    indexes = " ".join([configured_index() or "", *extra_sources()]).split()
    for address in [*indexes, *addresses]:
        if login := re.search("://([^/]*)@", address):
            secrets.append(unquote(login[1].rpartition(":")[2]))
    for address in indexes:
        bare = re.sub("://[^/]*@", "://", address)
        places[bare] = "<index>"
        if host := urlsplit(bare).netloc:
            places[host] = "<index>"
    places[str(root)] = "<workspace>"
    scratch = re.escape(f"{Path(tempfile.gettempdir()).resolve()}/{SCRATCH_PREFIX}") + r"\w+"
    return Scrubber(secrets, places, scratch)
