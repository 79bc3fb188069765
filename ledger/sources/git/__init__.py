"""Git repositories, local or mirrored."""
