"""Describes the interpreter that runs it, without importing anything of the vendor's."""

from __future__ import annotations

import platform
import sys
from typing import Any

from .channel import Send


def serve(request: dict[str, Any], send: Send) -> None:
    send(
        {
            "status": "described",
            "version": platform.python_version(),
            "prefixes": [sys.prefix, sys.base_prefix],
            "path": [folder for folder in sys.path if folder],
        }
    )
