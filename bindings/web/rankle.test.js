// Run by tests/system/test_wrappers.py, in the folder that scripts/reference.py filled.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Coach, Learner, Pack, Tableau, init, memoryBytes } from "./rankle.js";

await init();

const coda = new Tableau([[1, 0], [0, 1]], ["pat", "pa"]);
const fails = (code, call) => assert.throws(call, { name: "RankleError", code });

function trained() {
  const learner = new Learner({ name: "gla", constraints: ["NoCoda", "Max"], settings: { plasticity: 1 } });
  for (let turn = 0; turn < 200; turn++) learner.observe(coda, coda.candidate("pa"));
  return learner;
}

test("every run ends in the snapshot that C gives", () => {
  const names = readFileSync("packs.txt", "utf8").trim().split("\n");
  assert.ok(names.length > 40);
  for (const name of names) {
    const pack = new Pack(readFileSync(`${name}.pack`));
    const tableaux = pack.inputs.map((_, index) => pack.tableau(index));
    let learner = new Learner({ pack, seed: 7 });
    for (let turn = 0; turn < 200; turn++) {
      if (turn === 100) learner = new Learner({ snapshot: learner.save() });
      const index = (turn * 7) % tableaux.length;
      const tableau = tableaux[index];
      const heard = (index + (turn % 5 === 0)) % tableau.marks.length;
      const likelihoods = tableau.marks.map((_, candidate) => (candidate === heard ? 0 : -2 - (candidate % 3)));
      try {
        learner.observe(tableau, turn % 4 === 3 ? likelihoods : heard, turn);
      } catch (error) {
        if (!["unsupported", "full"].includes(error.code)) throw error;
      }
    }
    assert.ok(readFileSync(`${name}.snapshot`).equals(learner.save()), name);
  }
});

test("it learns, predicts and explains", () => {
  const learner = trained();
  assert.equal(learner.predict(coda), 1);
  assert.ok(learner.probabilities(coda)[1] > 0.9 && learner.values[0] > learner.values[1]);
  assert.equal(learner.explain(coda, 1, 0), 0);
  assert.deepEqual([learner.info.name, learner.info.data], ["gla", 200]);
});

test("a tableau outlives its pack", async () => {
  const tableau = new Pack(readFileSync("finnish-gla.pack")).tableau("naapuri");
  globalThis.gc();
  await new Promise((resolve) => setTimeout(resolve, 10));
  new Pack(readFileSync("counts-gla.pack"));
  assert.deepEqual(tableau.hear(tableau.outputs[1]), [-Infinity, 0]);
});

test("a loop that never yields uses freed memory again, and a freed object says so", () => {
  const bytes = readFileSync("finnish-gla.pack");
  const turn = () => {
    const pack = new Pack(bytes);
    const learner = new Learner({ pack });
    learner.observe(pack.tableau(0), 0);
    fails("corrupt", () => new Pack(bytes.subarray(0, -1)));
    learner.free();
    pack[Symbol.dispose]();
    return learner;
  };
  assert.throws(() => turn().save(), { name: "TypeError", message: "this Learner has been freed" });
  const before = memoryBytes();
  for (let count = 0; count < 2000; count++) turn();
  assert.equal(memoryBytes(), before);
});

test("a wrong type is a TypeError", () => {
  const calls = [
    () => new Pack("finnish-gla.pack"), () => new Learner({ pack: trained() }), () => trained().predict([[1, 0]]),
    () => trained().observe(coda, [null, 0]), () => new Tableau([["1", 0]]), () => trained().restore(12),
  ];
  for (const call of calls) assert.throws(call, { name: "TypeError", message: /^expected / });
});

test("bad input is an error and changes nothing", () => {
  const learner = trained();
  const before = learner.save();
  fails("badIndex", () => learner.observe(coda, -1));
  fails("badIndex", () => learner.observe(coda, 0.5));
  fails("badShape", () => learner.observe(coda, [0]));
  fails("notFinite", () => learner.observe(new Tableau([[NaN, 0]]), 0));
  fails("badShape", () => learner.predict(new Tableau([[1, 2, 3]])));
  fails("badShape", () => new Tableau([[1], [1, 2]]));
  fails("corrupt", () => learner.restore(before.subarray(0, -1)));
  fails("badMagic", () => new Pack(before));
  fails("unknownName", () => new Learner({ name: "gla\0", constraints: ["A"] }));
  fails("unknownSetting", () => new Learner({ name: "cd", constraints: ["A"], settings: { noise: 2 } }));
  assert.throws(() => new Learner({ snapshot: before, settings: {} }), /from a snapshot would ignore settings/);
  assert.deepEqual(learner.save(), before);
});

test("what was learnt survives an update", async () => {
  const old = trained();
  await Promise.all([old.saveTo("node.saved"), old.saveTo(pathToFileURL("node.saved"))]);
  const next = new Learner({ name: "gla", constraints: ["Dep", "*Coda"] });
  fails("otherConstraints", () => next.restore(old.save()));
  const carried = next.carryOver(readFileSync("node.saved"), new Map([["NoCoda", "*Coda"]]));
  assert.deepEqual(carried, { kept: 1, renamed: 1, moved: 1, restarted: 0, added: ["Dep"], removed: ["Max"], reset: false, converted: false });
  assert.deepEqual(next.values, [100, old.values[0]]);
});

test("what was learnt carries over to another learner and theory", () => {
  const next = new Learner({ name: "sga", constraints: ["NoCoda", "Max"] });
  assert.ok(next.carryOver(trained().save()).converted);
  assert.ok(next.probabilities(coda)[1] > 0.9);
});

test("an error names the bad setting and its range", () => {
  assert.throws(() => new Learner({ name: "mira", constraints: ["A"], settings: { c: 2, k: 0 } }), {
    code: "badSetting", subject: "k", message: "`k` of mira must be a whole number from 1 to 1000",
  });
});

test("a learner refuses a pack that has its constraints in another order", () => {
  const [finnish, persian] = ["finnish-gla.pack", "persian.pack"].map((name) => new Pack(readFileSync(name)));
  const reversed = (pack) => new Learner({ name: "sga", constraints: pack.constraints.toReversed() });
  fails("otherConstraints", () => reversed(finnish).observe(finnish.tableau(0), 0));
  fails("otherConstraints", () => new Coach(persian, reversed(persian)));
  fails("reusedName", () => trained().carryOver(trained().save(), { NoCoda: "Max", Max: "NoCoda" }));
});

test("the coach follows a person", () => {
  const pack = new Pack(readFileSync("persian.pack"));
  const coach = new Coach(pack, new Learner({ pack }));
  for (let turn = 0; turn < 100; turn++) {
    coach.assess("stɑp", { heard: "stɑp" });
    coach.assess("bɹiz", { heard: "bəɹiz" });
  }
  assert.deepEqual(coach.practice(["stɑp", "bɹiz"]), ["bɹiz", "stɑp"]);
  assert.equal(coach.forecast("bɹiz")[0].after, "ə");
  assert.throws(() => coach.practice(["stɑp", "st0p"]), { code: "unknownSegment", subject: "st0p" });
});
