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
    const prepared = [];
    if (setup) {
      during = setup[0];
      const prepare = await find(...setup);
      [during, loading] = [`the setup ${setup[1]}`, false];
      const state = await prepare();
      if (timed.length > args.length) prepared.push(state);
    }
    [during, loading] = [wanted[1], false];
    const samples = [];
    for (let call = 0; call < warmup + repeat; call++) {
      // A call may use its arguments up, which would leave the next one nothing to do.
      samples.push(await time(timed, [...prepared, ...structuredClone(args)]));
    }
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

// A call has ended when its promise is settled, and its iterator or stream is spent.
async function time(timed, args) {
  const start = now();
  let value = timed(...args);
  if (typeof value?.then === "function") value = await value;
  if (value?.[Symbol.asyncIterator]) for await (const _ of value);
  else if (value?.[Symbol.iterator] && typeof value.next === "function") for (const _ of value);
  return now() - start;
}
