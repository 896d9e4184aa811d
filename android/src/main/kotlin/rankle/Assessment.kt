package rankle

/** What is known of how a sentence was said. */
public sealed interface Speech {
    /** A CTC recogniser's log posteriors or logits, frame after frame, with [width] in each. */
    public class Frames(public val scores: FloatArray, public val width: Int) : Speech

    /** A recogniser's best phones. */
    public data class Recognised(val phones: String) : Speech

    /** The phones that a teacher heard. */
    public data class Heard(val phones: String) : Speech

    /** A teacher's mark for each phone, and perhaps the phones that they [heard]. */
    public data class Wrong(val marks: List<Boolean>, val heard: String? = null) : Speech
}

/**
 * How an attempt went. Unless it [matched], it was [silent] or another sentence, and taught nothing. [words] are as the
 * sentence has them.
 */
public data class Assessment(val matched: Boolean, val silent: Boolean, val words: List<String>, val phones: List<Verdict>)

/**
 * How one target phone went. A sound is "" for none at all, and "?" for one that has no name.
 *
 * @property word Which word it is in.
 * @property expected The chance of an error that was forecast for this person.
 * @property wrong The chance that it was wrong, having heard it.
 * @property flagged Whether to tell the person so.
 * @property instead The likeliest other sound.
 * @property before A sound that was inserted before it.
 * @property after A sound that was inserted after it.
 * @property leftOut Whether its whole word was left out.
 */
public data class Verdict(
    val phone: String, val word: Int, val expected: Float, val wrong: Float, val flagged: Boolean, val instead: String,
    val frames: IntRange, val before: String, val after: String, val leftOut: Boolean,
)

/**
 * How a person does with one sound.
 *
 * @property expected The chance that they say it wrong. [low] and [high] are the ends of a 90% interval for it.
 * @property population The chance that the population says it wrong.
 * @property instead What they most often say instead, with the chance [insteadChance].
 * @property position Where in a word their errors mostly are.
 */
public data class Sound(
    val sound: String, val expected: Float, val low: Float, val high: Float, val population: Float, val instead: String,
    val insteadChance: Float, val position: Position,
) {
    public enum class Position { ANYWHERE, INITIAL, MEDIAL, FINAL }
}
