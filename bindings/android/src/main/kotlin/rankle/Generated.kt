// Written from rankle.h by: cargo run -p rankle-ffi --example header
package rankle

/** Why a call failed. A call that fails changes nothing. [subject] is the name or word at fault, if one was. */
public class RankleException internal constructor(
    public val code: Code, public val subject: String?, message: String = messageOf(code, subject),
) : RuntimeException(message) {
    /** The values of `rankle_error` in `rankle.h`, which describes each. */
    public enum class Code {
        BAD_POINTER, SHORT_BUFFER, SHORT_SCRATCH, FULL, BAD_INDEX,
        BAD_SHAPE, NOT_FINITE, BAD_SETTING, UNKNOWN_SETTING, UNKNOWN_NAME,
        UNSUPPORTED, NO_MATCH, INCONSISTENT, TOO_LARGE, BAD_MAGIC,
        NEWER_VERSION, CORRUPT, OTHER_LEARNER, OTHER_CONSTRAINTS, ABSENT,
        UNKNOWN_SEGMENT, CALLBACK, REUSED_NAME, WORD_PIECES, UNKNOWN_WORD,
        NOT_LOGARITHMS, NO_BLANK, NO_SPELLING, LONG_SENTENCE, LONG_RECORDING,
    }
}

/** How a learner fared on an example. A contradiction is a mistake that no ranking can mend. */
public enum class Outcome {
    RIGHT, MISTAKE, CONTRADICTION,
}
