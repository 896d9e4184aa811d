/** The engine's messages. They set names in backquotes, and mention options, which become buttons where they can. */

import { type ReactNode, createContext, useContext } from "react";
import { type Fault, MENTION, type Note } from "../engine/protocol";

/** What a click on a mentioned option does, or undefined if the view has no such option. */
export type Offer = (name: string, value?: string) => (() => void) | undefined;
export const Offers = createContext<Offer>(() => undefined);

export function Message({ text }: { text: string }): ReactNode {
  const offer = useContext(Offers);
  return text.split(/(`[^`]*`|\ufdd0[^\ufdd1]*\ufdd1)/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    const [, name, value] = [...piece.matchAll(MENTION)][0] ?? [];
    if (!name)
      return (
        <bdi key={at} className="name">
          {piece.slice(1, -1)}
        </bdi>
      );
    const [choose, label] = [offer(name, value), value ? `${name}: ${value}` : name];
    return choose ? (
      <button key={at} className="link" onClick={choose}>
        {label}
      </button>
    ) : (
      <code key={at}>{label}</code>
    );
  });
}

const LEARNER = /^(cd|edcd|mrcd|gla|sga|eg|pa|smo|lbfgs|mira|pool|bayes) /;

/** A clause of the engine's, as a sentence. Only a plain opening word gets a capital, and not a form or a learner. */
export function Sentence({ text }: { text: string }): ReactNode {
  const worded = text.replace(/`rank`(?= (tells|shows|with) )/, "the view Ranking");
  const capitalised = LEARNER.test(worded)
    ? worded
    : worded.replace(/^\p{Ll}(?=\p{Ll}*,? )/u, (letter) => letter.toUpperCase());
  return (
    <>
      <Message text={capitalised} />.
    </>
  );
}

/** A fault's cause and advice. Advice is left out where it offers an option that the view lacks. */
export function FaultText({ fault, place }: { fault: Fault; place?: string }): ReactNode {
  const offer = useContext(Offers);
  const canFollow = (clause: string): boolean =>
    [...clause.matchAll(MENTION)].every(([, name, value]) => offer(name, value));
  const advice = (fault.mend ?? "")
    .split(/(?=; |, or )/)
    .filter(canFollow)
    .join("")
    .replace(/^[;,] (or )?/, "");
  return (
    <>
      {place && <b>{place}: </b>}
      <Sentence text={fault.cause} /> {advice && <Sentence text={advice} />}
    </>
  );
}

export function FaultMessage({
  children,
  ...props
}: Parameters<typeof FaultText>[0] & { children?: ReactNode }): ReactNode {
  return (
    <p className="fault" role="alert">
      <FaultText {...props} /> {children}
    </p>
  );
}

/** A result's doubts, and then its remarks. */
export function Notes({ notes }: { notes: Note[] }): ReactNode {
  return notes
    .toSorted((one, other) => +other.is_doubt - +one.is_doubt)
    .map(({ text, is_doubt }, at) => (
      <p key={at} className={is_doubt ? "doubt" : "aside"}>
        <Sentence text={text} />
      </p>
    ));
}
