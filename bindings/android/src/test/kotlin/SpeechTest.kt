// The run of tests/system/devices/speech.c.
// Run by tests/system/test_wrappers.py, in the folder that scripts/reference.py filled.
package rankle.test.speech

import java.io.File
import java.nio.ByteBuffer
import java.nio.ByteOrder
import kotlin.test.*
import rankle.*
import rankle.RankleException.Code
import rankle.test.fails

val tagger = Tagger(Pack(File("tagger.pack")))
val turns = 0..<30

fun names(turn: Int) = List(2 * (2 + turn % 4)) { "ABCə"[(turn + it * it / 3) % 4].toString() }.chunked(2)

fun values(turn: Int) = if (turn % 3 == 0) null else names(turn).map { listOf(1f, 0.5f) }

fun theTaggerGivesTheBytesThatCGives() {
    fun numbered(labels: List<String>) = labels.map { tagger.labels.indexOf(it).toFloat() }
    val numbers = turns.map { Sentence(names(it), values(it)) }.flatMap { sentence ->
        val best = tagger.nBest(sentence, 2).flatMap { numbered(it.labels) + it.probability }
        numbered(tagger.tag(sentence)) + tagger.marginals(sentence).flatten() + best
    }
    val bytes = ByteBuffer.allocate(4 * numbers.size).order(ByteOrder.LITTLE_ENDIAN).apply { numbers.forEach(::putFloat) }
    assertContentEquals(File("tagger.expected").readBytes(), bytes.array())
}

fun theAdaptedTaggerEndsInTheSnapshotThatCGives() {
    val adapted = AdaptedTagger(tagger)
    for (turn in turns) {
        adapted.observe(Sentence(names(turn), values(turn)), names(turn).indices.map { tagger.labels[(turn + it) % 3] })
    }
    assertContentEquals(File("adapted.expected").readBytes(), adapted.learner.save())
    val unseen = Sentence(listOf(listOf("new")))
    adapted.observe(unseen, listOf("Z"))
    assertEquals(listOf("Z"), adapted.tag(unseen))
}

fun theRerankerEndsInTheSnapshotThatCGives() {
    val reranker = Reranker()
    for (turn in turns) {
        reranker.observe(names(turn).mapIndexed { at, names -> Hypothesis(-10f * at, names, values(turn)?.get(at)) }, turn % 2)
    }
    assertContentEquals(File("reranker.expected").readBytes(), reranker.learner.save())
}

fun theRerankerTrustsTheRecogniserUntilItIsCorrected() {
    val reranker = Reranker()
    val heard = listOf(Hypothesis(-900f, listOf("nine")), Hypothesis(-800f, listOf("five")))
    assertEquals(1, reranker.predict(heard))
    repeat(30) { reranker.observe(heard, 0) }
    assertTrue(reranker.predict(heard) == 0 && reranker.probabilities(heard)[0] > 0.5)
}

fun badSentencesAndListsAreErrors() {
    val one = listOf(listOf("A"))
    fails(Code.ABSENT) { Tagger(Pack(File("finnish-gla.pack"))) }
    fails(Code.BAD_SHAPE) { Sentence(emptyList()) }
    fails(Code.BAD_SHAPE) { Sentence(one, listOf(listOf(1, 2))) }
    fails(Code.NOT_FINITE) { tagger.tag(Sentence(one, listOf(listOf(Float.NaN)))) }
    fails(Code.BAD_SETTING) { tagger.nBest(Sentence(one), 0) }
    fails(Code.UNKNOWN_NAME) { AdaptedTagger(tagger).observe(Sentence(one), listOf("W")) }
    fails(Code.BAD_INDEX) { Reranker().observe(listOf(Hypothesis(0f, emptyList())), 1) }
    fails(Code.BAD_SETTING) { Reranker(weights = 1) }
}

fun main() {
    val tests = listOf(
        ::theTaggerGivesTheBytesThatCGives, ::theAdaptedTaggerEndsInTheSnapshotThatCGives,
        ::theRerankerEndsInTheSnapshotThatCGives, ::theRerankerTrustsTheRecogniserUntilItIsCorrected,
        ::badSentencesAndListsAreErrors,
    )
    tests.forEach { it() }
    println("${tests.size} passed, 0 failed")
}
