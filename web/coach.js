import * as abi from "./abi.js";
import { Arena, RankleError, ask, call, handle, textAt } from "./abi.js";
import { AMPLE_SCRATCH, MOST_FRAMES, OUTCOMES, STRUCTS } from "./generated.js";
import { Learner, ensureSameConstraints } from "./learner.js";
import { Pack } from "./pack.js";

const POSITIONS = /** @type {const} */ (["anywhere", "initial", "medial", "final"]);

/**
 * What is known of how a sentence was said: a CTC recogniser's log posteriors or logits, frame after frame, with
 * `width` in each; its best phones; or what a teacher gave, which is the phones heard, a mark for each phone, or both.
 * @typedef {{ frames: ArrayLike<number>, width: number } | { recognised: string }
 *   | { heard: string } | { wrong: ArrayLike<boolean | number>, heard?: string }} Speech
 */

/**
 * How one target phone went. A sound is "" for none at all, and "?" for one that has no name.
 * @typedef {object} Verdict
 * @property {string} phone The target.
 * @property {number} word Which word it is in.
 * @property {number} expected The chance of an error that was forecast for this person.
 * @property {number} wrong The chance that it was wrong, having heard it.
 * @property {boolean} flagged Whether to tell the person so.
 * @property {string} instead The likeliest other sound.
 * @property {[number, number]} frames Its first frame, and the one after its last.
 * @property {string} before A sound that was inserted before it.
 * @property {string} after A sound that was inserted after it.
 * @property {boolean} leftOut Whether its whole word was left out.
 */

/** A pronunciation coach: the accent in a pack, and one person's learner. */
export class Coach extends abi.Resource {
  #pack;
  #learner;
  #tokens = { tokens: 0, tokenCount: 0 };

