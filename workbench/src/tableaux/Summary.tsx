/** What stands beside the grid: how well the grammar does, why a candidate loses, and any derivations. */

import type { ReactNode } from "react";
import type { Call, Fields, Marks, Reply } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import type { Grammar } from "../problem/problem";
import type { Row } from "./rows";

export const SUMMARY_FIELDS: (keyof Fields)[] = ["mean_absolute_error", "log_likelihood", "derivations"];

const winnersOf = ({ candidates }: Marks["tableaux"][0]): string[] =>
  candidates.filter(({ sign }) => sign === "☞").map(({ output }) => output);

/** How the grammar fares on the data, in a few words. */
export function Verdict({ reply: { marks, fields }, grammar }: { reply: Reply; grammar: Grammar }): ReactNode {
  const { mean_absolute_error: error, log_likelihood: likelihood, derivations } = fields;
  const having = (sign: string): number =>
    marks!.tableaux.filter(({ candidates }) => candidates.some((own) => own.sign === sign)).length;
  const missed = derivations ? derivations.filter((own) => own.missed.length > 0).length : having("☹");
  if (derivations)
    return (
      missed > 0 && (
        <span className="bad">
          ☹ {missed} of {derivations.length} words miss a heard form.
        </span>
      )
    );
  if (error === undefined)
    return <span className="aside">No winner is marked. Type 1 beside each, under “observed”.</span>;
  if (grammar.noise > 0 || grammar.theory.endsWith("maxent")) {
    return (
      <span>
        Mean error {error.toFixed(4)}
        {likelihood != null && `, log likelihood ${likelihood.toFixed(2).replace("-", "−")}`}
      </span>
    );
  }
  if (missed > 0)
    return (
      <span className="bad">
        ☹ The wrong candidate wins in {missed} of {marks!.tableaux.length}.
      </span>
    );
  const tied = marks!.tableaux.find((tableau) => winnersOf(tableau).length > 1);
  if (tied && error > 0) return <span>{winnersOf(tied).slice(0, 2).join(" and ")} tie.</span>;
  if (having("?") > 0) return <span>The ranking leaves a winner open.</span>;
  return error === 0 ? (
    <span className="good">✓ Every observed form wins.</span>
  ) : (
    <span>Each most frequent form wins, but the others never do.</span>
  );
}

/** Why the candidate of `row` loses under the call `evaluation`. */
export function Reason({ row, marks, evaluation }: { row?: Row; marks?: Marks | null; evaluation?: Call }): ReactNode {
  const { candidate, tableau = 0 } = row ?? {};
  const winners = candidate && marks ? winnersOf(marks.tableaux[tableau]) : [];
  const loses = candidate && candidate.sign !== "☞";
  const { answer, isBusy, isCurrent } = useAnswer(
    "run",
    loses && evaluation ? { ...evaluation, wants: { reason: [tableau, candidate.index] } } : undefined,
  );
  const text = !candidate
    ? undefined
    : !loses
      ? `${winners.slice(0, 5).join(" and ")} ${winners.length > 1 ? "tie" : "wins"}.`
      : (isCurrent || isBusy) && answer?.reason;
  return (
    <p className="reason" role="status" aria-busy={isBusy}>
      {text || <span className="aside">Click a loser to see why it loses.</span>}
    </p>
  );
}

export function Derivations({ derivations = [] }: Partial<Fields>): ReactNode {
  return derivations.flatMap(({ paths, missed }, word) =>
    paths.map((path, at) => (
      <p key={`${word} ${at}`} className="derivation">
        {path.join(" → ")} {at === 0 && missed.length > 0 && <span className="bad">☹ not {missed.join(", ")}</span>}
      </p>
    )),
  );
}
