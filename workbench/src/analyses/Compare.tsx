import type { ReactNode } from "react";
import { callOn, fileName, useConstraints } from "../problem/calls";
import { useProblem } from "../problem/store";
import { Analysis } from "./Analysis";
import { Flag } from "./controls";
import { useOptions } from "./options";

/** At first, a model is fitted without each of this many constraints. */
const MOST_AT_FIRST = 12;

export function Compare(): ReactNode {
  const [problem, [options, set]] = [useProblem(), useOptions("compare")];
  const { names, work } = useConstraints(problem);
  const { together, without: ticked, ...rest } = options;
  const chosen = Array.isArray(ticked)
    ? names.filter((name) => (ticked as string[]).includes(name))
    : names.slice(0, MOST_AT_FIRST);
  const without = together && chosen.length > 0 ? [chosen.join(",")] : chosen;
  const tick = (name: string, isTicked: boolean): void =>
    set({ without: isTicked ? [...chosen, name] : chosen.filter((other) => other !== name) });
  const controls = (
    <>
      <fieldset className="row">
        <legend>Leave out</legend>
        {names.map((name) => (
          <label key={name} className="name">
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={({ target }) => tick(name, target.checked)}
            />{" "}
            {name}
          </label>
        ))}
      </fieldset>
      <button onClick={() => set({ without: [] })}>Untick all</button>
      <Flag name="together" {...{ options, set }}>
        Leave them out together, in one model
      </Flag>
    </>
  );
  return (
    <Analysis
      view="compare"
      purpose="Does each constraint earn its place? This fits MaxEnt with and without it, and tests the difference."
      call={
        chosen.length > 0 || work.fault ? callOn(problem, "compare", { without, ...rest }, { blocks: true }) : undefined
      }
      own={["without"]}
      reword={(text) => text.replace(fileName(problem, problem.usesRules ? ".toml" : ".tsv"), "With all")}
      controls={controls}
    />
  );
}
