/** How some work is getting on: its progress with a button to stop it, or its fault. */

import type { ReactNode } from "react";
import type { Work } from "../engine/useAnswer";
import { STOPPED } from "../engine/workers";
import { FaultMessage } from "./Message";

/** It fades in late, so that quick work never shows it. */
export function Working({ progress, stop }: Pick<Work, "progress" | "stop">): ReactNode {
  const { stage = "starting", done = 0, total = null } = progress ?? {};
  return (
    <div className="working late" role="status">
      <label>
        {stage} <progress value={total ? done : undefined} max={total ?? undefined} />
      </label>
      {!total && done > 0 && <span aria-hidden>{done.toLocaleString()}</span>}
      <button onClick={stop}>Stop</button>
    </div>
  );
}

export function Status({ work, place }: { work: Work; place?: string }): ReactNode {
  const { isBusy, fault, again } = work;
  if (isBusy) return <Working {...work} />;
  if (fault === STOPPED)
    return (
      <p role="status">
        Stopped. <button onClick={again}>Run again</button>
      </p>
    );
  return (
    fault && (
      <FaultMessage fault={fault} place={place ?? (fault.line ? `${fault.file}, line ${fault.line}` : undefined)} />
    )
  );
}
