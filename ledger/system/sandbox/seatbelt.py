"""`sandbox-exec`, which macOS has built in."""

import os

from ledger.system.sandbox.allowance import Allowance, system_paths

_MACOS = (
    *("/System", "/Library/Apple", "/Library/Frameworks", "/private/var/db/timezone"),
    *("/opt/homebrew/Cellar", "/opt/homebrew/opt", "/opt/homebrew/lib"),
)
# Not every sysctl: kern.procargs2 gives another process's variables.
_ALWAYS = """
(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name "kern.hostname" "kern.version" "kern.argmax"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null" "/dev/zero") (subpath "/dev/fd"))
"""
_NETWORK = """
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.configd"))
"""


def confined(command: list[str], allowance: Allowance) -> list[str]:
    readable = [*system_paths(), *_MACOS, *allowance.readable]
    rules = [("file-read*", path) for path in readable]
    rules += [("file-read* file-write*", path) for path in allowance.writable]
    profile = _ALWAYS + (_NETWORK if allowance.network else "")
    argv = ["/usr/bin/sandbox-exec"]
    # As parameters, paths cannot be read as part of the profile.
    for number, (operations, path) in enumerate(rules):
        profile += f'(allow {operations} (subpath (param "PATH{number}")))\n'
        argv += ["-D", f"PATH{number}={os.path.realpath(path)}"]
    return [*argv, "-p", profile, *command]
