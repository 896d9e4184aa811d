// The tasks of bench/wrappers.py, from JavaScript.
import { readFileSync } from "node:fs";
import { Pack, Reranker, Sentence, Tagger, init } from "../../web/rankle.js";

await init();
const tagger = new Tagger(new Pack(readFileSync("tagger.pack")));
const names = readFileSync("sentences.txt", "utf8").split("\n\n").map((text) => text.split("\n").map((line) => line.split("\t")));

function fastest(items, task) {
  const timed = () => {
    const began = performance.now();
    for (const item of items) task(item);
    return ((performance.now() - began) * 1000) / items.length;
  };
  return Math.min(...Array.from({ length: 100 }, timed));
}

function kilobytesAfterAMillion(reranker) {
  for (let turn = 0; turn < 500_000; turn++) {
    tagger.tag(new Sentence([[`w[0]=${turn}`]]));
    reranker.observe([{ score: 0, features: ["a"] }, { score: -1, features: [`${turn}`] }], turn % 2);
  }
  globalThis.gc();
  return Math.round(process.memoryUsage.rss() / 1024);
}

if (process.argv[2] === "time") {
  const tag = (sentence) => tagger.tag(sentence);
  console.log(fastest(names.map((one) => new Sentence(one)), tag), fastest(names, tag));
} else {
  console.log(Array(2).fill(new Reranker()).map(kilobytesAfterAMillion).join(" "));
}
