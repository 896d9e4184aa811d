/** The dialog for starting on a problem: pasted cells, a file, an empty tableau, an example, or earlier work. */

import { type ReactNode, useEffect, useState } from "react";
import { Dialog } from "../parts/Dialog";
import { FileButton } from "../parts/FileButton";
import { TextField } from "../parts/TextField";
import { EMPTY } from "../problem/problem";
import { type Entry, forget, listSaved, openSaved } from "../problem/saved";
import { complain, open, useStore } from "../problem/store";
import { pastedText } from "./clipboard";
import { EXAMPLES } from "./examples";
import { receiveFiles, receiveText } from "./inbox";

const SAMPLE = "/pat/\tNoCoda\tMax\na. pat\t*!\nb. ☞ pa\t\t*";

function Saved({ close }: { close: () => void }): ReactNode {
  const [entries, setEntries] = useState<Entry[]>([]);
  const openId = useStore((state) => state.id);
  // A browser without storage has already been reported, when the first save failed.
  useEffect(() => void listSaved().then(setEntries, () => {}), []);
  const remove = ({ id, name }: Entry): void => {
    if (confirm(`Delete “${name}” for good?`)) forget(id).then(listSaved).then(setEntries, complain);
  };
  return (
    <section>
      <h3>Your work</h3>
      {entries.length === 0 && <p className="aside">Whatever you edit is kept here, in this browser.</p>}
      <ul className="choices">
        {entries.map((entry) => (
          <li key={entry.id}>
            <button onClick={() => openSaved(entry.id).catch(complain).then(close)}>
              {entry.name}{" "}
              <small>
                {new Date(entry.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
              </small>
            </button>
            <button aria-label={`Delete ${entry.name}`} disabled={entry.id === openId} onClick={() => remove(entry)}>
              ×
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Open({ close }: { close: () => void }): ReactNode {
  const [text, setText] = useState("");
  const thenClose =
    <T extends unknown[]>(act: (...given: T) => void) =>
    (...given: T): void => {
      act(...given);
      close();
    };
  return (
    <Dialog title="Open a problem" onClose={close}>
      <TextField
        label="Paste cells from a spreadsheet or a table in Word, with their header"
        placeholder={SAMPLE}
        value={text}
        onChange={setText}
        onPaste={(event) => {
          event.preventDefault();
          document.execCommand("insertText", false, pastedText(event.clipboardData));
        }}
      />
      <div className="row">
        <button className="primary" disabled={!text.trim()} onClick={thenClose(() => receiveText(text))}>
          Read these cells
        </button>
        <FileButton multiple onFiles={thenClose(receiveFiles)}>
          Choose a file…
        </FileButton>
        <button onClick={thenClose(() => open(EMPTY, undefined))}>Start empty</button>
      </div>
      <p className="aside">
        You can also drop a file on the page: Excel, CSV, OTSoft, Praat, or rules. Nothing leaves this browser.
      </p>
      <div className="pair">
        <section>
          <h3>Examples</h3>
          <ul className="choices">
            {EXAMPLES.map(({ problem, view }) => (
              <li key={problem.name}>
                <button onClick={thenClose(() => open(problem, undefined, view))}>{problem.name}</button>
              </li>
            ))}
          </ul>
        </section>
        <Saved close={close} />
      </div>
    </Dialog>
  );
}
