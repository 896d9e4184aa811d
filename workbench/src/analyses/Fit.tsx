import type { ReactNode } from "react";
import type { Options } from "../engine/protocol";
import { callOn, fileName } from "../problem/calls";
import { GRAMMAR_FIELDS, THEORIES } from "../problem/grammar";
import { useProblem } from "../problem/store";
import { Adopt, Analysis } from "./Analysis";
import { Choice } from "./controls";
import { useOptions } from "./options";

const CHOICES: [string, Options][] = [
  ["Whichever suits the data", {}],
  ...THEORIES.map(({ label, fit }): [string, Options] => [label, fit]),
];

export function Fit(): ReactNode {
  const [problem, [options, set]] = [useProblem(), useOptions("fit")];
  return (
    <Analysis
      view="fit"
      purpose="The grammar that best fits the observed frequencies, and how well it does."
      call={callOn(problem, "learn", { ...options, figures: "figures" }, { blocks: true, fields: GRAMMAR_FIELDS })}
      controls={<Choice label="Theory" choices={CHOICES} {...{ options, set }} />}
      downloads={() => [
        ["Save the values for Word", { "weights-out": "values.docx" }],
        ["Save the values as CSV", { "weights-out": "values.csv" }],
        ["Save the predictions as CSV", { "predictions-out": "predictions.csv" }],
        ["Save a snapshot", { output: fileName(problem, ".snapshot") }],
      ]}
    >
      {(reply) => <Adopt reply={reply} />}
    </Analysis>
  );
}
