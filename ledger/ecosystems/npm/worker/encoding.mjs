// A value in the format of model/wire.py. Every value says its classes, so that `type` can use
// JavaScript's names; Python's names for JSON's types follow them.

import { types } from "node:util";

import { prototypeChain } from "./exports.mjs";

const MOST_VALUES = 200_000;
const MOST_DEPTH = 60;
const PRIMITIVES = {
  string: ["string", "String", "builtins.str"],
  boolean: ["boolean", "Boolean", "builtins.bool"],
  number: ["number", "Number", "builtins.float"],
  bigint: ["bigint", "BigInt", "builtins.int"],
  symbol: ["symbol", "Symbol"],
  undefined: ["undefined"],
};

export class TooLarge extends Error {}

/** `attributes` are the properties that the matchers name, as often as each is named. */
export function encode(value, attributes = []) {
  const places = new Map();
  const open = new Set();
  let count = 0;

  function sent(item, wanted) {
    if (++count > MOST_VALUES) throw new TooLarge(`it holds more than ${MOST_VALUES} values`);
    if (open.size > MOST_DEPTH) throw new TooLarge("it is nested too deeply");
    if (item === null) return null;
    const classes = JSON.stringify(classesOf(item));
    if (!places.has(classes)) places.set(classes, places.size);
    const result = { class: places.get(classes) };
    if ((typeof item) in PRIMITIVES) return { ...result, ...primitive(item) };
    if (open.has(item)) {
      Object.assign(result, { $: "opaque", value: "[Circular]" });
      return withAttributes(result, item, wanted);
    }
    open.add(item);
    const part = (child) => sent(child, wanted);
    Object.assign(
      result,
      composite(item, part, (name) => property(item, name, wanted)),
    );
    withAttributes(result, item, wanted);
    open.delete(item);
    return result;
  }

  function withAttributes(result, item, wanted) {
    const shown = result.$ === "record" || result.$ === "mapping" ? Object.keys(item) : [];
    const names = wanted.filter((name) => name in item && !shown.includes(name));
    if (!names.length) return result;
    const others = (name) => wanted.filter((_, place) => place !== wanted.indexOf(name));
    const read = (name) => [name, property(item, name, others(name))];
    return Object.assign(result, { attributes: Object.fromEntries(names.map(read)) });
  }

  function property(item, name, wanted) {
    let child;
    try {
      child = item[name];
    } catch (error) {
      return { $: "unread", value: `reading ${name} threw ${error}` };
    }
    return sent(child, wanted);
  }

  return { value: sent(value, attributes), classes: [...places.keys()].map((k) => JSON.parse(k)) };
}

export function constructorNames(value) {
  return [...prototypeChain(Object.getPrototypeOf(value))]
    .map((link) => Object.getOwnPropertyDescriptor(link, "constructor")?.value?.name)
    .filter((name) => name && typeof name === "string");
}

function classesOf(value) {
  if (Number.isInteger(value)) return [...PRIMITIVES.number, "builtins.int"];
  if ((typeof value) in PRIMITIVES) return PRIMITIVES[typeof value];
  const names = constructorNames(value);
  if (typeof value === "function") return ["function", ...names];
  if (Array.isArray(value)) names.push("array", "builtins.list");
  if (types.isUint8Array(value)) names.push("builtins.bytes");
  if (isPlain(value)) return ["Object", "builtins.object", "builtins.dict"];
  return [...names, "builtins.object"];
}

function isPlain(value) {
  return [null, Object.prototype].includes(Object.getPrototypeOf(value));
}

function primitive(value) {
  if (value === undefined) return { $: "opaque", value: "undefined", also: ["undefined"] };
  if (typeof value === "symbol") return { $: "object", value: String(value) };
  if (typeof value === "bigint") return { $: "number", value: String(value), also: [`${value}n`] };
  if (typeof value === "number" && !Number.isFinite(value)) {
    return { $: "float", value: String(value).toLowerCase().replace("infinity", "inf") };
  }
  return { $: "plain", value };
}

function composite(value, part, property) {
  if (typeof value === "function") {
    return { $: "opaque", value: `[Function: ${String(value.name) || "anonymous"}]` };
  }
  if (types.isBoxedPrimitive(value)) return primitive(value.valueOf());
  if (types.isDate(value)) {
    if (Number.isNaN(value.getTime())) return { $: "object", value: "Invalid Date" };
    return { $: "time", value: value.toISOString() };
  }
  if (types.isUint8Array(value) || types.isAnyArrayBuffer(value)) {
    return { $: "bytes", value: Buffer.from(value).toString("hex") };
  }
  if (Array.isArray(value) || types.isTypedArray(value)) {
    return { $: "list", value: Array.from(value, part) };
  }
  if (types.isSet(value)) return { $: "set", value: Array.from(value, part) };
  if (types.isMap(value)) {
    const key = (each) => (typeof each === "string" ? each : part(each));
    return { $: "mapping", value: Array.from(value, ([k, item]) => [key(k), part(item)]) };
  }
  const fields = Object.keys(value).map((name) => [name, property(name)]);
  if (isPlain(value)) return { $: "mapping", value: fields };
  const printed = printedForms(value);
  if (fields.length) return { $: "record", value: fields, also: printed };
  if (printed.length) return { $: "object", value: printed[0] };
  return { $: "opaque", value: `[${constructorNames(value)[0] ?? "Object"}]` };
}

function printedForms(value) {
  try {
    return value.toString === Object.prototype.toString ? [] : [String(value)];
  } catch {
    return [];
  }
}