  /** @param {Pack} pack @param {Learner} learner @param {readonly string[]} [tokens] Those of a CTC recogniser, in order. */
  constructor(pack, learner, tokens) {
    super();
    this.#pack = pack;
    this.#learner = learner;
    Arena.build(this, (arena) => {
      abi.handles.set(this, arena.take(STRUCTS.rules.bytes));
      call("rules_open", [handle(pack, Pack), handle(this)], "the pack's rules");
      ensureSameConstraints(abi.expect(learner, Learner), pack);
      // This fails now if a learner without names has too few constraints or too many.
      this.practice([]);
      this.#tokens = { tokens: arena.take(2 * (tokens?.length ?? 0)), tokenCount: tokens?.length ?? 0 };
      if (tokens) Arena.lend((names) => call("coach_tokens", [handle(this), names.texts(tokens), tokens.length, this.#tokens.tokens]));
    });
  }

  get pack() {
    return this.#pack;
  }

  get learner() {
    return this.#learner;
  }

  /**
   * Judges each sound of an attempt, and then learns from it. Unless it `matched`, it was silence or another
   * sentence, and taught nothing.
   * @param {string} sentence Written words if the pack has a lexicon, and phones between slashes.
   * @param {Speech} speech
   */
  assess(sentence, speech, { learn = true } = {}) {
    const { frames, width, recognised, heard, wrong } = /** @type {any} */ (speech ?? {});
    if ([frames, recognised, heard ?? wrong].filter((given) => given !== undefined).length !== 1) {
      throw new TypeError("give { frames, width }, or { recognised }, or a teacher's { heard }, { wrong } or both");
    }
    if (frames !== undefined && (abi.expectNumbers(frames).length % width !== 0 || width !== this.#tokens.tokenCount)) {
      throw new RankleError("badShape", "width");
    }
    return Arena.lend((arena) => {
      const text = (/** @type {string | undefined} */ phones) => (phones === undefined ? 0 : arena.text(phones));
      const attempt = {
        judgeOnly: Number(!learn), sentence: arena.text(sentence), recognised: text(recognised), heard: text(heard),
        ...(frames && { ...this.#tokens, scores: arena.floats(frames), frames: frames.length / width, width }),
        ...(wrong && { wrong: arena.copy(Uint8Array.from(wrong, mark)), wrongCount: wrong.length }),
      };
      // A transcription has no more phones than characters.
      const count = frames ? frames.length / width : Math.min((recognised ?? heard ?? "").length, MOST_FRAMES);
      const [size, most] = this.#needs(sentence, count, arena);
      const [room, verdicts, found] = [Math.max(size, AMPLE_SCRATCH), arena.take(most * STRUCTS.verdict.bytes), arena.take(4)];
      const given = [arena.structs("attempt", [attempt]), arena.take(room), room, verdicts, most, found];
      const match = ask("coach_assess", [...this.#owners(), ...given]);
      return { matched: match === 0, silent: match === 1, ...verdictsAt(verdicts, abi.wordsAt(found, 1)[0], sentence) };
    });
  }

  /** What is `expected` of each phone of a sentence, with the likeliest error as `instead`. @param {string} sentence */
  forecast(sentence) {
    return Arena.lend((arena) => {
      const [size, most] = this.#needs(sentence, 0, arena);
      const verdicts = arena.take(most * STRUCTS.verdict.bytes);
      const count = ask("coach_forecast", [...this.#owners(), arena.text(sentence), arena.take(size), size, verdicts, most]);
      return verdictsAt(verdicts, count, sentence).phones;
    });
  }

  /**
   * How this person does with each sound, the hardest first: the chance of an error with its 90% interval, the
   * population's, what they say instead, and where in a word.
   */
  sounds() {
    return Arena.lend((arena) => {
      const [owners, place] = [this.#owners(), arena.take(4)];
      const count = ask("coach_sounds_needs", [owners[0], place]);
      const [[size], sounds] = [abi.wordsAt(place, 1), arena.take(count * STRUCTS.sound.bytes)];
      return abi.listOf(ask("coach_sounds", [...owners, arena.take(size), size, sounds, count]), (index) => {
        const sound = abi.structAt("sound", sounds + index * STRUCTS.sound.bytes);
        return { ...sound, sound: textAt(sound.sound), instead: textAt(sound.instead), position: POSITIONS[sound.position] };
      });
    });
  }

  /** The sentences or words, those first that have the most of this person's weak sounds. @param {readonly string[]} sentences */
  practice(sentences) {
    return Arena.lend((arena) => {
      const most = ["", ...abi.expect(sentences, Array)].reduce((most, sentence) => Math.max(most, this.#needs(sentence, 0, arena)[0]), 0);
      const [size, order] = [most + 4 * sentences.length, arena.take(4 * sentences.length)];
      call("coach_practice", [...this.#owners(), arena.texts(sentences), sentences.length, arena.take(size), size, order]);
      return abi.wordsAt(order, sentences.length).map((index) => sentences[index]);
    });
  }

  /**
   * Up to `k` forms of a word in phones, for a recogniser to score: the correct one, then the likeliest errors.
   * @param {string} word @param {number} k
   */
  pronunciations(word, k) {
    if (abi.narrow(k) > 0xffff) throw new RankleError("badSetting", "k");
    return Arena.lend((arena) => {
      const { owners, scratch, text } = this.#room(word, k, arena);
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
      const [{ owners, scratch, text }, found] = [this.#room(word, 1, arena), arena.take(STRUCTS.diagnosis.bytes)];
      call("coach_diagnose", [...owners, arena.text(word), ...scratch, ...text, found], word);
      const { right, error: chance, constraint } = abi.structAt("diagnosis", found);
      return { right, error: { form: textAt(text[0]), chance }, constraint: this.pack.constraints.at(constraint) };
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
      const { owners, scratch } = this.#room(word, forms.length, arena);
      const heard = [arena.texts(forms), arena.floats(scores), forms.length];
      try {
        return OUTCOMES[ask("coach_observe", [...owners, arena.text(word), ...heard, ...scratch], word)];
      } catch (error) {
        if (error instanceof RankleError && error.code === "noMatch") return undefined;
        throw error;
      }
    });
  }

  #owners() {
    // The rules lie in the pack, which must not have been freed.
    handle(this.#pack);
    return [handle(this), handle(this.learner)];
  }

  /** The scratch and the verdicts that a sentence takes. @param {string} sentence @param {number} frames @param {Arena} arena */
  #needs(sentence, frames, arena) {
    const [text, sizes] = [arena.text(sentence), arena.take(8)];
    try {
      call("coach_needs", [...this.#owners(), text, frames, sizes, sizes + 4]);
    } catch (error) {
      if (!(error instanceof RankleError)) throw error;
      call("coach_unknown", [handle(this), text, sizes, sizes + 4]);
      throw new RankleError(error.code, part(sentence, abi.wordsAt(sizes, 2)) || undefined);
    }
    return abi.wordsAt(sizes, 2);
  }

  /** What each call on a word's pronunciations takes. @param {string} word @param {number} k @param {Arena} arena */
  #room(word, k, arena) {
    const [owners, sizes] = [this.#owners(), arena.take(8)];
    call("coach_sizes", [...owners, arena.texts([word]), 1, k, sizes, sizes + 4], word);
    const [scratch, text] = abi.wordsAt(sizes, 2).map((size) => [arena.take(size), size]);
    return { owners, scratch, text };
  }
}

/** A teacher's mark as a byte. @param {unknown} wrong */
function mark(wrong) {
  if (typeof wrong !== "boolean" && typeof wrong !== "number") throw new TypeError(`expected true or false, and got ${typeof wrong}`);
  if (![0, 1].includes(Number(wrong))) throw new RankleError("badSetting", "wrong");
  return Number(wrong);
}

const decoder = new TextDecoder();

/** The part of `text` between two places in its UTF-8. @param {string} text @param {number[]} span */
const part = (text, [start, end]) => decoder.decode(abi.encoded([text]).subarray(start, end));

/** @param {number} at @param {number} count @param {string} sentence */
function verdictsAt(at, count, sentence) {
  const words = /** @type {string[]} */ ([]);
  const phones = abi.listOf(count, /** @returns {Verdict} */ (index) => {
    const own = abi.structAt("verdict", at + index * STRUCTS.verdict.bytes);
    words[own.word] ??= part(sentence, [own.wordStart, own.wordEnd]);
    return {
      phone: textAt(own.phone), word: own.word, expected: own.expected, wrong: own.wrong, flagged: own.flagged !== 0,
      instead: textAt(own.instead), frames: [own.firstFrame, own.endFrame], before: textAt(own.before),
      after: textAt(own.after), leftOut: own.leftOut !== 0,
    };
  });
  return { words, phones };
}
