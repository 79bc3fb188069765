"""What the tool asks of a worker: one JSON object on its stdin, in which "task" names the kind."""

from typing import Literal, TypeAlias

from msgspec import Struct

from ledger.model.values import Json, Record


class _Question(Struct, frozen=True, tag_field="ask"):
    """About the object at the dotted name `target`. Equal questions are asked once in a run."""

    target: str


# What takes time to find out: the key of that name in a reply, or a part of a `Description`.
Detail: TypeAlias = Literal["abstract", "inner_signature", "notices", "text"]


class _DetailedQuestion(_Question, frozen=True, kw_only=True):
    details: tuple[Detail, ...] = ()
    # The keywords to follow through `**kwargs`.
    keywords: tuple[str, ...] = ()


class AttributeQuestion(_DetailedQuestion, frozen=True, tag="attribute"):
    # Without this, only a number, a text or the like is sent back.
    wants_value: bool = False
    # The value's attributes that the matchers look at, as often as each is named.
    attributes: tuple[str, ...] = ()


class ParameterQuestion(_DetailedQuestion, frozen=True, tag="parameter"):
    name: str
    wants_value: bool = False
    attributes: tuple[str, ...] = ()
    # Whether the name comes from a docstring, which may mean more than the signature.
    documented: bool = False


class FieldQuestion(_Question, frozen=True, tag="field"):
    name: str


class ModuleQuestion(_Question, frozen=True, tag="module"):
    # An entry of its `__all__`.
    exports: str | None = None


class DocstringQuestion(_Question, frozen=True, tag="docstring"):
    pass


class ExampleQuestion(_Question, frozen=True, tag="example"):
    """Runs the `>>>` steps of `text`, or else of the target's docstring, in a fork of their own."""

    text: str | None = None
    # Steps to run first, for the names that they bind.
    setup: str = ""
    # Makes it another question, which a new worker answers.
    is_repeat: bool = False


Question: TypeAlias = (
    AttributeQuestion
    | ParameterQuestion
    | FieldQuestion
    | ModuleQuestion
    | DocstringQuestion
    | ExampleQuestion
)
WarningsWatched: TypeAlias = Literal["all", "unless errors"] | None


class _Request(Struct, frozen=True, tag_field="task"):
    pass


class DescribeRequest(_Request, frozen=True, tag="describing"):
    """For the interpreter's version and folders."""


class InspectRequest(_Request, frozen=True, tag="inspecting"):
    questions: list[Question]


class SkimRequest(_Request, frozen=True, tag="skimming"):
    """The same, but quicker, as each question sees what those before it have imported."""

    questions: list[Question]


class ListRequest(_Request, frozen=True, tag="listing"):
    """For the public names in and under the modules `roots`."""

    roots: list[str]
    # How long one module may take to import.
    seconds: float
    # The modules that an earlier worker died of, each with how.
    fatal: dict[str, str] = {}


class CallRequest(_Request, frozen=True, tag="calling"):
    # A dotted name, or with `script` a function of that file.
    target: str
    script: str | None
    # (args, kwargs) in the worker's own language, since JSON has no numbers for keys.
    arguments: str
    # The classes that the matchers name, which the worker tries with `isinstance`.
    exceptions: list[str]
    warnings: WarningsWatched
    attributes: list[str]
    # The files and folders of the package, by which an exception is blamed on it or not.
    own: list[str]


class MeasureRequest(_Request, frozen=True, tag="measuring"):
    # Each is a script's path and a name in it.
    function: tuple[str, str]
    setup: tuple[str, str] | None
    args: list[Json]
    warmup: int
    repeat: int
    own: list[str]


class CommandRequest(_Request, frozen=True, tag="commanding"):
    argv: list[str]


class ToolCall(Struct, frozen=True):
    tool: str
    args: Record


class McpRequest(_Request, frozen=True, tag="conversing"):
    """Starts an MCP server, lists its tools, and makes the calls until one gives an error."""

    argv: list[str]
    calls: list[ToolCall]
    # Less than the worker's own time, so that it can still quote a server that hangs.
    seconds: float
    # What the client declares. It refuses every request but a ping even so.
    capabilities: Record = {}


class PytestRequest(_Request, frozen=True, tag="testing"):
    arguments: list[str]
    # Options to accept and ignore, by the module of their plugin, if that is not installed.
    idle_options: dict[str, list[str]]
    own: list[str]


class BuildRequest(_Request, frozen=True, tag="building"):
    """For a wheel of the project in `folder`, to be left in `out`."""

    folder: str
    backend: str
    backend_path: tuple[str, ...]
    # The requirements that the environment was made from.
    installed: tuple[str, ...]
    out: str


class Sentinel(Struct, frozen=True):
    """A fresh text that `query` should find. Only `text` holds `code`."""

    key: str
    text: str
    query: str
    code: str
    # Every [key, text] to save: the sentinel among its decoys.
    records: list[list[str]]


class ReadbackRequest(_Request, frozen=True, tag="reading_back"):
    script: str
    own: list[str]
    sentinel: Sentinel


Request: TypeAlias = (
    DescribeRequest
    | InspectRequest
    | SkimRequest
    | ListRequest
    | CallRequest
    | MeasureRequest
    | CommandRequest
    | McpRequest
    | PytestRequest
    | BuildRequest
    | ReadbackRequest
)
