"""From the files that a package installed to the names by which they are imported."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


def module_names(modules: Iterable[Path], search_path: Sequence[str]) -> Iterator[str]:
    """The dotted name of each file or folder, which lies under a folder of `search_path`."""
    for path in modules:
        root = next(root for root in search_path if path.is_relative_to(root))
        yield ".".join(part.partition(".")[0] for part in path.relative_to(root).parts)
