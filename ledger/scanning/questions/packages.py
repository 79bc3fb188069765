"""Which package a question is about. A dependency's names, and Python's own, are not its."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress

from ledger.ecosystems import language_of
from ledger.ecosystems.interface import PYTHON
from ledger.ecosystems.module_names import module_names
from ledger.ecosystems.python.requirements import canonical_name, name_in
from ledger.engine.run_context import RunContext
from ledger.engine.setup_context import SetupContext
from ledger.model.errors import Broken, CannotCheck, NoWheel

# Import names that are often taken for the name of their package.
_PACKAGES = {
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "git": "GitPython",
    "jwt": "PyJWT",
    "pil": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}
_MOST_NAMED = 8


class Unowned(Exception):
    """The name is not the package's. The message has the remedy."""


def install(setup: SetupContext) -> None:
    """Raises CannotCheck, with the remedy for a wrong PACKAGE."""
    package = setup.setup.package
    try:
        if package:
            setup.release()
    except Broken as failure:
        usual = "Give the name that you would install, which may not be the import name"
        raise Broken(
            f"{failure}. {namesake(package) or f'{usual}, and a published version.'}"
        ) from failure
    try:
        setup.environment()
    except NoWheel as failure:
        why = f"{setup.title}, or a dependency, has no wheel for this Python, and `ask` builds none"
        remedy = "Try another release or --python, or install it and use --environment."
        raise Broken(f"{why}. {namesake(package) or remedy}") from failure


def namesake(name: str | None) -> str:
    """A sentence on the package that may have been meant, or ""."""
    name = name_in(name or "")
    package = _PACKAGES.get(name.lower())
    return f"{name} is the import name of {package}, so ask that package." if package else ""


def owner_of(target: str, setup: SetupContext, releases: str | None, run: RunContext) -> str:
    """As a claim's `package`. Raises Unowned."""
    package, module = setup.setup.package, target.partition(".")[0]
    name = setup.release().name if package else ""
    if package and language_of(package).name != PYTHON:
        if re.match(f"{re.escape(name)}($|[/#])", target):
            return package
        raise Unowned(f"{target} is not in {name}. Write {name}#EXPORT or {name}/PATH#EXPORT.")
    # An import finds these first, whatever a package ships.
    if module in sys.stdlib_module_names:
        raise Unowned(f"{module} is Python's own module, and `ask` is about packages' names.")
    installed = _installed_owner(target, name or canonical_name(module), setup)
    if not package:
        if installed:
            return installed
        raise Unowned(
            f"no package in that environment lists {target}. Install one, or name PACKAGE."
        )
    if installed == name or (not installed and _is_in(target, _ever_shipped(name, releases, run))):
        return package
    if installed:
        raise Unowned(f"{target} is in {installed}, not in {name}. Ask that package.")
    shipped = ", ".join(_modules(name, setup)[:_MOST_NAMED]) or "no module"
    remedy = f"Start with a module that it ships, or ask the package that installs {module}."
    raise Unowned(f"{setup.title} ships {shipped}, and not {target}. {namesake(module) or remedy}")


def _installed_owner(target: str, likeliest: str, setup: SetupContext) -> str | None:
    environment = setup.environment()
    names = sorted(map(name_in, environment.pins), key=lambda name: name != likeliest)
    if owner := next((name for name in names if _is_in(target, _modules(name, setup))), None):
        return owner
    # An editable install lists none of its modules.
    name = canonical_name(target.partition(".")[0])
    return name if name in names and environment.may_hide_modules(name) else None


def _is_in(target: str, modules: Iterable[str]) -> bool:
    return any(f"{target}.".startswith(f"{module}.") for module in modules)


def _modules(name: str, setup: SetupContext) -> list[str]:
    return sorted(set(module_names(setup.modules(name), setup.environment().search_path)))


def _ever_shipped(name: str, versions: str | None, run: RunContext) -> Iterable[str]:
    """A module of the newest release, or of the oldest in the range, is the package's too."""
    from ledger.scanning.questions.over_releases import releases_in
    from ledger.scanning.releases.wheels import shipped_by

    with suppress(CannotCheck):
        yield from shipped_by([SetupContext.of({"package": name}, run).release()], run) or ()
        if versions is not None:
            yield from shipped_by(releases_in(versions, name, run), run) or ()
