import * as abi from "./abi.js";
import { Arena, NONE, RankleError, ask, call, entries, handle, listOf, narrow } from "./abi.js";
import { MESSAGE_BYTES, OUTCOMES, STRUCTS } from "./generated.js";
import { Pack, Tableau, packOf } from "./pack.js";

/** @template T @typedef {import("./abi.js").Table<T>} Table */

/**
 * @typedef {ArrayBuffer | ArrayBufferView} Bytes
 * @typedef {object} Recipe A learner by its name on the command line.
 * @property {string} name
 * @property {readonly string[]} [constraints] Without them, the weights of `start` go by their index.
 * @property {Table<string | number | boolean>} [settings] By the names of the command's options.
 * @property {ArrayLike<number>} [start]
 * @property {number | bigint} [seed]
 */

/**
 * @typedef {(typeof OUTCOMES)[number]} Outcome
 * @typedef {{name: string, data: number, mistakes: number}} Info
 * @typedef {{kept: number, renamed: number, moved: number, restarted: number, added: string[], removed: string[], reset: boolean, converted: boolean}} Carried
 */

/** Each source of a learner, and the other keys that may go with it. */
const SOURCES = { pack: ["seed"], snapshot: [], name: ["constraints", "settings", "start", "seed"] };

/** One person's grammar, which learns from each thing they say. */
export class Learner extends abi.Resource {
  #width;
  /** The last save to a file. @type {Promise<unknown>} */
  #saving = Promise.resolve();

