"""What an entry's blobs hold. Fields stand in the order in which they are written."""

from msgspec import UNSET, Struct, structs

from ledger.model.claim import Claim
from ledger.model.values import Json

# Stands for what an old record has lost.
UNKNOWN = "unknown"


class Finding(Struct, frozen=True, kw_only=True):
    """What one probe came to. That of a control comes last, and has what the control read."""

    control: dict[str, str] | None = None
    outcome: str = UNKNOWN
    reason: str = UNKNOWN
    # A probe may observe null, so UNSET stands for nothing.
    observed: Json = UNSET
    details: Json = UNSET
    stage: str | None = None
    # For a citation's few lines: how many parts of the target name its module, and whether a
    # call gave its result outright, with nothing to await or draw out.
    module_parts: int | None = None
    is_plain: bool | None = None
    # Set if a decorator or `**kwargs` stands between a call and what its signature shows.
    is_indirect: bool | None = None

    @property
    def has_observed(self) -> bool:
        return self.observed is not UNSET

    @property
    def has_details(self) -> bool:
        return self.details is not UNSET

    @property
    def exception(self) -> str | None:
        """The name of the one that the probe met."""
        match self.details:
            case {"exception": str(name)}:
                return name
        return None

    def as_json(self) -> Json:
        return {
            key: value
            for key, value in structs.asdict(self).items()
            if value is not UNSET and (value is not None or key == "observed")
        }


class Evidence(Struct, frozen=True, kw_only=True):
    """Of evidence that is redacted or missing there is only a `reason`, which says so."""

    reason: str = ""
    probes: tuple[Finding, ...] = ()
    # The fingerprint of each release, commit and file that was read.
    read: dict[str, str] = {}


class RecordedEnvironment(Struct, frozen=True, kw_only=True):
    """Where the probes ran. Only one in which code ran has `sandbox` and `packages`."""

    platform: str = UNKNOWN
    python: str = UNKNOWN
    sandbox: str | None = None
    packages: tuple[str, ...] | None = None
    # The day that `dependencies_as_of` came to.
    as_of: str | None = None
    hash_seed: str | None = None
    # The version of the tool, and after a `+` the hash of its code.
    tool: str | None = None
    # Of an npm package: Node's version, package-lock.json, and whether install scripts ran.
    node: str | None = None
    lockfile: str | None = None
    built: bool | None = None

    @property
    def runtime(self) -> str:
        return f"Node {self.node}" if self.node else f"Python {self.python}"

    def as_json(self) -> Json:
        fields = structs.asdict(self) | ({"python": None} if self.node else {})
        return {key: value for key, value in fields.items() if value is not None}


class AlteredClaim(Claim, frozen=True):
    """It may be shown, but never run: it could give another verdict than the recorded one."""

    why: str = ""
