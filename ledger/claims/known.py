"""A claim file as a baseline: the FAILs that it expects, by what they ask and not by wording."""

from pathlib import Path

from ledger.claims.reading import read_file
from ledger.ecosystems import ecosystem_of
from ledger.model.claim import Claim
from ledger.model.errors import InvalidFiles, LedgerError
from ledger.model.values import digest
from ledger.system.files import MOST_BYTES

# These say how the user's code comes to ask, which an edit may change while the break stays.
_INCIDENTAL = ("own_module", "on_instance", "partial", "defines")


def package_asked(claim: Claim) -> str | None:
    name = claim.package_name
    return ecosystem_of(name).canonical_name(name) if name else None


def question_of(claim: Claim) -> str:
    """Equal for claims that ask the same of one package, at whatever release."""
    probes = []
    for probe in claim.probes:
        options = {key: value for key, value in probe.options.items() if key not in _INCIDENTAL}
        if "keywords" in options:
            options["keywords"] = sorted(options["keywords"])
        probes.append([probe.kind, probe.target, sorted(options.items())])
    return digest([package_asked(claim), probes])


def read_known(file: Path) -> list[Claim]:
    """The file's claims that expect a failure. Raises LedgerError."""
    remedy = f"Correct the path, or save today's findings with `--write {file}`."
    if not file.is_file():
        raise LedgerError(f"there is no file of known findings at {file}. {remedy}")
    try:
        with file.open("rb") as stream:
            read = read_file(str(file), stream.read(MOST_BYTES + 1))
    except OSError as error:
        raise LedgerError(f"cannot read {file}: {error.strerror}. {remedy}") from error
    if read.mistakes:
        mistakes = InvalidFiles(read.mistakes)
        raise LedgerError(
            f"{file} is not a valid claim file. Mend it, or name another.\n{mistakes}"
        )
    return [claim for claim in read.claims if claim.probes and expects_failure(claim)]


def expects_failure(claim: Claim) -> bool:
    # Without `own_module`, a module that is not shipped is INCONCLUSIVE, and was saved as that.
    return claim.expect == "FAIL" or (claim.expect == "INCONCLUSIVE" and "scanned" in claim.tags)
