/** What stands beside the grid: how well the grammar does, why a candidate loses, and any derivations. */

import type { ReactNode } from "react";
import type { Call, Fields, Reply } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import type { Grammar } from "../problem/problem";
import type { Row } from "./rows";

export const SUMMARY_FIELDS: (keyof Fields)[] = ["mean_absolute_error", "log_likelihood", "derivations"];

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
  if (having("?") > 0) return <span>The ranking leaves a winner open.</span>;
  return error === 0 ? (
    <span className="good">✓ Every observed form wins.</span>
  ) : (
    <span>No winner is wrong, but the shares are off by {error.toFixed(3)}.</span>
  );
}

/** Why the candidate of `row` loses under the call `evaluation`. */
export function Reason({ row, evaluation }: { row?: Row; evaluation?: Call }): ReactNode {
  const { candidate, tableau = 0 } = row ?? {};
  const loses = candidate && candidate.sign !== "☞";
  const { answer, isBusy, isCurrent } = useAnswer(
    "run",
    loses && evaluation ? { ...evaluation, wants: { reason: [tableau, candidate.index] } } : undefined,
  );
  const text = !candidate ? undefined : !loses ? `${candidate.output} wins.` : (isCurrent || isBusy) && answer?.reason;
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
