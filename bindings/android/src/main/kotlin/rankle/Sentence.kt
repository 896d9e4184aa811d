package rankle

import rankle.RankleException.Code

/**
 * Tokens with their attributes, encoded once so that many calls can use them. `names` has the attributes of each
 * token, as in the training file, and `values` their values if they are not all 1.
 */
public class Sentence @JvmOverloads constructor(names: List<List<String>>, values: List<List<Number>>? = null) {
    /** How many tokens it has. */
    public val length: Int = names.size

    internal val text: ByteArray

    /** The token count, the value count, each token's first attribute, the values, and each name's offset in [text]. */
    internal val layout: IntArray

    init {
        ensure(length > 0 && (values == null || values.map { it.size } == names.map { it.size }), Code.BAD_SHAPE)
        val (count, numbers) = names.sumOf { it.size } to values.orEmpty().flatten()
        layout = IntArray(3 + length + numbers.size + count)
        layout[0] = length
        layout[1] = numbers.size
        var next = 2
        for (end in names.runningFold(0) { start, token -> start + token.size }) layout[next++] = end
        for (number in numbers) layout[next++] = number.toFloat().toRawBits()
        text = names.flatMapTo(ArrayList(count)) { it }.encoded { layout[next++] = it }
    }
}
