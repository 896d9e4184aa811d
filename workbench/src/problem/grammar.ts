/** The grammar that the user has set: its theory, and a ranking or weights. Nothing here evaluates it. */

import type { Fields, Options } from "../engine/protocol";
import type { Grammar } from "./problem";

/** The top stratum's ranking value, and the gap to the next, as `rankle eval --ranking` has them. */
const [TOP, GAP] = [100, 10];

export interface Theory {
  label: string;
  theory: string;
  noise: number;
  /** The options with which `learn` fits it. */
  fit: Options;
}

const weighted = (label: string, theory: string): Theory => ({ label, theory, noise: 0, fit: { theory } });

export const THEORIES: Theory[] = [
  { label: "Strict ranking", theory: "ot", noise: 0, fit: { learner: "mrcd" } },
  { label: "Stochastic OT", theory: "ot", noise: 2, fit: { learner: "stochastic-ml" } },
  { label: "Harmonic Grammar", theory: "hg", noise: 0, fit: { learner: "perceptron" } },
  { label: "Noisy Harmonic Grammar", theory: "hg", noise: 2, fit: { learner: "stochastic-ml", theory: "hg" } },
  weighted("MaxEnt", "maxent"),
  weighted("Linear OT", "linear-ot"),
  weighted("Positive Harmonic Grammar", "positive-hg"),
  weighted("Exponential Harmonic Grammar", "exponential-hg"),
  weighted("Exponential MaxEnt", "exponential-maxent"),
];

export function theoryOf({ theory, noise }: Grammar): Theory {
  const named = THEORIES.filter((own) => own.theory === theory);
  return named.find((own) => own.noise > 0 === noise > 0) ?? named[0] ?? THEORIES[0];
}

export const isStrict = (grammar: Grammar): boolean => grammar.theory === "ot" && grammar.noise === 0;

/** The value of each of `names`. A constraint that has none yet is ranked last, or weighs 1. */
export function valuesOf(grammar: Grammar, names: string[]): number[] {
  const known = new Map(grammar.theory === "ot" ? grammar.rankingValues : grammar.weights);
  let bottom = Math.min(TOP + GAP, ...known.values());
  return names.map((name) => known.get(name) ?? (grammar.theory === "ot" ? (bottom -= GAP) : 1));
}

export function withValues(grammar: Grammar, names: string[], values: number[]): Grammar {
  const named = names.map((name, at): [string, number] => [name, values[at]]);
  return grammar.theory === "ot" ? { ...grammar, rankingValues: named } : { ...grammar, weights: named };
}

/** `names` by descending value, with those of one value together. */
export function strataOf(grammar: Grammar, names: string[]): string[][] {
  const values = valuesOf(grammar, names);
  const byValue = Map.groupBy(names, (_, at) => values[at]);
  return [...byValue].toSorted(([one], [other]) => other - one).map(([, stratum]) => stratum);
}

export function withStrata(grammar: Grammar, strata: string[][]): Grammar {
  const filled = strata.filter((stratum) => stratum.length > 0);
  const rankingValues = filled.flatMap((stratum, depth) =>
    stratum.map((name): [string, number] => [name, TOP - GAP * depth]),
  );
  return { ...grammar, theory: "ot", noise: 0, rankingValues };
}

/** Where a constraint goes: just above a stratum, into it, or just below it. */
export type Side = "above" | "within" | "below";

export function moved(strata: string[][], name: string, stratum: number, side: Side): string[][] {
  const rest = strata.map((own) => own.filter((other) => other !== name));
  if (side === "within") return rest.with(stratum, [...rest[stratum], name]);
  return rest.toSpliced(side === "above" ? stratum : stratum + 1, 0, [name]);
}

/** The grammar of a command's result. */
export function adopted(grammar: Grammar, { theory, noise, constraints, values, strata }: Partial<Fields>): Grammar {
  if (!values) return withStrata(grammar, strata!);
  return withValues({ ...grammar, theory: theory ?? "hg", noise: noise ?? 0 }, constraints!, values);
}

/** The fields that `adopted` reads. */
export const GRAMMAR_FIELDS: (keyof Fields)[] = ["theory", "noise", "constraints", "values", "strata"];

/** The options that give `eval` this grammar. A ranking is written out, unless a name would make that ambiguous. */
export function optionsOf(grammar: Grammar, names: string[]): Options {
  if (isStrict(grammar) && !names.some((name) => /[,{}>≫»]/.test(name))) {
    return {
      ranking: strataOf(grammar, names)
        .map((stratum) => stratum.join(", "))
        .join(" >> "),
    };
  }
  return { theory: grammar.theory, noise: grammar.noise || undefined, values: valuesOf(grammar, names) };
}
