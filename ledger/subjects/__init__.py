"""The outside world. Its failures leave this package as `Unavailable` or `Broken`."""
