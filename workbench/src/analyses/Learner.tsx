/** An online learner going through the data, one example at a time. */

import { type ReactNode, useEffect, useState } from "react";
import type { Fields, Options } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import { Drawn } from "../parts/Drawn";
import { Status } from "../parts/Status";
import { callOn } from "../problem/calls";
import { useProblem } from "../problem/store";
import { Analysis } from "./Analysis";
import { Choice } from "./controls";
import { useOptions } from "./options";

/** How many examples can be stepped through. */
const TRACED = 500;
const PLAY_MS = 1200;
const CANDIDATES = 8;

const LEARNERS: [string, Options][] = [
  ["Constraint Demotion", {}],
  ["Error-driven Constraint Demotion", { learner: "edcd" }],
  ["Multirecursive Constraint Demotion", { learner: "mrcd" }],
  ["Minimal Gradual Learning Algorithm", { learner: "minimal-gla" }],
  ["Gradual Learning Algorithm", { learner: "gla", data: TRACED }],
  ["Perceptron, for Harmonic Grammar", { learner: "perceptron", average: "0" }],
  ["Stochastic gradient ascent, for MaxEnt", { learner: "sga", data: TRACED }],
];

/** The tableau of `input` under some `values`. */
function Tableau({
  title,
  input,
  values,
  theory,
  noise,
}: { title: string; input: string } & Partial<Fields>): ReactNode {
  const problem = useProblem();
  const best = problem.usesRules || problem.table.rows.length > 500 ? CANDIDATES : undefined;
  const work = useAnswer(
    "run",
    callOn(problem, "eval", { values: values!, theory, noise, input, best, output: "step.html" }),
  );
  return (
    <div>
      <h3>{title}</h3>
      <Status work={work} />
      {work.answer && <Drawn file={work.answer.files[0]} label={title} />}
    </div>
  );
}

function Steps({ trace: { start, steps }, constraints, theory, noise }: Fields): ReactNode {
  const [at, setAt] = useState(0);
  const [isPlaying, setPlaying] = useState(false);
  const [step, before, isLast] = [steps[at], steps[at - 1]?.values ?? start, at === steps.length - 1];
  useEffect(() => {
    const timer = isPlaying && !isLast ? setTimeout(() => setAt(at + 1), PLAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isPlaying, isLast, at]);

  const nextMistake = steps.findIndex((own, index) => index > at && own.is_mistake);
  const short = (value: number): number => Number(value.toFixed(3));
  const moves = constraints.flatMap((name, index) => {
    const [old, now] = [before[index], step.values[index]];
    return old === now
      ? []
      : [
          <li key={name} className={now > old ? "good" : "bad"}>
            {now > old ? "↑" : "↓"} <bdi className="name">{name}</bdi> {short(old)} → {short(now)}
          </li>,
        ];
  });
  return (
    <>
      <div className="row">
        <button disabled={at === 0} onClick={() => setAt(at - 1)}>
          Back
        </button>
        <button className="primary" disabled={isLast} onClick={() => setAt(at + 1)}>
          Next example
        </button>
        <button disabled={nextMistake < 0} onClick={() => setAt(nextMistake)}>
          Next mistake
        </button>
        <button disabled={isLast} onClick={() => setPlaying(!isPlaying)}>
          {isPlaying && !isLast ? "Pause" : "Play"}
        </button>
        <input
          type="range"
          aria-label="Example"
          min={1}
          max={steps.length}
          value={at + 1}
          onChange={({ target }) => setAt(target.valueAsNumber - 1)}
        />
      </div>
      <div role="status" className="step">
        <p>
          <b>
            Example {at + 1} of {steps.length}.
          </b>{" "}
          The learner hears <bdi className="name">{step.heard}</bdi> for <bdi className="name">{step.input}</bdi>.{" "}
          {step.is_mistake
            ? `Its own grammar${noise > 0 || theory === "maxent" ? ", this time," : ""} did not pick that form alone, so it has made a mistake.`
            : "It would have said the same."}
        </p>
        {moves.length > 0 ? <ul className="moves">{moves}</ul> : <p className="aside">Nothing changes.</p>}
      </div>
      <div className="steps">
        <Tableau title="Before" input={step.input} values={before} {...{ theory, noise }} />
        {moves.length > 0 && <Tableau title="After" input={step.input} values={step.values} {...{ theory, noise }} />}
      </div>
    </>
  );
}

export function Learner(): ReactNode {
  const [problem, [options, set]] = [useProblem(), useOptions("learner")];
  const fields: (keyof Fields)[] = ["trace", "constraints", "theory", "noise"];
  const call = callOn(problem, "learn", { learner: "cd", trace: TRACED, ...options, figures: "figures" }, { fields });
  return (
    <Analysis
      view="learner"
      purpose="Watch a learner hear the data one form at a time, and change its grammar after each mistake."
      call={call}
      controls={<Choice label="Learner" choices={LEARNERS} {...{ options, set }} />}
      figures={["learning.svg", "mistakes.svg"]}
    >
      {({ fields: found }) => found.trace && <Steps key={JSON.stringify(found.trace)} {...(found as Fields)} />}
    </Analysis>
  );
}
