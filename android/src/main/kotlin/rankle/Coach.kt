package rankle

import rankle.RankleException.Code

/** A pronunciation coach: the rules of a pack, and one person's learner. Words are in IPA. */
public class Coach(public val pack: Pack, public val learner: Learner) {
    public data class Pronunciation(val form: String, val chance: Float)

    /**
     * The chance that a word is said [right], its likeliest [error], and the [constraint] that most prefers
     * that error. If the rules allow no error, [error] is the correct form with no chance.
     */
    public data class Diagnosis(val right: Float, val error: Pronunciation, val constraint: String?)

    init {
        learner.call("the pack's rules") { Native.practice(it, pack.memory, ByteArray(0)) }
        learner.ensureSameConstraints(pack)
    }

    /** Up to [k] forms for a recogniser to score: the correct one, then the likeliest errors. */
    public fun pronunciations(word: String, k: Int): List<Pronunciation> {
        ensure(k in 0..0xFFFF, Code.BAD_SETTING, "k")
        val reply = learner.call(word) { Native.pronunciations(it, pack.memory, word.encoded(), k) }
        return List(reply.int) { Pronunciation(reply.text(), reply.float) }
    }

    public fun diagnose(word: String): Diagnosis =
        learner.call(word) { Native.diagnose(it, pack.memory, word.encoded()) }
            .run { Diagnosis(float, Pronunciation(text(), float), pack.constraints.getOrNull(int)) }

    /** The words, the least likely to be said right first. */
    public fun practice(words: List<String>): List<String> {
        val unreadable = words.find { Native.isReadable(pack.memory, it.encoded()).read().int == 0 }
        val order = learner.call(unreadable) { Native.practice(it, pack.memory, words.encoded()) }
        return List(words.size) { words[order.int] }
    }

    /**
     * Learns from one attempt: log P(audio | form), at any offset, for each form. Add `"?"` with the score of
     * noise. If the likeliest form is no pronunciation of the word, it learns nothing and returns null.
     */
    public fun observe(word: String, likelihoods: Map<String, Float>): Outcome? {
        val heard = likelihoods.toSortedMap()
        return try {
            val reply = learner.call(word) {
                Native.observeWord(it, pack.memory, word.encoded(), heard.keys.encoded(), heard.values.toFloatArray())
            }
            Outcome.entries[reply.int]
        } catch (error: RankleException) {
            if (error.code == Code.NO_MATCH) null else throw error
        }
    }
}
