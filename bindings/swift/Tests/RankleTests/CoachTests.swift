import Foundation
import Rankle
import XCTest

/// The coach's run of tests/system/devices/speech.c.
final class CoachTests: XCTestCase {
    let pack = try! Pack(contentsOf: file("english.pack"))

    func newCoach() throws -> Coach { try Coach(pack: pack, learner: Learner(pack: pack), tokens: ["<blank>", "θ", "s", "ɪ", "n"]) }

    func scores(_ said: [Int]) -> [Float] { said.flatMap { own in (0..<5).map { $0 == own ? 0 : -8 } } }

    var sin: [Float] { scores([0, 2, 2, 3, 0, 4, 0]) }

    func testTheCoachEndsInTheSnapshotThatCGives() throws {
        let coach = try newCoach()
        for _ in 0..<10 { try coach.assess("Thin!", .frames(sin, width: 5)) }
        try coach.assess("the fox", .recognised("D AH F AA K S AH"))
        try coach.assess("/θɹi/", .heard("S R IY"))
        try coach.assess("bath", .wrong([false, false, true]))
        XCTAssertEqual(try coach.learner.save(), try Data(contentsOf: file("coach.expected")))
        XCTAssertEqual(try coach.sounds().first.map { [$0.sound, $0.instead] }, ["TH", "S"])
        XCTAssertEqual(try coach.practice(["the red fox is in the box", "think"]).first, "think")
        XCTAssertEqual(try coach.forecast("three")[0].instead, "S")
    }

    func testAnAssessmentTellsWhatWasSaidAndWhere() throws {
        let found = try newCoach().assess("“thin”", .frames(sin, width: 5), learn: false)
        XCTAssert(found.matched && found.words == ["thin"] && found.phones[0].instead == "S" && found.phones[1].frames == 3..<5)
        let text = "🙂 é thin", mixed = try newCoach().assess(text, .frames(sin, width: 5))
        XCTAssert(mixed.unjudged == [0, 1] && mixed.phones[0].letters.map { text[$0] } == "th" && mixed.accuracy < 70)
        let after = try newCoach().assess("thin", .recognised("TH IH N OW K EY"))
        XCTAssert(after.score == 100 && after.fluency == nil && after.extra == [3..<6])
        XCTAssert(try newCoach().assess("thin", .frames(scores([0, 0, 0]), width: 5)).silent)
    }

    func testBadAttemptsAreErrors() throws {
        let coach = try newCoach()
        assertFails(.wordPieces, try Coach(pack: pack, learner: coach.learner, tokens: ["<blk>", "▁the", "▁of", "ing"]))
        assertFails(.badShape, try coach.assess("thin", .frames(sin, width: 7)))
        assertFails(.notLogarithms, try coach.assess("thin", .frames(sin.map { exp($0) }, width: 5)))
    }
}
