import { type ReactNode, useState } from "react";
import { type Fault, faultOf } from "../engine/protocol";
import { STOPPED, type Watch } from "../engine/workers";
import { FaultMessage } from "./Message";

const DONE_MS = 2000;

interface Props {
  act: (watch: Watch) => Promise<unknown>;
  /** What the button says for a moment afterwards. */
  done?: string;
  className?: string;
  children: ReactNode;
}

/** A button for work that takes time and may fail. A second click stops it, and a fault is shown beside it. */
export function Action({ act, done, className, children }: Props): ReactNode {
  const [running, setRunning] = useState<AbortController>();
  const [fault, setFault] = useState<Fault>();
  const [isDone, setDone] = useState(false);
  const start = async (): Promise<void> => {
    const controller = new AbortController();
    setRunning(controller);
    setFault(undefined);
    try {
      await act({ signal: controller.signal });
      setDone(true);
      setTimeout(() => setDone(false), DONE_MS);
    } catch (error) {
      if (error !== STOPPED) setFault(faultOf(error));
    }
    setRunning(undefined);
  };
  return (
    <>
      <button className={className} aria-live="polite" onClick={() => (running ? running.abort() : start())}>
        {isDone && done ? `✓ ${done}` : children}
        {running && <span className="late"> (click to stop)</span>}
      </button>
      {fault && <FaultMessage fault={fault} />}
    </>
  );
}
