// Whose doing an exception is. Only the package's own can refute a claim.

import { readdirSync, realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";

import { constructorNames } from "./encoding.mjs";

const LONGEST_MESSAGE = 100_000;
const LONGEST_TEXT = 4000;
const WORKER = fileURLToPath(new URL(".", import.meta.url));
const STARTED_IN = `${process.cwd()}/`;
const FOREIGN = ["import", "dependency", "script"];
const NOT_LOADED = /MODULE_NOT_FOUND|ERR_(DLOPEN|REQUIRE|PACKAGE|UNSUPPORTED_DIR|UNKNOWN_BUILTIN)/;
const WHILE_LOADING = /^ +at (Module\._compile|ModuleJob(Sync)?\.(run|_instantiate))/m;
// What code says when a package that it uses has changed its exports.
const DRIFTED = /is not a (function|constructor)/;

/** A `raised` reply. `own` holds the folders that make up the subject. */
export function describe(error, own, loading) {
  const roots = own.map((folder) => `${realpathSync(folder)}/`);
  const links = chain(error);
  const origins = links.map((link) => originOf(link, roots));
  const origin = FOREIGN.find((each) => origins.includes(each)) ?? "subject";
  return {
    status: "raised",
    ...identify(error),
    origin: loading && ["subject", "dependency"].includes(origin) ? "import" : origin,
    loading,
    failures: links.map(factsOf),
    // Only the tool can tell whether these are absent, or merely hidden by the sandbox.
    missing_files: links
      .filter((link) => link?.code === "ENOENT" && typeof link.path === "string")
      .map((link) => link.path.replace(STARTED_IN, "")),
    files_at_fault: links.map((link) => fileAtFault(link, roots)),
    traceback: framesOf(error).slice(0, 8).reverse().map(shown),
  };
}

/** What matchers need to know of an exception or a warning. Its `code` serves as a class too. */
export function identify(error) {
  const isObject = Object(error) === error;
  const names = isObject ? [error.name, ...constructorNames(error), error.code] : [typeof error];
  const telling = names.filter((name) => name && typeof name === "string" && name !== "Error");
  const classes = [...new Set(telling)].filter((name) => name !== "Object");
  const message = messageOf(error);
  return {
    classes: [...classes, "javascript.Error"],
    known_as: [],
    message: message.slice(0, LONGEST_MESSAGE),
    is_cut: message.length > LONGEST_MESSAGE,
  };
}

/** From these the tool tells whether the failure was the machine's. */
function factsOf(error) {
  return {
    code: typeof error?.code === "string" ? error.code : null,
    during: String(error?.syscall).startsWith("spawn") ? "spawn" : null,
    text: messageOf(error).slice(0, LONGEST_TEXT),
  };
}

function messageOf(error) {
  if (typeof error === "string") return error;
  return typeof error?.message === "string" ? error.message : inspect(error);
}

/** The exception and all that led to it. */
function chain(error) {
  const links = new Set([error]);
  for (const link of links) {
    const grouped = link instanceof AggregateError ? link.errors : [];
    for (const cause of [link?.cause, ...grouped]) if (cause instanceof Error) links.add(cause);
  }
  return [...links];
}

/** Innermost first, without Node's and the worker's own. */
function framesOf(error) {
  const pattern = /^ +at (?:async )?(?:(.*?) \()?((?:file:\/\/)?\/.*?):(\d+):\d+\)?$/gm;
  return [...String(error?.stack).matchAll(pattern)]
    .map(([, name, file, line]) => {
      return { name, line, file: file.startsWith("file:") ? fileURLToPath(file) : file };
    })
    .filter(({ file }) => !file.startsWith(WORKER));
}

function shown({ name, file, line }) {
  const short = file.split("/node_modules/").at(-1).replace(STARTED_IN, "");
  return `${short}:${line} in ${name ?? "<anonymous>"}`;
}

function ownerOf(file, roots) {
  const root = roots.find((folder) => file.startsWith(folder));
  if (root && !file.slice(root.length).includes("node_modules/")) return "subject";
  return file.startsWith(STARTED_IN) ? "script" : "dependency";
}

function originOf(error, roots) {
  if (NOT_LOADED.test(String(error?.code))) return "import";
  const [frame] = framesOf(error);
  const owner = frame && ownerOf(frame.file, roots);
  if (owner === "script") return owner;
  if (WHILE_LOADING.test(String(error?.stack))) return "import";
  if (!owner || DRIFTED.test(messageOf(error))) return isAlone(roots) ? "subject" : "dependency";
  return owner;
}

function fileAtFault(error, roots) {
  const [frame] = framesOf(error);
  const isOwn = frame && ownerOf(frame.file, roots) === "subject";
  const isAboutAnother = NOT_LOADED.test(String(error?.code)) || DRIFTED.test(messageOf(error));
  return isOwn && !isAboutAnother ? frame.file : "<not certainly the package's>";
}

/** Whether there is no other package to suspect. */
function isAlone(roots) {
  const list = (folder) => readdirSync(folder).filter((name) => !name.startsWith("."));
  const top = `${STARTED_IN}../node_modules`;
  const packages = list(top).flatMap((name) => (name[0] === "@" ? list(`${top}/${name}`) : name));
  return packages.length === 1 && !roots.some((root) => list(root).includes("node_modules"));
}
