// Real Datasette under Pyodide. Nothing here asks for anything outside the site.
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

async function start(files) {
  // Pyodide gets the copies that the page has checked. Only its WebAssembly needs a type.
  const headers = { "content-type": "application/wasm" };
  self.fetch = async (address) => new Response(files[`${address}`.split("/").pop()], { headers });
  const { loadPyodide } = await import("./pyodide.mjs");
  const pyodide = await loadPyodide({ indexURL: new URL(".", import.meta.url).href });
  pyodide.unpackArchive(files["datasette.zip"], "zip", { extractDir: "/packages" });
  for (const name of ["ledger.db", "metadata.json"]) {
    pyodide.FS.writeFile(`/${name}`, new Uint8Array(files[name]));
  }
  return pyodide.runPythonAsync(START);
}

let started;
// The first message brings the files, and each later one asks for a page.
// This must stay the last statement: by it, page.js knows that this file is whole.
self.onmessage = async ({ data: { files, id, path } }) => {
  if (files) {
    started = start(files);
    return;
  }
  try {
    const answer = await started;
    postMessage({ id, ...JSON.parse(await answer(path)) });
  } catch (error) {
    postMessage({ id, error: String(error.message).trim().split("\n").pop() });
  }
};
