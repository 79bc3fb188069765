"""What a worker's reply means when it did not find, or did not return."""

import os
import re
from pathlib import Path

from ledger.ecosystems import language_of
from ledger.ecosystems.module_names import module_names
from ledger.judge import obstacles
from ledger.judge.excerpts import LONGEST_TEXT
from ledger.judge.obstacles import Weight
from ledger.model.causes import Missing, Obstacle, Obstruction
from ledger.model.concealing import OwnRecord
from ledger.model.errors import Broken, Unavailable
from ledger.model.observation import Lookup, Observation, Presence, Raised, Undecided, Unshipped
from ledger.model.replies import Absent, Failed, NoModule, Reply, Threw, Unreadable, Unsure
from ledger.model.values import clip, fold
from ledger.probes.context import ProbeContext

# The `holder_type` of a class that lacks a name, which a subclass sets on its instances.
BASE_CLASS = "base class"


def absence(reply: Reply, context: ProbeContext, *, own_module: bool = False) -> Observation:
    """A Presence only where the name is certainly not there.

    `own_module` is the claim's word that the name's module should be the package's own.
    """
    match reply:
        case Absent():
            similar = f" (similar: {', '.join(reply.similar)})" if reply.similar else ""
            holder = "" if reply.holder == context.claim.package_name else f": {reply.holder}"
            reason = f"{context.title}{holder} has no attribute {reply.name}{similar}"
            if reply.said:
                reason += f': "{reply.said}"'
            name = f"{reply.holder}.{reply.name}"
            holder_type = "class" if reply.holder_type == BASE_CLASS else reply.holder_type
            lookup = Lookup(holder_type, name, similar=tuple(reply.similar))
            return _absent(reason, context, Missing(name), lookup)
        case NoModule():
            return _no_module(reply.name, context, own_module)
        case Unsure(not_in_namespace=str(name)):
            return _not_in_namespace(name, reply.reason, context, own_module)
        case Unsure():
            member = Lookup(member=reply.member) if reply.member else None
            return Undecided(reply.reason, member, advice=reply.advice)
        case Threw():
            return raised(reply, context, reply.module or "it")
    raise breakage(reply)


def breakage(reply: Reply) -> Broken:
    """For a reply that gives the probe nothing to observe."""
    if isinstance(reply, Failed | Unreadable):
        return Broken(reply.reason)
    return Broken(f"the probe gave a reply to some other request ({type(reply).__name__})")


def unobserved(reply: Reply, context: ProbeContext) -> Observation:
    """For every kind but `attribute`, a target that is not there leaves nothing to judge."""
    observation = absence(reply, context)
    if isinstance(observation, Presence | Unshipped):
        return Undecided(observation.reason, cause=observation.cause)
    return observation


def _absent(
    reason: str, context: ProbeContext, missing: Missing, lookup: Lookup | None = None
) -> Observation:
    """An install script, or another Node, might have supplied the name."""
    if cause := _unmet_setup(context):
        return Undecided(f"{reason}. {obstacles.sentence(cause)}")
    return Presence(False, reason, lookup=lookup, cause=missing)


def _unmet_setup(context: ProbeContext) -> Obstruction | None:
    """What the package declares that it needs, and was not given."""
    if not context.claim.setup.package:
        return None
    shortfall = context.environment().shortfall_for(context.release().name)
    return Obstruction(Obstacle.SETUP, detail=shortfall) if shortfall else None


def _no_module(name: str, context: ProbeContext, is_meant: bool) -> Observation:
    setup, missing = context.claim.setup, Missing(name, is_module=True)
    if language_of(setup.package).finds_every_module:
        return _absent(f"{context.title} has no {name}", context, missing)
    if not setup.package or (setup.existing and not is_meant):
        return Unshipped(f"there is no module {name} in the environment", missing, is_meant)
    shipped = sorted({path.name.split(".")[0] for path in context.modules()})
    if not shipped and not context.environment().may_hide_modules(context.release().name):
        reason = f"{context.title} ships no module at all"
        return Presence(False, reason, lookup=Lookup("module", name), cause=missing)
    others = f"; it ships {', '.join(shipped[:8])}" if shipped and not is_meant else ""
    return Unshipped(f"{context.title} has no module {name}{others}", missing, is_meant)


def _not_in_namespace(name: str, doubt: str, context: ProbeContext, is_meant: bool) -> Observation:
    missing = Missing(name, is_module=True, in_namespace=True)
    shipped = module_names(context.modules(), context.environment().search_path)
    if not is_meant or any(f"{name}.".startswith(f"{module}.") for module in shipped):
        return Undecided(doubt, cause=missing)
    return Unshipped(f"{context.title} has no module {name}", missing, is_meant)


def without_path(message: str) -> str:
    """An import error ends with the file's whole path, which its traceback has too."""
    return re.sub(r" \([/<]\S+\.(py|so)\)$", "", message)


