/** The state of the page: the open problem with its history, the view, and messages for the user. */

import { create } from "zustand";
import { type Fault, faultOf } from "../engine/protocol";
import { EMPTY, type Grammar, type Problem, type Table } from "./problem";

const MOST_UNDONE = 200;
/** Edits of one kind that come within this time of each other are undone together. */
const GROUPING_MS = 1000;

export type View =
  | "tableaux"
  | "ranking"
  | "fit"
  | "learner"
  | "compare"
  | "typology"
  | "t-order"
  | "phonotactics"
  | "rules";

export interface Notice extends Fault {
  isFault?: boolean;
  /** Whether it outlasts the next edit, and a change of view. */
  isLasting?: boolean;
}

interface State {
  /** What the problem is stored under. An example has no `id` until it is edited. */
  id?: string;
  /** How many problems have been opened. Views start afresh when it changes. */
  opened: number;
  problem: Problem;
  past: Problem[];
  future: Problem[];
  view: View;
  notices: Notice[];
}

export const useStore = create<State>(() => ({
  opened: 0,
  problem: EMPTY,
  past: [],
  future: [],
  view: "tableaux",
  notices: [],
}));
export const useProblem = (): Problem => useStore((state) => state.problem);
export const currentProblem = (): Problem => useStore.getState().problem;

export const newId = (): string => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

let lastEdit: { kind?: string; time: number } = { time: 0 };

export function open(problem: Problem, id: string | undefined, view: View = "tableaux"): void {
  lastEdit = { time: 0 };
  useStore.setState(({ opened }) => ({ id, opened: opened + 1, problem, past: [], future: [], view, notices: [] }));
}

/** Changes the problem. Give a `kind` for edits that come in runs, such as the steps of a slider. */
export function edit(change: Partial<Problem>, kind?: string): void {
  const goesOn = kind !== undefined && kind === lastEdit.kind && Date.now() - lastEdit.time < GROUPING_MS;
  lastEdit = { kind, time: Date.now() };
  useStore.setState(({ id, problem, past, notices }) => ({
    notices: notices.filter(({ isLasting }) => isLasting),
    id: id ?? newId(),
    problem: { ...problem, ...change },
    past: goesOn ? past : [...past.slice(1 - MOST_UNDONE), problem],
    future: [],
  }));
}

export const editTable = (change: (table: Table) => Table): void => edit({ table: change(currentProblem().table) });
export const editGrammar = (change: (grammar: Grammar) => Grammar, kind?: string): void =>
  edit({ grammar: change(currentProblem().grammar) }, kind);

export function undo(): void {
  const { problem, past, future } = useStore.getState();
  lastEdit = { time: 0 };
  if (past.length > 0)
    useStore.setState({ problem: past.at(-1), past: past.slice(0, -1), future: [problem, ...future] });
}

export function redo(): void {
  const { problem, past, future } = useStore.getState();
  if (future.length > 0) useStore.setState({ problem: future[0], past: [...past, problem], future: future.slice(1) });
}

export const show = (view: View): void =>
  useStore.setState(({ notices }) => ({ view, notices: notices.filter(({ isLasting }) => isLasting) }));

/** Shows a message above the view. */
export function tell(notice: Notice): void {
  useStore.setState(({ notices }) => ({ notices: [...notices.filter(({ cause }) => cause !== notice.cause), notice] }));
}

export const complain = (error: unknown): void => tell({ ...faultOf(error), isFault: true });
