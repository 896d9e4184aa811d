// Runs one request, from standard input, in host/examples/webassembly.rs, and prints the answer.
//
//   node host.mjs MODULE [SECONDS]      cancels the command after SECONDS

import { readFileSync } from "node:fs";

const [path, limit = Infinity] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));
const start = performance.now();
const seconds = () => (performance.now() - start) / 1000;
const words = () => new DataView(memory.buffer);

// All that the module gets of WASI: a clock for the solver of linear programs, seeds for hash tables, and an empty
// environment. Any other call, as for a file, fails the test. Each returns 0 for success.
const system = {
  clock_time_get: (_clock, _precision, address) => words().setBigUint64(address, process.hrtime.bigint(), true) ?? 0,
  random_get: (address, length) => crypto.getRandomValues(new Uint8Array(memory.buffer, address, length)) && 0,
  environ_sizes_get: (count, size) => [count, size].forEach((address) => words().setUint32(address, 0)) ?? 0,
};
const refused = (name) => () => {
  throw new Error(`the host asked the system for ${name}`);
};
const imports = {
  page: { seconds, is_cancelled: () => seconds() > Number(limit) },
  wasi_snapshot_preview1: new Proxy(system, { get: (_, name) => system[name] ?? refused(name) }),
};
const { memory, buffer, run } = new WebAssembly.Instance(module, imports).exports;
const view = (length) => {
  const address = buffer(length);
  return new Uint8Array(memory.buffer, address, length);
};

const request = readFileSync(0);
view(request.length).set(request);
process.stdout.write(view(run()));
