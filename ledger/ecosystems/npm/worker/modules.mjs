// Loads a specifier as a user's program would. Resolving comes first, and apart, because a broken
// dependency throws the same codes as a sub-path that is not there.

import { existsSync, statSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { resolve as absolute } from "node:path";
import { pathToFileURL } from "node:url";

const NOT_OFFERED = "ERR_PACKAGE_PATH_NOT_EXPORTED";
const NO_FILE = ["MODULE_NOT_FOUND", "ERR_MODULE_NOT_FOUND", "ERR_UNSUPPORTED_DIR_IMPORT"];
const PACKAGES = absolute("../node_modules");
// `import` resolves from the file that says it, so one is written beside the packages.
const IMPORTER = absolute("../importer.mjs");
const require = createRequire(IMPORTER);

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
  const name = specifier.match(/^(@[^/]+\/)?[^/]+/)[0];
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
  return place.endsWith(".json") ? import(place, { with: { type: "json" } }) : import(place);
}

async function resolveImport(specifier) {
  if (!import.meta.resolve) {
    throw new NotThere({ status: "broken", reason: "`load: import` needs Node 18.19 or 20.6" });
  }
  writeFileSync(IMPORTER, "export default (specifier) => import.meta.resolve(specifier);");
  const url = (await import(pathToFileURL(IMPORTER))).default(specifier);
  // It accepts what is no file.
  const found = existsSync(new URL(url)) && statSync(new URL(url));
  if (found && found.isFile()) return url;
  const code = found ? "ERR_UNSUPPORTED_DIR_IMPORT" : "ERR_MODULE_NOT_FOUND";
  throw Object.assign(new Error(`Cannot find module '${specifier}'`), { code });
}
