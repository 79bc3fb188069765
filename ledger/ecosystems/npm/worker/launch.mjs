// The worker's entry point. Reads one request from stdin, and answers on a pipe of its own.

import { readFileSync, symlinkSync, writeSync } from "node:fs";

// Some packages parse argv as they load, so it is left empty.
const channel = Number(process.argv.pop());
const request = JSON.parse(readFileSync(0, "utf8"));
const { stringify } = JSON;
const exit = process.exit.bind(process);

function send(message) {
  const data = Buffer.from(`${stringify(message)}\n`);
  for (let sent = 0; sent < data.length; ) sent += writeSync(channel, data, sent);
}

// Node looks for packages in every folder above a script, and the working directory stays empty.
symlinkSync(`${request.root}/node_modules`, "../node_modules");
Error.stackTraceLimit = 100;

const task = await import(`./${request.task}.mjs`);
await task.serve(request, send);
// Timers and exit handlers that the vendor left behind must not hold the answer up.
process.removeAllListeners("exit");
exit(0);
