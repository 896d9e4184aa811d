import type { ReactNode } from "react";

const LINES = [
  ['segments = "p t k a i"', "The segments. They come with the IPA’s features."],
  ['classes.Sibilant = "s z ʃ"', "A class of your own. C and V are built in."],
  ['edits = ["∅ → ə / C _ C", "C → ∅"]', "Under [gen]: what a candidate may change."],
  ['edits = "[-son] → [-voice]"', "An edit by features."],
  ["most-edits = 2", "Under [gen]: the most edits in a candidate."],
  ["syllables = true, feet = true", "Under [gen], each on its own line: build syllables, or feet too."],
  ["serial = true", "Under [gen]: one edit at a time, as in Harmonic Serialism."],
  [
    '"*VoicedCoda" = "[-son +voice] {C #}"',
    "Under [constraints]: a mark for each match. Braces give a choice, and # is an edge.",
  ],
  ['Max = ""', "A usual constraint needs only its name: Dep, Onset, NoCoda, FtBin, Trochee."],
  ['Agree = "Agree(place)"', "Also Ident(voice), and Align(Affix, left)."],
  ["pa<t>[i]", "Candidates that sound alike show their edits: <t> is deleted, and [i] is inserted."],
];

/** The most usual lines of a rules file. */
export function Notation(): ReactNode {
  return (
    <details>
      <summary>How to write rules</summary>
      <dl className="notation">
        {LINES.map(([line, meaning]) => (
          <div key={line}>
            <dt>
              <code>{line}</code>
            </dt>
            <dd className="aside">{meaning}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
