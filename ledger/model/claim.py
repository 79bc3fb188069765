"""A claim, as validated: plain JSON underneath, so that the history can hold and replay it."""

import re
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any, TypedDict, cast

from msgspec import Struct, field
from msgspec.structs import replace

from ledger.model import fingerprints
from ledger.model.matchers import Matchers
from ledger.model.probe_options import (
    Comparison,
    Narrowing,
    RowOptions,
    Rule,
    Side,
    package_of_side,
)
from ledger.model.setup import (
    NPM_PREFIX,
    PYTEST_SETTINGS,
    Download,
    Needs,
    Setup,
    folder_of_tests,
)
from ledger.model.values import Record, sha256, typed

DEFAULT_TIMEOUT = 60
_NO_NEEDS = Needs()
_NO_MATCHERS = Matchers()


class Probe(Struct, frozen=True):
    """A probe as it is stored.

    The history is read without loading a probe kind, so what it needs to know of a kind is
    declared by a subclass.
    """

    kind: str
    target: Any
    options: Mapping[str, Any]
    matchers: Matchers = _NO_MATCHERS

    @classmethod
    def of(cls, written: Record) -> "Probe":
        """Validation puts the key that names the kind first."""
        (kind, target), *options = written.items()
        keys = dict(options)
        matchers = Matchers.of(keys) if keys else _NO_MATCHERS
        return _RECORDS.get(kind, Probe)(kind, target, keys, matchers)

    @property
    def input_names(self) -> set[str]:
        """What the evidence may call the things that it reads, apart from the claim's package."""
        return {str(self.target)}

    @property
    def is_timed(self) -> bool:
        return False

    @property
    def sides(self) -> tuple[Side, ...]:
        """The two that it compares, or none."""
        return ()

    @property
    def tests(self) -> str | None:
        """The workspace's tests that it runs."""
        return None

    @property
    def item(self) -> str | None:
        """The issue or pull request that it reads, which can only be read as it is now."""
        return None

    @property
    def pull_request(self) -> str | None:
        return None

    @property
    def args(self) -> list[object]:
        return [typed(value) for value in self.options.get("args", ())]

    @property
    def kwargs(self) -> dict[str, object]:
        return {name: typed(value) for name, value in self.options.get("kwargs", {}).items()}

    @property
    def narrowing(self) -> Narrowing:
        """Of a `readme` probe."""
        return Narrowing.of(self.options)

    @property
    def row_options(self) -> RowOptions:
        """Of a `results` probe."""
        return RowOptions.of(self.options)

    @property
    def comparison(self) -> Comparison:
        """Of a `compare` probe."""
        a, b = Side.of(self.target["a"]), Side.of(self.target["b"])
        return Comparison(a, b, Rule.of(self.options["rule"]))


class _MeasureProbe(Probe, frozen=True):
    @property
    def is_timed(self) -> bool:
        return True


class _CompareProbe(Probe, frozen=True):
    @property
    def input_names(self) -> set[str]:
        if self.is_timed:
            return {"package", package_of_side("a"), package_of_side("b")}
        return {side.results for side in self.sides}

    @property
    def is_timed(self) -> bool:
        return "measure" in self.target["a"]

    @property
    def sides(self) -> tuple[Side, ...]:
        return self.comparison.sides


class _PytestProbe(Probe, frozen=True):
    @property
    def tests(self) -> str:
        return str(self.target)


class _IssueProbe(Probe, frozen=True):
    @property
    def item(self) -> str:
        return str(self.target)


class _PullRequestProbe(_IssueProbe, frozen=True):
    @property
    def pull_request(self) -> str:
        return self.item


_RECORDS: Mapping[str, type[Probe]] = {
    "measure": _MeasureProbe,
    "compare": _CompareProbe,
    "pytest": _PytestProbe,
    "issue": _IssueProbe,
    "pull_request": _PullRequestProbe,
}


