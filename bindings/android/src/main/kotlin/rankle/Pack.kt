package rankle

import java.io.File
import java.nio.ByteBuffer
import rankle.RankleException.Code

/** What `rankle pack` wrote: constraints, tableaux or rules, and the learner that people start with. */
public class Pack(bytes: ByteArray) {
    public constructor(file: File) : this(file.readBytes())

    internal val memory: ByteBuffer = memoryFor(bytes.size.toLong()).put(ByteArray(Native.HEAD)).put(bytes)

    /** The name of each constraint. */
    public val constraints: List<String>

    /** The input of each tableau. */
    public val inputs: List<String>

    init {
        val reply = Native.openPack(memory).read()
        constraints = reply.texts()
        inputs = reply.texts()
    }

    /** The first tableau that has this input. */
    public fun tableau(input: String): Tableau = tableau(Native.findInput(memory, input.encoded()).read(input).int)

    /** The tableau at this place in [inputs]. */
    public fun tableau(index: Int): Tableau {
        val reply = Native.tableau(memory, index).read()
        val outputs = reply.texts()
        return Tableau(outputs.map { reply.floats(constraints.size) }, outputs, this to index)
    }
}

/** The candidates of one input. */
public class Tableau internal constructor(
    marks: List<List<Float>>,
    outputs: List<String>,
    internal val source: Pair<Pack, Int>?,
) {
    /** A tableau that is made at run time, such as a recogniser's n-best list. */
    @JvmOverloads
    public constructor(marks: List<List<Number>>, outputs: List<String> = emptyList()) :
        this(marks.map { it.map(Number::toFloat) }, outputs, null)

    /** A row for each candidate, with its marks on each constraint. */
    public val marks: List<List<Float>> = marks

    /** The name of each candidate, or none. */
    public val outputs: List<String> = outputs.toList()

    internal val candidates = marks.size
    internal val cells = marks.flatten().toFloatArray()

    init {
        ensure(marks.distinctBy { it.size }.size == 1 && outputs.size in setOf(0, candidates), Code.BAD_SHAPE)
    }

    /** The index of the first candidate that has this output. */
    public fun candidate(output: String): Int = outputs.indexOf(output).also { ensure(it >= 0, Code.UNKNOWN_NAME, output) }

    /** The log likelihoods of an overt form, for `observe`: 0 for each of its parses, and −∞ for other candidates. */
    public fun hear(form: String): List<Float> {
        if (source != null) {
            return Native.hear(source.first.memory, source.second, form.encoded(), candidates).read(form).floats(candidates)
        }
        ensure(form in outputs, Code.NO_MATCH, form)
        return outputs.map { if (it == form) 0f else Float.NEGATIVE_INFINITY }
    }
}
