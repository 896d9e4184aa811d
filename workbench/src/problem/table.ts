/** Editing a table of tableaux, and writing it as the file that the engine reads. No edit changes its argument. */

import { LABELS, type Table } from "./problem";

export const namesOf = (table: Table): string[] => table.constraints.map(({ name }) => name);
const widthOf = (table: Table): number => table.labels.length + table.constraints.length;
const frequencyColumn = (table: Table): number => table.labels.length - 1;

/** `text` as one cell. */
export const tidy = (text: string): string => text.replaceAll(/[\t\r\n]+/g, " ").trim();

function cellsOf(table: Table, row = ""): string[] {
  const cells = row.split("\t");
  return Array.from({ length: widthOf(table) }, (_, column) => cells[column] ?? "");
}

/** A row always has a frequency, so that the reader never takes a lone cell for a note. */
function rowOf(table: Table, cells: string[]): string {
  return cells.with(frequencyColumn(table), cells[frequencyColumn(table)] || "0").join("\t");
}

/** The table in `rows`, which are in the layout that `rankle convert` writes. */
export function fromNative([header, ...rows]: string[]): Table {
  const headings = header.split("\t");
  const labels = LABELS.filter((label) => headings.slice(0, headings.indexOf("frequency") + 1).includes(label));
  const abbreviations = rows[0]?.startsWith("\t\t") ? rows.shift()!.split("\t").slice(labels.length) : [];
  const constraint = (name: string, at: number) =>
    abbreviations[at] && abbreviations[at] !== name ? { name, abbreviation: abbreviations[at] } : { name };
  return { labels, constraints: headings.slice(labels.length).map(constraint), rows };
}

/** Puts quotes around a cell that has some, and an apostrophe before text that a spreadsheet would run as a formula. */
function escaped(cell: string): string {
  const text = /^'*[=+@-]/.test(cell) && Number.isNaN(Number(cell)) ? `'${cell}` : cell;
  return text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
}

function headerOf({ labels, constraints }: Table): string[] {
  const names = [...labels, ...constraints.map(({ name }) => name)];
  const abbreviations = [...labels.map(() => ""), ...constraints.map((own) => own.abbreviation ?? own.name)];
  return [names, ...(constraints.some((own) => own.abbreviation) ? [abbreviations] : [])].map((row) => row.join("\t"));
}

/** The line of the file on which the table's first row stands. */
export const firstLine = (table: Table): number => headerOf(table).length + 1;

const texts = new WeakMap<Table, string>();

/** The table as a file of tab-separated values. */
export function textOf(table: Table): string {
  const line = (row: string): string => (/["=+@-]/.test(row) ? row.split("\t").map(escaped).join("\t") : row);
  if (!texts.has(table)) texts.set(table, `${[...headerOf(table), ...table.rows].map(line).join("\n")}\n`);
  return texts.get(table)!;
}

export interface Change {
  row: number;
  column: number;
  text: string;
}

/** Sets some cells, and adds rows at the end if they need them. */
export function withCells(table: Table, changes: Change[]): Table {
  const rows = [...table.rows];
  for (const { row, column, text } of changes)
    rows[row] = rowOf(table, cellsOf(table, rows[row]).with(column, tidy(text)));
  return { ...table, rows };
}

const inputOf = (row: string): string => row.split("\t", 1)[0];

/** The first row of the tableau that `row` is in, and the row after its last. */
export function tableauAround({ rows }: Table, row: number): [number, number] {
  const start = rows.findLastIndex((own, at) => at <= row && inputOf(own));
  const end = rows.findIndex((own, at) => at > row && inputOf(own));
  return [Math.max(start, 0), end < 0 ? rows.length : end];
}

/** Gives `row` a frequency of 1, and its rivals 0. */
export function withWinner(table: Table, row: number): Table {
  const [start, end] = tableauAround(table, row);
  const change = (_: unknown, at: number): Change => ({
    row: start + at,
    column: frequencyColumn(table),
    text: start + at === row ? "1" : "0",
  });
  return withCells(table, Array.from({ length: end - start }, change));
}

export function withBlankRows(table: Table, before: number, count: number): Table {
  const blanks = Array.from({ length: count }, () => rowOf(table, cellsOf(table)));
  return { ...table, rows: table.rows.toSpliced(before, 0, ...blanks) };
}

/** Deletes a row. If it holds its tableau's input, the next row takes that over. */
export function withoutRow(table: Table, row: number): Table {
  const [input, next] = [inputOf(table.rows[row]), table.rows.at(row + 1)];
  const { rows } =
    input && next && !inputOf(next) ? withCells(table, [{ row: row + 1, column: 0, text: input }]) : table;
  return { ...table, rows: rows.toSpliced(row, 1) };
}

/** Adds a constraint with no marks, under the first name of the form `C3` that is free. */
export function withNewConstraint(table: Table): Table {
  let number = table.constraints.length + 1;
  while (namesOf(table).includes(`C${number}`)) number += 1;
  return { ...table, constraints: [...table.constraints, { name: `C${number}` }] };
}

export function withoutConstraint(table: Table, index: number): Table {
  const rows = table.rows.map((row) =>
    row
      .split("\t")
      .toSpliced(table.labels.length + index, 1)
      .join("\t"),
  );
  return { ...table, constraints: table.constraints.toSpliced(index, 1), rows };
}
