"""Lets a worker's forks share what they compile, since the environment is read-only."""

from __future__ import annotations

import marshal
import os
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from typing import Any


def share_between_forks() -> None:
    """Compiling is most of an import. The sandbox's temporary folder goes with the worker."""
    try:
        folder = os.path.join(os.environ["TMPDIR"], f"ledger-bytecode-{os.getpid()}")
        os.mkdir(folder)
    except (KeyError, OSError):
        return
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *args: Any, **options: Any) -> Any:
        if options or not isinstance(data, bytes):
            return compile_source(loader, data, path, *args, **options)
        kept = os.path.join(folder, source_hash(os.fsencode(path) + b"\0" + data).hex())
        with suppress(OSError, EOFError, ValueError), open(kept, "rb") as earlier:
            return marshal.loads(earlier.read())
        code = compile_source(loader, data, path, *args)
        with suppress(OSError), open(kept, "wb") as file:
            file.write(marshal.dumps(code))
        return code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]
