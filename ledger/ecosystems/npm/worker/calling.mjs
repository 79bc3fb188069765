// Calls one function: the vendor's, or one in a probe script.

import { pathToFileURL } from "node:url";
import { format, types } from "node:util";
import { runInThisContext } from "node:vm";

import { describe, identify } from "./blame.mjs";
import { encode } from "./encoding.mjs";
import { find, isPrototype } from "./exports.mjs";
import { NotThere } from "./modules.mjs";

const MOST_ITEMS = 100_000;
const MOST_WARNINGS = 200;

export async function serve(request, send) {
  process.once("beforeExit", () => send(broken("the probe waits for what can never happen")));
  const watch = { stage: "loading", issued: [] };
  if (request.warnings) watchWarnings(watch);
  const reply = await call(request, watch);
  await warningsDelivered();
  const warnings = watch.issued.slice(0, MOST_WARNINGS);
  send({ ...reply, warnings, more_warnings: watch.issued.length > MOST_WARNINGS });
}

export function loadScript(path) {
  return import(pathToFileURL(path));
}

function broken(reason) {
  return { status: "broken", reason };
}

function watchWarnings(watch) {
  const note = (warning) => watch.issued.push({ ...warning, when: watch.stage });
  process.on("warning", (warning) => note(identify(warning)));
  console.warn = (...parts) => note({ ...identify(format(...parts)), classes: ["console.warn"] });
}

/** Node hands a warning to its listeners on the next tick. */
function warningsDelivered() {
  return new Promise((resolve) => process.nextTick(resolve));
}

async function findFunction({ script, target, load }) {
  const found = script ? { value: (await loadScript(script))[target] } : await find(target, load);
  if (isPrototype(found.holder)) {
    throw new NotThere(broken(`${target} needs an instance; use a \`script\` probe`));
  }
  if (typeof found.value === "function") return found;
  if (script) throw new NotThere(broken(`${script} exports no function ${target}`));
  const remedy = target.includes("#") ? "use an `attribute` probe" : `try ${target}#default`;
  throw new NotThere(broken(`${target} cannot be called; ${remedy}`));
}

async function call(request, watch) {
  let found, value;
  try {
    found = await findFunction(request);
  } catch (error) {
    return error instanceof NotThere ? error.reply : describe(error, request.own, true);
  }
  // JavaScript's own notation, since JSON has no NaN or Infinity.
  const args = runInThisContext(request.arguments);
  await warningsDelivered();
  watch.stage = "calling";
  try {
    value = await settled(invoke(found, args));
  } catch (error) {
    return error instanceof NotThere ? error.reply : describe(error, request.own, false);
  }
  try {
    return { status: "returned", value: encode(value, request.attributes) };
  } catch (error) {
    return { status: "unreadable", reason: String(error?.message) };
  }
}

function invoke({ value, holder }, args) {
  const isClass = /^class\b/.test(Function.prototype.toString.call(value));
  return isClass ? new value(...args) : Reflect.apply(value, holder, args);
}

/** What a promise or a generator comes to. */
async function settled(result) {
  const value = await result;
  if (!types.isGeneratorObject(value)) return value;
  const items = [];
  for await (const item of value) {
    if (items.push(item) > MOST_ITEMS) {
      throw new NotThere(broken(`the generator gave more than ${MOST_ITEMS} items`));
    }
  }
  return items;
}
