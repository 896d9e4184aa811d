import type { ReactNode } from "react";
import type { Options, Reply } from "../engine/protocol";
import { callOn } from "../problem/calls";
import { GRAMMAR_FIELDS } from "../problem/grammar";
import { useProblem } from "../problem/store";
import { Adopt, Analysis } from "./Analysis";
import { Choice } from "./controls";
import { useOptions } from "./options";

const GOALS: [string, Options][] = [
  ["a ranking", {}],
  ["a ranking that keeps faithfulness low", { bias: "bcd" }],
  ["the ranking with the fewest errors", { "min-error": true }],
  ["weights, for Harmonic Grammar", { weights: true }],
];

export function Ranking(): ReactNode {
  const [problem, [options, set]] = [useProblem(), useOptions("ranking")];
  const call = callOn(problem, "rank", options, { blocks: true, fields: [...GRAMMAR_FIELDS, "consistent"] });
  const [hasDiagram, what] = [!options.weights && !options["min-error"], options.weights ? "weights" : "basis"];
  const downloads = ({ files, fields }: Reply): [string, Options][] =>
    files.length > 0 || fields.values
      ? [
          [`Save the ${what} for Word`, { output: `${what}.docx` }],
          [`Save the ${what} as LaTeX`, { output: `${what}.tex` }],
        ]
      : [];
  return (
    <Analysis
      view="ranking"
      purpose="A ranking under which every observed form wins, with the arguments for it. If there is none, the pairs that conflict."
      call={{ ...call, ifAny: hasDiagram ? { output: "hasse.svg" } : undefined }}
      controls={<Choice label="Find" choices={GOALS} {...{ options, set }} />}
      downloads={downloads}
    >
      {(reply) => (reply.fields.consistent !== false || !!options["min-error"]) && <Adopt reply={reply} />}
    </Analysis>
  );
}
