/** The tableaux as a grid, which takes the keys of a spreadsheet. */

import { tsvParseRows } from "d3-dsv";
import {
  type ClipboardEvent,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useMemo,
  useState,
} from "react";
import {
  type CellKeyDownArgs,
  type CellKeyboardEvent,
  DataGrid,
  type DataGridHandle,
  type PositionChangeArgs,
} from "react-data-grid";
import "react-data-grid/lib/styles.css";
import { flushSync } from "react-dom";
import type { Fields } from "../engine/protocol";
import { BEGIN_TYPING } from "../parts/Ipa";
import { EMPTY } from "../problem/problem";
import { currentProblem, editTable } from "../problem/store";
import { type Change, namesOf, withCells } from "../problem/table";
import { type Layout, columnsOf } from "./columns";
import { type Row, cellOf } from "./rows";

const ROW_HEIGHT = 32;

/** The active cell. `row` is -1 in the header, and `place` counts the columns as they are shown. */
export interface Cursor {
  row: number;
  place: number;
  /** The key of its column, which the cursor follows when the constraints are ranked anew. */
  key?: string;
}

interface Props extends Omit<Layout, "room"> {
  ref: RefObject<DataGridHandle | null>;
  rows: Row[];
  cursor?: Cursor;
  setCursor: (cursor: Cursor) => void;
  addCandidate: () => void;
  /** Pairs of candidates to mark. */
  conflict?: Fields["conflict"];
}

const classOf = ({ text, candidate }: Row): string =>
  `${text.startsWith("\t") ? "" : "starts"} ${candidate?.sign === "☞" ? "wins" : candidate?.sign === "☹" ? "missed" : ""}`;

/** The width of an element, and the `ref` to give it. */
function useWidth(): [number, (element: HTMLElement | null) => void] {
  const [width, setWidth] = useState(innerWidth);
  const [element, setElement] = useState<HTMLElement | null>(null);
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [element]);
  return [width, setElement];
}

