"""What each action returns: plain data, which `publish` puts into words.

A report that can end a command with anything but 0 has an `exit_status`.
"""

FINDING = 1
COULD_NOT_CHECK = 2
INTERRUPTED = 130
