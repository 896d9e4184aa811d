package rankle

import java.nio.ByteBuffer
import rankle.RankleException.Code

/** The tagger that `rankle tagger train` put in a pack. */
public class Tagger(public val pack: Pack) {
    public data class Labelling(val labels: List<String>, val probability: Float)

    internal val memory: ByteBuffer = memoryFor(0)

    /** The name of each label. */
    public val labels: List<String> = Native.openTagger(memory, pack.memory).read("the pack's tagger").texts()

    /** The best label for each token. */
    public fun tag(sentence: Sentence): List<String> =
        named(Native.tag(memory, pack.memory, sentence.layout, sentence.text).read(), sentence)

    /** For each token, the probability of each of [labels]. */
    public fun marginals(sentence: Sentence): List<List<Float>> {
        val reply = Native.marginals(memory, pack.memory, sentence.layout, sentence.text, labels.size).read()
        return List(sentence.length) { reply.floats(labels.size) }
    }

    /** Up to [n] labellings, the best first. */
    public fun nBest(sentence: Sentence, n: Int): List<Labelling> {
        ensure(n in 1..0xFFFF, Code.BAD_SETTING, "n")
        val reply = Native.nBest(memory, pack.memory, sentence.layout, sentence.text, n).read()
        return List(reply.int) { Labelling(named(reply, sentence), reply.float) }
    }

    internal fun named(reply: ByteBuffer, sentence: Sentence): List<String> = List(sentence.length) { labels[reply.int] }
}

/**
 * A tagger with one person's corrections. Attributes are hashed into `weights` weights. Keep that number the same
 * through app updates.
 */
public class AdaptedTagger @JvmOverloads constructor(
    public val tagger: Tagger, weights: Int = 16384, learner: String = "pa", settings: Map<String, Any> = emptyMap(),
) {
    /** The learner that holds the corrections. Save it to keep them. */
    public val learner: Learner = adapter(learner, weights, settings, tagger)

    /** The best label for each token. */
    public fun tag(sentence: Sentence): List<String> = tagger.named(adapt(sentence, null), sentence)

    /** Learns the right label of each token. */
    public fun observe(sentence: Sentence, labels: List<String>): Outcome {
        ensure(labels.size == sentence.length, Code.BAD_SHAPE, "labels")
        val right = labels.map { label -> tagger.labels.indexOf(label).also { ensure(it >= 0, Code.UNKNOWN_NAME, label) } }
        return Outcome.entries[adapt(sentence, right.toIntArray()).int]
    }

    private fun adapt(sentence: Sentence, right: IntArray?): ByteBuffer = learner.call {
        Native.adapt(it, tagger.memory, tagger.pack.memory, sentence.layout, sentence.text, tagger.labels.size, right)
    }
}
