// Loads a specifier as a user's program would. Resolving comes first, and apart, because a broken
// dependency throws the same codes as a sub-path that is not there.

import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { resolve as absolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const NOT_OFFERED = "ERR_PACKAGE_PATH_NOT_EXPORTED";
const NO_FILE = ["MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"];
const PACKAGES = absolute("../node_modules");
// `import` resolves from the file that says it, so one is written beside the packages.
const IMPORTER = absolute("../importer.mjs");
const require = createRequire(IMPORTER);
const importedCommonJs = new WeakSet();

/** Ends a search, with the reply that says why. */
export class NotThere {
  constructor(reply) {
    this.reply = reply;
  }
}

export function undecided(reason) {
  return new NotThere({ status: "undecided", reason });
}

/** `how` is "import" or "require". `isWhole` says that the module itself is what was asked for. */
export async function loadModule(specifier, how, isWhole) {
  const name = packageOf(specifier);
  if (isBuiltin(specifier)) {
    throw undecided(`${specifier} is Node's own module; name a file, as in ${name}/index.js`);
  }
  if (!existsSync(`${PACKAGES}/${name}`)) throw undecided(`no package ${name} is installed`);
  let place;
  try {
    place = how === "require" ? require.resolve(specifier) : await resolveImport(specifier);
  } catch (error) {
    // A package with no way in has not loaded, which says nothing about its exports.
    const isAbsent =
      specifier === name
        ? isWhole && error.code === NOT_OFFERED
        : [NOT_OFFERED, ...NO_FILE].includes(error.code);
    if (!isAbsent) throw error;
    throw new NotThere({ status: "no-module", name: `${specifier} to ${how} (${error.code})` });
  }
  if (how === "require") return require(place);
  if (place.endsWith(".json")) return import(place, { with: { type: "json" } });
  const namespace = await import(place);
  const cached = require.cache[fileURLToPath(place)];
  if (cached && cached.exports === namespace.default) importedCommonJs.add(namespace);
  return namespace;
}

export function packageOf(specifier) {
  return specifier.match(/^(@[^/]+\/)?[^/]+/)[0];
}

/** Node guesses the exports of CommonJS from its text, and so lists some that it does not have. */
export function isWronglyGuessed(namespace, name) {
  if (!importedCommonJs.has(namespace) || namespace[name] !== undefined) return false;
  return !Object.hasOwn(Object(namespace.default), name);
}

/** The optional peers that are not installed, and that the package's code names. */
export function missingPeers(specifier) {
  const folder = `${PACKAGES}/${packageOf(specifier)}`;
  const peers = require(`${folder}/package.json`).peerDependenciesMeta ?? {};
  const missing = Object.keys(peers).filter(
    (peer) => peers[peer]?.optional && !existsSync(`${PACKAGES}/${peer}`),
  );
  if (!missing.length) return [];
  const sources = readdirSync(folder, { recursive: true })
    .map((path) => `${folder}/${path}`)
    .filter((file) => /\.[cm]?js$/.test(file) && statSync(file).isFile())
    .map((file) => readFileSync(file));
  return missing.filter((peer) => {
    const quoted = new RegExp(`["'\`]${peer.replace(/\W/g, "\\$&")}["'\`/]`);
    return sources.some((source) => quoted.test(source));
  });
}

async function resolveImport(specifier) {
  if (!import.meta.resolve) {
    throw new NotThere({ status: "broken", reason: "`load: import` needs Node 18.19 or 20.6" });
  }
  writeFileSync(IMPORTER, "export default (specifier) => import.meta.resolve(specifier);");
  const url = (await import(pathToFileURL(IMPORTER))).default(specifier);
  // It accepts what is no file.
  const found = existsSync(new URL(url)) ? statSync(new URL(url)) : null;
  if (found?.isFile()) return url;
  const code = found ? "ERR_UNSUPPORTED_DIR_IMPORT" : "ERR_MODULE_NOT_FOUND";
  throw Object.assign(new Error(`Cannot find module '${specifier}'`), { code });
}
