// The coach's run of tests/system/devices/speech.c.
// Run by tests/system/test_wrappers.py, in the folder that scripts/reference.py filled.
package rankle.test.coach

import java.io.File
import kotlin.math.exp
import kotlin.test.*
import rankle.*
import rankle.RankleException.Code
import rankle.test.fails

fun newCoach() = Pack(File("english.pack")).let { Coach(it, Learner(it), listOf("<blank>", "θ", "s", "ɪ", "n")) }

fun frames(vararg said: Int) = Speech.Frames(FloatArray(5 * said.size) { if (it % 5 == said[it / 5]) 0f else -8f }, 5)

val sin = frames(0, 2, 2, 3, 0, 4, 0)

fun theCoachEndsInTheSnapshotThatCGives() {
    val coach = newCoach()
    repeat(10) { coach.assess("Thin!", sin) }
    coach.assess("the fox", Speech.Recognised("D AH F AA K S AH"))
    coach.assess("/θɹi/", Speech.Heard("S R IY"))
    coach.assess("bath", Speech.Wrong(listOf(false, false, true)))
    assertContentEquals(File("coach.expected").readBytes(), coach.learner.save())
    assertEquals("TH" to "S", coach.sounds().first().run { sound to instead })
    assertEquals("think", coach.practice(listOf("the red fox is in the box", "think")).first())
    assertEquals("S", coach.forecast("three")[0].instead)
}

fun anAssessmentTellsWhatWasSaidAndWhere() {
    val (matched, _, words, phones) = newCoach().assess("“thin”", sin, learn = false)
    assertEquals(listOf(true, listOf("thin"), "S", 3..4), listOf(matched, words, phones[0].instead, phones[1].frames))
    val mixed = newCoach().assess("🙂 é thin", sin)
    assertEquals(listOf(listOf("🙂", "é", "thin"), listOf(0, 1), 5..6), listOf(mixed.words, mixed.unjudged, mixed.phones[0].letters))
    val after = newCoach().assess("thin", Speech.Recognised("TH IH N OW K EY"))
    assertEquals(listOf(100f, null, listOf(3..5)), listOf(after.score, after.fluency, after.extra))
    assertTrue(newCoach().assess("thin", frames(0, 0, 0)).silent)
}

fun badAttemptsAreErrors() {
    val coach = newCoach()
    fails(Code.WORD_PIECES) { Coach(coach.pack, coach.learner, listOf("<blk>", "▁the", "▁of", "ing")) }
    fails(Code.BAD_SHAPE) { coach.assess("thin", Speech.Frames(sin.scores, 7)) }
    fails(Code.NOT_LOGARITHMS) { coach.assess("thin", Speech.Frames(sin.scores.map(::exp).toFloatArray(), 5)) }
}

fun main() {
    val tests = listOf(::theCoachEndsInTheSnapshotThatCGives, ::anAssessmentTellsWhatWasSaidAndWhere, ::badAttemptsAreErrors)
    tests.forEach { it() }
    println("${tests.size} passed, 0 failed")
}
