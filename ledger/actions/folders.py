"""`init`, which makes a workspace that verifies at once, and `cache`."""

import json
import re
from datetime import timedelta
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from ledger.claims.keys import json_schema
from ledger.ecosystems import ECOSYSTEMS
from ledger.model.reports.folders import SCAN_WORKFLOW, WORKFLOW, CacheContents, Ignored, Started
from ledger.sources.git.command import ignoring_rules
from ledger.system import cache_contents
from ledger.system.files import cache_root, require_writable

_STARTER = Path(__file__).parent / "starter"
_FILES = {
    "claims/example.yaml": "claims/example.yaml",
    "probes/example.py": "probes/example.py.txt",
    "site/site.yaml": "site/site.yaml",
    "Makefile": "Makefile.txt",
    ".gitignore": "gitignore.txt",
}
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "Pipfile", "requirements*")


def init(root: Path, github: bool, scan_only: bool = False) -> Started:
    """`scan_only` is for a project without claims, which gets only the workflow that scans."""
    source = _installed_from()
    public = source if re.match(r"(git\+)?https://", source) else ""
    names = {} if scan_only else _FILES | ({WORKFLOW: "workflow.yml"} if github else {})
    # Without a project to scan, that workflow would fail every pull request.
    if scan_only or (github and any(any(root.glob(name)) for name in _PROJECT_FILES)):
        names[SCAN_WORKFLOW] = "scan-workflow.yml"
    texts = {name: (_STARTER / starter).read_text("utf-8") for name, starter in names.items()}
    if not scan_only:
        texts["claims.schema.json"] = json.dumps(json_schema(), indent=1) + "\n"
    for name in texts:
        if not (root / name).exists():
            require_writable(root / name)
    created, kept = [], []
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (root / name).open("x", encoding="utf-8") as file:
                file.write(text.replace("@SOURCE@", source).replace("@PUBLIC_SOURCE@", public))
            created.append(name)
        except FileExistsError:
            kept.append(name)
    ignored = [Ignored(name, rule) for name, rule in ignoring_rules(root, created).items()]
    return Started(created, kept, ignored)


def _installed_from() -> str:
    """Never the bare name, under which an index might hold somebody else's package."""
    try:
        origin = json.loads(distribution("vendor-ledger").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return ""
    url = re.sub(r"(https?://)[^/]*@", r"\1", origin.get("url", ""))
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return url


def contents(removed: int | None = None) -> CacheContents:
    installer_folders = [ecosystem.installer_folder for ecosystem in ECOSYSTEMS]
    parts = cache_contents.contents(cache_root(), installer_folders)
    return CacheContents(cache_root(), parts, removed)


def prune(older_than: timedelta) -> CacheContents:
    removed = cache_contents.prune(cache_root(), older_than)
    for ecosystem in ECOSYSTEMS:
        if cache_contents.may_clean(cache_root() / ecosystem.installer_folder):
            ecosystem.clean_cache(cache_root())
    return contents(removed)
