"""JavaScript that reproductions share. A reproduction includes only the helpers that it calls."""

import json
import re

from ledger.model.claim import Claim, Probe
from ledger.model.matchers import Matchers
from ledger.model.setup import NPM_PREFIX, Download

HELPERS = {
    "find": """
async function find(target, load) {
  const [specifier, path] = target.split("#");
  const json = specifier.endsWith(".json") ? { with: { type: "json" } } : undefined;
  const require = (await import("node:module")).createRequire(import.meta.url);
  let holder, value = load === "require" ? require(specifier) : await import(specifier, json);
  for (const name of path?.split(".") ?? []) {
    // Node guesses the exports of CommonJS from its text, and lists some that are not there.
    const isGuessed = Object.values(require.cache).some((each) => each.exports === value?.default);
    if (!(name in Object(isGuessed ? value.default : value)) && value?.[name] === undefined) {
      throw new Error(`${load}("${specifier}") has no ${path}`);
    }
    [holder, value] = [value, value[name]];
  }
  return { holder, value };
}
""",
    "call": r"""
async function call({ holder, value }, ...args) {
  const result = await (/^class\b/.test(value) ? new value(...args) : value.apply(holder, args));
  if (!/Generator$/.test(result?.[Symbol.toStringTag])) return result;
  const items = [];
  for await (const item of result) items.push(item);
  return items;
}
""",
    "show": """
async function show(observe) {
  try {
    console.dir(await observe(), { depth: 8 });
  } catch (error) {
    console.log(String(error), error?.code ?? "");
  }
}
""",
    "download": """
async function download(path, url, sha256) {
  const fs = await import("node:fs");
  const isLocal = url.startsWith("file:");
  const data = isLocal ? fs.readFileSync(new URL(url)) : await (await fetch(url)).arrayBuffer();
  const hash = (await import("node:crypto")).createHash("sha256").update(Buffer.from(data));
  if (hash.digest("hex") !== sha256) throw new Error(`${url} has changed`);
  const file = `${process.env.HOME}/${path}`;
  fs.mkdirSync(file.replace(/[^/]+$/, ""), { recursive: true });
  fs.writeFileSync(file, Buffer.from(data));
}
""",
    "filesIn": """
async function filesIn(folder, pattern) {
  const fs = await import("node:fs");
  return fs.readdirSync(folder, { recursive: true }).sort()
    .filter((name) => pattern.test(name) && !name.includes("node_modules/"))
    .map((name) => `${folder}/${name}`).filter((file) => fs.statSync(file).isFile());
}
""",
    "grep": r"""
async function grep(files, words, flags) {
  let count = 0;
  for (const file of files) {
    const text = (await import("node:fs")).readFileSync(file, "utf8");
    for (const found of text.matchAll(new RegExp(words, flags))) {
      const line = text.slice(0, found.index).split("\n").length;
      console.log(`${file}:${line}:`, text.split("\n")[line - 1].slice(0, 500));
      count += 1;
    }
  }
  console.log(count, "matches");
}
""",
}
RESERVED = (
    "arguments|await|break|case|catch|class|const|continue|debugger|default|delete|do|else|enum|"
    "eval|export|extends|false|finally|for|function|if|implements|import|in|instanceof|interface|"
    "let|new|null|package|private|protected|public|return|static|super|switch|this|throw|true|try|"
    "typeof|var|void|while|with|yield"
)
FOLLOW = """let holder = pkg;
for (const name of {names}) {{
  if (holder?.[name] === undefined) console.log("no", name, "in", Object.keys(holder ?? {{}}));
  holder = holder?.[name];
}}"""
# Imports run before any statement, so only an earlier import can give them another HOME.
OWN_HOME = (
    """import 'data:text/javascript,import fs from "node:fs"; import os from "node:os"; """
    """process.env.HOME = fs.mkdtempSync(os.tmpdir() + "/home-")';"""
)
TIMER = """async function timed(wanted, setup, args, warmup, repeat) {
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
REPORT = """function report(name, metric, samples) {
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


def source(*values: object) -> str:
    """A list of arguments, as JavaScript."""
    return ", ".join(map(json.dumps, values))


def load_of(probe: Probe) -> str:
    return str(probe.options.get("load", "import"))


def folder_of(claim: Claim) -> str:
    return f"node_modules/{(claim.package_name or '').removeprefix(NPM_PREFIX)}"


def files(folder: str, pattern: str, flags: str = "") -> str:
    """An expression for the files in a folder whose paths there match a regular expression."""
    return f"await filesIn({source(folder)}, new RegExp({source(pattern, flags)}))"


def pattern(words: str, flags: str = "") -> str:
    """JavaScript takes a pattern's flags apart from it, and spells its ends otherwise."""
    if words.startswith("(?") and (letters := words[2:].partition(")")[0]).isalpha():
        words, flags = words.partition(")")[2], flags + letters
    for python, javascript in ((r"\A", "(?<![^])"), (r"\Z", "(?![^])"), ("(?P<", "(?<")):
        words = words.replace(python, javascript)
    return source(words, flags)


def grep(files: str, matchers: Matchers) -> str:
    return f"await grep({files}, {pattern(matchers.pattern_sought, 'g')});"


def download(path: str, file: Download) -> str:
    return program(f"await download({source(path, file.url, file.sha256)});")


def program(text: str) -> str:
    helpers = [helper.strip() for name, helper in HELPERS.items() if f"{name}(" in text]
    # A package may leave a timer running.
    ending = 'process.stdout.write("", () => process.exit());'
    return "\n\n".join([*helpers, f"{text}\n{ending}"])


def after_script(path: str, functions: list[str], lines: list[str], claim: Claim) -> str:
    """For a short reproduction: the user's script, whole, and then lines that call it."""
    script = re.sub(r"\A#!.*", "", claim.scripts.get(path) or "").strip()
    # An export may go by another name inside its module.
    declared = re.findall(r"\bexport\s+(?:async\s+)?(?:function|const)\s+([\w$]+)", script)
    if claim.env or not set(functions) <= set(declared):
        return ""
    return "\n".join([OWN_HOME, script, "", *lines])


def imported(probe: Probe, claim: Claim) -> tuple[list[str], str]:
    """For a short reproduction: the lines that load the target, and an expression for it."""
    specifier, _, path = probe.target.partition("#")
    names = path.split(".") if path else []
    subject = "pkg" + "".join(f".{n}" if n.isidentifier() else f"[{source(n)}]" for n in names)
    lines = [f"Object.assign(process.env, {source(claim.env)});"] if claim.env else []
    if load_of(probe) == "require":
        lines.insert(0, 'import { createRequire } from "node:module";')
        lines.append(f"const pkg = createRequire(import.meta.url)({source(specifier)});")
    else:
        as_json = ', { with: { type: "json" } }' if specifier.endswith(".json") else ""
        lines.append(f"const pkg = await import({source(specifier)}{as_json});")
    return lines, subject
