/** A problem as the files and options of a command. */

import type { Call, MemoryFile, Options } from "../engine/protocol";
import { type Work, useAnswer } from "../engine/useAnswer";
import type { Problem } from "./problem";
import { namesOf, textOf } from "./table";

/** A name for one of the problem's files, which is safe in a shell and on any disk. */
export function fileName(problem: Problem, ending: string): string {
  const words = problem.name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["problem"];
  return (
    words
      .slice(0, 6)
      .map((word) => word.slice(0, 20))
      .join("-") + ending
  );
}

export const rulesFile = (problem: Problem): MemoryFile => ({
  name: fileName(problem, ".toml"),
  content: problem.rules,
});

/** A call of `command` on the problem's tableaux. */
export function callOn(problem: Problem, command: string, options: Options, wants?: Call["wants"]): Call {
  const { table, companions } = problem;
  if (problem.usesRules) {
    const file = { name: fileName(problem, "-words.csv"), content: problem.words };
    return { command, options: { file, rules: rulesFile(problem), ...options }, companions, wants };
  }
  // The page knows each column's role, so the reader need not ask. But a test file would get the same roles.
  const roles = [...table.labels, ...table.constraints.map(() => "constraint")];
  const column = options.test ? undefined : roles.map((role, at) => `${at + 1}=${role}`);
  const file = { name: fileName(problem, ".tsv"), content: textOf(table) };
  return { command, options: { file, column, ...problem.reading, ...options }, wants };
}

export interface Constraints {
  /** Their names, in file order. While changed rules are read, or if they have a fault, these are the last good ones. */
  names: string[];
  /** Whether `names` are those of the problem as it now is. */
  areCurrent: boolean;
  work: Work;
}

export function useConstraints(problem: Problem): Constraints {
  const { usesRules, companions } = problem;
  const work = useAnswer("constraints", usesRules ? { rules: rulesFile(problem), companions } : undefined);
  const names = usesRules ? (work.answer?.constraints ?? []) : namesOf(problem.table);
  return { names, areCurrent: !usesRules || work.isCurrent, work };
}
