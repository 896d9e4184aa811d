// The coach's run of tests/system/devices/speech.c.
// Run by tests/system/test_wrappers.py, in the folder that scripts/reference.py filled.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Coach, Learner, Pack, init } from "./rankle.js";

await init();

const pack = new Pack(readFileSync("english.pack"));
const tokens = ["<blank>", "θ", "s", "ɪ", "n"];
const frames = (said) => ({ frames: Float32Array.from(said.flatMap((own) => tokens.map((_, token) => (token === own ? 0 : -8)))), width: 5 });
const sin = frames([0, 2, 2, 3, 0, 4, 0]);

test("the coach ends in the snapshot that C gives", () => {
  const coach = new Coach(pack, new Learner({ pack }), tokens);
  for (let turn = 0; turn < 10; turn++) coach.assess("Thin!", sin);
  coach.assess("the fox", { recognised: "D AH F AA K S AH" });
  coach.assess("/θɹi/", { heard: "S R IY" });
  coach.assess("bath", { wrong: [false, false, true] });
  assert.ok(readFileSync("coach.expected").equals(coach.learner.save()));
  const [weakest] = coach.sounds();
  assert.deepEqual([weakest.sound, weakest.instead, weakest.low < weakest.expected], ["TH", "S", true]);
  assert.deepEqual(coach.practice(["the red fox is in the box", "think"]), ["think", "the red fox is in the box"]);
  assert.equal(coach.forecast("three")[0].instead, "S");
});

test("an assessment tells what was said, and where", () => {
  const coach = new Coach(pack, new Learner({ pack }), tokens);
  const { matched, words, phones } = coach.assess("“thin”", sin, { learn: false });
  assert.deepEqual([matched, words, phones[0].instead, phones[1].frames], [true, ["thin"], "S", [3, 5]]);
  assert.deepEqual(phones.map((own) => own.flagged), [true, false, false]);
  const mixed = coach.assess("🙂 é thin", sin, { learn: false });
  assert.deepEqual([mixed.words, mixed.unjudged, mixed.phones[0].letters], [["🙂", "é", "thin"], [0, 1], [5, 7]]);
  const { wordScores, completeness, fluency, extra } = coach.assess("thin", { recognised: "OW K EY S IH N" }, { learn: false });
  assert.deepEqual([wordScores[0] < 80, completeness, fluency, extra.length], [true, 100, undefined, 1]);
  assert.ok(coach.assess("thin", frames([0, 0, 0])).silent);
  assert.equal(coach.learner.info.data, 0);
});

test("bad attempts are errors", () => {
  const coach = new Coach(pack, new Learner({ pack }), tokens);
  assert.throws(() => new Coach(pack, coach.learner, ["<blk>", "▁the", "▁of", "ing"]), { code: "wordPieces" });
  assert.throws(() => coach.assess("thin", { ...sin, width: 7 }), { code: "badShape" });
  assert.throws(() => coach.assess("thin", { ...sin, frames: sin.frames.map(Math.exp) }), { code: "notLogarithms" });
  assert.throws(() => new Coach(pack, coach.learner).assess("thin", sin), { code: "badShape" });
  assert.throws(() => new Coach(pack, coach.learner, ["s", "n"]), { code: "noBlank" });
  assert.throws(() => coach.assess("thin", { wrong: [0.4, 0, 0] }), { code: "badSetting", subject: "wrong" });
  const mistyped = [undefined, "S IH N", { recognized: "S" }, { recognised: "S", learn: false }, { ...sin, heard: "S" }, { frames: [[0]], width: 5 }, { wrong: [null, 0, 0] }];
  for (const speech of mistyped) assert.throws(() => coach.assess("thin", speech), TypeError);
  assert.throws(() => coach.practice("thin"), TypeError);
  assert.equal(coach.learner.info.data, 0);
});
