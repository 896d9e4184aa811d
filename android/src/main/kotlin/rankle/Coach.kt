package rankle

import java.nio.ByteBuffer
import rankle.RankleException.Code

/** A pronunciation coach: the accent in a pack, and one person's learner. `tokens` are a CTC recogniser's, in order. */
public class Coach @JvmOverloads constructor(public val pack: Pack, public val learner: Learner, tokens: List<String>? = null) {
    public data class Pronunciation(val form: String, val chance: Float)

    /**
     * The chance that a word is said [right], its likeliest [error], and the [constraint] that most prefers
     * that error. If the rules allow no error, [error] is the correct form with no chance.
     */
    public data class Diagnosis(val right: Float, val error: Pronunciation, val constraint: String?)

    private val tokenCount = tokens?.size ?: 0

    /** The opened rules, and the sound of each token, as coach.c lays them out. */
    private val accent = ByteBuffer.allocateDirect(512 + 2 * tokenCount)

    init {
        Native.openAccent(accent, pack.memory, tokens?.encoded()).read("the pack's rules")
        practice(emptyList())
        learner.ensureSameConstraints(pack)
    }

    /**
     * Judges each sound of an attempt, and then learns from it. The sentence is written words if the pack has a
     * lexicon, and phones between slashes.
     */
    @JvmOverloads
    public fun assess(sentence: String, speech: Speech, learn: Boolean = true): Assessment {
        val (frames, marks) = (speech as? Speech.Frames) to (speech as? Speech.Wrong)
        frames?.run { ensure(width > 0 && width == tokenCount && scores.size % width == 0, Code.BAD_SHAPE, "width") }
        val reply = reading(listOf(sentence)) {
            Native.assess(
                it, accent, pack.memory, sentence.encoded(), learn, frames?.scores, frames?.width ?: 0, tokenCount,
                (speech as? Speech.Recognised)?.phones?.encoded(), ((speech as? Speech.Heard)?.phones ?: marks?.heard)?.encoded(),
                marks?.marks?.map { wrong -> if (wrong) 1.toByte() else 0.toByte() }?.toByteArray(),
            )
        }
        val (match, words) = reply.int to mutableListOf<String>()
        return Assessment(match == 0, match == 1, words, reply.verdicts(sentence, words))
    }

    /** What is expected of each phone of a sentence, with the likeliest error as `instead`. */
    public fun forecast(sentence: String): List<Verdict> =
        reading(listOf(sentence)) { Native.forecast(it, accent, pack.memory, sentence.encoded()) }.verdicts(sentence, mutableListOf())

    /** How this person does with each sound, the hardest first. */
    public fun sounds(): List<Sound> = learner.call { Native.sounds(it, accent, pack.memory) }.run {
        List(int) { Sound(text(), float, float, float, float, text(), float, Sound.Position.entries[int]) }
    }

    /** The sentences or words, those first that have the most of this person's weak sounds. */
    public fun practice(sentences: List<String>): List<String> {
        val order = reading(sentences) { Native.practice(it, accent, pack.memory, sentences.encoded()) }
        return List(sentences.size) { sentences[order.int] }
    }

    /** A call on the learner, whose error names the word of [sentences] that cannot be read. */
    private fun reading(sentences: List<String>, body: (ByteBuffer) -> ByteArray): ByteBuffer = try {
        learner.call(null, body)
    } catch (error: RankleException) {
        val unknown = sentences.asSequence().map { it.encoded() }.map { text ->
            Native.unknownWord(accent, pack.memory, text).read().run { text.decodeToString(int, int) }
        }
        throw RankleException(error.code, unknown.find { it.isNotEmpty() })
    }

    /** Reads verdicts, and adds the text of each of their words to [words]. */
    private fun ByteBuffer.verdicts(sentence: String, words: MutableList<String>): List<Verdict> {
        val written = sentence.encoded()
        return List(int) {
            val verdict = Verdict(text(), int, float, float, int != 0, text(), int..<int, text(), text(), int != 0)
            val (start, end) = int to int
            if (verdict.word == words.size) words += written.decodeToString(start, end)
            verdict
        }
    }

    /** Up to [k] forms of a word in phones, for a recogniser to score: the correct one, then the likeliest errors. */
    public fun pronunciations(word: String, k: Int): List<Pronunciation> {
        ensure(k in 0..0xFFFF, Code.BAD_SETTING, "k")
        val reply = learner.call(word) { Native.pronunciations(it, accent, pack.memory, word.encoded(), k) }
        return List(reply.int) { Pronunciation(reply.text(), reply.float) }
    }

    public fun diagnose(word: String): Diagnosis =
        learner.call(word) { Native.diagnose(it, accent, pack.memory, word.encoded()) }
            .run { Diagnosis(float, Pronunciation(text(), float), pack.constraints.getOrNull(int)) }

    /**
     * Learns from one attempt: log P(audio | form), at any offset, for each form. Add `"?"` with the score of
     * noise. If the likeliest form is no pronunciation of the word, it learns nothing and returns null.
     */
    public fun observe(word: String, likelihoods: Map<String, Float>): Outcome? {
        val heard = likelihoods.toSortedMap()
        return try {
            val reply = learner.call(word) {
                Native.observeWord(it, accent, pack.memory, word.encoded(), heard.keys.encoded(), heard.values.toFloatArray())
            }
            Outcome.entries[reply.int]
        } catch (error: RankleException) {
            if (error.code == Code.NO_MATCH) null else throw error
        }
    }
}
