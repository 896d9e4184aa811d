/** Passing requests to a pool of workers, so that the page never waits for the engine. */

import compressed from "virtual:engine";
import type { Call, Fault, Progress, Reply, Requests } from "./protocol";
import type { Report, Task } from "./worker";
import EngineWorker from "./worker?worker&inline";

/** How long unwanted work may go on before its worker is ended. Most work ends sooner, and its worker is kept. */
const GRACE_MS = 200;

export const STOPPED: Fault = { cause: "the work was stopped" };

const engine: Promise<WebAssembly.Module> = fetch(compressed).then(({ body }) => {
  const bytes = body!.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compileStreaming(new Response(bytes, { headers: { "content-type": "application/wasm" } }));
});

const idle: Worker[] = [new EngineWorker(), new EngineWorker()];

export interface Watch {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** The engine's answer to a request. It throws a `Fault`. */
export async function ask<K extends keyof Requests>(kind: K, request: Requests[K][0], watch: Watch = {}): Promise<Requests[K][1]> {
  const { ifAny, options } = request as Partial<Call>;
  if (!ifAny) return send({ [kind]: request }, watch);
  return send({ [kind]: { ...request, options: { ...options, ...ifAny } } }, watch).catch(() => send({ [kind]: request }, watch));
}

export const run = (call: Call, watch?: Watch): Promise<Reply> => ask("run", call, watch);

async function send(request: object, { signal, onProgress }: Watch): Promise<never> {
  const task: Task = { engine: await engine, request };
  if (signal?.aborted) throw STOPPED;
  const [worker, listening] = [idle.pop() ?? new EngineWorker(), new AbortController()];
  return new Promise<never>((resolve, reject) => {
    const end = (fault: Fault): void => {
      if (!listening.signal.aborted) worker.terminate();
      reject(fault);
    };
    const hear = ({ data }: MessageEvent<Report>): void => {
      if ("progress" in data) return onProgress?.(data.progress);
      listening.abort();
      idle.push(worker);
      if ("fault" in data) reject(data.fault);
      else resolve(data.answer as never);
    };
    worker.addEventListener("message", hear, listening);
    worker.addEventListener("error", () => end({ cause: "the browser could not run the engine" }), listening);
    signal?.addEventListener("abort", () => setTimeout(end, GRACE_MS, STOPPED), listening);
    worker.postMessage(task);
  });
}
