import * as abi from "./abi.js";
import { Arena, RankleError, ask, call, handle, textAt } from "./abi.js";
import { AMPLE_SCRATCH, MOST_FRAMES, STRUCTS } from "./generated.js";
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
 * The verdict on one target phone. Where a field names a sound, "" means no sound, and "?" an unnamed one.
 * @typedef {object} Verdict
 * @property {string} phone The target.
 * @property {number} word The index of its word.
 * @property {number} expected The probability of an error by this person, as forecast before the attempt.
 * @property {number} wrong The probability, given the speech, that a listener would mark the phone wrong.
 * @property {boolean} flagged Whether to report the phone to the person as an error.
 * @property {boolean} clear Whether it is flagged on strong evidence. Show other flags as uncertain.
 * @property {[number, number] | undefined} letters Where its letters start and end in the sentence, for `slice`.
 * @property {string} instead The likeliest other sound.
 * @property {[number, number]} frames Its first frame, and the one after its last.
 * @property {string} before A sound that was inserted before it.
 * @property {string} after A sound that was inserted after it.
 * @property {boolean} leftOut Whether its whole word was left out.
 */

/**
 * How an attempt went. Each score is from 0 to 100, and near 0 unless it `matched`. Stress is not judged.
 * @typedef {object} Assessment
 * @property {boolean} matched Whether the speech was this sentence. If not, the learner was not updated.
 * @property {boolean} silent Whether nothing was said at all.
 * @property {string[]} words The words of the sentence, judged or not.
 * @property {[number, number][]} spans Where each of those starts and ends in the sentence, for `slice`.
 * @property {Verdict[]} phones
 * @property {number} score The overall score.
 * @property {number} accuracy How well the words that were said were pronounced.
 * @property {number | undefined} fluency How near the pace was to a native speaker's. Only frames give it.
 * @property {number} completeness The share of the judged words that were said.
 * @property {(number | undefined)[]} wordScores The score of each word, unless it is not judged.
 * @property {number[]} unjudged The indices of numerals, symbols, and words that the lexicon lacks.
 * @property {[number, number][]} extra The frame range of each stretch of speech that is no part of the sentence.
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
   * @param {{ learn?: boolean }} [options]
   * @returns {Assessment}
   */
  assess(sentence, speech, { learn = true, ...otherOptions } = {}) {
    const { frames, width, recognised, heard, wrong, ...others } = /** @type {any} */ (speech ?? {});
    const [unknown] = Object.keys(typeof speech === "object" ? { ...others, ...otherOptions } : {});
    if (unknown) throw new TypeError(`unknown key "${unknown}"; call assess(sentence, speech, { learn })`);
    if ([frames, recognised, heard ?? wrong].filter((given) => given !== undefined).length !== 1) {
      throw new TypeError("give { frames, width }, or { recognised }, or a teacher's { heard }, { wrong } or both");
    }
    if (frames !== undefined && (abi.expectNumbers(frames).length % width !== 0 || width !== this.#tokens.tokenCount)) {
      throw new RankleError("badShape", "width");
    }
    return Arena.lend((arena) => {
      const text = (/** @type {string | undefined} */ phones) => (phones === undefined ? 0 : arena.text(phones));
      const summary = arena.take(STRUCTS.summary.bytes);
      const attempt = {
        summary,
        judgeOnly: Number(!learn), sentence: arena.text(sentence), recognised: text(recognised), heard: text(heard),
        ...(frames && { ...this.#tokens, scores: arena.floats(frames), frames: frames.length / width, width }),
        ...(wrong && { wrong: arena.copy(Uint8Array.from(wrong, mark)), wrongCount: wrong.length }),
      };
      // Each transcribed phone counts as a frame, and the text's length bounds their number.
      const count = frames ? frames.length / width : Math.min((recognised ?? heard ?? "").length, MOST_FRAMES);
      const [size, most] = this.#needs(sentence, count, arena);
      const [room, verdicts, found] = [Math.max(size, AMPLE_SCRATCH), arena.take(most * STRUCTS.verdict.bytes), arena.take(4)];
      const given = [arena.structs("attempt", [attempt]), arena.take(room), room, verdicts, most, found];
      const match = ask("coach_assess", [...this.#owners(), ...given]);
      const phones = verdictsAt(verdicts, abi.wordsAt(found, 1)[0], sentence);
      return { matched: match === 0, silent: match === 1, phones, ...summaryAt(summary, sentence) };
    });
  }

  /** Forecasts each phone's error probability (`expected`) and likeliest error (`instead`). @param {string} sentence */
  forecast(sentence) {
    return Arena.lend((arena) => {
      const [size, most] = this.#needs(sentence, 0, arena);
      const verdicts = arena.take(most * STRUCTS.verdict.bytes);
      const count = ask("coach_forecast", [...this.#owners(), arena.text(sentence), arena.take(size), size, verdicts, most]);
      return verdictsAt(verdicts, count, sentence);
    });
  }

  /**
   * How this person does with each sound: the chance of an error with its 90% interval, the population's, what they
   * say instead, and where in a word. The `weak` ones come first, then the others that they have `attempted`.
   */
  sounds() {
    return Arena.lend((arena) => {
      const [owners, place] = [this.#owners(), arena.take(4)];
      const count = ask("coach_sounds_needs", [owners[0], place]);
      const [[size], sounds] = [abi.wordsAt(place, 1), arena.take(count * STRUCTS.sound.bytes)];
      return abi.listOf(ask("coach_sounds", [...owners, arena.take(size), size, sounds, count]), (index) => {
        const sound = abi.structAt("sound", sounds + index * STRUCTS.sound.bytes);
        return {
          ...sound, sound: textAt(sound.sound), instead: textAt(sound.instead), position: POSITIONS[sound.position],
          attempted: sound.attempted !== 0, weak: sound.weak !== 0,
        };
      });
    });
  }

  /**
   * Sorts sentences or words by this person's expected errors per phone, highest first. Among five or more, the
   * first is sampled at random, favouring high error rates, and is resampled after each attempt.
   * @param {readonly string[]} sentences
   */
  practice(sentences) {
    return Arena.lend((arena) => {
      const most = ["", ...abi.expect(sentences, Array)].reduce((most, sentence) => Math.max(most, this.#needs(sentence, 0, arena)[0]), 0);
      const [size, order] = [most + 4 * sentences.length, arena.take(4 * sentences.length)];
      call("coach_practice", [...this.#owners(), arena.texts(sentences), sentences.length, arena.take(size), size, order]);
      return abi.wordsAt(order, sentences.length).map((index) => sentences[index]);
    });
  }

  #owners() {
    // The rules lie in the pack, which must not have been freed.
    handle(this.#pack);
    return [handle(this), handle(this.learner)];
  }

  /**
   * The scratch bytes and the verdict count for a sentence.
   * @param {string} sentence @param {number} frames @param {Arena} arena
   */
  #needs(sentence, frames, arena) {
    const [text, sizes] = [arena.text(sentence), arena.take(8)];
    try {
      call("coach_needs", [...this.#owners(), text, frames, sizes, sizes + 4]);
    } catch (error) {
      if (!(error instanceof RankleError && error.code.startsWith("unknown"))) throw error;
      call("coach_unknown", [handle(this), text, sizes, sizes + 4]);
      throw new RankleError(error.code, sentence.slice(...abi.wordsAt(sizes, 2).map(indexIn(sentence))) || undefined);
    }
    return abi.wordsAt(sizes, 2);
  }
}

/** A teacher's mark as a byte. @param {unknown} wrong */
function mark(wrong) {
  if (typeof wrong !== "boolean" && typeof wrong !== "number") throw new TypeError(`expected true or false, and got ${typeof wrong}`);
  if (![0, 1].includes(Number(wrong))) throw new RankleError("badSetting", "wrong");
  return Number(wrong);
}

/** Turns an offset in the UTF-8 of `text` into an index of the string. @param {string} text */
function indexIn(text) {
  const bytes = abi.encoded([text]);
  if (bytes.length <= text.length + 1) return (/** @type {number} */ offset) => offset;
  // A continuation byte adds no UTF-16 unit, and a four-byte character adds two: a surrogate pair.
  const indices = [0];
  for (const byte of bytes) indices.push(indices[indices.length - 1] + (byte >> 6 === 2 ? 0 : byte >= 0xf0 ? 2 : 1));
  return (/** @type {number} */ offset) => indices[offset];
}

/** @param {number} at @param {number} count @param {string} sentence */
function verdictsAt(at, count, sentence) {
  const index = indexIn(sentence);
  return abi.listOf(count, /** @returns {Verdict} */ (place) => {
    const own = abi.structAt("verdict", at + place * STRUCTS.verdict.bytes);
    return {
      phone: textAt(own.phone), word: own.word, expected: own.expected, wrong: own.wrong, flagged: own.flagged !== 0,
      clear: own.clear !== 0, instead: textAt(own.instead), frames: [own.firstFrame, own.endFrame],
      letters: own.lettersEnd ? [index(own.lettersStart), index(own.lettersEnd)] : undefined,
      before: textAt(own.before), after: textAt(own.after), leftOut: own.leftOut !== 0,
    };
  });
}

/** @param {number} at @param {string} sentence */
function summaryAt(at, sentence) {
  const { score, accuracy, fluency, completeness, ...lists } = abi.structAt("summary", at);
  const words = abi.listOf(lists.wordCount, (place) => abi.structAt("wordScore", lists.words + place * STRUCTS.wordScore.bytes));
  const index = indexIn(sentence);
  const spans = words.map((word) => /** @type {[number, number]} */ ([index(word.start), index(word.end)]));
  return {
    words: spans.map((span) => sentence.slice(...span)), spans, score, accuracy, completeness,
    fluency: fluency < 0 ? undefined : fluency,
    wordScores: words.map((word) => (word.judged ? word.score : undefined)),
    unjudged: words.flatMap((word, place) => (word.judged ? [] : [place])),
    extra: abi.listOf(lists.extraCount, (place) => /** @type {[number, number]} */ (abi.wordsAt(lists.extra + 8 * place, 2))),
  };
}
