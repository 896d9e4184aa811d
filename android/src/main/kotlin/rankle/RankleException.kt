package rankle

/** Why a call failed. A call that fails changes nothing. [subject] is the name or word at fault, if one was. */
public class RankleException internal constructor(public val code: Code, public val subject: String?) :
    RuntimeException(listOfNotNull(subject, Native.message(code.ordinal + 1).read().text()).joinToString(": ")) {

    /** The values of `rankle_error` in `rankle.h`, which describes each. */
    public enum class Code {
        BAD_POINTER, SHORT_BUFFER, SHORT_SCRATCH, FULL, BAD_INDEX, BAD_SHAPE, NOT_FINITE, BAD_SETTING,
        UNKNOWN_SETTING, UNKNOWN_NAME, UNSUPPORTED, NO_MATCH, INCONSISTENT, TOO_LARGE, BAD_MAGIC,
        NEWER_VERSION, CORRUPT, OTHER_LEARNER, OTHER_CONSTRAINTS, ABSENT, UNKNOWN_SEGMENT, CALLBACK,
        REUSED_NAME,
    }
}

internal fun ensure(condition: Boolean, code: RankleException.Code, subject: String? = null) {
    if (!condition) throw RankleException(code, subject)
}
