/** The button that finds a grammar for the data, and puts it in place. */

import { type ReactNode, useEffect } from "react";
import type { Fields } from "../engine/protocol";
import { useAnswer } from "../engine/useAnswer";
import { Blocks } from "../parts/Blocks";
import { type Offer, Offers } from "../parts/Message";
import { Status } from "../parts/Status";
import { callOn } from "../problem/calls";
import { GRAMMAR_FIELDS, adopted, isStrict, theoryOf } from "../problem/grammar";
import { currentProblem, edit, editGrammar, show, tell, useProblem } from "../problem/store";

interface Props {
  onEnd: () => void;
  /** Told of the pairs that conflict, so that the grid can mark their rows. */
  onConflict: (pairs?: Fields["conflict"]) => void;
}

/** A click on an option that the conflict mentions tries it in the view Ranking. */
const offer: Offer = (name) => () => {
  edit({ options: { ...currentProblem().options, ranking: { [name]: true } } });
  show("ranking");
};

/** Looks for a grammar until there is one. If no ranking fits, it shows the conflict, and tries again after each edit. */
export function Search({ onEnd, onConflict }: Props): ReactNode {
  const problem = useProblem();
  const isRanking = isStrict(problem.grammar);
  const options = isRanking ? {} : theoryOf(problem.grammar).fit;
  const work = useAnswer(
    "run",
    callOn(problem, isRanking ? "rank" : "learn", options, {
      fields: [...GRAMMAR_FIELDS, "consistent", "conflict"],
      blocks: isRanking,
    }),
  );
  const found = work.isCurrent && work.answer?.fields.consistent !== false ? work.answer : undefined;
  useEffect(() => {
    if (!found) return;
    editGrammar((grammar) => adopted(grammar, found.fields));
    for (const { text } of found.notes.filter((note) => note.is_doubt)) tell({ cause: text });
    onEnd();
  }, [found, onEnd]);

  const pairs = work.answer?.fields.conflict;
  useEffect(() => {
    onConflict(pairs);
    return () => onConflict();
  }, [pairs, onConflict]);

  const conflict = work.answer?.fields.consistent === false && !work.fault ? work.answer.blocks : undefined;
  if (!conflict) return <Status work={work} />;
  const end = conflict.findIndex((block, at) => at > 1 && block.kind === "heading");
  return (
    <section className="card conflict" aria-label="Conflict">
      <Offers value={offer}>
        <div role="alert">
          <Blocks blocks={end < 0 ? conflict : conflict.slice(0, end)} />
        </div>
      </Offers>
      <p>Their rows are marked below. If a mark or a winner there is wrong, mend it, and the ranking will follow.</p>
      <button className="close" aria-label="Close" onClick={onEnd}>
        ×
      </button>
    </section>
  );
}
