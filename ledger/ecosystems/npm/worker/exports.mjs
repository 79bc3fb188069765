// Follows a target, SPECIFIER#EXPORT.PATH, and says "absent" only where that is certain.

import { isWronglyGuessed, loadModule, missingPeers, NotThere, undecided } from "./modules.mjs";

const NOBODYS_NAME = "aNameThatNoPackageExports";

/** The value and its holder. `isUnread` marks a getter that only an instance can answer. */
export async function find(target, how = "import") {
  const [specifier, path] = target.split("#");
  let value = await loadModule(specifier, how, !path);
  let holder;
  let place = `${how}("${specifier}")`;
  const names = path ? path.split(".") : [];
  for (const [depth, name] of names.entries()) {
    holder = value;
    if (!hasMember(holder, name, place, depth === 0)) throw absence(holder, name, place, specifier);
    place += `.${name}`;
    if (isPrototype(holder) && ownerOf(holder, name) && isGetter(ownerOf(holder, name), name)) {
      if (depth === names.length - 1) return { holder, isUnread: true };
      throw undecided(`${place} has a value only on instances; use a \`script\` probe`);
    }
    value = holder[name];
  }
  return { value, holder };
}

export function isPrototype(value) {
  return (
    value != null && Object.hasOwn(value, "constructor") && value.constructor?.prototype === value
  );
}

export function typeOf(value) {
  return value === null ? "null" : typeof value;
}

export function* prototypeChain(value) {
  for (let link = value; link != null; link = Object.getPrototypeOf(link)) yield Object(link);
}

function ownerOf(value, name) {
  return [...prototypeChain(value)].find((link) => Object.hasOwn(link, name));
}

function isGetter(owner, name) {
  return Boolean(Object.getOwnPropertyDescriptor(owner, name).get);
}

function hasMember(holder, name, place, isModule) {
  if (isWronglyGuessed(holder, name)) return false;
  const owner = ownerOf(holder, name);
  if (isModule && [Object.prototype, Function.prototype].includes(owner)) {
    throw undecided(`${place} has ${name} only as every ${typeOf(holder)} does`);
  }
  if (owner) return true;
  if (holder?.[name] !== undefined) {
    if (holder[NOBODYS_NAME] === undefined) return true;
    throw undecided(`${place} answers to any name; use a \`call\` or a \`script\` probe`);
  }
  if (typeof holder === "function" && ownerOf(holder.prototype, name)) {
    throw undecided(`${name} belongs to instances of ${place}; write prototype.${name} for it`);
  }
  if (mayBeOnInstances(holder, name)) {
    throw undecided(`${place} has no ${name}, but its instances may; use a \`script\` probe`);
  }
  return false;
}

function absence(holder, name, place, specifier) {
  const peers = missingPeers(specifier).join(", ");
  if (peers) {
    return undecided(
      `${place} has no ${name} without its optional peers; add to \`with\`: ${peers}`,
    );
  }
  return new NotThere({
    status: "absent",
    holder: place,
    holder_type: typeOf(holder),
    name,
    similar: similar(holder, name),
  });
}

/** A field is made by the constructor, so only the class's source can hint at it. */
function mayBeOnInstances(holder, name) {
  const prototype = typeof holder === "function" ? holder.prototype : isPrototype(holder) && holder;
  return [...prototypeChain(prototype || null)].some(({ constructor: type }) => {
    if (typeof type !== "function") return false;
    const source = Function.prototype.toString.call(type);
    const named = source.startsWith("class") ? /[\w$]+/g : /(?<=this\d*\.)[\w$]+/g;
    return source.match(named)?.includes(name);
  });
}

function similar(holder, name) {
  const names = Object.keys(holder ?? {}).filter(
    (key) => key !== name && key.toLowerCase() === name.toLowerCase(),
  );
  // Importing CommonJS misses names that its default export has.
  return ownerOf(holder?.default, name) ? [`default.${name}`, ...names] : names;
}
