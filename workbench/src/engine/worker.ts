/** A worker. It runs a new instance of the engine for each request, so that a failure leaves nothing behind. */

import { ConsoleStdout, File, type Inode, OpenFile, PreopenDirectory, WASI } from "@bjorn3/browser_wasi_shim";
import { type Fault, type Progress, isFile } from "./protocol";

export interface Task {
  engine: WebAssembly.Module;
  request: object;
}

export type Report = { progress: Progress } | { answer: object } | { fault: Fault };

const encode = (text: string): Uint8Array => new TextEncoder().encode(text);
const report = (own: Report): void => postMessage(own);

async function instantiate(engine: WebAssembly.Module): Promise<[WASI, WebAssembly.Instance]> {
  const wasi = new WASI([], [], [], { debug: false });
  return [wasi, await WebAssembly.instantiate(engine, { wasi_snapshot_preview1: wasi.wasiImport })];
}

/** The instance for the next request, which is made while the worker is idle. */
let spare: ReturnType<typeof instantiate> | undefined;

async function answer({ engine, request }: Task): Promise<Report> {
  // Each file of the request goes into the engine's folder, and its name takes its place.
  const folder = new Map<string, Inode>();
  const input = JSON.stringify(request, (_, value: unknown) => {
    if (!isFile(value)) return value;
    folder.set(value.name, new File(typeof value.content === "string" ? encode(value.content) : value.content));
    return value.name;
  });
  const [lent, output] = [new Set(folder.keys()), new File([])];
  const errors = ConsoleStdout.lineBuffered((line) =>
    line.startsWith("{") ? report({ progress: JSON.parse(line) }) : console.error(line),
  );
  const [wasi, instance] = await (spare ?? instantiate(engine));
  wasi.fds = [new OpenFile(new File(encode(input))), new OpenFile(output), errors, new PreopenDirectory(".", folder)];
  wasi.start(instance as Parameters<WASI["start"]>[0]);

  const printed = JSON.parse(new TextDecoder().decode(output.data));
  const made = [...folder].filter(([name]) => !lent.has(name));
  return printed.fault ? printed : { answer: { ...printed, files: made.map(([name, file]) => ({ name, content: (file as File).data })) } };
}

addEventListener("message", async ({ data }: MessageEvent<Task>) => {
  const mend = "it may have run out of memory, so try less data or the command line; your data are unchanged";
  await answer(data).then(report, (error: Error) => report({ fault: { cause: `the engine stopped (${error.message})`, mend } }));
  spare = instantiate(data.engine);
});
