/** The frame of the page: its header, the views, and what is pasted or dropped anywhere. */

import { Component, type ReactNode, useEffect, useState } from "react";
import { Save } from "./Save";
import { Compare } from "./analyses/Compare";
import { Fit } from "./analyses/Fit";
import { Learner } from "./analyses/Learner";
import { Phonotactics } from "./analyses/Phonotactics";
import { Ranking } from "./analyses/Ranking";
import { TOrder, Typology } from "./analyses/Typology";
import { Open } from "./opening/Open";
import { Question } from "./opening/Question";
import { pastedText } from "./opening/clipboard";
import { receiveFiles, receiveText } from "./opening/inbox";
import { Ipa } from "./parts/Ipa";
import { FaultMessage, FaultText } from "./parts/Message";
import { type Notice, type View, edit, redo, show, undo, useStore } from "./problem/store";
import { Rules } from "./rules/Rules";
import { Tableaux } from "./tableaux/Tableaux";

export const VIEWS: Record<View, [string, () => ReactNode]> = {
  tableaux: ["Tableaux", Tableaux],
  ranking: ["Ranking", Ranking],
  fit: ["Fit", Fit],
  learner: ["Learner", Learner],
  compare: ["Compare", Compare],
  typology: ["Typology", Typology],
  "t-order": ["T-order", TOrder],
  phonotactics: ["Phonotactics", Phonotactics],
  rules: ["Rules", Rules],
};

/** On a phone, the row of views scrolls sideways. */
const reveal = (button: HTMLElement | null): void =>
  void button?.scrollIntoView({ block: "nearest", inline: "nearest" });

/** Whether an event belongs to a field or a dialog, which handles its own keys and pastes. */
const isTaken = ({ target, defaultPrevented }: Event): boolean =>
  defaultPrevented ||
  (target instanceof Element &&
    !!target.closest("input:not([type=range], [type=checkbox]), textarea, [contenteditable], dialog"));

function listen(signal: AbortSignal): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    const key = event.key.toLowerCase();
    if (isTaken(event) || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo)();
  };
  const onPaste = (event: ClipboardEvent): void => {
    const text = pastedText(event.clipboardData!);
    if (isTaken(event)) return;
    if (text) receiveText(text);
    else receiveFiles(event.clipboardData!.files);
  };
  const onDrag = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") receiveFiles(event.dataTransfer.files);
  };
  addEventListener("keydown", onKeyDown, { signal });
  addEventListener("paste", onPaste, { signal });
  addEventListener("dragover", onDrag, { signal, capture: true });
  addEventListener("drop", onDrag, { signal, capture: true });
}

/** Keeps a failure in one view from blanking the page, so that the user can still undo, save or open something else. */
class Contained extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });

  render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const fault = { cause: `this view failed (${this.state.error.message})`, mend: "your data are unchanged" };
    return (
      <FaultMessage fault={fault}>
        <button onClick={() => this.setState({ error: undefined })}>Try again</button>
      </FaultMessage>
    );
  }
}

function Notices({ notices }: { notices: Notice[] }): ReactNode {
  const dismiss = (): void => useStore.setState({ notices: [] });
  return (
    <div role="status" className="notices">
      {notices.map((notice) => (
        <p key={notice.cause} className={notice.isFault ? "bad" : undefined}>
          <FaultText fault={notice} />
        </p>
      ))}
      {notices.length > 0 && (
        <button className="close" aria-label="Dismiss" onClick={dismiss}>
          ×
        </button>
      )}
    </div>
  );
}

export function App(): ReactNode {
  const { problem, opened, view, past, future, notices } = useStore();
  const [dialog, setDialog] = useState<"open" | "save">();
  const [showsIpa, setShowsIpa] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    listen(listening.signal);
    return () => listening.abort();
  }, []);
  const [[title, Shown], close] = [VIEWS[view], () => setDialog(undefined)];
  return (
    <>
      <title>{`${problem.name} · rankle`}</title>
      <header>
        <h1>
          <span aria-hidden>☞</span> rankle
        </h1>
        <input
          aria-label="Name of the problem"
          value={problem.name}
          onChange={({ target }) => edit({ name: target.value }, "name")}
        />
        <div className="row">
          <button onClick={() => setDialog("open")}>Open…</button>
          <button onClick={() => setDialog("save")}>Save…</button>
          <button disabled={past.length === 0} title="Ctrl+Z" onClick={undo}>
            Undo
          </button>
          <button disabled={future.length === 0} title="Ctrl+Shift+Z" onClick={redo}>
            Redo
          </button>
          <button
            aria-pressed={showsIpa}
            title="Show the IPA’s symbols, and type them with a backslash"
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => setShowsIpa(!showsIpa)}
          >
            IPA
          </button>
        </div>
      </header>
      <nav aria-label="Views">
        {Object.entries(VIEWS).map(([own, [label]]) => (
          <button
            key={own}
            aria-current={own === view ? "page" : undefined}
            ref={own === view ? reveal : undefined}
            onClick={() => show(own as View)}
          >
            {label}
          </button>
        ))}
      </nav>
      <main>
        <h2 className="unseen">{title}</h2>
        <Notices notices={notices} />
        {problem.about &&
          (view === "tableaux" ||
            (view === "rules" && problem.usesRules) ||
            (view === "phonotactics" && problem.wordList)) && <p className="about">{problem.about}</p>}
        <Contained key={`${opened} ${view}`}>
          <Shown />
        </Contained>
        <Question />
      </main>
      {showsIpa && <Ipa />}
      {dialog === "open" && <Open close={close} />}
      {dialog === "save" && <Save close={close} />}
    </>
  );
}
