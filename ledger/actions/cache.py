"""`cache` and `cache prune`."""

from datetime import timedelta

from ledger.model.reports.cache import CacheContents
from ledger.system import cache_contents
from ledger.system.files import cache_root


def contents() -> CacheContents:
    return CacheContents(cache_root(), cache_contents.contents(cache_root()))


def prune(older_than: timedelta) -> CacheContents:
    from ledger.ecosystems.python import uv

    removed = cache_contents.prune(cache_root(), older_than)
    uv.clean_cache(cache_root())
    return CacheContents(cache_root(), cache_contents.contents(cache_root()), removed)
