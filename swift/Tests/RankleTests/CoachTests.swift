import Foundation
import Rankle
import XCTest

/// The coach's run of checks/devices/speech.c.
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
        XCTAssert(try newCoach().assess("thin", .frames(scores([0, 0, 0]), width: 5)).silent)
    }

    func testBadAttemptsAreErrors() throws {
        let coach = try newCoach()
        XCTAssertThrowsError(try coach.forecast("the quick fox")) { XCTAssertEqual(($0 as? RankleError)?.subject, "quick") }
        assertFails(.badShape, try coach.assess("thin", .frames(sin, width: 7)))
        assertFails(.notLogarithms, try coach.assess("thin", .frames(sin.map { exp($0) }, width: 5)))
    }
}
