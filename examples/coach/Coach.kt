// A pronunciation coach in Kotlin. Its argument is the file that `make pack` writes.
// The speaker and the recogniser are simulated: an app gives `Speech.Frames` from its speech model.

import java.io.File
import rankle.Coach
import rankle.Learner
import rankle.Pack
import rankle.Speech

val sentences = listOf("The red fox sleeps.", "Three thin things.", "We like warm milk.", "Happy birthday!", "I think so.")

fun main(arguments: Array<String>) {
    val pack = Pack(File(arguments[0]))
    val coach = Coach(pack, Learner(pack))

    println("The speaker, who says S for TH, and the recogniser are simulated.")
    for (sentence in sentences + sentences) {
        val said = coach.forecast(sentence).joinToString(" ") { if (it.phone == "TH") "S" else it.phone }
        val assessment = coach.assess(sentence, Speech.Recognised(said))
        for (own in assessment.phones.filter { it.flagged }) {
            println("  ${assessment.words[own.word]}: ${own.instead} for ${own.phone}")
        }
    }
    val weakest = coach.sounds().first()
    println("Weakest: ${weakest.sound}, usually ${weakest.instead}. Next: ${coach.practice(sentences).first()}")
}
