import os
from functools import cache
from unittest import mock

from ledger.model.errors import Unavailable
from ledger.system.sandbox.processes import Processes
from ledger.system.sandbox.sandbox import Sandbox


@cache
def works_here(kind):
    with mock.patch.dict(os.environ, LEDGER_SANDBOX=kind):
        try:
            return Sandbox(Processes()).kind == kind
        except Unavailable:
            return False
