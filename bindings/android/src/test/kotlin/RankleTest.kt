// Run by tests/system/test_wrappers.py, in the folder that scripts/reference.py filled.
package rankle.test

import java.io.File
import kotlin.concurrent.thread
import kotlin.test.*
import rankle.*
import rankle.RankleException.Code

val coda = Tableau(listOf(listOf(1, 0), listOf(0, 1)), listOf("pat", "pa"))

fun trained() = Learner("gla", listOf("NoCoda", "Max"), mapOf("plasticity" to 1)).apply {
    repeat(200) { observe(coda, coda.candidate("pa")) }
}

fun fails(code: Code, call: () -> Any) = assertFailsWith<RankleException> { call() }.also { assertEquals(code, it.code) }

fun everyRunEndsInTheSnapshotThatCGives() {
    val names = File("packs.txt").readLines()
    assertTrue(names.size > 40)
    for (name in names) {
        val pack = Pack(File("$name.pack"))
        val tableaux = pack.inputs.indices.map(pack::tableau)
        var learner = Learner(pack, seed = 7)
        for (turn in 0..<200) {
            if (turn == 100) learner = Learner(learner.save())
            val index = turn * 7 % tableaux.size
            val tableau = tableaux[index]
            val heard = (index + if (turn % 5 == 0) 1 else 0) % tableau.marks.size
            val likelihoods = tableau.marks.indices.map { if (it == heard) 0f else -2f - it % 3 }
            try {
                if (turn % 4 == 3) learner.observe(tableau, likelihoods, turn) else learner.observe(tableau, heard, turn)
            } catch (error: RankleException) {
                assertContains(listOf(Code.UNSUPPORTED, Code.FULL), error.code)
            }
        }
        assertContentEquals(File("$name.snapshot").readBytes(), learner.save(), name)
    }
}

fun itLearnsPredictsAndExplains() {
    val learner = trained()
    assertEquals(1, learner.predict(coda))
    assertTrue(learner.probabilities(coda)[1] > 0.9 && learner.values[0] > learner.values[1])
    assertEquals(0, learner.explain(coda, winner = 1, loser = 0))
    assertEquals("gla" to 200L, learner.info.run { name to data })
}

fun aTableauOutlivesItsPack() {
    val tableau = Pack(File("finnish-gla.pack")).tableau("naapuri")
    System.gc()
    assertEquals(listOf(Float.NEGATIVE_INFINITY, 0f), tableau.hear(tableau.outputs[1]))
}

fun badInputIsAnErrorAndChangesNothing() {
    val learner = trained()
    val before = learner.save()
    fails(Code.BAD_INDEX) { learner.observe(coda, -1) }
    fails(Code.BAD_SHAPE) { learner.observe(coda, listOf(0f)) }
    fails(Code.NOT_FINITE) { learner.observe(Tableau(listOf(listOf(Float.NaN, 0))), 0) }
    fails(Code.BAD_SHAPE) { learner.predict(Tableau(listOf(listOf(1, 2, 3)))) }
    fails(Code.BAD_SHAPE) { Tableau(listOf(listOf(1), listOf(1, 2))) }
    fails(Code.BAD_SHAPE) { Tableau(emptyList()) }
    fails(Code.CORRUPT) { learner.restore(before.copyOf(before.size - 1)) }
    fails(Code.BAD_MAGIC) { Pack(before) }
    fails(Code.UNKNOWN_NAME) { Learner("gla\u0000", listOf("A")) }
    fails(Code.UNKNOWN_SETTING) { Learner("cd", listOf("A"), mapOf("noise" to 2)) }
    fails(Code.ABSENT) { Coach(Pack(File("finnish-gla.pack")), learner) }
    assertContentEquals(before, learner.save())
}

fun whatWasLearntSurvivesAnUpdate() {
    val old = trained()
    val file = File("kotlin.saved").also { repeat(2) { _ -> old.save(it) } }
    // A name outside the Basic Multilingual Plane, which JNI's own strings would garble.
    val new = Learner("gla", listOf("𝜎", "*Coda"))
    fails(Code.OTHER_CONSTRAINTS) { new.restore(old.save()) }
    val carried = new.carryOver(file.readBytes(), mapOf("NoCoda" to "*Coda"))
    assertEquals(Carried(1, 1, 1, 0, listOf("𝜎"), listOf("Max"), false), carried)
    assertEquals(listOf(100f, old.values[0]), new.values)
    assertEquals(new.constraints, Learner(new.save()).constraints)
}

fun aLearnerRefusesAPackThatHasItsConstraintsInAnotherOrder() {
    val (finnish, persian) = listOf("finnish-gla.pack", "persian.pack").map { Pack(File(it)) }
    fun reversed(pack: Pack) = Learner("sga", pack.constraints.asReversed())
    fails(Code.OTHER_CONSTRAINTS) { reversed(finnish).observe(finnish.tableau(0), 0) }
    fails(Code.OTHER_CONSTRAINTS) { Coach(persian, reversed(persian)) }
    fails(Code.REUSED_NAME) { trained().carryOver(trained().save(), mapOf("NoCoda" to "Max", "Max" to "NoCoda")) }
}

fun whatWasLearntCarriesOverToAnotherLearnerAndTheory() {
    val new = Learner("sga", listOf("NoCoda", "Max"))
    assertTrue(new.carryOver(trained().save()).converted && new.probabilities(coda)[1] > 0.9)
}

fun anErrorNamesTheBadSettingAndItsRange() {
    val error = fails(Code.BAD_SETTING) { Learner("mira", listOf("A"), mapOf("c" to 2, "k" to 0)) }
    assertEquals("k" to "`k` of mira must be a whole number from 1 to 1000", error.subject to error.message)
}

fun threadsShareALearner() {
    val learner = trained()
    List(8) { index -> thread { repeat(500) { learner.observe(coda, index % 2) } } }.forEach(Thread::join)
    assertEquals(4200, learner.info.data)
}

fun theCoachFollowsAPerson() {
    val coach = Pack(File("persian.pack")).let { Coach(it, Learner(it)) }
    repeat(100) {
        coach.assess("stɑp", Speech.Heard("stɑp"))
        coach.assess("bɹiz", Speech.Heard("bəɹiz"))
    }
    assertEquals(listOf("bɹiz", "stɑp"), coach.practice(listOf("stɑp", "bɹiz")))
    assertEquals("ə", coach.forecast("bɹiz")[0].after)
    assertEquals("st0p", fails(Code.UNKNOWN_SEGMENT) { coach.practice(listOf("stɑp", "st0p")) }.subject)
}

fun main() {
    val tests = listOf(
        ::everyRunEndsInTheSnapshotThatCGives, ::itLearnsPredictsAndExplains, ::aTableauOutlivesItsPack,
        ::badInputIsAnErrorAndChangesNothing, ::whatWasLearntSurvivesAnUpdate, ::threadsShareALearner,
        ::aLearnerRefusesAPackThatHasItsConstraintsInAnotherOrder, ::theCoachFollowsAPerson,
        ::whatWasLearntCarriesOverToAnotherLearnerAndTheory, ::anErrorNamesTheBadSettingAndItsRange,
    )
    tests.forEach { it() }
    println("${tests.size} passed, 0 failed")
}
