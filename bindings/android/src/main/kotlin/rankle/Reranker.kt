package rankle

import java.nio.ByteBuffer

/**
 * An entry of a recogniser's n-best list. Its [score] is in any unit in which higher is better. [features] names
 * its features, such as its words, and [values] has their values if they are not all 1.
 */
public data class Hypothesis @JvmOverloads constructor(
    val score: Float, val features: List<String>, val values: List<Float>? = null,
)

/**
 * Reranks a recogniser's n-best list. It begins by agreeing with the recogniser, and learns from corrections.
 * Features are hashed into `weights` weights. Keep that number the same through app updates.
 */
public class Reranker @JvmOverloads constructor(
    weights: Int = 16384, learner: String = "sga", settings: Map<String, Any> = emptyMap(),
) {
    /** The learner that holds the corrections. Save it to keep them. */
    public val learner: Learner = adapter(learner, weights, settings, null)

    /** The index of the best hypothesis after reranking. */
    public fun predict(hypotheses: List<Hypothesis>): Int = call(hypotheses, Native::predictHypothesis).int

    /** The probability of each hypothesis. */
    public fun probabilities(hypotheses: List<Hypothesis>): List<Float> =
        call(hypotheses, Native::weighHypotheses).floats(hypotheses.size)

    /** Learns that the hypothesis at [heard] was right. */
    public fun observe(hypotheses: List<Hypothesis>, heard: Int): Outcome {
        val reply = call(hypotheses) { memory, weights, layout, text, scores ->
            Native.observeHypothesis(memory, weights, layout, text, scores, heard)
        }
        return Outcome.entries[reply.int]
    }

    private fun call(
        hypotheses: List<Hypothesis>, body: (ByteBuffer, Int, IntArray, ByteArray, FloatArray) -> ByteArray,
    ): ByteBuffer {
        val features = Sentence(hypotheses.map { it.features }, hypotheses.map { it.values ?: it.features.map { 1f } })
        val scores = hypotheses.map { it.score }.toFloatArray()
        return learner.call { body(it, learner.width, features.layout, features.text, scores) }
    }
}
