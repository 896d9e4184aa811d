/** The parts of the grid in which one types: a cell, and the name of a constraint. */

import { type KeyboardEvent, type ReactNode } from "react";
import type { RenderEditCellProps } from "react-data-grid";
import { complain, currentProblem, edit } from "../problem/store";
import { namesOf, tidy } from "../problem/table";
import { type Row, cellOf } from "./rows";

/** Selects all of a field's text, so that the key which opened it replaces that. */
function takeFocus(field: HTMLInputElement | null): void {
  field?.focus();
  field?.select();
}

const VERBATIM = { autoCapitalize: "off", autoCorrect: "off", spellCheck: false };

export function CellEditor({ row, column, onRowChange, onClose }: RenderEditCellProps<Row>): ReactNode {
  return (
    <input
      ref={takeFocus}
      aria-label="Cell"
      {...VERBATIM}
      value={row.draft ?? cellOf(row, Number(column.key))}
      onChange={({ target }) => onRowChange({ ...row, draft: target.value })}
      onBlur={() => onClose(true, false)}
    />
  );
}

function rename(old: string, name: string): void {
  const { table, grammar } = currentProblem();
  if (!name || name === old) return;
  if (namesOf(table).includes(name)) return complain({ cause: `there is already a constraint \`${name}\`` });
  const renamed = (values: [string, number][]): [string, number][] =>
    values.filter(([own]) => own !== name).map(([own, value]) => [own === old ? name : own, value]);
  edit({
    table: { ...table, constraints: table.constraints.map((own) => (own.name === old ? { name } : own)) },
    grammar: { ...grammar, rankingValues: renamed(grammar.rankingValues), weights: renamed(grammar.weights) },
  });
}

export function NameEditor({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>): void => {
    event.stopPropagation();
    if (event.key === "Escape") event.currentTarget.value = name;
    if (event.key === "Enter" || event.key === "Escape")
      event.currentTarget.closest<HTMLElement>("[role=columnheader]")?.focus();
  };
  const finish = (text: string): void => {
    rename(name, tidy(text));
    onClose();
  };
  return (
    <input
      ref={takeFocus}
      aria-label="Name of the constraint"
      {...VERBATIM}
      defaultValue={name}
      onKeyDown={onKeyDown}
      onBlur={({ target }) => finish(target.value)}
    />
  );
}
