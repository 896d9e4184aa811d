import * as abi from "./abi.js";
import { Arena, RankleError, ask, call, handle, listOf } from "./abi.js";
import { OUTCOMES, STRUCTS } from "./generated.js";
import { adapter, withScratch } from "./learner.js";
import { Pack } from "./pack.js";
import { attributeCount, place, sentenceOf } from "./sentence.js";

/** @typedef {import("./sentence.js").Tokens} Tokens */

/** The tagger that `rankle tagger train` put in a pack. */
export class Tagger extends abi.Resource {
  /** @param {Pack} pack */
  constructor(pack) {
    super();
    const tagger = Arena.build(this, (arena) => {
      const tagger = arena.take(STRUCTS.tagger.bytes);
      call("tagger_open", [handle(pack, Pack), tagger], "the pack's tagger");
      return tagger;
    });
    abi.handles.set(this, tagger);
    /** @readonly */
    this.pack = pack;
    /** The name of each label. @readonly */
    this.labels = Object.freeze(listOf(ask("tagger_labels", [tagger]), (label) => abi.textAt(ask("tagger_label", [tagger, label]))));
  }

  /** The best label for each token. @param {Tokens} sentence */
  tag(sentence) {
    return this.#lend(sentence, 0, (tagger, placed, scratch, size, length, arena) => {
      const labels = arena.take(4 * length);
      call("tagger_tag", [tagger, placed, scratch, size, labels]);
      return labelsAt(this, labels, length);
    });
  }

  /** For each token, the probability of each of `labels`. @param {Tokens} sentence */
  marginals(sentence) {
    return this.#lend(sentence, 1, (tagger, placed, scratch, size, length, arena) => {
      const width = this.labels.length;
      const shares = arena.take(4 * length * width);
      call("tagger_marginals", [tagger, placed, scratch, size, shares, length * width]);
      return listOf(length, (token) => abi.floatsAt(shares + 4 * token * width, width));
    });
  }

  /** Up to `n` labellings, the best first. @param {Tokens} sentence @param {number} n */
  nBest(sentence, n) {
    if (n === 0 || abi.narrow(n) > 0xffff) throw new RankleError("badSetting", "n");
    return this.#lend(sentence, n, (tagger, placed, scratch, size, length, arena) => {
      const [labels, chances] = [arena.take(4 * length * n), arena.take(4 * n)];
      const found = ask("tagger_n_best", [tagger, placed, n, scratch, size, labels, chances]);
      return abi.floatsAt(chances, found)
        .map((probability, rank) => ({ labels: labelsAt(this, labels + 4 * rank * length, length), probability }));
    });
  }

  /**
   * @template T @param {Tokens} tokens @param {number} n
   * @param {(tagger: number, sentence: number, scratch: number, size: number, length: number, arena: Arena) => T} body
   */
  #lend(tokens, n, body) {
    const [tagger, sentence] = [opened(this), sentenceOf(tokens)];
    const size = ask("tagger_scratch_size", [tagger, sentence.length, n]);
    return Arena.lend((arena) => body(tagger, place(sentence, arena), arena.take(size), size, sentence.length, arena));
  }
}

/** A tagger with one person's corrections. Save its `learner` to keep them, and free that when done. */
export class AdaptedTagger {
  /** @param {Tagger} tagger @param {import("./learner.js").Adapting} [adapting] */
  constructor(tagger, { weights = 16384, learner = "pa", settings = {} } = {}) {
    /** @readonly */
    this.tagger = tagger;
    /** @readonly */
    this.learner = adapter({ weights, learner, settings }, (start) => call("tagger_start_from", [opened(tagger), start, weights]));
  }

  /** The best label for each token. @param {Tokens} sentence */
  tag(sentence) {
    return this.#lend(sentence, (structure, length, output, arena) => {
      const [example, labels] = [arena.structs("example", [{ structure }]), arena.take(4 * length)];
      ask("predict_output", [...withScratch(this.learner, example, arena), output, 2 * length]);
      call("chain_labels", [this.tagger.labels.length, output, length, labels]);
      return labelsAt(this.tagger, labels, length);
    });
  }

  /** Learns the right label of each token. @param {Tokens} sentence @param {readonly string[]} labels */
  observe(sentence, labels) {
    return this.#lend(sentence, (structure, length, output, arena) => {
      if (abi.expect(labels, Array).length !== length) throw new RankleError("badShape", "labels");
      const right = labels.map((label) => ask("tagger_find_label", [opened(this.tagger), arena.text(label)], label));
      call("chain_output", [this.tagger.labels.length, arena.words(right), length, output]);
      const example = arena.structs("example", [{ structure, output, outputLength: 2 * length - 1 }]);
      return OUTCOMES[ask("observe", withScratch(this.learner, example, arena))];
    });
  }

  /** @template T @param {Tokens} tokens @param {(structure: number, length: number, output: number, arena: Arena) => T} body */
  #lend(tokens, body) {
    const [tagger, sentence] = [opened(this.tagger), sentenceOf(tokens)];
    const size = ask("tagger_structure_size", [tagger, sentence.length, attributeCount(sentence)]);
    return Arena.lend((arena) => {
      const structure = ask("tagger_structure_for", [arena.take(size), size, tagger, handle(this.learner), place(sentence, arena)]);
      return body(structure, sentence.length, arena.take(8 * sentence.length), arena);
    });
  }
}

/** A tagger's handle. It reads its pack, which must not have been freed. @param {Tagger} tagger */
function opened(tagger) {
  const at = handle(tagger, Tagger);
  handle(tagger.pack);
  return at;
}

/** @param {Tagger} tagger @param {number} at @param {number} count */
function labelsAt({ labels }, at, count) {
  return abi.wordsAt(at, count).map((label) => labels[label]);
}
