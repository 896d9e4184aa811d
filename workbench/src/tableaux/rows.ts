/** The rows of the grid: what the user typed, beside what the engine made of it. */

import type { Candidate, Marks } from "../engine/protocol";
import type { Table } from "../problem/problem";
import { firstLine } from "../problem/table";

export interface Row {
  index: number;
  /** Its cells as they were typed, between tabs. */
  text: string;
  /** Its candidate, unless the row is unfinished or has changed since the last evaluation. */
  candidate?: Candidate;
  tableau?: number;
  /** What is being typed into one of its cells. */
  draft?: string;
}

/** The rows of `table`. `marks` is the evaluation of the table `evaluated`, which may be an edit or two behind. */
export function typedRows(table: Table, evaluated?: Table, marks?: Marks | null): Row[] {
  const rows = table.rows.map((text, index): Row => ({ index, text }));
  if (!evaluated || !marks) return rows;
  const first = firstLine(evaluated);
  for (const [line, tableau, candidate] of marks.lines) {
    const row = rows[line - first];
    if (row?.text === evaluated.rows[line - first])
      Object.assign(row, { tableau, candidate: marks.tableaux[tableau].candidates[candidate] });
  }
  return rows;
}

/** A row for each candidate that the rules generated. */
export function generatedRows(marks?: Marks | null): Row[] {
  const rows = (marks?.tableaux ?? []).flatMap(({ input, candidates }, tableau) =>
    candidates.map((candidate, at) => ({
      tableau,
      candidate,
      text: [at === 0 ? input : "", candidate.output, candidate.frequency].join("\t"),
    })),
  );
  return rows.map((row, index) => ({ ...row, index }));
}

export const cellOf = (row: Row, column: number): string => row.text.split("\t", column + 1)[column] ?? "";
