"""What the process that follows instances is told, once it has read the project's files."""

import msgspec


class Vendors(msgspec.Struct, frozen=True):
    # The names by which they are imported, and the folders where they are installed.
    modules: list[str]
    search_path: list[str]
