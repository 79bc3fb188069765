// Real Datasette under Pyodide. Nothing here asks for anything outside the site.
const PYODIDE = [
  "pyodide.mjs",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "python_stdlib.zip",
  "pyodide-lock.json",
];

const START = `
import json, sys
sys.path.insert(0, "/packages")
from ledger.publish.site.guarded_datasette import GuardedDatasette

datasette = GuardedDatasette("/ledger.db", json.load(open("/metadata.json")), threads=0)
await datasette.invoke_startup()

async def answer(path):
    reply = await datasette.client.get(path, follow_redirects=True)
    final = reply.url.raw_path.decode()
    return json.dumps({"path": final, "ok": reply.is_success, "type": reply.headers.get("content-type", ""), "text": reply.text})

answer
`;

async function get(name, method) {
  const file = name.split("/").pop();
  const reply = await fetch(new URL(name, import.meta.url), { method, cache: "no-cache" }).catch(
    () => {
      throw new Error(`${file} could not be fetched`);
    },
  );
  if (reply.status === 404) throw new Error(`${file} is missing from the site`);
  if (!reply.ok) throw new Error(`${file}: HTTP ${reply.status}`);
  return reply;
}

const bytes = async (name) => new Uint8Array(await (await get(name, "GET")).arrayBuffer());

// Without one of its files, or with the wrong type, Pyodide hangs and says nothing.
async function check(name) {
  const type = (await get(name, "HEAD")).headers.get("content-type");
  if (name.endsWith(".wasm") && !type?.startsWith("application/wasm")) {
    throw new Error(`the server does not send ${name} as application/wasm`);
  }
}

async function start() {
  await Promise.all(PYODIDE.map(check));
  const { loadPyodide } = await import("./pyodide.mjs");
  const parts = [
    loadPyodide({ indexURL: new URL(".", import.meta.url).href }),
    ...["datasette.zip", "../ledger.db", "../metadata.json"].map(bytes),
  ];
  let loaded = 0;
  const [pyodide, packages, database, metadata] = await Promise.all(
    parts.map(async (part) => {
      const value = await part;
      postMessage({
        progress: `Loading Datasette, about 15 MB: ${++loaded} of ${parts.length} parts are here…`,
      });
      return value;
    }),
  );
  postMessage({ progress: "Starting Datasette…" });
  pyodide.unpackArchive(packages, "zip", { extractDir: "/packages" });
  pyodide.FS.writeFile("/ledger.db", database);
  pyodide.FS.writeFile("/metadata.json", metadata);
  return pyodide.runPythonAsync(START);
}

const started = start();
self.onmessage = async ({ data: { id, path } }) => {
  try {
    const answer = await started;
    postMessage({ id, ...JSON.parse(await answer(path)) });
  } catch (error) {
    postMessage({ id, error: String(error.message).trim().split("\n").pop() });
  }
};
