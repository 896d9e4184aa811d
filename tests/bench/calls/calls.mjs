// The calls of tests/bench/everything.py, from JavaScript.
import { readFileSync } from "node:fs";
import { AdaptedTagger, Learner, Pack, Reranker, Tagger, init } from "../../../bindings/web/rankle.js";

await init();
const seconds = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1e6;

/** Prints the mean seconds of a task, in the fastest of the rounds that fit in a second, which lets the compiler settle. */
function report(call, count, task) {
  let least = Infinity;
  for (let first = seconds(), began = first; began < first + 1; began = seconds()) {
    for (let index = 0; index < count; index++) task(index);
    least = Math.min(least, (seconds() - began) / count);
  }
  console.log(`${call}\t${least}`);
}

for (const name of ["gla", "sga"]) {
  const pack = new Pack(readFileSync(`${name}.pack`));
  const [learner, tableaux] = [new Learner({ pack }), pack.inputs.map((_, index) => pack.tableau(index))];
  report(`\`${name}\` observes`, 1000, (index) => learner.observe(tableaux[index % tableaux.length], 0));
  report(`\`${name}\` predicts`, 1000, (index) => learner.predict(tableaux[index % tableaux.length]));
  report(`\`${name}\` gives probabilities`, 20, (index) => learner.probabilities(tableaux[index % tableaux.length]));
  report(`\`${name}\` is saved and restored`, 100, () => learner.restore(learner.save()));
}

const stored = readFileSync("tagger.pack");
const names = readFileSync("sentences.txt", "utf8").split("\n\n").map((text) => text.split("\n").map((line) => line.split("\t")));
const [tagger, reranker] = [new Tagger(new Pack(stored)), new Reranker()];
const adapted = new AdaptedTagger(tagger);
report("a tagger opens", 1, () => {
  const pack = new Pack(stored);
  new Tagger(pack).free();
  pack.free();
});
report("it tags a sentence", names.length, (index) => tagger.tag(names[index]));
report("it gives marginals", names.length, (index) => tagger.marginals(names[index]));
report("it gives the 5 best", names.length, (index) => tagger.nBest(names[index], 5));
report("it adapts", names.length, (index) => adapted.observe(names[index], names[index].map(() => tagger.labels[0])));
report("a reranker observes", names.length, (index) => reranker.observe(names[index].map((features, rank) => ({ score: -rank, features })), 0));
