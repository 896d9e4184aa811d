// Runs one request, from standard input, in host/examples/webassembly.rs, and prints the answer.
//
//   node host.mjs MODULE [SECONDS]      cancels the command after SECONDS

import { readFileSync } from "node:fs";

const [path, limit = Infinity] = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(path));
const start = performance.now();
const seconds = () => (performance.now() - start) / 1000;
const imports = { page: { seconds, is_cancelled: () => seconds() > Number(limit) } };
// The solver of linear programs reads the time through wasm-bindgen, for statistics that rankle never uses.
for (const wanted of WebAssembly.Module.imports(module)) {
  (imports[wanted.module] ??= {})[wanted.name] ??= () => 0;
}
const { memory, buffer, run } = new WebAssembly.Instance(module, imports).exports;
const view = (length) => {
  const address = buffer(length);
  return new Uint8Array(memory.buffer, address, length);
};

const request = readFileSync(0);
view(request.length).set(request);
process.stdout.write(view(run()));
