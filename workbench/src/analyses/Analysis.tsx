/** The frame that all analyses share: controls, progress, doubts, figures, tables, downloads and the command. */

import { type ReactNode, useState } from "react";
import type { Call, Options, Parameter, Reply } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import { type Watch, run } from "../engine/workers";
import { Action } from "../parts/Action";
import { Blocks } from "../parts/Blocks";
import { Command } from "../parts/Command";
import { Figure } from "../parts/Drawn";
import { Notes, type Offer, Offers } from "../parts/Message";
import { Status } from "../parts/Status";
import { download } from "../parts/files";
import { adopted } from "../problem/grammar";
import { type View, editGrammar, show } from "../problem/store";
import { Fields } from "./controls";
import { useOptions } from "./options";

/** The caption of each figure, in the order in which they are shown. */
const CAPTIONS = {
  "hasse.svg":
    "What the data require. A line goes down to a dominated constraint; of dashed lines that meet, one must hold.",
  "t-order.svg": "An arrow goes to an entailed mapping. It is red and dashed if the frequencies go against it.",
  "fit.svg": "Each dot is a form. On the diagonal, the grammar is right.",
  "values.svg": "The value of each constraint.",
  "reliable.svg": "The rankings that hold in 95% of evaluations; in black, 99%.",
  "learning.svg": "The values during learning.",
  "mistakes.svg": "The learner’s mistakes.",
};

interface Props {
  view: View;
  /** What the analysis does, in a sentence. */
  purpose: string;
  call?: Call;
  controls?: ReactNode;
  /** Options that the view sets itself, and that get no field. */
  own?: string[];
  /** The figures to show, if not all. */
  figures?: string[];
  /** The words on each button that saves a file, and the option that writes it. */
  downloads?: (reply: Reply) => [string, Options][];
  /** Rewords the command's sentences and tables for the page. */
  reword?: (text: string) => string;
  /** What stands above the figures and tables. */
  children?: (reply: Reply) => ReactNode;
}

/** A button that puts the grammar of a result into the tableaux. */
export function Adopt({ reply }: { reply: Reply }): ReactNode {
  const adopt = (): void => {
    editGrammar((grammar) => adopted(grammar, reply.fields));
    show("tableaux");
  };
  return (
    <p>
      <button className="primary" onClick={adopt}>
        Show the tableaux under this grammar
      </button>
    </p>
  );
}

export function Analysis({
  view,
  purpose,
  call,
  controls,
  own = [],
  figures: shown,
  downloads,
  reword,
  children,
}: Props): ReactNode {
  const [options, set] = useOptions(view);
  const [showsFields, setShowsFields] = useState(false);
  const work = useAnswer("run", call);
  // The result comes first, so the list of options is not asked for beside it.
  const isListed = showsFields || !!work.answer || !!work.fault;
  const isSettable = ({ name, heading, kind, is_positional }: Parameter): boolean =>
    !is_positional && heading !== "Input" && kind !== "output" && !own.includes(name);
  const parameters =
    useAnswer("parameters", call && isListed ? { command: call.command } : undefined).answer?.parameters.filter(
      isSettable,
    ) ?? [];
  const offer: Offer = (name, value) => {
    const parameter = parameters.find((one) => one.name === name);
    if (value || parameter?.kind === "flag") return parameter && (() => set({ [name]: value ?? true }));
    return parameter && (() => setShowsFields(true));
  };
  const save = async (output: Options, watch: Watch): Promise<void> => {
    const { files } = await run(
      { ...call!, options: { ...call!.options, ...output }, ifAny: undefined, wants: {} },
      watch,
    );
    files.filter(({ name }) => Object.values(output).includes(name)).forEach(download);
  };

  const reply = call && !work.fault ? work.answer : undefined;
  const figures = Object.entries(CAPTIONS).flatMap(([name, caption]) => {
    const file = reply?.files.find((one) => one.name === name);
    return file && (shown?.includes(name) ?? true) ? [<Figure key={name} file={file} caption={caption} />] : [];
  });
  return (
    <Offers value={offer}>
      <section className="card" aria-label="Options">
        <p>{purpose}</p>
        <div className="row">{controls}</div>
        <details open={showsFields} onToggle={({ currentTarget }) => setShowsFields(currentTarget.open)}>
          <summary>More options</summary>
          {showsFields && <Fields {...{ parameters, options, set }} />}
          <button
            disabled={Object.keys(options).length === 0}
            onClick={() => set(Object.fromEntries(Object.keys(options).map((name) => [name, undefined])))}
          >
            Go back to the defaults
          </button>
        </details>
      </section>
      <Status work={work} />
      <section className="result" aria-label="Result" aria-busy={work.isBusy}>
        {reply && (
          <>
            <Notes notes={reply.notes} />
            {children?.(reply)}
            <div className="findings">
              {figures.length > 0 && <div className="figures">{figures}</div>}
              <div>
                <Blocks blocks={reply.blocks} reword={reword} />
              </div>
            </div>
            <div className="row">
              {downloads?.(reply).map(([label, output]) => (
                <Action key={label} act={(watch) => save(output, watch)}>
                  {label}
                </Action>
              ))}
            </div>
          </>
        )}
      </section>
      {call && <Command call={call} />}
    </Offers>
  );
}
