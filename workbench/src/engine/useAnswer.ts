/** Keeping a view in step with the engine's answer to a request that changes. */

import { useEffect, useRef, useState } from "react";
import { type Fault, type Progress, type Requests, faultOf } from "./protocol";
import { ask } from "./workers";

/** How a request is getting on. */
export interface Work {
  /** Why the latest request failed. */
  fault?: Fault;
  isBusy: boolean;
  progress?: Progress;
  stop: () => void;
  again: () => void;
}

export interface Answered<K extends keyof Requests> extends Work {
  /** The last answer that came, which is to an earlier request while a later one runs or after it fails. */
  answer?: Requests[K][1];
  /** The request that `answer` is to. */
  asked?: Requests[K][0];
  /** Whether `answer` is to the latest request. */
  isCurrent: boolean;
}

function areEqual(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (typeof one !== "object" || typeof other !== "object" || !one || !other || ArrayBuffer.isView(one)) return false;
  const entries = Object.entries(one);
  return entries.length === Object.keys(other).length && entries.every(([key, own]) => areEqual(own, Reflect.get(other, key)));
}

/** `value`, or the equal one from an earlier render. */
function useStable<T>(value: T): T {
  const [kept, keep] = useState(value);
  if (areEqual(kept, value)) return kept;
  keep(value);
  return value;
}

/** Asks `given` whenever it changes, unless it is undefined. One request runs at a time, and only the latest waits. */
export function useAnswer<K extends keyof Requests>(kind: K, given: Requests[K][0] | undefined): Answered<K> {
  const request = useStable(given);
  const [last, setLast] = useState<Pick<Answered<K>, "answer" | "asked">>({});
  const [ended, setEnded] = useState<{ request: unknown; fault?: Fault }>();
  const [progress, setProgress] = useState<Progress>();
  const [attempt, setAttempt] = useState(0);
  const [queue, running] = [useRef(Promise.resolve()), useRef<AbortController>(undefined)];

  useEffect(() => {
    if (!request) return;
    const controller = (running.current = new AbortController());
    const onProgress = (now: Progress): void => setProgress((before) => ({ ...before, ...now }));
    queue.current = queue.current.then(async () => {
      try {
        setLast({ answer: await ask(kind, request, { signal: controller.signal, onProgress }), asked: request });
        setEnded({ request });
      } catch (error) {
        if (running.current === controller) setEnded({ request, fault: faultOf(error) });
      }
      setProgress(undefined);
    });
    return () => controller.abort();
  }, [kind, request, attempt, queue, running]);

  const isBusy = !!request && ended?.request !== request;
  const again = (): void => {
    setEnded(undefined);
    setAttempt(attempt + 1);
  };
  const [fault, isCurrent] = [request && !isBusy ? ended?.fault : undefined, !!request && last.asked === request];
  return { ...last, isCurrent, fault, isBusy, progress, stop: () => running.current?.abort(), again };
}
