import * as abi from "./abi.js";
import { Arena, RankleError, ask, call, handle, textAt } from "./abi.js";
import { OUTCOMES, STRUCTS } from "./generated.js";
import { Learner, ensureSameConstraints } from "./learner.js";
import { Pack } from "./pack.js";

/** A pronunciation coach: the rules of a pack, and one person's learner. Words are in IPA. */
export class Coach extends abi.Resource {
  #pack;
  #learner;

  /** @param {Pack} pack @param {Learner} learner */
  constructor(pack, learner) {
    super();
    this.#pack = pack;
    this.#learner = learner;
    Arena.build(this, (arena) => {
      abi.handles.set(this, arena.take(STRUCTS.rules.bytes));
      call("rules_open", [handle(pack, Pack), handle(this)], "the pack's rules");
      ensureSameConstraints(abi.expect(learner, Learner), pack);
      // This fails now if a learner without names has too few constraints or too many.
      this.practice([]);
    });
  }

  get pack() {
    return this.#pack;
  }

  get learner() {
    return this.#learner;
  }

  /**
   * Up to `k` forms for a recogniser to score: the correct one, then the likeliest errors.
   * @param {string} word @param {number} k
   */
  pronunciations(word, k) {
    if (abi.narrow(k) > 0xffff) throw new RankleError("badSetting", "k");
    return Arena.lend((arena) => {
      const { owners, scratch, text } = this.#room([word], k, arena);
      const [forms, chances] = [arena.take(4 * k), arena.take(4 * k)];
      const count = ask("coach_pronunciations", [...owners, arena.text(word), ...scratch, ...text, forms, chances, k], word);
      const found = abi.floatsAt(chances, count);
      return abi.wordsAt(forms, count).map((form, index) => ({ form: textAt(form), chance: found[index] }));
    });
  }

  /**
   * The chance that a word is said right, its likeliest error, and the constraint that most prefers that error.
   * @param {string} word
   */
  diagnose(word) {
    return Arena.lend((arena) => {
      const [{ owners, scratch, text }, found] = [this.#room([word], 1, arena), arena.take(STRUCTS.diagnosis.bytes)];
      call("coach_diagnose", [...owners, arena.text(word), ...scratch, ...text, found], word);
      const { right, error: chance, constraint } = abi.structAt("diagnosis", found);
      return { right, error: { form: textAt(text[0]), chance }, constraint: this.pack.constraints.at(constraint) };
    });
  }

  /** The words, the least likely to be said right first. @param {readonly string[]} words */
  practice(words) {
    return Arena.lend((arena) => {
      const [{ owners, scratch }, order] = [this.#room(words, 1, arena), arena.take(4 * words.length)];
      call("coach_practice", [...owners, arena.texts(words), words.length, ...scratch, order]);
      return abi.wordsAt(order, words.length).map((index) => words[index]);
    });
  }

  /**
   * Learns from one attempt: log P(audio | form), at any offset, for each form. Add `"?"` with the score of noise.
   * If the likeliest form is no pronunciation of the word, it learns nothing and returns undefined.
   * @param {string} word @param {import("./abi.js").Table<number>} likelihoods
   */
  observe(word, likelihoods) {
    const scored = abi.entries(likelihoods).sort(([a], [b]) => (a < b ? -1 : 1));
    const [forms, scores] = [scored.map(([form]) => form), scored.map(([, score]) => score)];
    return Arena.lend((arena) => {
      const { owners, scratch } = this.#room([word], forms.length, arena);
      const heard = [arena.texts(forms), arena.floats(scores), forms.length];
      try {
        return OUTCOMES[ask("coach_observe", [...owners, arena.text(word), ...heard, ...scratch], word)];
      } catch (error) {
        if (error instanceof RankleError && error.code === "noMatch") return undefined;
        throw error;
      }
    });
  }

  /** What each of the coach's calls takes. @param {readonly string[]} words @param {number} k @param {Arena} arena */
  #room(words, k, arena) {
    // The rules lie in the pack, which must not have been freed.
    handle(this.#pack);
    const [owners, sizes] = [[handle(this), handle(this.learner)], arena.take(8)];
    const unreadable = words.find(
      (word) => ask("rules_readable", [handle(this), arena.text(word)]) < new TextEncoder().encode(word).length,
    );
    call("coach_sizes", [...owners, arena.texts(words), words.length, k, sizes, sizes + 4], unreadable);
    const [scratch, text] = abi.wordsAt(sizes, 2).map((size) => [arena.take(size), size]);
    return { owners, scratch, text };
  }
}
