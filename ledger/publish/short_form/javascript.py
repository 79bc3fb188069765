"""The few lines of JavaScript that show what one probe observed."""

import json

from ledger.model.claim import Claim, Probe
from ledger.model.evidence import Finding
from ledger.model.values import typed


def program(probe: Probe, finding: Finding, claim: Claim) -> str:
    """Empty for a probe that has no short form."""
    if probe.kind not in ("attribute", "call"):
        return ""
    specifier, _, path = probe.target.partition("#")
    names = path.split(".") if path else []
    subject = "pkg" + "".join(f".{n}" if n.isidentifier() else f"[{json.dumps(n)}]" for n in names)
    lines = [f"Object.assign(process.env, {json.dumps(claim.env)});"] if claim.env else []
    if probe.options.get("load") == "require":
        lines.insert(0, 'import { createRequire } from "node:module";')
        lines.append(f"const pkg = createRequire(import.meta.url)({json.dumps(specifier)});")
    else:
        as_json = ', { with: { type: "json" } }' if specifier.endswith(".json") else ""
        lines.append(f"const pkg = await import({json.dumps(specifier)}{as_json});")
    if probe.kind == "attribute":
        return "\n".join([*lines, f"console.dir({subject}, {{ depth: 8 }});"])
    call = f"{subject}({', '.join(map(json.dumps, typed(list(probe.options.get('args', [])))))})"
    if not names or names[-1] == "default" or not names[-1][0].islower():
        call = rf"(/^class\b/.test({subject}) ? new {call} : {call})"
    lines.append(f"const result = await {call};")
    if isinstance(finding.observed, list):
        lines.append("if (result.next) for await (const item of result) console.dir(item);")
    return "\n".join([*lines, "console.dir(result, { depth: 8 });"])
