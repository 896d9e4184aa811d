import { Arena, RankleError, encoded, expect, expectNumbers } from "./abi.js";

/** Copies a sentence into the module, as a `rankle_sentence`. @type {(sentence: Sentence, arena: Arena) => number} */
export let place;
/** How many attributes a sentence has. @type {(sentence: Sentence) => number} */
export let attributeCount;

/** Tokens with their attributes, encoded once so that many calls can use them. */
export class Sentence {
  #text;
  /** Where each name starts in the text. @type {number[]} */
  #offsets = [];
  #starts = [0];
  #values;

  /**
   * @param {readonly (readonly string[])[]} names The attributes of each token, as in the training file.
   * @param {readonly (readonly number[])[]} [values] The value of each, if they are not all 1.
   */
  constructor(names, values) {
    /** @type {string[]} */
    const all = [];
    for (const token of expect(names, Array)) this.#starts.push(all.push(...expect(token, Array)));
    const fits = !values || (values.length === names.length && names.every((token, at) => token.length === values[at].length));
    if (names.length === 0 || !fits) throw new RankleError("badShape");
    this.#values = values && Float32Array.from(expectNumbers(values.flat()));
    this.#text = encoded(all, this.#offsets).slice();
  }

  /** How many tokens it has. */
  get length() {
    return this.#starts.length - 1;
  }

  static {
    attributeCount = (sentence) => sentence.#offsets.length;
    place = (sentence, arena) => arena.structs("sentence", [{
      length: sentence.length,
      starts: arena.words(sentence.#starts),
      names: arena.words(sentence.#offsets, arena.copy(sentence.#text)),
      values: sentence.#values ? arena.floats(sentence.#values) : 0,
    }]);
  }
}

/** @typedef {Sentence | readonly (readonly string[])[]} Tokens A sentence, or the names for one. */

/** @param {Tokens} tokens */
export const sentenceOf = (tokens) => (tokens instanceof Sentence ? tokens : new Sentence(tokens));
