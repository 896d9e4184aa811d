import type { ReactNode } from "react";
import type { Call } from "../engine/protocol";
import { WORD_LIST } from "../opening/examples";
import { receiveFiles } from "../opening/inbox";
import { FileButton } from "../parts/FileButton";
import { TextField } from "../parts/TextField";
import { fileName } from "../problem/calls";
import { edit, useProblem } from "../problem/store";
import { Analysis } from "./Analysis";
import { useOptions } from "./options";

export function Phonotactics(): ReactNode {
  const [problem, [options]] = [useProblem(), useOptions("phonotactics")];
  const { wordList, testForms } = problem;
  const words = { name: fileName(problem, "-words.txt"), content: wordList };
  const test = testForms.trim() ? { name: fileName(problem, "-test.txt"), content: testForms } : undefined;
  const call: Call = { command: "phonotactics", options: { words, test, ...options }, wants: { blocks: true } };
  const controls = (
    <>
      <div className="pair">
        <TextField
          label="Words, one on each line, with spaces between their segments"
          placeholder={"p a t a\nk i m u"}
          value={wordList}
          onChange={(text) => edit({ wordList: text }, "words")}
        />
        <TextField
          label="Forms to score, perhaps with a tab and a rating"
          value={testForms}
          onChange={(text) => edit({ testForms: text }, "forms")}
        />
      </div>
      <FileButton onFiles={receiveFiles}>Choose a word list…</FileButton>
      {!wordList && <button onClick={() => edit({ wordList: WORD_LIST })}>Try it on simulated words</button>}
    </>
  );
  return (
    <Analysis
      view="phonotactics"
      purpose="Learn weighted constraints from a list of words alone, as Hayes and Wilson (2008) do, and score new forms."
      call={wordList.trim() ? call : undefined}
      controls={controls}
      downloads={() => [
        ["Save the constraints as rules", { "rules-out": "phonotactics.toml" }],
        ["Save the weights", { "grammar-out": "phonotactics.tsv" }],
        ["Save as a page", { output: "phonotactics.html" }],
      ]}
    />
  );
}
