"""`cache` and `cache prune`."""

from datetime import timedelta

from ledger.ecosystems import ECOSYSTEMS
from ledger.model.reports.folders import CacheContents
from ledger.system import cache_contents
from ledger.system.files import cache_root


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
