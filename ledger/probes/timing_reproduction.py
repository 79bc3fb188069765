"""Programs that time the same calls without this tool, in Python and in JavaScript."""

import json
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ledger.model.probe_options import Timing
from ledger.model.values import typed

_TIMER = """import asyncio, collections, concurrent.futures, copy
import functools, inspect, io, runpy, time
from collections.abc import AsyncIterator, Iterator

def timed(function, setup, args, warmup, repeat):
    loop, load = asyncio.new_event_loop(), functools.lru_cache(None)(runpy.run_path)
    asyncio.set_event_loop(loop)
    async def drain(items):
        return [item async for item in items]
    def wait(value):
        if isinstance(value, concurrent.futures.Future):
            return value.result()
        if inspect.isawaitable(value):
            return loop.run_until_complete(value)
        return wait(drain(value)) if isinstance(value, AsyncIterator) else value
    def finish(value):
        result = wait(value)
        if result is not value:
            finish(result)
        elif isinstance(value, Iterator) and not isinstance(value, io.IOBase):
            collections.deque(value, maxlen=0)
    function, prepared, samples = load(function[0])[function[1]], [], []
    if setup:
        state = load(setup[0])[setup[1]]()
        if inspect.isawaitable(state) or inspect.isasyncgen(state):
            state = wait(state)
        elif inspect.isgenerator(state):
            state = list(state)
        try:
            inspect.signature(function).bind(*args)
        except TypeError:
            prepared = [state]
    for _ in range(warmup + repeat):
        fresh = prepared + copy.deepcopy(args)
        start = time.perf_counter()
        finish(function(*fresh))
        samples.append((time.perf_counter() - start) * 1000)
    return samples[warmup:]
"""
_TIMER_JS = """async function timed(wanted, setup, args, warmup, repeat) {
  const load = async ([path, name]) => (await import(process.cwd() + "/" + path))[name];
  const run = await load(wanted), prepared = [], samples = [];
  if (setup) {
    const state = await (await load(setup))();
    if (run.length > args.length) prepared.push(state);
  }
  for (let call = 0; call < warmup + repeat; call++) {
    const fresh = [...prepared, ...structuredClone(args)];
    const start = performance.now(), value = await run(...fresh);
    if (value?.[Symbol.asyncIterator]) for await (const _ of value);
    else if (value?.[Symbol.iterator] && typeof value.next === "function") for (const _ of value);
    samples.push(performance.now() - start);
  }
  return samples.slice(warmup);
}
"""
_REPORT = """def report(name, metric, samples):
    ordered = sorted(samples)
    for each in dict.fromkeys([metric, "p50", "p95"]):
        place = (float(each[1:]) / 100 if each[0] == "p" else 0.5) * (len(ordered) - 1)
        below, above = ordered[int(place)], ordered[min(int(place) + 1, len(ordered) - 1)]
        ms = statistics.mean(ordered) if each == "mean" else below + (above - below) * (place % 1)
        print(f"{name}: {each} {ms:.4g} ms over {len(ordered)} calls")
"""
_REPORT_JS = """function report(name, metric, samples) {
  const ordered = [...samples].sort((x, y) => x - y), calls = ordered.length;
  for (const each of new Set([metric, "p50", "p95"])) {
    const place = (each[0] === "p" ? each.slice(1) / 100 : 0.5) * (calls - 1);
    const below = ordered[Math.floor(place)], above = ordered[Math.ceil(place)];
    const mean = ordered.reduce((x, y) => x + y) / calls;
    const ms = each === "mean" ? mean : below + (above - below) * (place % 1);
    console.log(`${name}: ${each} ${ms.toPrecision(4)} ms over ${calls} calls`);
  }
}
"""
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
    is_js: bool
    # What to install for it, if it has a package of its own.
    requirements: Sequence[str] = ()


def _arguments(timing: Timing) -> list[object]:
    return [timing.function, timing.setup_function, typed(timing.args), timing.warmup]


def of_one(timing: Timing) -> str:
    samples = f"timed{(*_arguments(timing), timing.repeat)!r}"
    return f"{_TIMER}\n{_REPORT}\nreport({timing.function[1]!r}, {timing.metric!r}, {samples})"


def of_one_js(timing: Timing) -> str:
    samples = f"await timed(...{json.dumps([*_arguments(timing), timing.repeat])})"
    label = f"{json.dumps(timing.function[1])}, {json.dumps(timing.metric)}"
    return f"{_TIMER_JS}\n{_REPORT_JS}\nreport({label}, {samples});"


def _turn(side: TimedSide) -> str:
    """What follows the timer in the program of one turn."""
    if not side.is_js:
        samples = f"timed(*{_arguments(side.timing)!r}, $CALLS)"
        return f"import pathlib; pathlib.Path('../samples').absolute().write_text(repr({samples}))"
    samples = f"JSON.stringify(await timed(...{json.dumps(_arguments(side.timing))}, $CALLS))"
    return f"(await import('node:fs')).writeFileSync('../samples', {samples}); process.exit();"


def of_turns(
    sides: Mapping[str, TimedSide], plan: Sequence[int], downloads: Sequence[str], *, in_js: bool
) -> str:
    """Each turn has a HOME of its own, which holds only `downloads`."""
    described = {
        name: {"install": ["js" if side.is_js else "py", side.requirements], "turn": _turn(side)}
        for name, side in sides.items()
    }
    metric = sides["a"].timing.metric
    facts = {"sides": described, "plan": plan, "metric": metric, "downloads": downloads}
    lines = [f"{name} = {json.dumps(fact, ensure_ascii=False)}" for name, fact in facts.items()]
    if in_js:
        lines = [f"const {line};" for line in (f"timers = {{ js: `{_TIMER_JS}` }}", *lines)]
        return "\n".join([*lines, "", _REPORT_JS, _TURNS_JS])
    timers = dict(("js", _TIMER_JS) if side.is_js else ("py", _TIMER) for side in sides.values())
    written = ", ".join(f"{language!r}: '''{timer}'''" for language, timer in timers.items())
    return "\n".join([f"timers = {{{written}}}", *lines, "", _REPORT, _TURNS])
