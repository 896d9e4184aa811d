/** The main view: tableaux that are evaluated again after every change. */

import { type ReactNode, useCallback, useMemo, useRef, useState } from "react";
import type { DataGridHandle } from "react-data-grid";
import type { Call, Fields, Options } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import { Command } from "../parts/Command";
import { Notes, type Offer, Offers } from "../parts/Message";
import { Status } from "../parts/Status";
import { callOn, useConstraints } from "../problem/calls";
import { isStrict, optionsOf } from "../problem/grammar";
import type { Table } from "../problem/problem";
import { currentProblem, edit, show, useProblem } from "../problem/store";
import { firstLine, textOf } from "../problem/table";
import { Export } from "./Export";
import { GrammarBar } from "./GrammarBar";
import { type Cursor, Grid } from "./Grid";
import { Search } from "./Search";
import { Derivations, Reason, SUMMARY_FIELDS, Verdict } from "./Summary";
import { type Editing, Tools, addCandidate } from "./Tools";
import { generatedRows, typedRows } from "./rows";

/** How many of a word's generated candidates are shown. */
const GENERATED = 8;
const NONE: string[] = [];

/** The one question that a typed table can raise is what its negative marks mean. */
const offer: Offer = (name, value) =>
  name === "negative-marks" && value
    ? () => edit({ reading: { ...currentProblem().reading, [name]: value } })
    : undefined;

/** The table that an answered call was made from. It is `table` itself, except while an edit is being evaluated. */
function useEvaluatedTable(table: Table, asked?: Options): Table | undefined {
  const [kept, keep] = useState<Table>();
  if (kept === table || (asked?.file as { content?: unknown })?.content !== textOf(table)) return kept;
  keep(table);
  return table;
}

export function Tableaux(): ReactNode {
  const problem = useProblem();
  const { usesRules, grammar } = problem;
  const { names, areCurrent, work: compiling } = useConstraints(problem);
  const options = { ...optionsOf(grammar, names), best: usesRules ? GENERATED : undefined };
  const evaluation: Call | undefined = areCurrent
    ? callOn(problem, "eval", options, { marks: true, fields: SUMMARY_FIELDS })
    : undefined;
  const work = useAnswer("run", evaluation);
  const { answer, fault } = work;
  const marks = answer?.marks;

  const evaluated = useEvaluatedTable(problem.table, work.asked?.options);
  const isAligned = !!evaluated && (work.asked?.options.file as { content?: unknown })?.content === textOf(evaluated);
  const rows = useMemo(
    () => (usesRules ? generatedRows(marks) : typedRows(problem.table, isAligned ? evaluated : undefined, marks)),
    [usesRules, problem.table, isAligned, evaluated, marks],
  );
  const table = useMemo((): Table => {
    if (!usesRules) return problem.table;
    const hasData = rows.some(({ candidate }) => candidate?.frequency);
    return {
      labels: hasData ? ["input", "output", "frequency"] : ["input", "output"],
      constraints: names.map((name) => ({ name })),
      rows: rows.map(({ text }) => text),
    };
  }, [usesRules, problem.table, names, rows]);
  const faulty = useMemo(
    (): [number, number] | undefined =>
      fault?.line && !usesRules ? [fault.line - firstLine(table), (fault.column ?? 2) - 1] : undefined,
    [fault, usesRules, table],
  );

  const grid = useRef<DataGridHandle>(null);
  const [cursor, setCursor] = useState<Cursor>();
  const [renaming, setRenaming] = useState<string>();
  const [isSearching, setSearching] = useState(false);
  const [conflict, setConflict] = useState<Fields["conflict"]>();
  const [isExporting, setExporting] = useState(false);
  const endSearch = useCallback(() => setSearching(false), []);
  const goTo: Editing["goTo"] = ({ row, place }, enableEditor) =>
    grid.current?.setActivePosition({ rowIdx: row, idx: place }, { enableEditor, shouldFocus: true });
  const editing: Editing = { cursor, goTo, setRenaming };
  const row = cursor && rows[cursor.row];
  const inputs = answer?.fields.derivations ?? marks?.tableaux ?? [];

  return (
    <Offers value={offer}>
      <div className={isStrict(grammar) ? "desk" : "desk beside"}>
        <GrammarBar grammar={grammar} names={names}>
          <button className="primary" onClick={() => setSearching(true)}>
            {isStrict(grammar) ? "Find a ranking" : "Fit to the data"}
          </button>
          <span role="status">{answer && !fault && <Verdict reply={answer} grammar={grammar} />}</span>
        </GrammarBar>
        <div className="sheet">
          {isSearching && <Search onEnd={endSearch} onConflict={setConflict} />}
          <div className="row tools">
            {usesRules ? (
              <span className="aside">
                The best {GENERATED} candidates of each word, from{" "}
                <button className="link" onClick={() => show("rules")}>
                  the rules
                </button>
              </span>
            ) : (
              <Tools {...editing} />
            )}
            <button className="primary last" disabled={!answer || !!fault} onClick={() => setExporting(true)}>
              Copy for a paper…
            </button>
          </div>
          <Derivations {...answer?.fields} />
          <Grid
            ref={grid}
            {...{ rows, table, grammar, cursor, setCursor, renaming, setRenaming, faulty, conflict }}
            evaluated={marks?.constraints ?? NONE}
            isEditable={!usesRules}
            addCandidate={() => addCandidate(editing)}
          />
          <div className="below" aria-busy={work.isBusy}>
            <Status
              work={areCurrent ? work : compiling}
              place={faulty && (faulty[0] < 0 ? "Header" : `Row ${faulty[0] + 1}`)}
            />
            {!fault && <Reason row={row} marks={marks} evaluation={work.asked} />}
          </div>
          {!fault && <Notes notes={answer?.notes ?? []} />}
          <Command call={evaluation} />
        </div>
      </div>
      {isExporting && evaluation && (
        <Export
          evaluation={evaluation}
          inputs={[...new Set(inputs.map(({ input }) => input))]}
          current={answer?.fields.derivations ? undefined : marks?.tableaux[row?.tableau ?? 0]?.input}
          close={() => setExporting(false)}
        />
      )}
    </Offers>
  );
}
