// The core loop of coach.c, in Swift. Its argument is the file that `make pack` writes.
// The speaker and the recogniser are simulated, in `listen`: an app puts its speech model there.

import Foundation
import Rankle

let words = ["skul", "stoʊn", "smoʊk", "slaɪd", "swit", "bɹɛd", "tɹeɪn", "ɡlæs", "plæn", "fɹɛnd"]
srand48(1)

/// log P(audio | form). This person has mastered the clusters with s, and breaks up most others.
func listen(_ word: String, for forms: [String]) -> [String: Float] {
    let said = word.first != "s" && drand48() < 0.8 ? "\(word.prefix(1))ə\(word.dropFirst())" : word
    var likelihoods: [String: Float] = ["?": drand48() < 0.1 ? -90 : -110]
    for form in forms { likelihoods[form] = (form == said ? -100 : -105) + 4 * Float(drand48()) }
    return likelihoods
}

@MainActor
func advise(_ coach: Coach, _ title: String) throws {
    print("\n\(title)")
    for word in try coach.practice(words).prefix(4) {
        let found = try coach.diagnose(word)
        let (right, cause) = (Int((100 * found.right).rounded()), found.constraint ?? "no constraint")
        print("  \(word): right \(right)%, likeliest error [\(found.error.form)], because of \(cause)")
    }
}

let pack = try Pack(contentsOf: URL(fileURLWithPath: CommandLine.arguments[1]))
let coach = try Coach(pack: pack, learner: Learner(pack: pack))
print("The speaker and the recogniser are simulated.")
try advise(coach, "To practise, by the population's grammar:")
for _ in 1...12 {
    // Half of a lesson is any word, or a trouble that the grammar does not expect stays hidden.
    let others = (1...3).map { _ in words[lrand48() % words.count] }
    for word in try Array(coach.practice(words).prefix(3)) + others {
        let forms = try coach.pronunciations(word, k: 3).map(\.form)
        try coach.observe(word, likelihoods: listen(word, for: forms))
    }
}
try advise(coach, "To practise, by this person's grammar:")
