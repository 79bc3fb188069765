"""Programs in which two sides take turns without this tool, in Python and in JavaScript."""

import json
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ledger.ecosystems.interface import JAVASCRIPT, PYTHON
from ledger.ecosystems.npm import snippets as js
from ledger.ecosystems.python import snippets
from ledger.model.probe_options import Timing
from ledger.probes.timing import timer_arguments

_TIMERS = {PYTHON: snippets.TIMER, JAVASCRIPT: js.TIMER}
_TURNS = """import pwd, random, shutil, tempfile

def prepare(name, language, requirements):
    # The installer's settings are in the user's real home.
    env = {**os.environ, "HOME": pwd.getpwuid(os.getuid()).pw_dir}
    side = pathlib.Path(f"side-{name}").absolute()
    if language == "js":
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", side]
        subprocess.run([*install, *requirements], env=env, check=True)
        return ["node", "--input-type=module", "-e"], side
    if not requirements:
        return [sys.executable, "-c"], side
    subprocess.run([sys.executable, "-m", "venv", side], check=True)
    subprocess.run([side / "bin/pip", "install", "-q", *requirements], env=env, check=True)
    return [side / "bin/python", "-c"], side

def turn(command, side, program):
    with tempfile.TemporaryDirectory() as home:
        for path in downloads:
            pathlib.Path(home, path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(pathlib.Path.home() / path, f"{home}/{path}")
        work = shutil.copytree(".", f"{home}/work", ignore=shutil.ignore_patterns("venv", "side-?"))
        os.symlink(side / "node_modules", f"{home}/node_modules")
        subprocess.run([*command, program], cwd=work, env={**os.environ, "HOME": home}, check=True)
        return json.loads(pathlib.Path(home, "samples").read_text())

places = {name: prepare(name, *side["install"]) for name, side in sides.items()}
samples = {"a": [], "b": []}
for calls in plan:
    for name in random.sample("ab", 2):
        timer, call = timers[sides[name]["install"][0]], sides[name]["turn"]
        samples[name] += turn(*places[name], timer + call.replace("$CALLS", str(calls)))
for name in samples:
    report(name, metric, samples[name])"""
_TURNS_JS = """const fs = await import("node:fs"), os = await import("node:os");
const { execFileSync } = await import("node:child_process");
const start = (program, args, cwd, HOME) =>
  execFileSync(program, args, { cwd, env: { ...process.env, HOME }, stdio: "inherit" });
const samples = { a: [], b: [] };
for (const [name, side] of Object.entries(sides)) {
  const requirements = side.install[1];
  side.folder = process.cwd() + (requirements.length ? `/side-${name}` : "");
  const install = ["install", "--silent", "--ignore-scripts", "--prefix", side.folder];
  if (requirements.length) start("npm", [...install, ...requirements], ".", os.userInfo().homedir);
}
for (const calls of plan) {
  for (const name of Math.random() < 0.5 ? "ab" : "ba") {
    const home = fs.mkdtempSync(`${os.tmpdir()}/turn-`);
    const filter = (path) => !/(node_modules|side-.)$/.test(path);
    for (const path of downloads) fs.cpSync(`${os.homedir()}/${path}`, `${home}/${path}`);
    fs.cpSync(".", `${home}/work`, { recursive: true, filter });
    fs.symlinkSync(`${sides[name].folder}/node_modules`, `${home}/node_modules`);
    const program = timers.js + sides[name].turn.replace("$CALLS", calls);
    start("node", ["--input-type=module", "-e", program], `${home}/work`, home);
    samples[name].push(...JSON.parse(fs.readFileSync(`${home}/samples`, "utf8")));
    fs.rmSync(home, { recursive: true });
  }
}
for (const name of "ab") report(name, metric, samples[name]);"""


class TimedSide(Struct, frozen=True):
    timing: Timing
    language: str
    # What to install for it, if it has a package of its own.
    requirements: Sequence[str] = ()


def _turn(side: TimedSide) -> str:
    """What follows the timer in the program of one turn."""
    if side.language == PYTHON:
        samples = f"timed(*{timer_arguments(side.timing)!r}, $CALLS)"
        return f"import pathlib; pathlib.Path('../samples').absolute().write_text(repr({samples}))"
    samples = f"JSON.stringify(await timed(...{json.dumps(timer_arguments(side.timing))}, $CALLS))"
    return f"(await import('node:fs')).writeFileSync('../samples', {samples}); process.exit();"


def of_turns(
    sides: Mapping[str, TimedSide], plan: Sequence[int], downloads: Sequence[str], language: str
) -> str:
    """Each turn has a HOME of its own, which holds only `downloads`."""
    described = {
        name: {"install": [side.language, side.requirements], "turn": _turn(side)}
        for name, side in sides.items()
    }
    metric = sides["a"].timing.metric
    facts = {"sides": described, "plan": plan, "metric": metric, "downloads": downloads}
    lines = [f"{name} = {json.dumps(fact, ensure_ascii=False)}" for name, fact in facts.items()]
    if language == JAVASCRIPT:
        lines = [f"const {line};" for line in (f"timers = {{ js: `{js.TIMER}` }}", *lines)]
        return "\n".join([*lines, "", js.REPORT, _TURNS_JS])
    timers = {side.language: _TIMERS[side.language] for side in sides.values()}
    written = ", ".join(f"{name!r}: '''{timer}'''" for name, timer in timers.items())
    return "\n".join([f"timers = {{{written}}}", *lines, "", snippets.REPORT, _TURNS])
