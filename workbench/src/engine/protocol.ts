/** What the page asks the engine, and what it answers. `workbench/engine/src` has the same types in Rust. */

/** A file in memory. */
export interface MemoryFile {
  name: string;
  content: string | Uint8Array<ArrayBuffer>;
}

/** The value of a command's option. A list of texts repeats the option, and a list of numbers is one value. */
export type Option = string | number | boolean | string[] | number[] | MemoryFile;
export type Options = Record<string, Option | undefined>;

export const isFile = (option: unknown): option is MemoryFile => typeof option === "object" && !!option && "content" in option;

/** A command line, and what to answer with beside its notes and files. */
export interface Call {
  command: string;
  options: Options;
  /** Files that no option names, but that a rules file may. */
  companions?: MemoryFile[];
  /** Outputs to ask for too, if the result has them. Inconsistent data have no Hasse diagram, for example. */
  ifAny?: Options;
  wants?: {
    /** These fields of the command's JSON. */
    fields?: (keyof Fields)[];
    /** The whole JSON, in a file of this name. */
    json?: string;
    blocks?: boolean;
    marks?: boolean;
    /** Why a candidate loses, given the indices of its tableau and of itself. */
    reason?: [number, number];
  };
}

/** The fields of the commands' JSON that the page reads. */
export interface Fields {
  theory: string;
  noise: number;
  values: number[] | null;
  constraints: string[];
  consistent: boolean | null;
  strata: string[][];
  conflict: { tableau?: number; winner?: string; loser?: string }[];
  columns: { number: number; heading: string; role: string }[];
  lost: string[];
  mean_absolute_error: number;
  log_likelihood: number | null;
  derivations: { input: string; paths: string[][]; missed: string[] }[];
  trace: { start: number[]; steps: { input: string; heard: string; is_mistake: boolean; values: number[] }[] };
}

export interface Note {
  text: string;
  is_doubt: boolean;
}

/** One part of what a command would draw in a terminal. */
export type Block =
  | { kind: "heading" | "text" | "verbatim"; content: string }
  | { kind: "gap" }
  | { kind: "table"; content: { head: string[][]; body: string[][]; aligns: ("left" | "center" | "right")[] } };

export interface Candidate {
  index: number;
  output: string;
  sign: "☞" | "☹" | "?" | null;
  frequency: number;
  harmony: number | null;
  probability: number;
  /** The text of each cell, such as `**!`, between tabs. */
  cells: string;
  /** A letter for each cell: `f` if it is fatal, `s` if it is shaded, and otherwise `p`. */
  roles: string;
}

/** Every cell of some evaluated tableaux. */
export interface Marks {
  /** The constraints, in the order of each candidate's cells. */
  constraints: string[];
  tableaux: { caption: string | null; input: string; more: number; candidates: Candidate[] }[];
  /** For each line of the file that has a candidate: its number, and the indices of the tableau and the candidate. */
  lines: [number, number, number][];
}

export interface Reply {
  notes: Note[];
  files: MemoryFile[];
  fields: Partial<Fields>;
  blocks: Block[];
  marks: Marks | null;
  reason: string | null;
}

/** One of a command's options. */
export interface Parameter {
  name: string;
  help: string;
  heading: string | null;
  placeholder: string;
  kind: string;
  choices: string[];
  is_positional: boolean;
  is_list: boolean;
  may_be_bare: boolean;
}

/** Each kind of request: what it takes, and what it gives. */
export interface Requests {
  run: [Call, Reply];
  parameters: [{ command: string }, { parameters: Parameter[] }];
  /** A file's first rows that are not empty, with tabs between their cells, and the line of each. */
  cells: [{ file: MemoryFile; sheet?: string; most?: number }, { lines: number[]; rows: string[] }];
  /** A file's text, whatever its encoding. */
  text: [{ file: MemoryFile }, { text: string }];
  /** The names of the constraints that some rules define. */
  constraints: [{ rules: MemoryFile; companions: MemoryFile[] }, { constraints: string[] }];
}

/** Why a request failed, and how to mend that. Lines and columns count from 1. */
export interface Fault {
  cause: string;
  mend?: string;
  file?: string | null;
  line?: number | null;
  column?: number | null;
}

/** Whatever was thrown, as a fault. */
export const faultOf = (error: unknown): Fault => (error instanceof Error ? { cause: error.message } : (error as Fault));

export interface Progress {
  stage?: string;
  done: number;
  total: number | null;
}

/** An option that a message names, with its value if it has one: `\ufdd0learner=gla\ufdd1`. */
export const MENTION = /\ufdd0([\w-]+)(?:=([^\ufdd1]*))?\ufdd1/g;
