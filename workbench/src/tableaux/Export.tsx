/** The dialog that puts tableaux into a paper or a slide. */

import { type ReactNode, useState } from "react";
import type { Call, MemoryFile } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import { type Watch, run } from "../engine/workers";
import { Action } from "../parts/Action";
import { Command } from "../parts/Command";
import { Dialog } from "../parts/Dialog";
import { Drawn } from "../parts/Drawn";
import { Status } from "../parts/Status";
import { copy, download, png, textIn } from "../parts/files";
import { fileName } from "../problem/calls";
import { useProblem } from "../problem/store";

/** Tableaux whose HTML is longer than this would freeze the page, so they are not previewed. */
const MOST_PREVIEWED = 2_000_000;

interface Props {
  evaluation: Call;
  inputs: string[];
  /** The input under the cursor. */
  current?: string;
  close: () => void;
}

export function Export({ evaluation, inputs, current, close }: Props): ReactNode {
  const problem = useProblem();
  const [input, setInput] = useState(current ?? inputs[0] ?? "");
  const [flags, setFlags] = useState({ comparative: false, why: false });
  const callFor = (ending: string): Call => {
    const options = { ...evaluation.options, input: input || undefined, ...flags, output: fileName(problem, ending) };
    return { ...evaluation, options, wants: {} };
  };
  const preview = useAnswer("run", callFor(".html"));
  const [html] = preview.answer?.files ?? [];
  const make = async (ending: string, watch: Watch): Promise<MemoryFile> =>
    (await run(callFor(ending), watch)).files[0];
  const save = (ending: string) => (watch: Watch) => make(ending, watch).then(download);
  const flag = (name: keyof typeof flags, label: string): ReactNode => (
    <label>
      <input
        type="checkbox"
        checked={flags[name]}
        onChange={({ target }) => setFlags({ ...flags, [name]: target.checked })}
      />{" "}
      {label}
    </label>
  );
  return (
    <Dialog title="Tableaux for a paper" onClose={close}>
      <div className="row">
        <select aria-label="Which tableaux" value={input} onChange={({ target }) => setInput(target.value)}>
          <option value="">All tableaux</option>
          {inputs.map((own) => (
            <option key={own} value={own}>
              {own}
            </option>
          ))}
        </select>
        {flag("comparative", "Winner–loser pairs")}
        {flag("why", "Say why each loser loses")}
      </div>
      <Status work={preview} />
      {html && !preview.fault && html.content.length < MOST_PREVIEWED && <Drawn file={html} label="Preview" />}
      <dl className="formats">
        <dt>Word</dt>
        <dd>
          <Action
            className="primary"
            done="Copied; paste it into Word"
            act={(watch) => copy("text/html", make(".html", watch).then(textIn))}
          >
            Copy for Word
          </Action>
          <Action act={save(".docx")}>Save as .docx</Action>
        </dd>
        <dt>LaTeX</dt>
        <dd>
          <Action done="Copied" act={(watch) => copy("text/plain", make(".tex", watch).then(textIn))}>
            Copy LaTeX
          </Action>
          <Action act={save(".tex")}>Save as .tex</Action>
        </dd>
        <dt>Image</dt>
        <dd>
          <Action done="Copied" act={(watch) => copy("image/png", make(".svg", watch).then(png))}>
            Copy image
          </Action>
          <Action
            act={async (watch) =>
              download({ name: fileName(problem, ".png"), content: await png(await make(".svg", watch)) })
            }
          >
            Save as .png
          </Action>
          <Action act={save(".svg")}>Save as .svg</Action>
        </dd>
      </dl>
      <Command call={callFor(".docx")} />
    </Dialog>
  );
}
