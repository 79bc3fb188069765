"""How an npm claim names an export, and how it asks the worker about one."""

import json
import re

from ledger.model.claim import Probe
from ledger.model.requests import AttributeQuestion, CallRequest

# SPECIFIER#EXPORT.PATH
TARGET = re.compile(
    r"(@[\w.~-]+/)?\w[\w.~-]*(/(?!\.\.?(/|#|$))[\w.~@$+-]+)*(#[^\s.#]+(\.[^\s.#]+)*)?"
)


class ExportQuestion(AttributeQuestion, frozen=True, tag="export"):
    load: str = "import"


class ExportCallRequest(CallRequest, frozen=True, tag="calling"):
    load: str = "import"


def load_of(probe: Probe) -> str:
    return str(probe.options.get("load", "import"))


def source(*values: object) -> str:
    """A list of arguments, as JavaScript."""
    return ", ".join(map(json.dumps, values))
