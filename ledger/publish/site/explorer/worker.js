// Real Datasette under Pyodide. Nothing here asks for anything outside the site.
import { loadPyodide } from "./pyodide.mjs";

const START = `
import json, sys
sys.path.insert(0, "/packages")
from guarded_datasette import GuardedDatasette

datasette = GuardedDatasette("/ledger.db", json.load(open("/metadata.json")), threads=0)
await datasette.invoke_startup()

async def answer(path):
    reply = await datasette.client.get(path, follow_redirects=True)
    final = reply.url.raw_path.decode()
    return json.dumps({"path": final, "type": reply.headers.get("content-type", ""), "text": reply.text})

answer
`;

async function bytes(name) {
  const reply = await fetch(new URL(name, import.meta.url), { cache: "no-cache" });
  if (!reply.ok) throw new Error(`${name}: HTTP ${reply.status}`);
  return new Uint8Array(await reply.arrayBuffer());
}

async function start() {
  const wasm = await fetch(new URL("pyodide.asm.wasm", import.meta.url), { method: "HEAD" });
  // With any other type Pyodide hangs and says nothing.
  if (!wasm.headers.get("content-type")?.startsWith("application/wasm")) {
    throw new Error("the server does not send pyodide.asm.wasm as application/wasm");
  }
  const [pyodide, packages, database, metadata] = await Promise.all([
    loadPyodide({ indexURL: new URL(".", import.meta.url).href }),
    ...["datasette.zip", "../ledger.db", "../metadata.json"].map(bytes),
  ]);
  postMessage({ progress: "Starting Datasette…" });
  pyodide.unpackArchive(packages, "zip", { extractDir: "/packages" });
  pyodide.FS.writeFile("/ledger.db", database);
  pyodide.FS.writeFile("/metadata.json", metadata);
  return pyodide.runPythonAsync(START);
}

const started = start();
onmessage = async ({ data: { id, path } }) => {
  try {
    const answer = await started;
    postMessage({ id, ...JSON.parse(await answer(path)) });
  } catch (error) {
    postMessage({ id, error: String(error.message).trim().split("\n").pop() });
  }
};