class Source(TypedDict, total=False):
    """Who said it, and where. Reports give it just as it was written."""

    by: str
    url: str
    quote: str
    docstring: str
    readme: str


class Tally(Struct, frozen=True):
    """How many statements of one release `draft` decided, and how many of those were false."""

    package: str
    checked: int
    failed: int

    @property
    def release(self) -> str:
        return release_key(self.package)


@cache
def release_key(package: str) -> str:
    """Equal for two spellings of one pin, with any extras."""
    return re.sub(r"[-_.]+", "-", re.sub(r"\[.*?\]", "", package)).lower()


class Claim(Struct, frozen=True, dict=True):
    definition: Record
    # The text of each workspace file that the probes run; None for one that cannot be read.
    scripts: Mapping[str, str | None] = field(default_factory=dict)
    file: str = ""
    line: int = 0
    # The issues' addresses in its probes, as written. The definition has them as `owner/name#N`.
    addresses: tuple[str, ...] = ()
    # What `drafted` says of its `package`. Claims of one release share it: do not add them up.
    drafted: Tally | None = None

    def changed(self, keys: Record) -> "Claim":
        """This claim with some keys replaced; None removes one."""
        merged = self.definition | keys
        return replace(self, definition={k: v for k, v in merged.items() if v is not None})

    @property
    def id(self) -> str:
        return str(self.definition["id"])

    @property
    def names(self) -> tuple[str, ...]:
        """Its id, and those that it had before."""
        return (self.id, *self.definition.get("formerly", ()))

    @property
    def depends_on(self) -> list[str]:
        return list(self.definition.get("depends_on", ()))

    @property
    def says(self) -> str:
        return str(self.definition["says"])

    @property
    def expect(self) -> str:
        return str(self.definition.get("expect", "PASS"))

    def expects(self, verdict: str) -> bool:
        return self.expect in ("any", verdict)

    @property
    def source(self) -> Source:
        return cast(Source, self.definition.get("source", {}))

    @property
    def package(self) -> str | None:
        return self.definition.get("package")

    @property
    def repo(self) -> str | None:
        return self.definition.get("repo")

    @property
    def ref(self) -> str | None:
        return self.definition.get("ref")

    @property
    def unchecked(self) -> str | None:
        """Why it has no probe."""
        return self.definition.get("unchecked")

    @property
    def shelf_life(self) -> str | None:
        """As written: a time such as 14d, or `never`."""
        return self.definition.get("shelf_life")

    @property
    def memory(self) -> str | None:
        """As written, such as 4GB."""
        return self.definition.get("memory")

    @property
    def tags(self) -> list[str]:
        return list(self.definition.get("tags", ()))

    @property
    def issues(self) -> list[str]:
        """Each is `owner/name#N`, or an address."""
        return list(self.definition.get("issues", ()))

    @property
    def env(self) -> dict[str, str]:
        """The fixed variables of its probes."""
        return dict(self.definition.get("env", {}))

    @property
    def own_conditions(self) -> dict[str, str]:
        return dict(self.definition.get("conditions", {}))

    @property
    def conditions(self) -> dict[str, str]:
        """Those of the claim, and of the sides of a comparison."""
        found = self.own_conditions
        for probe in self.probes:
            if probe.sides:
                a, b = (dict(side.conditions) for side in probe.sides)
                for name in a | b:
                    ours, theirs = (
                        side.get(name, found.get(name, "not stated")) for side in (a, b)
                    )
                    found[name] = ours if ours == theirs else f"{ours} (a), {theirs} (b)"
        return found

    @property
    def control(self) -> "Claim | None":
        """The claim with its control's keys in place of its own."""
        replacements = self.definition.get("control")
        if not replacements:
            return None
        return self.changed({**replacements, "control": None})

    @property
    def timeout(self) -> float:
        return float(self.stated_timeout or DEFAULT_TIMEOUT)

    @property
    def stated_timeout(self) -> float | None:
        return self.definition.get("timeout")

    @cached_property
    def needs(self) -> Needs:
        written = self.definition.get("needs")
        if not written:
            return _NO_NEEDS
        files = written.get("files", {})
        return Needs(
            variables=tuple(written.get("env", ())),
            network=written.get("network", False),
            files={path: Download(file["url"], file["sha256"]) for path, file in files.items()},
            workspace=tuple(written.get("workspace", ())),
        )

    @property
    def copied_paths(self) -> list[str]:
        """What its probes find in their working directory."""
        tests = [folder_of_tests(probe.tests) for probe in self.probes if probe.tests]
        settings = [PYTEST_SETTINGS] if tests else []
        return list(dict.fromkeys([*self.needs.workspace, *tests, *settings]))

    @property
    def brought_paths(self) -> list[str]:
        """All of the workspace that is part of its probes, but for scripts."""
        return [*self.copied_paths, *(project.path for project in self.setup.projects)]

    @property
    def brought(self) -> dict[str, str | None]:
        """The fingerprint of each of `brought_paths`, its control's too, or None.

        Nobody writes this key. Loading adds it to the definition, so that the history holds it.
        """
        return dict(self.definition.get("brought", {}))

    @cached_property
    def probes(self) -> tuple[Probe, ...]:
        return tuple(map(Probe.of, self.definition.get("probe", ())))

    @cached_property
    def setup(self) -> Setup:
        return Setup(
            package=self.definition.get("package"),
            extra=tuple(self.definition.get("with", ())),
            python=self.definition.get("python"),
            build=self.definition.get("build", False),
            as_of=self.definition.get("dependencies_as_of"),
            existing=self.definition.get("environment"),
            has_pytest=any(probe.tests for probe in self.probes),
            lockfile=self.definition.get("lockfile"),
        )

    @property
    def package_name(self) -> str | None:
        """That of an npm package keeps its prefix, as Python may have one of the same name."""
        name = re.match(r"npm:@?[^@]+|[\w.-]+", self.package or "")
        return name[0] if name else None

    @property
    def refs(self) -> list[str]:
        """The issues and pull requests that it names."""
        probed = [probe.item for probe in self.probes if probe.item]
        return [*probed, *(ref for ref in self.issues if "://" not in ref)]

    @property
    def vendor(self) -> str:
        if named := self.definition.get("vendor"):
            return str(named)
        if name := self.package_name:
            # A scoped npm package is its scope's.
            return name.removeprefix(NPM_PREFIX).lstrip("@").partition("/")[0]
        for repository in [self.repo or "", *self.refs]:
            parts = re.split(r"[/:]", repository.rstrip("/"))
            if len(parts) > 1 and not repository.startswith((".", "/", "~", "file:")):
                return str(parts[-2])
        return "other"

    @cached_property
    def script_hashes(self) -> dict[str, str]:
        return {path: sha256(text) for path, text in self.scripts.items() if text is not None}

    @cached_property
    def digests(self) -> dict[str, str]:
        return fingerprints.of_claim(self.definition, self.script_hashes)

    def remember_digests(self, digests: dict[str, str]) -> None:
        """Spares computing them. A changed claim is a new object, which computes its own."""
        vars(self)["digests"] = digests

    def at_package(self, requirement: str) -> "Claim":
        """The claim as a sweep runs it."""
        return self.changed({"package": requirement, "control": None, "environment": None})

    def at_commit(self, commit: str) -> "Claim":
        return self.changed({"ref": commit, "control": None})

    def sweep_key(self, axis: str) -> str:
        """Equal for claims whose sweeps are the same, as after moving the pin."""
        if axis == "release":
            general = self.at_package(fingerprints.any_release(self.package_name, self.package))
        else:
            general = self.at_commit("*")
        return fingerprints.of_sweep(axis, general.digests, general.setup)
