import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

/** The version that the server gives in its handshake, and that of its package. */
export async function versions() {
  const manifest = createRequire(import.meta.url)("@modelcontextprotocol/server-memory/package.json");
  const server = spawn("mcp-server-memory", { stdio: ["pipe", "pipe", "inherit"] });
  const clientInfo = { name: "probe", version: "1" };
  const params = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo };
  server.stdin.write(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }) + "\n");
  for await (const line of createInterface({ input: server.stdout })) {
    server.kill();
    return { server: JSON.parse(line).result.serverInfo.version, package: manifest.version };
  }
  throw new Error("the server ended before it answered");
}
