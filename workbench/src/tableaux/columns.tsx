/** The columns of the grid: labels, then the constraints from the strongest down, then harmony and probability. */

import type { ReactNode } from "react";
import type { Column } from "react-data-grid";
import { isStrict, strataOf, valuesOf } from "../problem/grammar";
import type { Grammar, Table } from "../problem/problem";
import { namesOf } from "../problem/table";
import { CellEditor, NameEditor } from "./cells";
import { beginDrag } from "./dragging";
import { type Row, cellOf } from "./rows";

/** The room around a cell's text, in pixels. */
const PADDING = 20;
const SIGNS = { "☞": "wins", "☹": "should win, but loses", "?": "may win" };
const ROLES: Record<string, string> = { f: "fatal", s: "shaded" };

export interface Layout {
  table: Table;
  grammar: Grammar;
  /** The constraints in the order of the engine's cells. */
  evaluated: string[];
  isEditable: boolean;
  /** The width that the grid may take, in pixels. */
  room: number;
  /** The constraint whose name is being typed. */
  renaming?: string;
  setRenaming: (name?: string) => void;
  /** The row and column of the table that a fault points at. */
  faulty?: [number, number];
}

const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d")!, { font: "16px Forms, serif" });

/** The width for the longest of `texts`. Only the few with the most letters are measured. */
function widthOf(texts: string[], least: number, most: number): number {
  const longest = texts.toSorted((one, other) => other.length - one.length).slice(0, 10);
  return Math.ceil(Math.min(most, Math.max(least, ...longest.map((text) => PADDING + ruler.measureText(text).width))));
}

const figure = (value: number, decimals: number): string =>
  value
    .toFixed(decimals)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");

/** What the columns that show a column of the table have in common. Their key is its index. */
function typedColumn(
  { isEditable, faulty }: Layout,
  index: number,
  classOf: (row: Row) => string,
): Omit<Column<Row>, "name"> {
  return {
    key: String(index),
    cellClass: (row) => classOf(row) + (faulty?.[0] === row.index && faulty[1] === index ? " faulty" : ""),
    renderEditCell: isEditable ? (props) => <CellEditor {...props} /> : undefined,
    editorOptions: { closeOnExternalRowChange: false, commitOnOutsideClick: false },
  };
}

function labelColumns(layout: Layout): Column<Row>[] {
  const { table, room } = layout;
  const sample = table.rows.slice(0, 2000).map((row) => row.split("\t", table.labels.length));
  const output = ({ candidate, ...row }: Row): ReactNode => (
    <>
      <span
        className="sign"
        role="img"
        aria-hidden={!candidate?.sign}
        aria-label={candidate?.sign ? SIGNS[candidate.sign] : undefined}
      >
        {candidate?.sign}
      </span>
      <bdi>{cellOf(row, 1)}</bdi>
    </>
  );
  return table.labels.map((label, index) => {
    const name =
      { output: room > 600 ? "candidate" : "cand.", frequency: room > 600 ? "observed" : "obs." }[label as string] ??
      label;
    const classOf = (row: Row): string =>
      label !== "frequency" ? "form" : cellOf(row, index) === "0" ? "number zero" : "number";
    return {
      ...typedColumn(layout, index, classOf),
      name,
      width:
        widthOf([name, ...sample.map((cells) => cells[index] ?? "")], 40, Math.max(80, room / 4)) +
        (label === "output" ? 24 : 0),
      minWidth: 40,
      resizable: true,
      frozen: index < 2 && room > 600,
      renderCell: ({ row }) => (label === "output" ? output(row) : <bdi>{cellOf(row, index)}</bdi>),
    };
  });
}

function constraintColumns(layout: Layout, isUpright: boolean): Column<Row>[] {
  const { table, grammar, evaluated, isEditable, renaming, setRenaming } = layout;
  const names = namesOf(table);
  const [strata, values] = [strataOf(grammar, names), valuesOf(grammar, names)];
  const column = (name: string, depth: number, isTied: boolean, isFirst: boolean): Column<Row> => {
    const [at, place] = [names.indexOf(name), evaluated.indexOf(name)];
    const [index, short] = [table.labels.length + at, table.constraints[at].abbreviation ?? name];
    const line = isFirst ? "first" : isTied && grammar.theory === "ot" ? "tied" : "apart";
    const heading = (
      <div
        className={isUpright ? "heading upright" : "heading"}
        title={isEditable ? `${name} (double-click to rename)` : name}
        data-stratum={depth}
        onPointerDown={(event) => isStrict(grammar) && beginDrag(event, name, strata)}
        onDoubleClick={() => isEditable && setRenaming(name)}
      >
        <bdi>{short}</bdi>
        {!isStrict(grammar) && <small>{figure(values[at], grammar.theory === "ot" ? 1 : 2)}</small>}
      </div>
    );
    return {
      ...typedColumn(layout, index, ({ candidate }) => `mark ${line} ${ROLES[candidate?.roles[place] ?? ""] ?? ""}`),
      name,
      headerCellClass: `mark ${line}`,
      minWidth: 40,
      width: name === renaming ? 170 : isUpright ? (isStrict(grammar) ? 40 : 44) : widthOf([short], 60, 220),
      renderHeaderCell: () => (name === renaming ? <NameEditor name={name} onClose={() => setRenaming()} /> : heading),
      renderCell: ({ row }) =>
        row.candidate && place >= 0 ? row.candidate.cells.split("\t", place + 1)[place] : cellOf(row, index),
    };
  };
  return strata.flatMap((stratum, depth) => stratum.map((name, at) => column(name, depth, at > 0, depth + at === 0)));
}

function resultColumns({ grammar, room }: Layout): Column<Row>[] {
  const result = { frozen: room > 600 && "end", headerCellClass: "first", cellClass: "number first" } as const;
  const harmony: Column<Row> = {
    ...result,
    key: "harmony",
    name: "harmony",
    width: 84,
    renderCell: ({ row: { candidate } }) => candidate?.harmony != null && figure(candidate.harmony, 2),
  };
  const probability: Column<Row> = {
    ...result,
    key: "probability",
    name: "probability",
    width: 96,
    renderCell: ({ row: { candidate } }) =>
      candidate && (
        <div className="share" style={{ backgroundSize: `${100 * candidate.probability}%` }}>
          {figure(candidate.probability, 3)}
        </div>
      ),
  };
  return [
    ...(grammar.theory === "ot" ? [] : [harmony]),
    ...(grammar.noise > 0 || grammar.theory.endsWith("maxent") ? [probability] : []),
  ];
}

const totalWidth = (columns: Column<Row>[]): number => columns.reduce((sum, { width }) => sum + Number(width), 0);

/** The columns, and the height of their header. The constraints' names stand upright if that is needed for them to fit. */
export function columnsOf(layout: Layout): { columns: Column<Row>[]; headerHeight: number } {
  const [labels, results] = [labelColumns(layout), resultColumns(layout)];
  const level = [...labels, ...constraintColumns(layout, false), ...results];
  const forValues = isStrict(layout.grammar) ? 0 : 18;
  if (totalWidth(level) <= layout.room) return { columns: level, headerHeight: 36 + forValues };
  const names = layout.table.constraints.map(({ name, abbreviation }) => abbreviation ?? name);
  return {
    columns: [...labels, ...constraintColumns(layout, true), ...results],
    headerHeight: widthOf(names, 36, 150) + forValues,
  };
}
