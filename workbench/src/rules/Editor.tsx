/** The editor of rules, which underlines a fault where it is. */

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import type { Fault } from "../engine/protocol";

const COLOURS = HighlightStyle.define([
  { tag: tags.comment, color: "var(--soft)" },
  { tag: tags.string, color: "var(--accent)" },
  { tag: [tags.atom, tags.number], color: "var(--good)" },
]);

/** The word at a fault's place, or else the character there. The engine counts columns in code points. */
function diagnostic({ state: { doc } }: EditorView, { line, column, cause }: Fault): Diagnostic {
  const { from: start, text } = doc.line(Math.min(line ?? 1, doc.lines));
  const before = Array.from(text)
    .slice(0, (column ?? 1) - 1)
    .join("").length;
  const length = /^[^\s"\]}),]+|^./.exec(text.slice(before))?.[0].length ?? 0;
  return { from: start + before, to: start + before + length, severity: "error", message: cause };
}

export function Editor({
  text,
  fault,
  onChange,
}: {
  text: string;
  fault?: Fault;
  onChange: (text: string) => void;
}): ReactNode {
  const [parent, editor] = [useRef<HTMLDivElement>(null), useRef<EditorView>(undefined)];
  const typed = useEffectEvent((now: string) => now !== text && onChange(now));
  const firstText = useEffectEvent(() => text);
  useEffect(() => {
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      StreamLanguage.define(toml),
      syntaxHighlighting(COLOURS),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Rules", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && typed(state.doc.toString())),
    ];
    const view = (editor.current = new EditorView({ parent: parent.current!, doc: firstText(), extensions }));
    return () => view.destroy();
  }, [parent, editor]);
  useEffect(() => {
    const view = editor.current!;
    if (view.state.doc.toString() !== text)
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    view.dispatch(setDiagnostics(view.state, fault?.line ? [diagnostic(view, fault)] : []));
  }, [editor, text, fault]);
  return <div ref={parent} className="editor" />;
}
