"""`verify`: run the probes, and record what changed."""

from dataclasses import dataclass, field

from ledger.actions.running import in_parallel, tasks_for
from ledger.actions.secrets import scrubber_for
from ledger.claims.workspace import Selection, Workspace
from ledger.history.reading import open_history
from ledger.history.recording import Recorder
from ledger.model.observation import Result
from ledger.publish.progress import Progress
from ledger.publish.verification import Verification
from ledger.subjects.world import World


@dataclass(frozen=True)
class VerifyOptions:
    selection: Selection = field(default_factory=Selection)
    jobs: int | None = None
    offline: bool = False
    refresh: bool = False
    record: bool = True


def verify(workspace: Workspace, options: VerifyOptions, progress: Progress) -> Verification:
    claims = workspace.select(options.selection)
    # Damage is found before an hour of probes, not after.
    with open_history(workspace.root):
        pass
    scrub = scrubber_for(workspace.root, workspace.claims)
    world = World(
        workspace.root,
        offline=options.offline,
        refresh=options.refresh,
        announce=lambda activity: progress.announce(scrub(activity)),
    )
    recorder = Recorder(workspace.root, dry=not options.record)

    def receive(result: Result) -> None:
        recorder.add(result)
        progress.advance()

    def tick() -> None:
        recorder.tick()
        progress.show()

    interrupted = False
    try:
        with progress.counting(len(claims), "claims"):
            in_parallel(tasks_for(claims, world, scrub), world, options.jobs, receive, tick)
    except KeyboardInterrupt:
        interrupted = True
    recorder.finish()
    finished = [recorder.recorded[claim.id] for claim in claims if claim.id in recorder.recorded]
    return Verification(finished, recorded=options.record, interrupted=interrupted)
