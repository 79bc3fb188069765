"""`cache` and `cache prune`."""

from datetime import timedelta

from ledger.model.files import cache_root
from ledger.model.reports.cache import CacheContents
from ledger.subjects import storage


def contents() -> CacheContents:
    return CacheContents(cache_root(), storage.contents(cache_root()))


def prune(older_than: timedelta) -> CacheContents:
    from ledger.subjects import uv

    removed = storage.prune(cache_root(), older_than)
    uv.clean_cache(cache_root())
    return CacheContents(cache_root(), storage.contents(cache_root()), removed)
