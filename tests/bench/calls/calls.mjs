// The calls of tests/bench/everything.py, from JavaScript.
import { readFileSync } from "node:fs";
import { AdaptedTagger, Coach, Learner, Pack, Reranker, Sentence, Tagger, init } from "../../../bindings/web/rankle.js";

await init();
const seconds = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1e6;
const rows = (text) => text.split("\n").map((line) => line.split("\t"));

/** Prints the seconds for one item, in the fastest round of one second. That is long enough for the JIT compiler. */
function report(call, items, task) {
  let least = Infinity;
  for (let first = seconds(), began = first; began < first + 1; began = seconds()) {
    for (const item of items) task(item);
    least = Math.min(least, (seconds() - began) / items.length);
  }
  console.log(`${call}\t${least}`);
}

for (const name of ["gla", "sga"]) {
  const pack = new Pack(readFileSync(`${name}.pack`));
  const learner = new Learner({ pack });
  const tableaux = Array.from({ length: 1000 }, (_, index) => pack.tableau(index % pack.inputs.length));
  report(`\`${name}\` observes`, tableaux, (tableau) => learner.observe(tableau, 0));
  report(`\`${name}\` predicts`, tableaux, (tableau) => learner.predict(tableau));
  report(`\`${name}\` gives probabilities`, tableaux.slice(0, 20), (tableau) => learner.probabilities(tableau));
  report(`\`${name}\` is saved and restored`, tableaux.slice(0, 100), () => learner.restore(learner.save()));
}

const [stored, sentences] = [readFileSync("tagger.pack"), readFileSync("sentences.txt", "utf8").split("\n\n").map(rows)];
const [tagger, reranker] = [new Tagger(new Pack(stored)), new Reranker()];
const adapted = new AdaptedTagger(tagger);
report("a tagger opens", [stored], (bytes) => {
  const pack = new Pack(bytes);
  new Tagger(pack).free();
  pack.free();
});
report("it tags a sentence", sentences, (names) => tagger.tag(names));
report("it tags a ready `Sentence`", sentences.map((names) => new Sentence(names)), (ready) => tagger.tag(ready));
report("it gives marginals", sentences, (names) => tagger.marginals(names));
report("it gives the 5 best", sentences, (names) => tagger.nBest(names, 5));
report("it adapts", sentences, (names) => adapted.observe(names, names.map(() => tagger.labels[0])));
report("a reranker observes", sentences, (names) =>
  reranker.observe(names.map((features, rank) => ({ score: -rank, features })), 0));

const [accent, tokens] = [new Pack(readFileSync("accent.pack")), readFileSync("tokens.txt", "utf8").split("\n")];
const coach = new Coach(accent, new Learner({ pack: accent }), tokens);
const [scores, width] = [new Float32Array(readFileSync("frames.f32").buffer), tokens.length];
let used = 0;
const attempts = rows(readFileSync("attempts.txt", "utf8"))
  .map(([sentence, frames]) => [sentence, { frames: scores.subarray(used, (used += frames * width)), width }]);
report("a coach assesses", attempts, (attempt) => coach.assess(...attempt));
report("it forecasts", attempts, ([sentence]) => coach.forecast(sentence));
