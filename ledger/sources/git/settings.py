"""What git is told. Of the user's settings, only those that reach a server or log in to it.

Everything else is left out, rather than overridden by name: a hook's GIT_DIR would turn a
command on the user's own repository, and any new setting might change what git prints.
"""

import os
import re
import subprocess
from collections.abc import Iterable
from typing import TypeAlias

from ledger.model.errors import Broken, Unavailable
from ledger.model.values import clip, fold
from ledger.system.git import outside_any_hook, without_gits_variables

Setting: TypeAlias = tuple[str, str]

# Proxies, trusted certificates, and what the user allows. None of it tells a server who asks.
_ROUTE_KEYS = re.compile(
    r"http\.(.+\.)?(proxy\w*|ssl(verify|cainfo|capath|backend|version|cipherlist)|pinnedpubkey"
    r"|schannel\w+|version|curloptresolve|followredirects)"
    r"|core\.gitproxy|protocol\.(.+\.)?allow|safe\.directory"
)
_ROUTE_VARIABLES = re.compile(
    r"GIT_(EXEC_PATH|ALLOW_PROTOCOL|PROXY_\w+|HTTP_PROXY_AUTHMETHOD"
    r"|SSL_(CAINFO|CAPATH|NO_VERIFY|VERSION|CIPHER_LIST))"
)
_LOGIN_KEYS = re.compile(r"(credential|http|ssh|url)\..+|core\.(askpass|sshcommand)")
_PINNED = {
    "safe.bareRepository": "all",
    "core.hooksPath": os.devnull,
    # Housekeeping in the background would outlive the mirror's lock.
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    # A repository's own config is always read, so what there could change an answer is overridden.
    "color.ui": "false",
    "color.diff": "false",
    "core.fsmonitor": "false",
    "diff.orderFile": os.devnull,
    "i18n.logOutputEncoding": "UTF-8",
    "log.diffMerges": "separate",
    "log.follow": "false",
    "log.showRoot": "true",
    "log.showSignature": "false",
    "tag.sort": "refname",
}
_FIXED = {
    "LC_ALL": "C",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM": "1",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "30",
}


def with_logins(*extra: Setting) -> dict[str, str]:
    """An environment in which git may log in as the user."""
    settings = [
        (key, value)
        for key, value in _users_settings()
        if _ROUTE_KEYS.fullmatch(key) or _LOGIN_KEYS.fullmatch(key)
    ]
    return without_gits_variables() | _FIXED | _as_variables([*settings, *extra])


def anonymous() -> dict[str, str]:
    """An environment in which git reaches a server as anybody could."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if _ROUTE_VARIABLES.fullmatch(name) or not name.startswith(("GIT_", "SSH_", "NETRC"))
    }
    # curl reads ~/.netrc whatever git's settings are, so there is no home to find it in.
    kept["HOME"] = os.devnull
    settings = [
        (key, os.path.expanduser(value))
        for key, value in _users_settings()
        if _ROUTE_KEYS.fullmatch(key)
    ]
    no_kerberos = ("http.emptyAuth", "false")
    return kept | _FIXED | _as_variables([*settings, no_kerberos])


def _users_settings() -> list[Setting]:
    """From the system's and the user's files and variables, in order, and from no repository."""
    env = outside_any_hook() | {"GIT_DIR": os.devnull}
    try:
        listed = subprocess.run(["git", "config", "--list", "-z"], env=env, capture_output=True)
    except FileNotFoundError as error:
        raise Unavailable("git is not installed") from error
    if listed.returncode:
        raise Broken(f"git cannot read its settings: {clip(fold(os.fsdecode(listed.stderr)))}")
    entries = (entry.partition("\n") for entry in os.fsdecode(listed.stdout).split("\0")[:-1])
    return [(key, value if has_value else "true") for key, has_value, value in entries]


def _as_variables(settings: Iterable[Setting]) -> dict[str, str]:
    # Through variables, a token shows in neither the process list nor the mirror's config.
    every = [*settings, *_PINNED.items()]
    variables = {"GIT_CONFIG_COUNT": str(len(every))}
    for number, (key, value) in enumerate(every):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables
