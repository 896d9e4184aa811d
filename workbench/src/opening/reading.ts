/** Taking a user's file into a problem. The engine reads it, so it means here what it means to the command. */

import type { Fields, MemoryFile, Options } from "../engine/protocol";
import { type Watch, ask, run } from "../engine/workers";
import { textIn } from "../parts/files";
import { callOn } from "../problem/calls";
import { GRAMMAR_FIELDS, adopted } from "../problem/grammar";
import { EMPTY, type Problem } from "../problem/problem";
import { type View, currentProblem, edit, newId, open, show, tell } from "../problem/store";
import { fromNative } from "../problem/table";

/** What a file may hold. */
export const KINDS = {
  tableaux: "tableaux",
  observed: "frequencies for the open tableaux",
  grammar: "a grammar for the open tableaux",
  model: "a snapshot of a learner",
  rules: "rules",
  words: "words for the rules",
  companion: "a file that the rules name",
  wordList: "a word list, for phonotactics",
};
export type Kind = keyof typeof KINDS;

/** A file on its way in, and the user's answers to the reader's questions about it. */
export interface Incoming {
  file: MemoryFile;
  kind: Kind;
  reading: Options;
}

/** What each of `files` most likely holds, in the order in which to read them. */
export function sorted(files: MemoryFile[], view: View): Incoming[] {
  const rules = files.find(({ name }) => /\.toml$/i.test(name));
  const rulesText = rules ? textIn(rules) : currentProblem().rules;
  const kindOf = (file: MemoryFile): Kind => {
    // Without its zero bytes, text in UTF-16 reads as ASCII does.
    const start = textIn({ ...file, content: file.content.slice(0, 200) }).replaceAll("\0", "");
    if (file === rules) return "rules";
    if (rulesText.includes(`"${file.name}"`)) return "companion";
    if (start.startsWith("RKLS")) return "model";
    if (/^\W*theory[\t,;]/.test(start)) return "grammar";
    if (/oo(Text|Binary)File[^]{0,25}(Distribution|Strings)/.test(start)) return "observed";
    if (rules || view === "rules") return "words";
    return view === "phonotactics" ? "wordList" : "tableaux";
  };
  const order = Object.keys(KINDS);
  const all = files.map((file): Incoming => ({ file, kind: kindOf(file), reading: {} }));
  return all.toSorted((one, other) => order.indexOf(one.kind) - order.indexOf(other.kind));
}

/** The tableaux of `source` as a table to edit, and what that table cannot hold. */
export async function tableOf(
  source: Options,
  companions: MemoryFile[],
  watch: Watch,
): Promise<[Partial<Problem>, string[]]> {
  const options = { ...source, output: "converted for the workbench.tsv" };
  const { files, fields } = await run({ command: "convert", options, companions, wants: { fields: ["lost"] } }, watch);
  const table = fromNative((await ask("cells", { file: files[0] }, watch)).rows);
  // The marks now have their true signs. The page keeps the grammar itself, and shows no apostrophes.
  const reading = table.rows.some((row) => /\t-\d/.test(row)) ? { "negative-marks": "rewards" } : {};
  return [
    { table, reading, usesRules: false },
    fields.lost!.filter((text) => !/rewards|grammar's|apostrophe/.test(text)),
  ];
}

async function grammarOf(options: Options, problem: Problem, watch: Watch): Promise<Partial<Problem>> {
  const { fields } = await run(
    { command: "eval", options, companions: problem.companions, wants: { fields: GRAMMAR_FIELDS } },
    watch,
  );
  return { grammar: adopted(problem.grammar, fields) };
}

/** A text file's text, or a workbook's cells with tabs between them. */
function textOf(file: MemoryFile): Promise<string> {
  const isWorkbook = /\.(xls.?|ods)$/i.test(file.name);
  return isWorkbook
    ? ask("cells", { file }).then(({ rows }) => rows.join("\n"))
    : ask("text", { file }).then(({ text }) => text);
}

async function openTableaux(source: Options, name: string, watch: Watch): Promise<void> {
  const showing = run({ command: "show", options: source, wants: { fields: ["columns"] } }, watch);
  const [{ fields, notes }, [table, lost]] = await Promise.all([showing, tableOf(source, [], watch)]);
  // A file without columns is Praat's, which holds a grammar too.
  const grammar = fields.columns!.length === 0 ? await grammarOf(source, EMPTY, watch) : {};
  const title =
    typeof (source.file as MemoryFile).content === "string"
      ? `Tableaux of ${table.table!.rows[0].split("\t", 1)[0]}`
      : name;
  open({ ...EMPTY, name: title, ...table, ...grammar }, newId());
  const isLeftOut = ({ role, heading }: Fields["columns"][0]): boolean =>
    role === "ignore" && heading !== "" && !heading.includes("/");
  const leftOut = fields.columns!.filter(isLeftOut).map(({ heading }) => `the column \`${heading}\` is left out`);
  for (const cause of [...notes.map(({ text }) => text), ...lost, ...leftOut]) tell({ cause });
}

/** Reads a file into a new problem or the open one. If it throws a fault, nothing has changed. */
export async function take({ file, kind, reading }: Incoming, watch: Watch): Promise<void> {
  const [problem, name] = [currentProblem(), file.name.replace(/\.[^.]+$/, "")];
  if (/\.(docx?|odt|pdf|png|jpe?g)$/i.test(file.name))
    throw {
      cause: "this is a document or a picture, which cannot be read",
      mend: "select its table, copy it, and paste it on this page",
    };
  const own = callOn(problem, "", {}).options;
  switch (kind) {
    case "tableaux":
      return openTableaux({ file, ...reading }, name, watch);
    case "observed": {
      const column = [own.column, reading.column].flatMap((roles) => (roles as string[]) ?? []);
      const [table, lost] = await tableOf({ ...own, observed: file, ...reading, column }, [], watch);
      edit(table);
      return lost.forEach((cause) => tell({ cause }));
    }
    case "grammar":
    case "model":
      edit(await grammarOf({ ...own, [kind]: file }, problem, watch));
      return show("tableaux");
    case "rules":
      return open({ ...EMPTY, name, usesRules: true, rules: await textOf(file), words: "word\n" }, newId(), "rules");
    case "words":
      edit({ words: await textOf(file), usesRules: true });
      return show("rules");
    case "companion":
      return edit({ companions: [...problem.companions.filter((other) => other.name !== file.name), file] });
    case "wordList":
      edit({ wordList: await textOf(file) });
      return show("phonotactics");
  }
}
