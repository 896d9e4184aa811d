import * as abi from "./abi.js";
import { Arena, ask, call } from "./abi.js";
import { OUTCOMES } from "./generated.js";
import { adapter, withScratch } from "./learner.js";
import { Sentence, attributeCount, place } from "./sentence.js";

/**
 * @typedef {object} Hypothesis An entry of a recogniser's n-best list.
 * @property {number} score The recogniser's, in any unit in which higher is better.
 * @property {readonly string[]} features The names of its features, such as its words.
 * @property {readonly number[]} [values] The value of each feature, if they are not all 1.
 */

/**
 * Reranks a recogniser's n-best list. It begins by agreeing with the recogniser, and learns from corrections.
 * Save its `learner` to keep them, and free that when done.
 */
export class Reranker {
  #weights;

  /** @param {import("./learner.js").Adapting} [adapting] */
  constructor({ weights = 16384, learner = "sga", settings = {} } = {}) {
    this.#weights = weights;
    /** @readonly */
    this.learner = adapter({ weights, learner, settings }, (start) => call("reranker_start", [start, weights]));
  }

  /** The index of the best hypothesis after reranking. @param {readonly Hypothesis[]} hypotheses */
  predict(hypotheses) {
    return Arena.lend((arena) => ask("predict", this.#list(hypotheses, arena)));
  }

  /** The probability of each hypothesis. @param {readonly Hypothesis[]} hypotheses */
  probabilities(hypotheses) {
    return Arena.lend((arena) => {
      const [list, shares] = [this.#list(hypotheses, arena), arena.take(4 * hypotheses.length)];
      call("probabilities", [...list, shares, hypotheses.length]);
      return abi.floatsAt(shares, hypotheses.length);
    });
  }

  /** Learns that the hypothesis at `heard` was right. @param {readonly Hypothesis[]} hypotheses @param {number} heard */
  observe(hypotheses, heard) {
    return Arena.lend((arena) => OUTCOMES[ask("observe", this.#list(hypotheses, arena, abi.narrow(heard)))]);
  }

  /** @param {readonly Hypothesis[]} hypotheses @param {Arena} arena */
  #list(hypotheses, arena, heard = abi.NONE) {
    const names = abi.expect(hypotheses, Array).map(({ features }) => abi.expect(features, Array));
    const sentence = new Sentence(names, hypotheses.map(({ features, values }) => values ?? features.map(() => 1)));
    const size = abi.exported("hypotheses_size")(sentence.length, attributeCount(sentence)) >>> 0;
    const scores = arena.floats(hypotheses.map(({ score }) => score));
    const structure = ask("hypotheses", [arena.take(size), size, this.#weights, place(sentence, arena), scores]);
    return withScratch(this.learner, arena.structs("example", [{ structure, heard }]), arena);
  }
}
