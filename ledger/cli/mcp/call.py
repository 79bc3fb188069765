"""One call of a tool, as a process: JSON on stdin, and on stdout the reply or else an error."""

import os
import sys

import msgspec

from ledger.actions.tools import Call
from ledger.cli import ending
from ledger.model.errors import LedgerError
from ledger.model.reports import COULD_NOT_CHECK, INTERRUPTED
from ledger.system.sandbox.sandbox import UNCONFINED


def main(folder: str | None) -> int:
    ending.prepare()
    ending.leave_no_children()
    # The user meant that for packages of their own choosing, so a sandbox is looked for anyway.
    if os.environ.get("LEDGER_SANDBOX", "").lower() == UNCONFINED:
        del os.environ["LEDGER_SANDBOX"]
    try:
        call: Call = msgspec.json.decode(sys.stdin.buffer.read(), type=Call)
        sys.stdout.buffer.write(msgspec.json.encode(call.run(folder)))
    except (LedgerError, OSError) as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        return COULD_NOT_CHECK
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1] or None))
