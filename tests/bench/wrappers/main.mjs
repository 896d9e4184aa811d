// The tasks of tests/bench/wrappers.py, from JavaScript.
import { readFileSync } from "node:fs";
import { Coach, Learner, Pack, Reranker, Sentence, Tagger, init } from "../../../bindings/web/rankle.js";

await init();
const tagger = new Tagger(new Pack(readFileSync("tagger.pack")));
const names = readFileSync("sentences.txt", "utf8").split("\n\n").map((text) => text.split("\n").map((line) => line.split("\t")));
const [accent, tokens] = [new Pack(readFileSync("accent.pack")), readFileSync("tokens.txt", "utf8").split("\n")];
const coach = new Coach(accent, new Learner({ pack: accent }), tokens);
const scores = new Float32Array(readFileSync("frames.f32").buffer);
let used = 0;
const attempts = readFileSync("attempts.txt", "utf8").split("\n").map((line) => line.split("\t"))
  .map(([sentence, frames]) => [sentence, { frames: scores.subarray(used, (used += frames * tokens.length)), width: tokens.length }]);

function fastest(items, task) {
  const timed = () => {
    const began = process.cpuUsage();
    for (const item of items) task(item);
    const { user, system } = process.cpuUsage(began);
    return (user + system) / items.length;
  };
  return Math.min(...Array.from({ length: 100 }, timed));
}

function kilobytesAfterAMillion(reranker) {
  for (let turn = 0; turn < 333_334; turn++) {
    tagger.tag(new Sentence([[`w[0]=${turn}`]]));
    reranker.observe([{ score: 0, features: ["a"] }, { score: -1, features: [`${turn}`] }], turn % 2);
    coach.assess("S IY", { recognised: "S IH" });
  }
  globalThis.gc();
  return Math.round(process.memoryUsage.rss() / 1024);
}

if (process.argv[2] === "time") {
  const tag = (sentence) => tagger.tag(sentence);
  console.log(fastest(names.map((one) => new Sentence(one)), tag), fastest(names, tag));
  console.log(fastest(attempts, (attempt) => coach.assess(...attempt)));
} else {
  console.log(Array(2).fill(new Reranker()).map(kilobytesAfterAMillion).join(" "));
}
