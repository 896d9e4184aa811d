// A pronunciation coach in Swift. Its argument is the file that `make pack` writes.
// The speaker and the recogniser are simulated: an app gives `.frames` from its speech model.

import Foundation
import Rankle

let sentences = ["The red fox sleeps.", "Three thin things.", "We like warm milk.", "Happy birthday!", "I think so."]
let pack = try Pack(contentsOf: URL(fileURLWithPath: CommandLine.arguments[1]))
let coach = try Coach(pack: pack, learner: Learner(pack: pack))

print("The speaker, who says S for TH, and the recogniser are simulated.")
for sentence in sentences + sentences {
    let said = try coach.forecast(sentence).map { $0.phone == "TH" ? "S" : $0.phone }
    let assessment = try coach.assess(sentence, .recognised(said.joined(separator: " ")))
    for own in assessment.phones where own.flagged {
        print("  \(assessment.words[own.word]): \(own.instead) for \(own.phone)")
    }
}
let weakest = try coach.sounds()[0]
print("Weakest: \(weakest.sound), usually \(weakest.instead). Next: \(try coach.practice(sentences)[0])")
