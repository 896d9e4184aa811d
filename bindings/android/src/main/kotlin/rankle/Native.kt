package rankle

import java.nio.ByteBuffer
import java.nio.ByteOrder

/** The calls in src/main/c, which describes them. Each returns a reply for [read]. */
internal object Native {
    /** The bytes that a handle takes at the start of its object's buffer. */
    const val HEAD = 256

    init {
        System.loadLibrary("rankle_jni")
    }

    external fun message(code: Int): ByteArray

    external fun openPack(pack: ByteBuffer): ByteArray
    external fun findInput(pack: ByteBuffer, input: ByteArray): ByteArray
    external fun tableau(pack: ByteBuffer, index: Int): ByteArray
    external fun hear(pack: ByteBuffer, tableau: Int, form: ByteArray, count: Int): ByteArray

    external fun fromPack(learner: ByteBuffer?, pack: ByteBuffer, seed: Long): ByteArray
    external fun fromSnapshot(learner: ByteBuffer?, snapshot: ByteArray): ByteArray
    external fun fromRecipe(
        learner: ByteBuffer?, name: ByteArray, constraints: Int, seed: Long, start: FloatArray?,
        names: ByteArray, words: ByteArray, numbers: DoubleArray, explain: Boolean,
    ): ByteArray

    external fun info(learner: ByteBuffer): ByteArray
    external fun values(learner: ByteBuffer, count: Int): ByteArray
    external fun observe(
        learner: ByteBuffer, candidates: Int, marks: FloatArray, heard: Int, likelihoods: FloatArray?, number: Int,
    ): ByteArray
    external fun predict(learner: ByteBuffer, candidates: Int, marks: FloatArray): ByteArray
    external fun probabilities(learner: ByteBuffer, candidates: Int, marks: FloatArray): ByteArray
    external fun explain(learner: ByteBuffer, candidates: Int, marks: FloatArray, winner: Int, loser: Int): ByteArray

    external fun save(learner: ByteBuffer, constraints: ByteArray): ByteArray
    external fun restore(learner: ByteBuffer, constraints: ByteArray, snapshot: ByteArray): ByteArray
    external fun carryOver(
        learner: ByteBuffer, constraints: ByteArray, snapshot: ByteArray, renames: ByteArray, count: Int,
    ): ByteArray
    external fun snapshotConstraint(snapshot: ByteArray, index: Int): ByteArray

    external fun openTagger(tagger: ByteBuffer, pack: ByteBuffer): ByteArray
    external fun tag(tagger: ByteBuffer, pack: ByteBuffer, layout: IntArray, text: ByteArray): ByteArray
    external fun marginals(tagger: ByteBuffer, pack: ByteBuffer, layout: IntArray, text: ByteArray, labels: Int): ByteArray
    external fun nBest(tagger: ByteBuffer, pack: ByteBuffer, layout: IntArray, text: ByteArray, n: Int): ByteArray
    external fun start(tagger: ByteBuffer?, pack: ByteBuffer?, count: Int): ByteArray
    external fun adapt(
        learner: ByteBuffer, tagger: ByteBuffer, pack: ByteBuffer, layout: IntArray, text: ByteArray, count: Int, right: IntArray?,
    ): ByteArray

    external fun predictHypothesis(learner: ByteBuffer, weights: Int, layout: IntArray, text: ByteArray, scores: FloatArray): ByteArray
    external fun weighHypotheses(learner: ByteBuffer, weights: Int, layout: IntArray, text: ByteArray, scores: FloatArray): ByteArray
    external fun observeHypothesis(
        learner: ByteBuffer, weights: Int, layout: IntArray, text: ByteArray, scores: FloatArray, heard: Int,
    ): ByteArray

    external fun openAccent(accent: ByteBuffer, pack: ByteBuffer, tokens: ByteArray?): ByteArray
    external fun unknownWord(accent: ByteBuffer, pack: ByteBuffer, sentence: ByteArray): ByteArray
    external fun assess(
        learner: ByteBuffer, accent: ByteBuffer, pack: ByteBuffer, sentence: ByteArray, learn: Boolean, scores: FloatArray?,
        width: Int, tokens: Int, recognised: ByteArray?, heard: ByteArray?, wrong: ByteArray?,
    ): ByteArray
    external fun forecast(learner: ByteBuffer, accent: ByteBuffer, pack: ByteBuffer, sentence: ByteArray): ByteArray
    external fun sounds(learner: ByteBuffer, accent: ByteBuffer, pack: ByteBuffer): ByteArray
    external fun practice(learner: ByteBuffer, accent: ByteBuffer, pack: ByteBuffer, sentences: ByteArray): ByteArray
}

/** Throws if the reply's status is an error, and otherwise returns the results that follow the status. */
internal fun ByteArray.read(subject: String? = null): ByteBuffer {
    val reply = ByteBuffer.wrap(this).order(ByteOrder.nativeOrder())
    val status = reply.int
    if (status != 0) throw RankleException(RankleException.Code.entries[status - 1], subject)
    return reply
}

internal fun messageOf(code: RankleException.Code, subject: String?): String =
    listOfNotNull(subject, Native.message(code.ordinal + 1).read().text()).joinToString(": ")

internal fun ensure(condition: Boolean, code: RankleException.Code, subject: String? = null) {
    if (!condition) throw RankleException(code, subject)
}

internal fun ByteBuffer.text(): String {
    val start = position()
    while (get() != 0.toByte()) continue
    return array().decodeToString(start, position() - 1)
}

internal fun ByteBuffer.texts(): List<String> = List(int) { text() }

internal fun ByteBuffer.floats(count: Int): List<Float> = List(count) { float }

/** UTF-8, with a zero after each text. [onStart] is told where each one starts. */
internal inline fun Collection<String>.encoded(onStart: (Int) -> Unit = {}): ByteArray {
    val joined = ByteArray(sumOf { 3 * it.length + 1 })
    var at = 0
    for (text in this) {
        onStart(at)
        at = text.encodeInto(joined, at) + 1
    }
    return joined.copyOf(at)
}

/** Writes UTF-8 from [start], and gives its end. */
internal fun String.encodeInto(bytes: ByteArray, start: Int): Int {
    // A call of the encoder costs more than copying a short name in ASCII.
    for (index in indices) {
        val code = this[index].code
        if (code !in 1..127) {
            // C would truncate the string at an embedded NUL.
            ensure('\u0000' !in this, RankleException.Code.UNKNOWN_NAME, this)
            return start + toByteArray().also { it.copyInto(bytes, start) }.size
        }
        bytes[start + index] = code.toByte()
    }
    return start + length
}

internal fun String.encoded(): ByteArray = listOf(this).encoded()

/** Memory for an object of this size and its handle. */
internal fun memoryFor(size: Long): ByteBuffer {
    ensure(size in 0..Int.MAX_VALUE - Native.HEAD, RankleException.Code.TOO_LARGE)
    return ByteBuffer.allocateDirect(Native.HEAD + size.toInt())
}
