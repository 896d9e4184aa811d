package rankle

import java.io.File
import java.nio.ByteBuffer
import java.nio.file.Files
import java.nio.file.StandardCopyOption.ATOMIC_MOVE
import rankle.RankleException.Code

/**
 * What changed between a snapshot and the learner that it was carried over to: how many constraints were
 * [kept], how many of those have another name, place or start, and which are new or gone. [reset] tells
 * whether the learner had to drop more than the removed constraints, and [converted] whether the snapshot
 * held another learner or theory.
 */
public data class Carried(
    val kept: Int, val renamed: Int, val moved: Int, val restarted: Int,
    val added: List<String>, val removed: List<String>, val reset: Boolean, val converted: Boolean = false,
)

/** One person's grammar, which learns from each thing they say. Threads may share it, and it needs no closing. */
public class Learner private constructor(private val memory: ByteBuffer, names: (count: Int) -> List<String>) {
    /** A learner's name, how many examples it has observed, and how many of them it mispredicted. */
    public data class Info(val name: String, val data: Long, val mistakes: Long)

    /** A new person's learner, from the model in a pack. */
    @JvmOverloads
    public constructor(pack: Pack, seed: Long = 1) :
        this(allocateLearner("the pack's learner") { Native.fromPack(it, pack.memory, seed) }, { pack.constraints })

    /**
     * A learner by its name on the command line, with settings by the names of its options. A setting is
     * a string, a number or a boolean. Without [constraints], the weights of [start] go by their index.
     */
    @JvmOverloads
    public constructor(
        name: String, constraints: List<String>, settings: Map<String, Any> = emptyMap(),
        start: List<Float>? = null, seed: Long = 1,
    ) : this(fromRecipe(name, constraints.ifEmpty { start.orEmpty() }.size, settings.toSortedMap(), start, seed), { constraints.toList() })

    /** The learner that a snapshot holds. It goes on as if it had never stopped. */
    public constructor(snapshot: ByteArray) :
        this(allocateLearner(null) { Native.fromSnapshot(it, snapshot) }, { savedNames(0..<it, snapshot) })

    internal val width = Native.info(memory).read().int

    /** The name of each constraint, or none if it came from a snapshot without names. */
    public val constraints: List<String> = names(width)
    private val encodedNames = constraints.encoded()

    public val info: Info
        get() = call { Native.info(it) }.apply { int }.run { Info(text(), long, long) }

    /** The ranking value or weight of each constraint. */
    public val values: List<Float>
        get() = call { Native.values(it, width) }.floats(width)

    /** Learns from the candidate that was heard. [number] is its place in the training set, for `eg`. */
    @JvmOverloads
    public fun observe(tableau: Tableau, heard: Int, number: Int = 0): Outcome =
        Outcome.entries[call { Native.observe(it, tableau.candidates, cellsOf(tableau), heard, null, number) }.int]

    /** Learns from log P(what was heard | candidate), at any offset, for each candidate. */
    @JvmOverloads
    public fun observe(tableau: Tableau, likelihoods: List<Float>, number: Int = 0): Outcome {
        val heard = likelihoods.toFloatArray()
        ensure(heard.size == tableau.candidates, Code.BAD_SHAPE, "likelihoods")
        return Outcome.entries[call { Native.observe(it, tableau.candidates, cellsOf(tableau), 0, heard, number) }.int]
    }

    /** The index of the candidate that the learner predicts. */
    public fun predict(tableau: Tableau): Int = call { Native.predict(it, tableau.candidates, cellsOf(tableau)) }.int

    /** The probability of each candidate. */
    public fun probabilities(tableau: Tableau): List<Float> =
        call { Native.probabilities(it, tableau.candidates, cellsOf(tableau)) }.floats(tableau.candidates)

    /** The index of the constraint on which [loser] loses to [winner], if it does. */
    public fun explain(tableau: Tableau, winner: Int, loser: Int): Int? =
        call { Native.explain(it, tableau.candidates, cellsOf(tableau), winner, loser) }.int.takeIf { it >= 0 }

    /** A snapshot of its whole state. */
    public fun save(): ByteArray = call { Native.save(it, encodedNames) }.run { ByteArray(remaining()).also(::get) }

