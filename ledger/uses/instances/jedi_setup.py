"""Makes this process a safe and quick place for jedi. None of it can be undone."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Collection
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from pathlib import Path
from typing import Any, TypeVar

import jedi  # type: ignore[import-untyped]
from parso.grammar import Grammar

from ledger.model.values import digest
from ledger.uses.instances.abridging import abridged

T = TypeVar("T")


class _StubsSuffice:
    """Keeps jedi from parsing the standard library beside its stubs of it, which is slow."""

    def __init__(self) -> None:
        self._our_path = sys.path

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        # jedi puts another list there while it searches.
        if sys.path is self._our_path or path is not None or name in sys.builtin_module_names:
            return
        if name in sys.stdlib_module_names or name == "typing_extensions":
            raise ModuleNotFoundError(name)


def confine_jedi() -> None:
    """From now on, only the standard library can be newly imported.

    jedi imports a compiled module to look into it, if it is within this interpreter's reach. That
    includes the project and its vendors when they are installed beside us.
    """
    library = sysconfig.get_path("stdlib")
    sys.path[:] = [
        p for p in sys.path if library in (p, os.path.dirname(p)) and "-packages" not in p
    ]
    sys.meta_path[:] = [_StubsSuffice(), BuiltinImporter, FrozenImporter, PathFinder]
    jedi.settings.auto_import_modules = []
    # What some callers pass does not settle what a parameter is.
    jedi.settings.dynamic_params = False
    jedi.settings.dynamic_array_additions = False


def script_of(text: str, search_path: list[str], path: str | None = None) -> jedi.Script:
    project = jedi.Project(Path.cwd(), sys_path=search_path, smart_sys_path=False)
    # Any other environment starts an interpreter, which runs the `.pth` files that it finds.
    return jedi.Script(text, path=path, project=project, environment=jedi.InterpreterEnvironment())


def load_common_stubs() -> None:
    """Hardly any inference does without these."""
    for module, name in (("typing", "Mapping"), ("os", "PathLike"), ("collections", "deque")):
        script_of(f"import {module}\n{module}.{name}().__doc__", []).infer()


def parse_sparingly(own_files: Collection[str], trees: Path) -> None:
    """Stands between jedi and its parser. The project's own files are given as absolute paths.

    The tree of any other file is kept under `trees`, by its content. jedi's own cache goes by
    dates, and misses a file that an older one has replaced.
    """
    parse: Callable[..., Any] = Grammar.parse
    parsed: dict[tuple[object, str], Any] = {}

    def parse_file(grammar: Any, text: str, path: str, options: dict[str, Any]) -> Any:
        if path in own_files:
            return parse(grammar, text, **options | {"cache": False, "diff_cache": True})
        if path.endswith(".py"):
            text = abridged(text)
        folder = trees / digest(path, text)
        options |= {"cache": True, "cache_path": folder}
        try:
            return parse(grammar, text, **options)
        except Exception:
            # A scan that was stopped may have left half a pickle, which can raise anything.
            shutil.rmtree(folder, ignore_errors=True)
            return parse(grammar, text, **options)

    def parse_once(grammar: Any, code: Any = None, **options: Any) -> Any:
        if not (options.get("file_io") and isinstance(code, str)):
            return parse(grammar, code, **options)
        path = str(options["file_io"].path)
        if (grammar, path) not in parsed:
            parsed[grammar, path] = parse_file(grammar, code, path, options)
        return parsed[grammar, path]

    Grammar.parse = parse_once  # type: ignore[method-assign,assignment]


def on_a_roomy_stack(work: Callable[[], T]) -> T:
    """CPython maps and unmaps a piece of its stack at each call that crosses the end of the last.

    jedi recurses deeply, and so can spend a quarter of its time there. A frame that asks for much
    room gets one large piece, and the frames below it use the rest.
    """

    def frame() -> T:
        return work()

    frame.__code__ = frame.__code__.replace(co_stacksize=1 << 18)
    return frame()
