// Times the calls of one function in a probe script.

import { describe } from "./blame.mjs";
import { loadScript } from "./calling.mjs";

// Bound here, so that a script which fakes the clock does not stop ours.
const now = performance.now.bind(performance);

class NoFunction extends Error {}

export async function serve(request, send) {
  send(await measure(request));
}

async function measure({ function: wanted, setup, args, warmup, repeat, own }) {
  let [during, loading] = [wanted[0], true];
  try {
    const timed = await find(...wanted);
    if (setup) {
      during = setup[0];
      const prepare = await find(...setup);
      [during, loading] = [`the setup ${setup[1]}`, false];
      const state = await prepare();
      if (timed.length > args.length) args = [state, ...args];
    }
    [during, loading] = [wanted[1], false];
    const samples = [];
    for (let call = 0; call < warmup + repeat; call++) samples.push(await time(timed, args));
    return { status: "timed", samples: samples.slice(warmup) };
  } catch (error) {
    if (error instanceof NoFunction) return { status: "broken", reason: error.message };
    return { ...describe(error, own, loading), during };
  }
}

async function find(path, name) {
  const found = (await loadScript(path))[name];
  if (typeof found !== "function") throw new NoFunction(`${path} exports no function ${name}`);
  return found;
}

// A call has ended when its promise is settled, or its generator is spent.
async function time(timed, args) {
  const start = now();
  let value = timed(...args);
  if (typeof value?.then === "function") value = await value;
  const kind = value?.[Symbol.toStringTag];
  if (kind === "Generator") for (const _ of value);
  if (kind === "AsyncGenerator") for await (const _ of value);
  return now() - start;
}