  /**
   * A new person's learner from the model in a pack, the learner that a snapshot holds, or one by name.
   * @param {{pack: Pack, seed?: number | bigint} | {snapshot: Bytes} | Recipe} from
   */
  constructor(from) {
    super();
    const [source, heeded] = Object.entries(SOURCES).find(([key]) => key in from) ?? [];
    const ignored = Object.keys(from).find((key) => key !== source && !heeded?.some((known) => known === key));
    if (!source) throw new TypeError("give a pack, a snapshot or a name");
    if (ignored) throw new TypeError(`a learner from a ${source} would ignore ${ignored}`);
    const constraints = Arena.lend((arena) => {
      /** @type {(measure: string, make: string, source: number[], more: bigint[], subject?: string) => void} */
      const build = (measure, make, source, more, subject) => {
        const size = ask(measure, source, subject);
        abi.handles.set(this, Arena.build(this, (own) => ask(make, [own.take(size), size, ...source, ...more], subject)));
      };
      if ("pack" in from) {
        build("learner_size_from_pack", "learner_from_pack", [handle(from.pack, Pack)], [BigInt(from.seed ?? 1)], "the pack's learner");
        return from.pack.constraints;
      }
      if ("snapshot" in from) {
        const snapshot = place(from.snapshot, arena);
        build("learner_size_from_snapshot", "learner_from_snapshot", snapshot, []);
        return savedNames(listOf(this.#about().width, Number), snapshot);
      }
      const placed = recipe(from, arena);
      try {
        build("learner_size", "learner_init", [placed], []);
      } catch (error) {
        if (!(error instanceof RankleError)) throw error;
        const text = arena.take(MESSAGE_BYTES);
        const setting = entries(from.settings)[ask("recipe_message", [placed, text, MESSAGE_BYTES])];
        throw new RankleError(error.code, setting?.[0] ?? from.name, abi.textAt(text) || undefined);
      }
      return from.constraints ?? [];
    });
    this.#width = this.#about().width;
    /** The name of each constraint, or none if it came from a snapshot without names. @readonly */
    this.constraints = Object.freeze([...constraints]);
  }

  /** Its name, how many examples it has observed, and how many of them it mispredicted. @returns {Info} */
  get info() {
    const { name, data, mistakes } = this.#about();
    return { name, data, mistakes };
  }

  /** The ranking value or weight of each constraint. */
  get values() {
    return Arena.lend((arena) => {
      const values = arena.take(4 * this.#width);
      call("values", [handle(this), values, this.#width]);
      return abi.floatsAt(values, this.#width);
    });
  }

  /**
   * Learns from the candidate that was heard, or from log P(what was heard | candidate) for each one.
   * @param {Tableau} tableau @param {number | ArrayLike<number>} heard
   * @param {number} [number] The example's place in the training set, for `eg`.
   */
  observe(tableau, heard, number = 0) {
    if (typeof heard === "string") throw new TypeError("give tableau.candidate(output) or tableau.hear(form)");
    const certain = typeof heard === "number";
    if (!certain && abi.expectNumbers(heard).length !== abi.expect(tableau, Tableau).marks.length) throw new RankleError("badShape", "likelihoods");
    return Arena.lend((arena) => {
      const [candidate, likelihoods] = certain ? [narrow(heard), 0] : [NONE, arena.floats(heard)];
      const example = this.#example(tableau, arena, candidate, likelihoods, narrow(number));
      return OUTCOMES[ask("observe", withScratch(this, example, arena))];
    });
  }

  /** The index of the candidate that the learner predicts. @param {Tableau} tableau */
  predict(tableau) {
    return Arena.lend((arena) => ask("predict", withScratch(this, this.#example(tableau, arena), arena)));
  }

  /** The probability of each candidate. @param {Tableau} tableau */
  probabilities(tableau) {
    return Arena.lend((arena) => {
      const count = abi.expect(tableau, Tableau).marks.length;
      const shares = arena.take(4 * count);
      call("probabilities", [...withScratch(this, this.#example(tableau, arena), arena), shares, count]);
      return abi.floatsAt(shares, count);
    });
  }

  /**
   * The index of the constraint on which `loser` loses to `winner`, if it does.
   * @param {Tableau} tableau @param {number} winner @param {number} loser
   */
  explain(tableau, winner, loser) {
    return Arena.lend((arena) => {
      const grammar = arena.take(STRUCTS.grammar.bytes);
      call("learner_grammar", [handle(this), arena.take(4 * this.#width), this.#width, grammar, STRUCTS.grammar.bytes]);
      const fatal = ask("grammar_fatal", [grammar, this.#example(tableau, arena), narrow(winner), narrow(loser)]);
      return fatal === NONE ? undefined : fatal;
    });
  }

  /** A snapshot of its whole state. */
  save() {
    return Arena.lend((arena) => {
      const named = this.#named(arena);
      const size = ask("snapshot_size", named);
      const buffer = arena.take(size);
      return abi.bytesAt(buffer, ask("save", [...named, buffer, size]));
    });
  }

  /**
   * Under node, replaces a file with a snapshot. A crash leaves the old file or the new one.
   * @param {string | { href: string }} path A path, or a `file:` URL.
   */
  saveTo(path) {
    const snapshot = this.save();
    // One after another, so that an older snapshot cannot overtake a newer one.
    const saved = this.#saving.then(() => replace(typeof path === "string" ? path : new URL(path.href), snapshot));
    this.#saving = saved.catch(() => {});
    return saved;
  }

  /** Becomes the learner in a snapshot, which must have the same learner and constraints. @param {Bytes} snapshot */
  restore(snapshot) {
    Arena.lend((arena) => call("restore", [...this.#named(arena), ...place(snapshot, arena)]));
  }

  /**
   * Takes over what a snapshot's learner had learnt, even if an update has changed the pack. It tells how many
   * constraints were kept, how many of those have another name, place or start, which are new or gone, and whether
   * the snapshot held another learner or theory.
   * @param {Bytes} snapshot
   * @param {Table<string>} [renames] Maps old constraint names to new ones. It may include the app's whole history.
   * @returns {Carried}
   */
  carryOver(snapshot, renames) {
    return Arena.lend((arena) => {
      const [saved, pairs] = [place(snapshot, arena), entries(renames)];
      const [found, carried] = [arena.take(4 * this.#width), arena.take(STRUCTS.carried.bytes)];
      call("carry_over", [...this.#named(arena), ...saved, arena.texts(pairs.flat()), pairs.length, found, this.#width, carried]);
      const origins = abi.wordsAt(found, this.#width);
      const { kept, renamed, moved, restarted, removed: gone, reset, converted } = abi.structAt("carried", carried);
      const added = this.constraints.filter((_, index) => origins[index] === NONE);
      const used = new Set(origins);
      const removed = savedNames(listOf(kept + gone, Number).filter((index) => !used.has(index)), saved);
      return { kept, renamed, moved, restarted, added, removed, reset: reset !== 0, converted: converted !== 0 };
    });
  }

  #about() {
    return Arena.lend((arena) => {
      const info = arena.take(STRUCTS.info.bytes);
      call("learner_info", [handle(this), info, STRUCTS.info.bytes]);
      const { constraints, data, mistakes } = abi.structAt("info", info);
      return { width: constraints, name: abi.textAt(info + STRUCTS.info.fields.name[0]), data, mistakes };
    });
  }

  /** @param {Arena} arena */
  #named(arena) {
    return [handle(this), arena.structs("names", [{ list: arena.texts(this.constraints), count: this.constraints.length }])];
  }

  /** A `rankle_example`. @param {Tableau} tableau @param {Arena} arena */
  #example(tableau, arena, heard = NONE, likelihoods = 0, number = 0) {
    ensureSameConstraints(this, packOf(abi.expect(tableau, Tableau)));
    const [{ marks }, reals] = [tableau, arena.floats(flatten(tableau.marks))];
    return arena.structs("example", [{ constraints: marks[0].length, candidates: marks.length, heard, reals, likelihoods, number }]);
  }
}

/** A cache, since flattening the marks would dominate each call. @type {WeakMap<Tableau["marks"], Float32Array>} */
const flattened = new WeakMap();

/** @param {Tableau["marks"]} marks */
function flatten(marks) {
  const flat = flattened.get(marks) ?? Float32Array.from(marks.flat());
  flattened.set(marks, flat);
  return flat;
}

/**
 * The first arguments of a C call on an example: learner, example, scratch and its size.
 * @param {Learner} learner @param {number} example @param {Arena} arena
 */
export function withScratch(learner, example, arena) {
  const size = ask("scratch_size", [handle(learner), example]);
  return [handle(learner), example, arena.take(size), size];
}

/**
 * @typedef {object} Adapting How a reranker or an adapted tagger learns.
 * @property {number} [weights] How many weights the features are hashed into. Keep it the same through app updates.
 * @property {string} [learner] A learner of weights, by its name on the command line.
 * @property {Table<string | number | boolean>} [settings]
 */

/**
 * The learner of a reranker or an adapted tagger. Weights may be negative, and `write` stores their initial values.
 * @param {Required<Adapting>} adapting @param {(start: number) => void} write
 */
export function adapter({ weights, learner, settings }, write) {
  if (!(weights > 1) || narrow(weights) === NONE) throw new RankleError("badSetting", "weights");
  const start = Arena.lend((arena) => {
    const start = arena.take(4 * weights);
    write(start);
    return abi.floatsAt(start, weights);
  });
  return new Learner({ name: learner, settings: new Map([["allow-negative", true], ...entries(settings)]), start });
}

/**
 * A pack whose constraints differ in name or order would update the wrong weights.
 * @param {Learner} learner @param {Pack} [pack]
 */
export function ensureSameConstraints({ constraints }, pack) {
  if (pack && constraints.some((name, index) => name !== pack.constraints[index])) throw new RankleError("otherConstraints");
}

/** A `rankle_recipe`. @param {Recipe} recipe @param {Arena} arena */
function recipe({ name, constraints = [], settings, start, seed = 1 }, arena) {
  const count = abi.expect(constraints, Array).length || start?.length || 0;
  if (start && start.length !== count) throw new RankleError("badShape", "start");
  const listed = entries(settings).map(([setting, value]) => ({
    name: arena.text(setting),
    ...(typeof value === "string" ? { word: arena.text(value) } : { number: Number(value) }),
  }));
  return arena.structs("recipe", [{
    constraints: count, seed: BigInt(seed), name: arena.text(name), start: start ? arena.floats(start) : 0,
    settings: arena.structs("setting", listed), settingCount: listed.length,
  }]);
}

/** Copies bytes into the module, and returns their address and length. @param {Bytes} bytes @param {Arena} arena */
function place(bytes, arena) {
  return [arena.copy(abi.viewOf(bytes)), bytes.byteLength];
}

/**
 * The names of these constraints in a snapshot, or none if it was saved without names.
 * @param {number[]} indices @param {number[]} snapshot
 */
function savedNames(indices, snapshot) {
  try {
    return indices.map((index) => abi.textAt(ask("snapshot_constraint", [...snapshot, index])));
  } catch (error) {
    if (error instanceof RankleError) return [];
    throw error;
  }
}

/** @param {string | URL} path @param {Uint8Array} bytes */
async function replace(path, bytes) {
  const [files, name] = [await abi.files(), `${path}.${crypto.randomUUID()}.tmp`];
  const draft = path instanceof URL ? new URL(name) : name;
  try {
    await files.writeFile(draft, bytes, { flush: true });
    await files.rename(draft, path);
  } finally {
    await files.rm(draft, { force: true });
  }
}