def raised(reply: Threw, context: ProbeContext, what: str, *, in_script: bool = False) -> Raised:
    name = reply.classes[0].rpartition(".")[2]
    message = clip(fold(without_path(reply.message)), 400)
    error = f"{name}: {message}" if message else name
    if reply.loading and not in_script:
        module = f" ({what})" if "." in what else ""
        verb = language_of(context.claim.package).import_verb
        reason = f"{context.title} does not {verb}{module}: {error}"
    else:
        reason = f"{what} raised {error}"
    cause = cause_of(reply, context)
    if cause and obstacles.weight_of(cause) is Weight.EXHAUSTED:
        raise obstacles.obstructed(reason, cause)
    origin = _origin(reply, cause, context)
    if cause and origin in ("sandbox", "surroundings"):
        hint, advice = obstacles.sentence(cause), ""
    elif origin == "subject" and not in_script and (cause := cause or _unmet_setup(context)):
        hint = obstacles.sentence(cause)
        advice = f"If it refutes the claim even so, add `fails_on: {name}`."
    else:
        hint, advice = _hint(origin, name, reply.loading or reply.origin == "import", context)
    return Raised(
        reason=reason if reason.endswith((".", "…", "?", "!")) else f"{reason}.",
        classes=(*reply.classes, *reply.known_as),
        origin=origin,
        while_loading=reply.loading,
        hint=hint,
        advice=advice,
        in_script=in_script,
        cause=cause,
        message=reply.message,
        is_cut=reply.is_cut,
        details=OwnRecord(
            exception=name,
            message=clip(reply.message, LONGEST_TEXT),
            traceback=reply.traceback,
        ),
    )


def raised_in_script(reply: Threw, context: ProbeContext, what: str) -> Raised:
    if "unittest.case.SkipTest" in reply.classes:
        raise Unavailable(reply.message or f"{what} skipped itself")
    return raised(reply, context, what, in_script=True)


def cause_of(reply: Threw, context: ProbeContext) -> Obstruction | None:
    """What the machine did to bring the exception about, if anything."""
    cause = obstacles.cause_of(reply.failures, has_network=context.claim.needs.network)
    if cause and obstacles.weight_of(cause) is Weight.EXHAUSTED:
        return cause
    if any(_is_hidden(path, context) for path in reply.missing_files):
        return Obstruction(Obstacle.HIDDEN_FILE)
    return cause


def _is_hidden(path: str, context: ProbeContext) -> bool:
    return os.path.lexists(context.root / path) and os.path.normpath(path) not in context.copies()


def _origin(reply: Threw, cause: Obstruction | None, context: ProbeContext) -> str:
    if cause and obstacles.weight_of(cause) is Weight.WITHHELD:
        return "sandbox" if cause.is_certain else "surroundings"
    if cause and cause.obstacle is Obstacle.SERVICE:
        return "surroundings"
    if reply.origin == "import" and _is_own_import(reply, context):
        return "own-import"
    return reply.origin


def _is_own_import(reply: Threw, context: ProbeContext) -> bool:
    if obstacles.tells_of(reply.message, Obstacle.LIBRARY):
        return False
    # An environment that we did not build may lack what the package declares.
    if context.claim.setup.existing and "builtins.ModuleNotFoundError" in reply.classes:
        return False
    files, own = reply.files_at_fault, context.modules()
    return bool(files) and all(any(map(Path(file).is_relative_to, own)) for file in files)


def dependencies_may_drift(context: ProbeContext) -> bool:
    """Whether some were installed at their newest: held by no date, and by no pin as of a lock."""
    setup = context.claim.setup
    if not setup.package or setup.existing or setup.lockfile or setup.as_of == "release":
        return False
    # The one is the package itself.
    return len(set(context.environment().pins).difference(setup.extra)) > 1


def _hint(origin: str, name: str, at_import: bool, context: ProbeContext) -> tuple[str, str]:
    """Where the exception may have come from, and what the claim's author could do about it."""
    setup, may_drift = context.claim.setup, dependencies_may_drift(context)
    if origin == "script":
        advice = f"mend it, or add `fails_on: {name}` if it refutes."
        # An assertion states a precondition, which a broken install can fail.
        if name == "AssertionError" and may_drift:
            advice += " A dependency may have moved on; try `dependencies_as_of: release`."
        return "That came from the script", advice
    hint = advice = ""
    if may_drift:
        hint, advice = "A dependency may have moved on", "try `dependencies_as_of: release`."
    elif origin == "dependency":
        hint = "That came from a dependency"
        advice = "name it in `fails_on` if it refutes the claim."
    is_too_wide = name in language_of(setup.package).vague_errors and origin != "own-import"
    if at_import and not is_too_wide:
        advice += f" If failing to import refutes the claim, add `fails_on: {name}`."
    return hint, advice.strip()
