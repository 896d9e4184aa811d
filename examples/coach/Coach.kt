// The core loop of coach.c, in Kotlin. Its argument is the file that `make pack` writes.
// The speaker and the recogniser are simulated, in `listen`: an app puts its speech model there.

import java.io.File
import kotlin.math.roundToInt
import kotlin.random.Random
import rankle.Coach
import rankle.Learner
import rankle.Pack

val words = listOf("skul", "stoʊn", "smoʊk", "slaɪd", "swit", "bɹɛd", "tɹeɪn", "ɡlæs", "plæn", "fɹɛnd")
val chance = Random(1)

/** log P(audio | form). This person has mastered the clusters with s, and breaks up most others. */
fun listen(word: String, forms: List<String>): Map<String, Float> {
    val said = if (word[0] != 's' && chance.nextFloat() < 0.8) "${word[0]}ə${word.drop(1)}" else word
    val noise = if (chance.nextFloat() < 0.1) -90f else -110f
    return forms.associateWith { (if (it == said) -100f else -105f) + 4 * chance.nextFloat() } + ("?" to noise)
}

fun Coach.advise(title: String) {
    println("\n$title")
    for (word in practice(words).take(4)) {
        val (right, error, constraint) = diagnose(word)
        println("  $word: right ${(100 * right).roundToInt()}%, likeliest error [${error.form}], because of $constraint")
    }
}

fun main(arguments: Array<String>) {
    val pack = Pack(File(arguments[0]))
    val coach = Coach(pack, Learner(pack))
    println("The speaker and the recogniser are simulated.")
    coach.advise("To practise, by the population's grammar:")
    repeat(12) {
        // Half of a lesson is any word, or a trouble that the grammar does not expect stays hidden.
        for (word in coach.practice(words).take(3) + words.shuffled(chance).take(3)) {
            val forms = coach.pronunciations(word, k = 3).map { it.form }
            coach.observe(word, listen(word, forms))
        }
    }
    coach.advise("To practise, by this person's grammar:")
}
