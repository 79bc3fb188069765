// Runs one program. Only its direct parent can tell an exit code from death by a signal.

import { spawn } from "node:child_process";
import { openSync, readFileSync, statSync } from "node:fs";

const MOST_BYTES = 4 * 1024 * 1024;
// Files, not pipes: a child left in the background would hold a pipe open.
const OUTPUTS = ["../stdout", "../stderr"];

export async function serve({ argv: [program, ...args] }, send) {
  send(await run(program, args));
}

function run(program, args) {
  return new Promise((resolve) => {
    const broken = (reason) => resolve({ status: "broken", reason });
    const stdio = ["ignore", ...OUTPUTS.map((path) => openSync(path, "w"))];
    const child = spawn(program, args, { stdio });
    const hasFlooded = () => OUTPUTS.some((path) => statSync(path).size > MOST_BYTES);
    setInterval(() => hasFlooded() && child.kill("SIGKILL"), 20);
    child.on("error", (error) => broken(`cannot run ${program}: ${error.code}`));
    child.on("exit", (code, signal) => {
      if (hasFlooded()) return broken(`${program} wrote more than 4 MB of output`);
      if (signal) return broken(`${program} was killed by ${signal}`);
      const [stdout, stderr] = OUTPUTS.map((path) => readFileSync(path, "utf8"));
      resolve({ status: "exited", exit_code: code, stdout, stderr });
    });
  });
}
