package rankle

import java.nio.ByteBuffer
import rankle.RankleException.Code

/** A pronunciation coach: the accent in a pack, and one person's learner. `tokens` are a CTC recogniser's, in order. */
public class Coach @JvmOverloads constructor(public val pack: Pack, public val learner: Learner, tokens: List<String>? = null) {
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
        val reply = callWithSentences(listOf(sentence)) {
            Native.assess(
                it, accent, pack.memory, sentence.encoded(), learn, frames?.scores, frames?.width ?: 0, tokenCount,
                (speech as? Speech.Recognised)?.phones?.encoded(), ((speech as? Speech.Heard)?.phones ?: marks?.heard)?.encoded(),
                marks?.marks?.map { wrong -> if (wrong) 1.toByte() else 0.toByte() }?.toByteArray(),
            )
        }
        return reply.run {
            val (match, written) = int to sentence.encoded()
            val (words, scores) = List(int) { written.decodeToString(int, int) to (int to float) }.unzip()
            Assessment(
                match == 0, match == 1, words, verdicts(sentence), float, float, float.takeIf { it >= 0 }, float,
                scores.map { (judged, score) -> score.takeIf { judged != 0 } }, List(int) { int..<int },
            )
        }
    }

    /** Forecasts each phone's error probability (`expected`) and likeliest error (`instead`). */
    public fun forecast(sentence: String): List<Verdict> =
        callWithSentences(listOf(sentence)) { Native.forecast(it, accent, pack.memory, sentence.encoded()) }
            .verdicts(sentence)

    /** How this person does with each sound: the weak ones, then the others that they have attempted, then the rest. */
    public fun sounds(): List<Sound> = learner.call { Native.sounds(it, accent, pack.memory) }.run {
        List(int) { Sound(text(), float, float, float, float, text(), float, Sound.Position.entries[int], int != 0, int != 0) }
    }

    /**
     * Sorts sentences or words by this person's expected errors per phone, highest first. Among five or more, the
     * first is sampled at random, favouring high error rates, and is resampled after each attempt.
     */
    public fun practice(sentences: List<String>): List<String> {
        val order = callWithSentences(sentences) { Native.practice(it, accent, pack.memory, sentences.encoded()) }
        return List(sentences.size) { sentences[order.int] }
    }

    /** A call on the learner, whose error names the word of [sentences] that cannot be read. */
    private fun callWithSentences(sentences: List<String>, body: (ByteBuffer) -> ByteArray): ByteBuffer = try {
        learner.call(null, body)
    } catch (error: RankleException) {
        if (error.code != Code.UNKNOWN_WORD && error.code != Code.UNKNOWN_SEGMENT) throw error
        val unknown = sentences.asSequence().map { it.encoded() }.map { text ->
            Native.unknownWord(accent, pack.memory, text).read().run { text.decodeToString(int, int) }
        }
        throw RankleException(error.code, unknown.find { it.isNotEmpty() })
    }

    private fun ByteBuffer.verdicts(sentence: String): List<Verdict> {
        val written = sentence.encoded()
        val index = { offset: Int -> if (written.size == sentence.length + 1) offset else written.decodeToString(0, offset).length }
        return List(int) {
            Verdict(
                text(), int, float, float, int != 0, text(), int..<int, text(), text(), int != 0,
                (index(int)..<index(int)).takeUnless { it.isEmpty() }, int != 0,
            )
        }
    }
}
