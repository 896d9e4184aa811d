// The calls of tests/bench/everything.py, from Kotlin.
import java.io.File
import java.lang.management.ManagementFactory
import java.nio.ByteBuffer
import java.nio.ByteOrder
import rankle.*

fun seconds() = ManagementFactory.getThreadMXBean().currentThreadCpuTime / 1e9

/** Prints the seconds for one item, in the fastest round of one second. That is long enough for the JIT compiler. */
fun <T> report(call: String, items: List<T>, task: (T) -> Unit) {
    val first = seconds()
    var least = Double.MAX_VALUE
    while (seconds() < first + 1) {
        val began = seconds()
        items.forEach(task)
        least = minOf(least, (seconds() - began) / items.size)
    }
    println("$call\t$least")
}

fun grammar(name: String) {
    val pack = Pack(File("$name.pack"))
    val (learner, tableaux) = Learner(pack) to List(1000) { pack.tableau(it % pack.inputs.size) }
    report("`$name` observes", tableaux) { learner.observe(it, 0) }
    report("`$name` predicts", tableaux) { learner.predict(it) }
    report("`$name` gives probabilities", tableaux.take(20)) { learner.probabilities(it) }
    report("`$name` is saved and restored", tableaux.take(100)) { learner.restore(learner.save()) }
}

fun sequences() {
    val stored = File("tagger.pack").readBytes()
    val names = File("sentences.txt").readText().split("\n\n").map { text -> text.split("\n").map { it.split("\t") } }
    val (tagger, reranker) = Tagger(Pack(stored)) to Reranker()
    val adapted = AdaptedTagger(tagger)
    report("a tagger opens", listOf(stored)) { Tagger(Pack(it)) }
    report("it tags a sentence", names) { tagger.tag(Sentence(it)) }
    report("it tags a ready `Sentence`", names.map { Sentence(it) }) { tagger.tag(it) }
    report("it gives marginals", names) { tagger.marginals(Sentence(it)) }
    report("it gives the 5 best", names) { tagger.nBest(Sentence(it), 5) }
    report("it adapts", names) { adapted.observe(Sentence(it), List(it.size) { tagger.labels[0] }) }
    report("a reranker observes", names) {
        reranker.observe(it.mapIndexed { rank, features -> Hypothesis(-rank.toFloat(), features) }, 0)
    }
}

fun coaching() {
    val (accent, tokens) = Pack(File("accent.pack")) to File("tokens.txt").readLines()
    val coach = Coach(accent, Learner(accent), tokens)
    val scores = ByteBuffer.wrap(File("frames.f32").readBytes()).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer()
    val attempts = File("attempts.txt").readLines().map { it.split("\t") }.map { (sentence, frames) ->
        sentence to Speech.Frames(FloatArray(frames.toInt() * tokens.size).also { scores.get(it) }, tokens.size)
    }
    report("a coach assesses", attempts) { (sentence, speech) -> coach.assess(sentence, speech) }
    report("it forecasts", attempts) { (sentence, _) -> coach.forecast(sentence) }
}

fun main() {
    grammar("gla")
    grammar("sga")
    sequences()
    coaching()
}