    /** Replaces a file with a snapshot. A crash leaves the old file or the new one. */
    public fun save(file: File) {
        // Under the lock, so that an older snapshot cannot overtake a newer one.
        synchronized(memory) {
            val draft = File.createTempFile("rankle", ".tmp", file.absoluteFile.parentFile)
            try {
                draft.outputStream().use {
                    it.write(save())
                    it.fd.sync()
                }
                Files.move(draft.toPath(), file.toPath(), ATOMIC_MOVE)
            } finally {
                draft.delete()
            }
        }
    }

    /** Becomes the learner in a snapshot, which must have the same learner and constraints. */
    public fun restore(snapshot: ByteArray) {
        call { Native.restore(it, encodedNames, snapshot) }
    }

    /**
     * Takes over what a snapshot's learner had learnt, even if an update has changed the pack. [renames]
     * maps old constraint names to new ones, and may include every rename in the app's history.
     */
    @JvmOverloads
    public fun carryOver(snapshot: ByteArray, renames: Map<String, String> = emptyMap()): Carried {
        val pairs = renames.toSortedMap().flatMap { it.toPair().toList() }.encoded()
        val reply = call { Native.carryOver(it, encodedNames, snapshot, pairs, width) }
        val origins = List(width) { reply.int }
        val (kept, renamed, moved, restarted) = List(4) { reply.int }
        val (removed, reset, converted) = List(3) { reply.int }
        val added = constraints.filterIndexed { index, _ -> origins[index] < 0 }
        val gone = savedNames((0..<kept + removed) - origins.toSet(), snapshot)
        return Carried(kept, renamed, moved, restarted, added, gone, reset != 0, converted != 0)
    }

    private fun cellsOf(tableau: Tableau): FloatArray {
        tableau.source?.let { (pack, _) -> ensureSameConstraints(pack) }
        return tableau.cells
    }

    /** A pack whose constraints differ in name or order would update the wrong weights. */
    internal fun ensureSameConstraints(pack: Pack): Unit =
        ensure(constraints.isEmpty() || constraints == pack.constraints, Code.OTHER_CONSTRAINTS)

    internal fun call(subject: String? = null, body: (ByteBuffer) -> ByteArray): ByteBuffer =
        synchronized(memory) { body(memory) }.read(subject)
}

/** The learner that adapts [tagger], or a reranker's if that is null. Its weights may be negative. */
internal fun adapter(name: String, weights: Int, settings: Map<String, Any>, tagger: Tagger?): Learner {
    ensure(weights > 1, Code.BAD_SETTING, "weights")
    val start = Native.start(tagger?.memory, tagger?.pack?.memory, weights).read().floats(weights)
    return Learner(name, emptyList(), mapOf("allow-negative" to true) + settings, start)
}

/** Calls [make] with null to get the learner's size, and then with a buffer of that size to build it in. */
private fun allocateLearner(subject: String?, make: (ByteBuffer?) -> ByteArray): ByteBuffer =
    memoryFor(make(null).read(subject).long).also { make(it).read(subject) }

private fun fromRecipe(name: String, constraints: Int, settings: Map<String, Any>, start: List<Float>?, seed: Long): ByteBuffer {
    val values = start?.toFloatArray()
    ensure(values == null || values.size == constraints, Code.BAD_SHAPE, "start")
    val words = settings.values.map { it as? String ?: "" }.encoded()
    val numbers = settings.map { (setting, value) ->
        when (value) {
            is Number -> value.toDouble()
            is Boolean -> if (value) 1.0 else 0.0
            else -> 0.0.also { ensure(value is String && value != "", Code.BAD_SETTING, setting) }
        }
    }
    val keys = settings.keys.encoded()
    fun ask(memory: ByteBuffer?, explain: Boolean) =
        Native.fromRecipe(memory, name.encoded(), constraints, seed, values, keys, words, numbers.toDoubleArray(), explain)
    try {
        return allocateLearner(name) { ask(it, explain = false) }
    } catch (error: RankleException) {
        val reply = ask(null, explain = true).read(name)
        val subject = settings.keys.elementAtOrNull(reply.int) ?: name
        throw RankleException(error.code, subject, reply.text().ifEmpty { messageOf(error.code, subject) })
    }
}

/** The names of these constraints in a snapshot, or none if it was saved without names. */
private fun savedNames(indices: Iterable<Int>, snapshot: ByteArray): List<String> =
    indices.mapNotNull { Native.snapshotConstraint(snapshot, it).read().takeIf(ByteBuffer::hasRemaining)?.text() }
