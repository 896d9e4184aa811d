/** The dialog in which the reader asks about a file: what it holds, which sheet to read, or what a column is. */

import { type ReactNode, useState } from "react";
import type { Fault } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import { Dialog } from "../parts/Dialog";
import { Sentence } from "../parts/Message";
import { Working } from "../parts/Status";
import { TextField } from "../parts/TextField";
import { read, useInbox } from "./inbox";
import { type Incoming, KINDS, type Kind } from "./reading";

const PREVIEWED = { rows: 12, columns: 40 };

const ROLES: Record<string, string> = {
  constraint: "a constraint",
  input: "the inputs",
  output: "the candidates",
  frequency: "frequencies or winners",
  overt: "overt forms",
  hidden: "hidden structure",
  speaker: "speakers",
  item: "items",
  "tableau-frequency": "inputs’ frequencies",
  ignore: "notes to leave out",
};

/** The words on the button for an option that the reader offers. */
function labelOf(name: string, value: string): string {
  if (name === "column") return ROLES[value.split("=").at(-1)!];
  if (name === "format") return "The first three columns are input, candidate and frequency";
  if (name === "absent-constraints") return "They have no marks there";
  return name === "ignore-row" ? `leave out line ${value}` : value;
}

const focus = (button: HTMLElement | null): void => button?.focus();

type Answer = (name: string, value: string) => void;

/** Each question of a fault, above the buttons that answer it. */
function Questions({ fault, answer }: { fault: Fault; answer: Answer }): ReactNode {
  const mends = (fault.mend ?? "").split("\n  and ");
  return fault.cause.split("\n  and ").map((cause, at) => {
    const mend = mends[at] ?? "";
    const sheets = mend.includes("\ufdd0sheet=")
      ? [...cause.matchAll(/`([^`]+)`/g)].map(([, name]) => ["sheet", name])
      : [];
    const offers = [...mend.matchAll(/\ufdd0([\w-]+)=((?!HEADING|NAME)[^\ufdd1]+)\ufdd1/g)].map((found) =>
      found.slice(1),
    );
    // The buttons stand for the clauses that name options. Any other advice is kept.
    const advice = mend
      .split(/[;,] (?:or|otherwise) |; /)
      .filter((clause) => !clause.includes("\ufdd0"))
      .join("; or ");
    return (
      <div className="question" key={cause}>
        <p>
          {at === 0 && fault.line && offers.length === 0 ? `Line ${fault.line}: ` : ""}
          <Sentence text={cause} /> {sheets.length === 0 && advice && <Sentence text={advice} />}
        </p>
        <div className="row">
          {[...sheets, ...offers].map(([name, value]) => (
            <button
              key={value}
              ref={at === 0 && value === [...sheets, ...offers][0][1] ? focus : undefined}
              onClick={() => answer(name, value)}
            >
              {labelOf(name, value)}
            </button>
          ))}
        </div>
      </div>
    );
  });
}

/** The file's first rows, with a choice of role above each column. */
function Preview({
  incoming: { file, reading },
  fault,
  answer,
}: {
  incoming: Incoming;
  fault: Fault;
  answer: Answer;
}): ReactNode {
  const sheet = (reading.sheet as string[] | undefined)?.[0];
  const { answer: cells, isCurrent } = useAnswer("cells", { file, sheet, most: PREVIEWED.rows });
  const rows = cells?.rows.map((row) => row.split("\t", PREVIEWED.columns)) ?? [];
  const numbers = Array.from({ length: Math.max(0, ...rows.map((row) => row.length)) }, (_, at) => at + 1);
  const roleOf = (number: number): string =>
    (reading.column as string[] | undefined)?.findLast((own) => own.startsWith(`${number}=`))?.split("=")[1] ?? "";
  if (!cells || !isCurrent) return null;
  return (
    <div className="scroll" tabIndex={0} role="region" aria-label="The first rows">
      <table className="preview">
        <thead>
          <tr>
            <th>Line</th>
            {numbers.map((number) => (
              <td key={number}>
                <select
                  aria-label={`Column ${number} holds`}
                  value={roleOf(number)}
                  onChange={({ target }) => answer("column", `${number}=${target.value}`)}
                >
                  <option value="" disabled>
                    holds…
                  </option>
                  {Object.entries(ROLES).map(([role, label]) => (
                    <option key={role} value={role}>
                      {label}
                    </option>
                  ))}
                </select>
              </td>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={cells.lines[at]}>
              <th>{cells.lines[at]}</th>
              {numbers.map((number) => (
                <td key={number} className={number === fault.column ? "doubted" : undefined}>
                  {row[number - 1]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A way to correct pasted cells without pasting them again. */
function Mend({ text, onDone }: { text: string; onDone: (text: string) => void }): ReactNode {
  const [draft, setDraft] = useState(text);
  return (
    <details>
      <summary>Change what was pasted</summary>
      <TextField label="The cells" value={draft} onChange={setDraft} />
      <button onClick={() => onDone(draft)}>Read them again</button>
    </details>
  );
}

export function Question(): ReactNode {
  const {
    waiting: [incoming, ...rest],
    fault,
  } = useInbox();
  if (!incoming) return null;
  if (!fault) return <Working progress={{ stage: "reading", done: 0, total: null }} stop={() => read([])} />;
  const retry = (change: Partial<Incoming>): void => void read([{ ...incoming, ...change }, ...rest]);
  const answer: Answer = (name, value) => {
    const isRepeated = ["column", "ignore-row", "sheet"].includes(name);
    retry({
      reading: {
        ...incoming.reading,
        [name]: isRepeated ? [...((incoming.reading[name] as string[]) ?? []), value] : value,
      },
    });
  };
  return (
    <Dialog
      title={`A question about ${typeof incoming.file.content === "string" ? "the pasted cells" : incoming.file.name}`}
      onClose={() => read(rest)}
    >
      <div role="alert">
        <Questions fault={fault} answer={answer} />
      </div>
      <Preview incoming={incoming} fault={fault} answer={answer} />
      {typeof incoming.file.content === "string" && (
        <Mend text={incoming.file.content} onDone={(content) => retry({ file: { ...incoming.file, content } })} />
      )}
      <div className="row">
        <label>
          If the file holds something else, choose that:{" "}
          <select value={incoming.kind} onChange={({ target }) => retry({ kind: target.value as Kind, reading: {} })}>
            {Object.entries(KINDS).map(([kind, label]) => (
              <option key={kind} value={kind}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {Object.keys(incoming.reading).length > 0 && (
          <button onClick={() => retry({ reading: {} })}>Take back my answers</button>
        )}
      </div>
    </Dialog>
  );
}
