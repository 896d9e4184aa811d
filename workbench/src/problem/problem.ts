/** A problem: all that a user works on. It is what is undone, what is stored, and what a link carries. */

import * as v from "valibot";

/** JSON, and so a link, holds bytes as a list of numbers. */
const Bytes = v.union([
  v.instance(Uint8Array<ArrayBuffer>),
  v.pipe(
    v.array(v.number()),
    v.transform((numbers) => Uint8Array.from(numbers)),
  ),
]);
const MemoryFile = v.object({ name: v.string(), content: v.union([v.string(), Bytes]) });
const Option = v.union([v.string(), v.number(), v.boolean(), v.array(v.string()), v.array(v.number()), MemoryFile]);
const Options = v.record(v.string(), v.optional(Option));
const ByName = v.array(v.tuple([v.string(), v.pipe(v.number(), v.finite())]));

export const LABELS = ["input", "output", "overt", "speaker", "item", "frequency"] as const;

const Table = v.object({
  /** The columns before the constraints. The first two are the input and the output, and the last is the frequency. */
  labels: v.pipe(
    v.array(v.picklist(LABELS)),
    v.check((labels) => /^input,output,(.*,)?frequency$/.test(labels.join())),
  ),
  constraints: v.array(v.object({ name: v.string(), abbreviation: v.optional(v.string()) })),
  /** Each row's labels and then its marks, between tabs. One string for each row keeps a large table cheap to store. */
  rows: v.array(v.string()),
});

const Grammar = v.object({
  theory: v.string(),
  noise: v.number(),
  /** Ranking values and weights are both kept, so that a change of theory loses neither. */
  rankingValues: ByName,
  weights: ByName,
});

export const Problem = v.object({
  version: v.literal(1),
  name: v.string(),
  /** What an example is about. */
  about: v.string(),
  table: Table,
  /** Answers to the questions that the table raises, such as what negative marks mean. */
  reading: Options,
  /** Whether the tableaux come from `rules` and `words`, and not from `table`. */
  usesRules: v.boolean(),
  rules: v.string(),
  words: v.string(),
  /** Files that the rules name, such as a table of features. */
  companions: v.array(MemoryFile),
  grammar: Grammar,
  /** For phonotactics: the words to learn from, and the forms to score. */
  wordList: v.string(),
  testForms: v.string(),
  /** The options that the user has set in each analysis. */
  options: v.record(v.string(), Options),
});

export type Problem = v.InferOutput<typeof Problem>;
export type Table = Problem["table"];
export type Grammar = Problem["grammar"];

export const EMPTY: Problem = {
  version: 1,
  name: "Untitled",
  about: "",
  table: {
    labels: ["input", "output", "frequency"],
    constraints: [{ name: "C1" }, { name: "C2" }],
    rows: ["/input/\t[a]\t1", "\t[b]\t0"],
  },
  reading: {},
  usesRules: false,
  rules: `segments = "p t k b d ɡ m n s a i u"

[gen]
edits = ["C → ∅", "∅ → i"]
most-edits = 2

[constraints]
NoCoda = "C {C #}"
Dep = ""
Max = ""
`,
  words: "word,heard\npat,pa\n",
  companions: [],
  grammar: { theory: "ot", noise: 0, rankingValues: [], weights: [] },
  wordList: "",
  testForms: "",
  options: {},
};