export function Grid({
  ref,
  rows,
  cursor,
  setCursor,
  addCandidate,
  conflict,
  table,
  grammar,
  evaluated,
  isEditable,
  renaming,
  setRenaming,
  faulty,
}: Props): ReactNode {
  const [room, measured] = useWidth();
  const { columns, headerHeight } = useMemo(
    () => columnsOf({ table, grammar, evaluated, isEditable, room, renaming, setRenaming, faulty }),
    [table, grammar, evaluated, isEditable, room, renaming, setRenaming, faulty],
  );

  /** Sets cells. Where each speaker or item has a row for a candidate, a mark changes in all of those. */
  const change = (changes: Change[]): void => {
    const isGrouped = table.labels.includes("speaker") || table.labels.includes("item");
    const everywhere = (own: Change): Change[] => {
      const candidate = isGrouped && own.column >= table.labels.length && rows[own.row]?.candidate;
      return candidate
        ? rows.filter((row) => row.candidate === candidate).map(({ index }) => ({ ...own, row: index }))
        : [own];
    };
    if (changes.length > 0) editTable((own) => withCells(own, changes.flatMap(everywhere)));
  };

  const onCellKeyDown = (at: CellKeyDownArgs<Row>, event: CellKeyboardEvent): void => {
    const [idx, column] = [at.column?.idx ?? 0, Number(at.column?.key)];
    if (!isEditable || event.nativeEvent.isComposing) return;
    if (at.mode === "EDIT") {
      const sideways = column < table.labels.length - 1 ? {} : { ArrowLeft: [0, -1], ArrowRight: [0, 1] };
      const moves: Partial<Record<string, number[]>> = {
        Enter: [event.shiftKey ? -1 : 1, 0],
        ArrowDown: [1, 0],
        ArrowUp: [-1, 0],
        ...sideways,
      };
      const by = moves[event.key];
      if (!by) return;
      flushSync(() => at.onClose(true));
      ref.current?.setActivePosition({ rowIdx: at.rowIdx + by[0], idx: idx + by[1] }, { shouldFocus: true });
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) addCandidate();
    else if ((event.key === "Delete" || event.key === "Backspace") && !Number.isNaN(column))
      change([{ row: at.rowIdx, column, text: "" }]);
    else return;
    event.preventDefault();
    event.preventGridDefault();
  };

  const onHeaderKeyDown = (event: KeyboardEvent): void => {
    const name = cursor?.row === -1 && namesOf(table)[Number(columns[cursor.place]?.key) - table.labels.length];
    const isLetter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (!isEditable || !name || !(isLetter || event.key === "Enter" || event.key === "F2")) return;
    if (!isLetter) event.preventDefault();
    flushSync(() => setRenaming(name));
  };

  /** Pastes cells from the cursor on. Cells that do not fit there are left for the page to open as a new problem. */
  const onPaste = (event: ClipboardEvent): void => {
    if (!isEditable || !cursor || cursor.row < 0 || event.target instanceof HTMLInputElement) return;
    const block = tsvParseRows(event.clipboardData.getData("text/plain"));
    const changes = block.flatMap((cells, down) =>
      cells.map((text, right) => ({
        row: cursor.row + down,
        column: Number(columns[cursor.place + right]?.key),
        text,
      })),
    );
    const fits = ({ column, text }: Change): boolean =>
      column < table.labels.length - 1 || (column >= 0 && !/\p{L}/u.test(text));
    const isOneCell = changes.length === 1 && changes[0].column >= 0;
    if (changes.some(({ text }) => /#problem=|[,;].*[,;].*[,;]/.test(text)) || (!isOneCell && !changes.every(fits)))
      return;
    event.preventDefault();
    change(changes);
  };

  useEffect(() => {
    const element = ref.current?.element;
    const begin = ({ target }: Event): void => {
      if (!cursor || target instanceof HTMLInputElement) return;
      flushSync(() =>
        ref.current?.setActivePosition({ rowIdx: cursor.row, idx: cursor.place }, { enableEditor: true }),
      );
      element?.querySelector("input")?.setSelectionRange(1e9, 1e9);
    };
    element?.addEventListener(BEGIN_TYPING, begin);
    return () => element?.removeEventListener(BEGIN_TYPING, begin);
  }, [ref, cursor]);

  useEffect(() => {
    const idx = columns.findIndex(({ key }) => key === cursor?.key);
    const shouldFocus = ref.current?.element?.contains(document.activeElement);
    if (cursor && idx >= 0 && idx !== cursor.place)
      ref.current?.setActivePosition({ rowIdx: cursor.row, idx }, { shouldFocus });
  }, [ref, columns, cursor]);

  // An empty problem is there to be typed into.
  useEffect(() => {
    if (currentProblem() === EMPTY) ref.current?.setActivePosition({ rowIdx: 0, idx: 0 }, { shouldFocus: true });
  }, [ref]);

  const isInConflict = ({ tableau, candidate }: Row): boolean =>
    !!candidate &&
    !!conflict?.some((pair) => pair.tableau === tableau && [pair.winner, pair.loser].includes(candidate.output));
  const onActivePositionChange = ({ rowIdx, column }: PositionChangeArgs<Row>): void =>
    setCursor({ row: rowIdx, place: column?.idx ?? 0, key: column?.key });
  const height = headerHeight + ROW_HEIGHT * rows.length;
  return (
    <div
      ref={measured}
      className="grid"
      style={{ "--height": `${height}px` } as object}
      onKeyDown={onHeaderKeyDown}
      onPaste={onPaste}
    >
      <DataGrid
        ref={ref}
        aria-label="Tableaux"
        rowClass={(row) => classOf(row) + (isInConflict(row) ? " conflicts" : "")}
        {...{ columns, rows, onCellKeyDown, onActivePositionChange }}
        rowHeight={ROW_HEIGHT}
        headerRowHeight={headerHeight}
        onCellClick={({ rowIdx, column, setActivePosition }, { nativeEvent }) => {
          // A finger cannot double-click, so a tap opens the cell.
          if ((nativeEvent as PointerEvent).pointerType === "touch" && rowIdx >= 0 && column.idx > 1)
            setActivePosition(true);
        }}
        // Without this the grid would open the cell, and paste a whole block into it.
        onCellPaste={({ row }) => row}
        onCellCopy={({ row, column }, event) => {
          if (event.target instanceof HTMLInputElement || !getSelection()?.isCollapsed) return;
          event.clipboardData.setData(
            "text/plain",
            cellOf(row, Number(column.key)) || (event.target as Element).textContent,
          );
          event.preventDefault();
        }}
        onFill={
          isEditable
            ? ({ columnKey, sourceRow, targetRow }) => ({ ...targetRow, draft: cellOf(sourceRow, Number(columnKey)) })
            : undefined
        }
        onRowsChange={(edited, { indexes, column }) => {
          const drafts = indexes.filter((row) => edited[row].draft !== undefined);
          change(drafts.map((row) => ({ row, column: Number(column.key), text: edited[row].draft! })));
        }}
      />
    </div>
  );
}
