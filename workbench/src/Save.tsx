/** The dialog that takes a problem out of the page: as a link, as data, or as a pack for a device. */

import { type ReactNode, useEffect, useState } from "react";
import { type Fault, type Options, faultOf } from "./engine/protocol";
import { inputsOf } from "./engine/shell";
import { type Watch, run } from "./engine/workers";
import { Action } from "./parts/Action";
import { Dialog } from "./parts/Dialog";
import { FaultText, Notes } from "./parts/Message";
import { copy, download } from "./parts/files";
import { callOn, fileName, rulesFile, useConstraints } from "./problem/calls";
import { valuesOf } from "./problem/grammar";
import { linkTo } from "./problem/link";
import type { Problem } from "./problem/problem";
import { useProblem } from "./problem/store";

const FORMATS = { CSV: ".csv", OTSoft: ".txt", "Praat grammar": ".OTGrammar", "Praat data": ".PairDistribution" };

function Link({ problem }: { problem: Problem }): ReactNode {
  const [link, setLink] = useState<string | Fault>("");
  useEffect(() => void linkTo(problem).then(setLink, (error) => setLink(faultOf(error))), [problem]);
  if (typeof link !== "string")
    return (
      <p>
        <FaultText fault={link} />
      </p>
    );
  return (
    <>
      <Action className="primary" done="Copied" act={() => copy("text/plain", Promise.resolve(link))}>
        Copy a link
      </Action>
      <input aria-label="Link" readOnly value={link} onFocus={({ target }) => target.select()} />
      <p className="aside">
        The link holds the whole problem.
        {location.protocol === "file:" &&
          " This page is on your own disk, so others must paste the link into their own copy of it."}
      </p>
    </>
  );
}

export function Save({ close }: { close: () => void }): ReactNode {
  const problem = useProblem();
  const { names } = useConstraints(problem);
  const [notes, setNotes] = useState<Parameters<typeof Notes>[0]["notes"]>([]);
  const { theory, noise } = problem.grammar;
  const save =
    (call: Parameters<typeof run>[0]) =>
    async (watch: Watch): Promise<void> => {
      const reply = await run(call, watch);
      reply.files.forEach(download);
      setNotes(reply.notes);
    };
  const converting = (ending: string) => callOn(problem, "convert", { output: fileName(problem, ending) });
  const source: Options = problem.usesRules ? { rules: rulesFile(problem) } : callOn(problem, "", {}).options;
  const start = { learner: "gla", theory, noise, values: valuesOf(problem.grammar, names) };
  const packing = (ending: string) => ({
    command: "pack",
    options: { ...source, ...start, output: fileName(problem, ending) },
    companions: problem.companions,
  });
  return (
    <Dialog title="Save or share" onClose={close}>
      <dl className="formats">
        <dt>Link</dt>
        <dd>
          <Link problem={problem} />
        </dd>
        <dt>Data</dt>
        <dd>
          {inputsOf(callOn(problem, "", {})).map((file) => (
            <button key={file.name} onClick={() => download(file)}>
              Save {file.name}
            </button>
          ))}
          {Object.entries(FORMATS).map(([label, ending]) => (
            <Action key={label} act={save(converting(ending))}>
              {label}
            </Action>
          ))}
        </dd>
        <dt>For an app</dt>
        <dd>
          <Action act={save(packing(".pack"))}>Save a pack</Action>
          <Action act={save(packing(".h"))}>Save it as a C header</Action>
          <p className="aside">
            For programmers: a pack holds the candidates and this grammar, from which an app adapts to each person.
          </p>
        </dd>
      </dl>
      <div role="status">
        <Notes notes={notes} />
      </div>
    </Dialog>
  );
}
