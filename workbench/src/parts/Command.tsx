/** The command line that gives the same result as a view, with the files that it reads. */

import { type ReactNode, useState } from "react";
import type { Call } from "../engine/protocol";
import { commandLine, inputsOf } from "../engine/shell";
import { useAnswer } from "../engine/useAnswer";
import { type Watch, run } from "../engine/workers";
import { Action } from "./Action";
import { copy, download } from "./files";

function Line({ call }: { call: Call }): ReactNode {
  // Leave out the roles of the columns if the reader finds the same ones unaided.
  const { file, column, "negative-marks": signs } = call.options;
  const unaided = useAnswer(
    "run",
    column
      ? { command: "show", options: { file, "negative-marks": signs }, wants: { fields: ["columns"] } }
      : undefined,
  );
  const roles = unaided.isCurrent && unaided.answer?.fields.columns?.map(({ number, role }) => `${number}=${role}`);
  const line = commandLine(
    String(roles) === String(column) ? { ...call, options: { ...call.options, column: undefined } } : call,
  );
  const saveJson = async (watch: Watch): Promise<void> => {
    const json = `${call.command}.json`;
    const { files } = await run({ ...call, ifAny: undefined, wants: { json } }, watch);
    download(files.find(({ name }) => name === json)!);
  };
  if (unaided.isBusy) return null;
  return (
    <>
      <pre tabIndex={0}>{line}</pre>
      <div className="row">
        <Action done="Copied" act={() => copy("text/plain", Promise.resolve(line))}>
          Copy the command
        </Action>
        {inputsOf(call).map((input) => (
          <button key={input.name} onClick={() => download(input)}>
            Save {input.name}
          </button>
        ))}
        <Action act={saveJson}>Save the result as JSON</Action>
      </div>
    </>
  );
}

export function Command({ call }: { call?: Call }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="command" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The same in a terminal</summary>
      {isOpen && call && <Line call={call} />}
    </details>
  );
}
