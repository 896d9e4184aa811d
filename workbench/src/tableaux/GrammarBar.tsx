/** The grammar above the tableaux: its theory, and a ranking to drag or values to slide. */

import { Fragment, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { NumberField } from "../parts/NumberField";
import { THEORIES, isStrict, moved, strataOf, theoryOf, valuesOf, withStrata, withValues } from "../problem/grammar";
import type { Grammar } from "../problem/problem";
import { editGrammar } from "../problem/store";
import { beginDrag } from "./dragging";

interface Props {
  grammar: Grammar;
  names: string[];
}

function Ranking({ grammar, names }: Props): ReactNode {
  const [strata, hint] = [strataOf(grammar, names), useId()];
  /** An arrow key moves a constraint by half a step: out of its stratum, or into the next one. */
  const step = (event: KeyboardEvent, name: string, depth: number): void => {
    const by = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const isAlone = strata[depth].length === 1;
    if (!by || (isAlone && !strata[depth + by])) return;
    event.preventDefault();
    const after = isAlone
      ? moved(strata, name, depth + by, "within")
      : moved(strata, name, depth, by < 0 ? "above" : "below");
    editGrammar((own) => withStrata(own, after));
  };
  const chip = (name: string, depth: number, at: number): ReactNode => (
    <Fragment key={name}>
      <span aria-hidden className={at > 0 ? "comma" : undefined}>
        {at > 0 ? "," : depth > 0 && "≫"}
      </span>
      <button
        className="chip"
        data-stratum={depth}
        aria-label={`${name}, stratum ${depth + 1} of ${strata.length}`}
        aria-describedby={hint}
        onPointerDown={(event) => beginDrag(event, name, strata)}
        onKeyDown={(event) => step(event, name, depth)}
      >
        {name}
      </button>
    </Fragment>
  );
  return (
    <>
      <div className="ranking" role="group" aria-label="Ranking">
        {strata.flatMap((stratum, depth) => stratum.map((name, at) => chip(name, depth, at)))}
      </div>
      <p id={hint} className="aside">
        Drag a constraint, or use the arrow keys. Drop it on another to leave the two unranked.
      </p>
    </>
  );
}

/** The ends of the sliders: whole tens around all the values. */
const rangeOf = (values: number[]): number[] => [
  Math.floor(Math.min(...values) / 10) * 10,
  Math.floor(Math.max(...values) / 10) * 10 + 10,
];

function Values({ grammar, names }: Props): ReactNode {
  const values = valuesOf(grammar, names);
  // The range stays put while a slider is held, or the slider would run away from the pointer.
  const [held, hold] = useState<number[]>();
  const [least, most] =
    held ?? rangeOf(grammar.theory === "ot" ? values.flatMap((value) => [value - 5, value]) : [0, ...values]);
  const kind = grammar.theory === "ot" ? "Ranking value" : "Weight";
  const set = (at: number, value: number): void =>
    editGrammar((own) => withValues(own, names, values.with(at, value)), `value ${at}`);
  return (
    <div
      className="values"
      role="group"
      aria-label={`${kind}s`}
      onPointerDown={() => hold([least, most])}
      onPointerUp={() => hold(undefined)}
    >
      {names.map((name, at) => (
        <div key={name}>
          <span className="name" title={name}>
            {name}
          </span>
          <input
            type="range"
            aria-label={`Slider for ${name}`}
            min={least}
            max={most}
            step={0.1}
            value={values[at]}
            onChange={({ target }) => set(at, target.valueAsNumber)}
          />
          <NumberField label={`${kind} of ${name}`} value={values[at]} onChange={(value) => set(at, value)} />
        </div>
      ))}
    </div>
  );
}

export function GrammarBar({ children, ...props }: Props & { children?: ReactNode }): ReactNode {
  const { grammar } = props;
  const choose = (label: string): void => {
    const { theory, noise } = THEORIES.find((own) => own.label === label)!;
    editGrammar((own) => ({ ...own, theory, noise }));
  };
  const setNoise = (noise: number): void => {
    if (noise > 0) editGrammar((own) => ({ ...own, noise }), "noise");
  };
  return (
    <section className="card grammar" aria-label="Grammar">
      <div className="row">
        <select aria-label="Theory" value={theoryOf(grammar).label} onChange={({ target }) => choose(target.value)}>
          {THEORIES.map(({ label }) => (
            <option key={label}>{label}</option>
          ))}
        </select>
        {grammar.noise > 0 && (
          <span>
            Noise <NumberField label="Noise" value={grammar.noise} onChange={setNoise} />
          </span>
        )}
        {children}
      </div>
      {isStrict(grammar) ? <Ranking {...props} /> : <Values {...props} />}
    </section>
  );
}
