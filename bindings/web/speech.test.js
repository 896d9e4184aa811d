// The run of tests/system/devices/speech.c.
// Run by tests/system/test_wrappers.py, in the folder that scripts/reference.py filled.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AdaptedTagger, Pack, Reranker, Sentence, Tagger, init } from "./rankle.js";

await init();

const tagger = new Tagger(new Pack(readFileSync("tagger.pack")));
const fails = (code, call) => assert.throws(call, { name: "RankleError", code });
const turns = Array.from({ length: 30 }, (_, turn) => {
  const name = (index) => "ABCə"[(turn + Math.floor((index * index) / 3)) % 4];
  const names = Array.from({ length: 2 + (turn % 4) }, (_, at) => [name(2 * at), name(2 * at + 1)]);
  return { names, values: turn % 3 ? names.map(() => [1, 0.5]) : undefined };
});

test("the tagger gives the bytes that C gives", () => {
  const numbered = (labels) => labels.map((label) => tagger.labels.indexOf(label));
  const numbers = turns.map(({ names, values }) => new Sentence(names, values)).map((sentence) => [
    numbered(tagger.tag(sentence)),
    tagger.marginals(sentence),
    tagger.nBest(sentence, 2).map(({ labels, probability }) => [numbered(labels), probability]),
  ]);
  assert.ok(readFileSync("tagger.expected").equals(Buffer.from(Float32Array.from(numbers.flat(4)).buffer)));
});

test("the adapted tagger ends in the snapshot that C gives", () => {
  const adapted = new AdaptedTagger(tagger);
  assert.deepEqual(adapted.tag([["A"], ["C"]]), tagger.tag([["A"], ["C"]]));
  turns.forEach(({ names, values }, turn) => {
    adapted.observe(new Sentence(names, values), names.map((_, at) => tagger.labels[(turn + at) % 3]));
  });
  assert.ok(readFileSync("adapted.expected").equals(adapted.learner.save()));
  adapted.observe([["new"]], ["Z"]);
  assert.deepEqual(adapted.tag([["new"]]), ["Z"]);
});

test("the reranker ends in the snapshot that C gives", () => {
  const reranker = new Reranker();
  turns.forEach(({ names, values }, turn) => {
    reranker.observe(names.map((features, at) => ({ score: -10 * at, features, values: values?.[at] })), turn % 2);
  });
  assert.ok(readFileSync("reranker.expected").equals(reranker.learner.save()));
});

test("the reranker trusts the recogniser until it is corrected", () => {
  const reranker = new Reranker();
  const heard = [{ score: -900, features: ["nine"] }, { score: -800, features: ["five"] }];
  assert.equal(reranker.predict(heard), 1);
  for (let turn = 0; turn < 30; turn++) reranker.observe(heard, 0);
  assert.ok(reranker.predict(heard) === 0 && reranker.probabilities(heard)[0] > 0.5);
});

test("bad sentences and lists are errors", () => {
  fails("absent", () => new Tagger(new Pack(readFileSync("finnish-gla.pack"))));
  fails("badShape", () => tagger.tag([]));
  fails("badShape", () => new Sentence([["A"]], [[1, 2]]));
  fails("notFinite", () => tagger.tag(new Sentence([["A"]], [[NaN]])));
  fails("badSetting", () => tagger.nBest([["A"]], 0));
  fails("unknownName", () => new AdaptedTagger(tagger).observe([["A"]], ["W"]));
  fails("badIndex", () => new Reranker().observe([{ score: 0, features: [] }], 1));
  fails("badSetting", () => new Reranker({ weights: 1 }));
  assert.throws(() => tagger.tag(["A", "B"]), TypeError);
  assert.throws(() => new Reranker().predict([{ features: ["A"] }]), TypeError);
  const orphan = new Tagger(new Pack(readFileSync("tagger.pack")));
  orphan.pack.free();
  assert.throws(() => orphan.tag([["A"]]), { message: "this Pack has been freed" });
});
