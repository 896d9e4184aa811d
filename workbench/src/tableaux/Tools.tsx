/** The buttons that add and delete rows and constraints. */

import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { strataOf } from "../problem/grammar";
import { currentProblem, editTable, useProblem } from "../problem/store";
import {
  namesOf,
  tableauAround,
  withBlankRows,
  withNewConstraint,
  withWinner,
  withoutConstraint,
  withoutRow,
} from "../problem/table";
import type { Cursor } from "./Grid";

export interface Editing {
  cursor?: Cursor;
  /** Moves the cursor to a cell, and perhaps opens it for typing. */
  goTo: (cursor: Cursor, enableEditor: boolean) => void;
  setRenaming: (name: string) => void;
}

/** The row of the cursor, or else the last row. */
function rowAt(cursor?: Cursor): number {
  const last = currentProblem().table.rows.length - 1;
  return cursor && cursor.row >= 0 ? Math.min(cursor.row, last) : last;
}

function addRows({ goTo }: Editing, before: number, count: number, place: number): void {
  flushSync(() => editTable((table) => withBlankRows(table, before, count)));
  goTo({ row: before, place }, true);
}

export const addCandidate = (editing: Editing): void => addRows(editing, rowAt(editing.cursor) + 1, 1, 1);

function addConstraint({ goTo, setRenaming }: Editing): void {
  flushSync(() => editTable(withNewConstraint));
  const { table, grammar } = currentProblem();
  const name = table.constraints.at(-1)!.name;
  flushSync(() =>
    goTo({ row: -1, place: table.labels.length + strataOf(grammar, namesOf(table)).flat().indexOf(name) }, false),
  );
  setRenaming(name);
}

export function Tools(editing: Editing): ReactNode {
  const [{ table, grammar }, { cursor }] = [useProblem(), editing];
  const [names, hasRow] = [namesOf(table), !!cursor && cursor.row in table.rows];
  const constraint = cursor && strataOf(grammar, names).flat()[cursor.place - table.labels.length];
  const varies = table.rows.some((row) => !/^[01]$/.test(row.split("\t", table.labels.length).at(-1)!));
  return (
    <>
      <button title="Ctrl+Enter" onClick={() => addCandidate(editing)}>
        + Candidate
      </button>
      <button onClick={() => addRows(editing, tableauAround(table, rowAt(cursor))[1], 2, 0)}>+ Tableau</button>
      <button onClick={() => addConstraint(editing)}>+ Constraint</button>
      {!varies && (
        <button disabled={!hasRow} onClick={() => editTable((own) => withWinner(own, cursor!.row))}>
          Mark as observed
        </button>
      )}
      <button disabled={!hasRow} onClick={() => editTable((own) => withoutRow(own, cursor!.row))}>
        Delete row
      </button>
      <button
        disabled={!constraint || names.length < 2}
        onClick={() => editTable((own) => withoutConstraint(own, names.indexOf(constraint!)))}
      >
        Delete constraint
      </button>
    </>
  );
}
