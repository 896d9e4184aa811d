/** The two views of `rankle typology`: its languages, and its T-order. */

import type { ReactNode } from "react";
import { callOn } from "../problem/calls";
import { useProblem } from "../problem/store";
import { Analysis } from "./Analysis";
import { Flag } from "./controls";
import { useOptions } from "./options";

export function Typology(): ReactNode {
  const [problem, [options, set]] = [useProblem(), useOptions("typology")];
  return (
    <Analysis
      view="typology"
      purpose="The factorial typology: every language that some ranking of these constraints gives."
      call={callOn(problem, "typology", options, { blocks: true })}
      own={["entailments"]}
      controls={
        <Flag name="weights" {...{ options, set }}>
          Also the languages that only weights give
        </Flag>
      }
      downloads={() => [
        ["Save for Word", { output: "languages.docx" }],
        ["Save as LaTeX", { output: "languages.tex" }],
        ["Save as CSV", { output: "languages.csv" }],
      ]}
    />
  );
}

export function TOrder(): ReactNode {
  const [problem, [options]] = [useProblem(), useOptions("t-order")];
  return (
    <Analysis
      view="t-order"
      purpose="Which mappings entail others in every language of the typology, and whether the frequencies agree."
      call={{
        ...callOn(problem, "typology", { entailments: true, ...options }, { blocks: true }),
        ifAny: { output: "t-order.svg" },
      }}
      own={["entailments"]}
      downloads={() => [
        ["Save as CSV", { output: "t-order.csv" }],
        ["Save for Graphviz", { output: "t-order.dot" }],
      ]}
    />
  );
}
