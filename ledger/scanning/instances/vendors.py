"""What the process that follows instances is told."""

import msgspec


class Request(msgspec.Struct, frozen=True):
    files: list[str]
    # The names by which the vendors are imported, and the folders where they are installed.
    modules: list[str]
    search_path: list[str]
