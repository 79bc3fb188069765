"""The variables that steer git, such as the GIT_DIR that a hook passes on to us."""

import os
import re

# Not all of GIT_*: some hold a login or a certificate, and a credential helper may have its own.
_STEERING = re.compile(
    r"GIT_(DIR|(IMPLICIT_)?WORK_TREE|COMMON_DIR|PREFIX|NAMESPACE|QUARANTINE_PATH|CONFIG\w*"
    r"|\w*OBJECT\w*|(INDEX|GRAFT|SHALLOW)_FILE|\w*REF_\w+|REFERENCE_\w+|\w+_PATHSPECS|DEFAULT_\w+"
    r"|CEILING_\w+|DISCOVERY_\w+|TEMPLATE_DIR|ATTR_\w+|NOTES_\w+|EXTERNAL_DIFF|DIFF_OPTS"
    r"|PROTOCOL\w*|SMART_HTTP|TRACE\w*|CURL_VERBOSE|INTERNAL_\w+|TEST_\w+)"
)


def without_gits_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _STEERING.fullmatch(name)}


def outside_any_hook() -> dict[str, str]:
    """The environment for asking git about the user's settings, which variables may hold."""
    settings = {name: value for name, value in os.environ.items() if name.startswith("GIT_CONFIG_")}
    return without_gits_variables() | settings
