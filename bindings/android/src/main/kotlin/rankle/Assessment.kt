package rankle

/** What is known of how a sentence was said. */
public sealed interface Speech {
    /** A CTC recogniser's log posteriors or logits, row-major, with [width] scores for each frame. */
    public class Frames(public val scores: FloatArray, public val width: Int) : Speech

    /** A recogniser's best phones. */
    public data class Recognised(val phones: String) : Speech

    /** The phones that a teacher heard. */
    public data class Heard(val phones: String) : Speech

    /** For each phone, whether a teacher marked it wrong; and perhaps the phones that they [heard]. */
    public data class Wrong(val marks: List<Boolean>, val heard: String? = null) : Speech
}

/**
 * How an attempt went. Unless it [matched], it was [silent] or another sentence, and taught nothing. [words] are as the
 * sentence has them. Each score is from 0 to 100, and near 0 unless it matched. Stress is not judged.
 *
 * @property score The overall score.
 * @property accuracy How well the words that were said were pronounced.
 * @property fluency How near the pace was to a native speaker's. Only frames give it.
 * @property completeness The share of the judged words that were said.
 * @property wordScores The score of each word, unless it is not judged.
 * @property extra The frame range of each stretch of speech that is no part of the sentence.
 */
public data class Assessment(
    val matched: Boolean, val silent: Boolean, val words: List<String>, val phones: List<Verdict>, val score: Float,
    val accuracy: Float, val fluency: Float?, val completeness: Float, val wordScores: List<Float?>, val extra: List<IntRange>,
) {
    /** The indices of the words that are not judged: numerals, symbols, and words that the lexicon lacks. */
    val unjudged: List<Int> get() = wordScores.indices.filter { wordScores[it] == null }
}

/**
 * The verdict on one target phone. Where a field names a sound, "" means no sound, and "?" an unnamed one.
 *
 * @property word The index of its word.
 * @property expected The probability of an error by this person, as forecast before the attempt.
 * @property wrong The probability, given the speech, that a listener would mark the phone wrong.
 * @property flagged Whether to report the phone to the person as an error.
 * @property instead The likeliest other sound.
 * @property before A sound that was inserted before it.
 * @property after A sound that was inserted after it.
 * @property leftOut Whether its whole word was left out.
 * @property letters Where its letters are in the sentence, unless its word is given in phones.
 * @property clear Whether it is flagged on strong evidence. Show other flags as uncertain.
 */
public data class Verdict(
    val phone: String, val word: Int, val expected: Float, val wrong: Float, val flagged: Boolean, val instead: String,
    val frames: IntRange, val before: String, val after: String, val leftOut: Boolean, val letters: IntRange?, val clear: Boolean,
)

/**
 * How a person does with one sound.
 *
 * @property expected The chance that they say it wrong. [low] and [high] are the ends of a 90% interval for it.
 * @property population The chance that the population says it wrong.
 * @property instead What they most often say instead, with the chance [insteadChance].
 * @property position Where in a word their errors mostly are.
 * @property weak Whether their own attempts show that they often get it wrong.
 */
public data class Sound(
    val sound: String, val expected: Float, val low: Float, val high: Float, val population: Float, val instead: String,
    val insteadChance: Float, val position: Position, val attempted: Boolean, val weak: Boolean,
) {
    public enum class Position { ANYWHERE, INITIAL, MEDIAL, FINAL }
}
