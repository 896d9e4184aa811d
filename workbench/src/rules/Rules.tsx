/** The rules that generate candidates, beside the tableau or the derivation of any word. */

import { type ReactNode, useState } from "react";
import { useAnswer } from "../engine/useAnswer";
import type { Watch } from "../engine/workers";
import { tableOf } from "../opening/reading";
import { Action } from "../parts/Action";
import { Command } from "../parts/Command";
import { Drawn } from "../parts/Drawn";
import { Notes } from "../parts/Message";
import { Status } from "../parts/Status";
import { TextField } from "../parts/TextField";
import { callOn, rulesFile, useConstraints } from "../problem/calls";
import { optionsOf } from "../problem/grammar";
import { EMPTY } from "../problem/problem";
import { edit, newId, open, tell, useProblem } from "../problem/store";
import { GrammarBar } from "../tableaux/GrammarBar";
import { Derivations } from "../tableaux/Summary";
import { Editor } from "./Editor";
import { Notation } from "./Notation";

const COUNTS = [8, 26, 100, 500];

export function Rules(): ReactNode {
  const stored = useProblem();
  const [word, setWord] = useState("");
  const [best, setBest] = useState(COUNTS[0]);
  const problem = { ...stored, usesRules: true };
  const { names, areCurrent, work: compiling } = useConstraints(problem);
  const tried = word.trim()
    ? { ...problem, words: `word\n"${word.trim().replaceAll('"', '""')}"\n` }
    : { ...problem, words: problem.words.split("\n", 6).join("\n") };
  const call = callOn(
    tried,
    "eval",
    { ...optionsOf(problem.grammar, names), best, output: "tableaux.html" },
    { fields: ["derivations"] },
  );
  const evaluating = useAnswer("run", areCurrent ? call : undefined);
  const work = areCurrent ? evaluating : compiling;
  const fault = work.fault?.file === rulesFile(problem).name ? work.fault : undefined;

  const copyAsTable = async (watch: Watch): Promise<void> => {
    const [table, lost] = await tableOf(callOn(problem, "", {}).options, problem.companions, watch);
    open({ ...problem, ...table, name: `${problem.name}, as a table`, about: EMPTY.about }, newId());
    lost.forEach((cause) => tell({ cause }));
  };
  return (
    <div className="rules">
      <section aria-label="Rules and words">
        <Editor text={problem.rules} fault={fault} onChange={(rules) => edit({ rules }, "rules")} />
        {fault && <Status work={work} place={fault.line ? `Line ${fault.line}` : undefined} />}
        <Notation />
        <TextField
          label="Words, under the headings word, heard and perhaps count"
          value={problem.words}
          onChange={(words) => edit({ words }, "words")}
        />
        <div className="row">
          <label>
            <input
              type="checkbox"
              checked={stored.usesRules}
              onChange={({ target }) => edit({ usesRules: target.checked })}
            />{" "}
            Use these rules and words in the other views
          </label>
          <Action act={copyAsTable}>Open their tableaux as a table to edit</Action>
        </div>
      </section>
      <section aria-label="Candidates" className="result" aria-busy={work.isBusy}>
        <GrammarBar grammar={problem.grammar} names={names} />
        <div className="row">
          <label>
            Try a word{" "}
            <input
              className="name"
              placeholder="or see the first of the list"
              autoCapitalize="off"
              spellCheck={false}
              value={word}
              onChange={({ target }) => setWord(target.value)}
            />
          </label>
          <select
            aria-label="How many candidates"
            value={best}
            onChange={({ target }) => setBest(Number(target.value))}
          >
            {COUNTS.map((count) => (
              <option key={count} value={count}>
                Best {count}
              </option>
            ))}
          </select>
        </div>
        {!fault && <Status work={work} place={work.fault?.line && !word ? `Words, line ${work.fault.line}` : ""} />}
        {evaluating.answer && (
          <div className={work.fault ? "outdated" : undefined}>
            <Derivations {...evaluating.answer.fields} />
            <Drawn file={evaluating.answer.files[0]} label="Tableaux" />
            <Notes notes={evaluating.answer.notes} />
          </div>
        )}
        <Command call={call} />
      </section>
    </div>
  );
}
