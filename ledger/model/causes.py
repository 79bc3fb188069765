"""Why a check came out as it did, as records. Code reads these, and never a reason's words."""

from enum import Enum, auto
from typing import Literal, TypeAlias

from msgspec import Struct


class Obstacle(Enum):
    """What kept a check from working when the fault is not the vendor's."""

    MEMORY = auto()
    DISK = auto()
    FILE_SIZE = auto()
    FILE_HANDLES = auto()
    PROCESSES = auto()
    NETWORK = auto()
    CONNECTION = auto()
    FILE_ACCESS = auto()
    HIDDEN_FILE = auto()
    SANDBOX = auto()
    PROGRAM = auto()
    MCP_CLIENT = auto()
    SERVICE = auto()
    MODULE = auto()
    LIBRARY = auto()
    PACKAGE = auto()
    PYTEST_PLUGIN = auto()
    SETTING = auto()
    LOCALE = auto()
    TERMINAL = auto()
    DISPLAY = auto()
    SETUP = auto()
    PREPARATION = auto()


class Obstruction(Struct, frozen=True):
    obstacle: Obstacle
    # False if only a program's words suggest it.
    is_certain: bool = True
    # A sentence from whoever saw it, where the obstacle alone says too little.
    detail: str = ""


class Missing(Struct, frozen=True):
    """A name that is not there."""

    # The dotted name, as far as its first part that is missing.
    name: str
    # Whether it is a module that could not be found, and not an attribute of something that was.
    is_module: bool = False
    # Whether a namespace package lacks it, so that another distribution may supply it.
    in_namespace: bool = False


class Misfit(Struct, frozen=True):
    """A call that must raise TypeError."""

    # Set if all that is wrong is that the function does not declare these.
    unknown_keywords: tuple[str, ...] = ()


class Incompatible(Struct, frozen=True):
    """An override that refuses a call which its base takes."""


class Abstract(Struct, frozen=True):
    """A class that cannot be instantiated, as nothing defines these methods."""

    methods: tuple[str, ...]


Cause: TypeAlias = Obstruction | Missing | Misfit | Incompatible | Abstract


class Failure(Struct, frozen=True):
    """What a worker knows of one exception in a chain, or of one error reply."""

    classes: list[str] = []
    # The name of its errno, Node's or SQLite's code, or a JSON-RPC error's number.
    code: str | None = None
    # What an error of the operating system interrupted, going by its frames.
    during: Literal["spawn", "socket"] | None = None
    # Only to be searched: it may be cut through a secret.
    text: str = ""
