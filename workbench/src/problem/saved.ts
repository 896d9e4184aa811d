/** Keeping each problem in the browser's own storage. Opening one never replaces another. */

import { delMany, get, getMany, keys, set, setMany } from "idb-keyval";
import * as v from "valibot";
import { Problem } from "./problem";
import { type View, newId, open, tell, useStore } from "./store";

/** A problem's line in the list. It is stored apart, so that listing loads no large table. */
const Entry = v.object({ id: v.string(), name: v.string(), time: v.number() });
export type Entry = v.InferOutput<typeof Entry>;

/** Where the user was. An example that was never edited has a name and no `id`. */
const Place = v.object({ id: v.optional(v.string()), name: v.string(), view: v.string() });

const key = (kind: "entry" | "problem" | "place", id = ""): string => `rankle/${kind}/${id}`;

/** The problem that this tab last read or wrote, and the time in its entry. */
let stored: { id?: string; problem?: Problem; time?: number } = {};

export async function listSaved(): Promise<Entry[]> {
  const entries = await getMany((await keys()).filter((own) => String(own).startsWith(key("entry"))));
  return entries.filter((own) => v.is(Entry, own)).toSorted((one, other) => other.time - one.time);
}

export async function openSaved(id: string, view?: View): Promise<void> {
  const [entry, problem] = await getMany([key("entry", id), key("problem", id)]);
  const parsed = v.safeParse(Problem, problem);
  if (!parsed.success)
    throw { cause: "that saved problem is damaged, and cannot be opened", mend: "nothing else was touched" };
  stored = { id, problem: parsed.output, time: entry?.time };
  open(parsed.output, id, view);
}

export const forget = (id: string): Promise<void> => delMany([key("entry", id), key("problem", id)]);

export async function lastPlace(): Promise<v.InferOutput<typeof Place> | undefined> {
  const place: unknown = await get(key("place"));
  return v.is(Place, place) ? place : undefined;
}

async function save(id: string | undefined, problem: Problem, view: View): Promise<void> {
  if (id && problem !== stored.problem) {
    const entry: Entry | undefined = await get(key("entry", id));
    if (id === stored.id && entry && entry.time !== stored.time) {
      if (useStore.getState().id === id) useStore.setState({ id: newId() });
      return tell({
        cause: "another tab has changed this problem, so your changes are saved as a copy",
        isLasting: true,
      });
    }
    stored = { id, problem, time: Date.now() };
    await setMany([
      [key("problem", id), problem],
      [key("entry", id), { id, name: problem.name, time: stored.time }],
    ]);
  }
  await set(key("place"), { id, name: problem.name, view });
}

/** Saves after every change. While a save is under way, only the latest state of each problem waits. */
export function keepSaving(): void {
  const waiting = new Map<string | undefined, [Problem, View]>();
  let [queue, isKept] = [Promise.resolve(), true];
  const saveWaiting = async (id: string | undefined): Promise<void> => {
    const state = waiting.get(id);
    waiting.delete(id);
    if (state) await save(id, ...state);
    isKept = true;
  };
  const fail = (error: Error): void => {
    if (isKept)
      tell({
        isFault: true,
        isLasting: true,
        cause: `this browser will not keep your work (${error.name})`,
        mend: "use Save before you leave",
      });
    isKept = false;
  };
  useStore.subscribe(({ id, problem, view }, before) => {
    if (id === before.id && problem === before.problem && view === before.view) return;
    waiting.set(id, [problem, view]);
    queue = queue.then(() => saveWaiting(id)).catch(fail);
  });
  addEventListener("beforeunload", (event) => {
    if (waiting.size > 0 || (!isKept && useStore.getState().id)) event.preventDefault();
  });
}
