"""The text of `init`, `site build`, `cache` and `--write`, which each tell of files."""

import shlex
from pathlib import Path

from ledger.model.reports.draft import Written
from ledger.model.reports.folders import SCAN_WORKFLOW, WORKFLOW, Built, CacheContents, Started
from ledger.model.values import count
from ledger.publish.terminal.layout import facts, inert, wrapped

_MOST_IDS = 20


def init_text(report: Started) -> str:
    lines = [f"created  {name}" for name in report.created]
    lines += [f"kept     {name} (it was there already)" for name in report.kept]
    if report.ignored:
        lines.append("")
        lines += [inert(f"Warning: git ignores {i.file}, by {i.rule}") for i in report.ignored]
        names = " ".join(ignored.file for ignored in report.ignored)
        lines.append(f"A clone would lack that. Narrow the rule, or run: git add -f {names}")
    is_workspace = [*report.created, *report.kept] != [SCAN_WORKFLOW]
    lines += ["", "Next: ledger verify" if is_workspace else "Next: ledger scan ."]
    for workflow in (WORKFLOW, SCAN_WORKFLOW):
        if workflow in report.created:
            lines.append(f"The top of {workflow} says what to set.")
    return "\n".join(lines)


def site_text(report: Built) -> str:
    lines = [f"Built {count(report.claims, 'claim')} into {report.out / 'index.html'}"]
    if report.withheld:
        left_out = count(report.withheld, "claim")
        lines.append(f"Left out {left_out} with private evidence; see `publish_private`.")
    if report.no_explorer:
        lines.append(f"There is no explorer: {report.no_explorer}.")
    return "\n".join(lines)


def cache_text(report: CacheContents) -> str:
    used = [part for part in report.parts if part.items]
    sizes = {part.name: f"{part.bytes / 1e6:8,.1f} MB in {part.items}" for part in used}
    sizes["total"] = f"{report.bytes / 1e6:8,.1f} MB"
    if report.removed is not None:
        sizes["removed"] = str(report.removed)
    return "\n".join([str(report.path), *facts(sizes)])


def written_text(written: Written) -> str:
    if not (written.added or written.known or written.added_watches or written.tally):
        return inert(f"Nothing to save, so {written.file} was not written.")
    sentences = [f"Claims written to {written.file}: {written.added}."]
    if written.added_watches:
        sentences.append(f"Issues to watch: {written.added_watches}.")
    if written.known:
        sentences.append(f"Saved before, and left as they are: {written.known}.")
    if tally := written.tally:
        sentences.append(f"It records that {tally.failed:,} of {tally.checked:,} were false.")
    lines = [*wrapped(" ".join(sentences)), *(f"  {name}" for name in written.findings[:_MOST_IDS])]
    if len(written.findings) > _MOST_IDS:
        lines.append(f"  and {len(written.findings) - _MOST_IDS} more")
    return inert("\n".join([*lines, *_after_saving(written)]))


def _after_saving(written: Written) -> list[str]:
    """The command stays on one line, to be pasted."""
    purpose, command = "record the verdicts", ["verify"]
    if written.findings:
        purpose, command = "write the report for the vendor", ["cite", written.findings[0]]
    here = Path.cwd()
    if written.workspace is None:
        purpose = f"move the file into a claims/ folder, and {purpose}"
    elif Path(written.workspace) not in (here, *here.parents):
        command = ["-C", written.workspace, *command]
    return [f"Next, {purpose}:", f"  ledger {shlex.join(command)}"]
