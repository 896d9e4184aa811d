/** Files, pasted cells and links that have come in, and wait to be read. */

import { create } from "zustand";
import { type Fault, type MemoryFile, faultOf } from "../engine/protocol";
import { STOPPED } from "../engine/workers";
import { memoryFile } from "../parts/files";
import { codeIn, decode } from "../problem/link";
import { complain, newId, open, useStore } from "../problem/store";
import { type Incoming, sorted, take } from "./reading";

interface Inbox {
  /** The first is being read, or has a `fault`. */
  waiting: Incoming[];
  fault?: Fault;
}

export const useInbox = create<Inbox>(() => ({ waiting: [] }));

let reading = new AbortController();

/** Reads each of `waiting`, and stops at one that raises a question. */
export async function read(waiting: Incoming[]): Promise<void> {
  reading.abort();
  const { signal } = (reading = new AbortController());
  useInbox.setState(({ fault }) => ({ waiting, fault: waiting.length > 0 ? fault : undefined }));
  if (waiting.length === 0) return;
  try {
    await take(waiting[0], { signal });
    useInbox.setState({ fault: undefined });
    if (!signal.aborted) await read(waiting.slice(1));
  } catch (error) {
    if (error !== STOPPED && !signal.aborted) useInbox.setState({ fault: faultOf(error) });
  }
}

const receive = (files: MemoryFile[]): Promise<void> => read(sorted(files, useStore.getState().view));

export function receiveFiles(files: Iterable<File>): void {
  Promise.all([...files].map(memoryFile)).then(receive, complain);
}

export const openLink = async (code: string): Promise<void> => open(await decode(code), newId());

/** Opens pasted cells, or a pasted link. */
export function receiveText(content: string): void {
  const code = codeIn(content);
  if (code !== undefined) openLink(code).catch(complain);
  else if (content.trim())
    void read([{ file: { name: "Pasted tableaux.txt", content }, kind: "tableaux", reading: {} }]);
}
