"""Which releases of a dependency to try, and what the trials show about its range."""
