// The tasks of tests/bench/wrappers.py, from Kotlin.
import java.io.File
import java.lang.management.ManagementFactory
import java.nio.ByteBuffer
import java.nio.ByteOrder
import rankle.*

val tagger = Tagger(Pack(File("tagger.pack")))
val names = File("sentences.txt").readText().split("\n\n").map { text -> text.split("\n").map { it.split("\t") } }
val accent = Pack(File("accent.pack"))
val tokens = File("tokens.txt").readLines()
val coach = Coach(accent, Learner(accent), tokens)
val scores = ByteBuffer.wrap(File("frames.f32").readBytes()).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer()
val attempts = File("attempts.txt").readLines().map { it.split("\t") }.map { (sentence, frames) ->
    sentence to Speech.Frames(FloatArray(frames.toInt() * tokens.size).also { scores.get(it) }, tokens.size)
}

fun <T> fastest(items: List<T>, task: (T) -> Unit): Double = (1..100).minOf {
    val thread = ManagementFactory.getThreadMXBean()
    val began = thread.currentThreadCpuTime
    items.forEach(task)
    (thread.currentThreadCpuTime - began) / 1e3 / items.size
}

fun kilobytesAfterAMillion(reranker: Reranker): Int {
    repeat(333_334) { turn ->
        tagger.tag(Sentence(listOf(listOf("w[0]=$turn"))))
        reranker.observe(listOf(Hypothesis(0f, listOf("a")), Hypothesis(-1f, listOf("$turn"))), turn % 2)
        coach.assess("S IY", Speech.Recognised("S IH"))
    }
    return 4 * File("/proc/self/statm").readText().split(" ")[1].toInt()
}

fun main(arguments: Array<String>) {
    if (arguments[0] == "time") {
        println(fastest(names.map { Sentence(it) }) { tagger.tag(it) })
        println(fastest(names) { tagger.tag(Sentence(it)) })
        println(fastest(attempts) { (sentence, speech) -> coach.assess(sentence, speech) })
    } else {
        val reranker = Reranker()
        repeat(2) { println(kilobytesAfterAMillion(reranker)) }
    }
}
