import Foundation
import Rankle
import XCTest

/// The run of tests/system/devices/speech.c.
final class SpeechTests: XCTestCase {
    let tagger = try! Tagger(pack: Pack(contentsOf: file("tagger.pack")))
    let turns = 0..<30

    func names(_ turn: Int) -> [[String]] {
        let name = { (index: Int) -> String in ["A", "B", "C", "ə"][(turn + index * index / 3) % 4] }
        return (0..<2 + turn % 4).map { [name(2 * $0), name(2 * $0 + 1)] }
    }

    func values(_ turn: Int) -> [[Float]]? { turn % 3 == 0 ? nil : names(turn).map { _ in [1, 0.5] } }

    func testTheTaggerGivesTheBytesThatCGives() throws {
        let numbered = { (labels: [String]) in labels.map { Float(self.tagger.labels.firstIndex(of: $0)!) } }
        var numbers: [Float] = []
        for turn in turns {
            let sentence = try Sentence(names(turn), values: values(turn))
            numbers += try numbered(tagger.tag(sentence))
            numbers += try tagger.marginals(sentence).joined()
            for best in try tagger.nBest(sentence, n: 2) { numbers += numbered(best.labels) + [best.probability] }
        }
        XCTAssertEqual(numbers.withUnsafeBytes { Data($0) }, try Data(contentsOf: file("tagger.expected")))
    }

    func testTheAdaptedTaggerEndsInTheSnapshotThatCGives() throws {
        let adapted = try AdaptedTagger(tagger: tagger)
        for turn in turns {
            let labels = names(turn).indices.map { tagger.labels[(turn + $0) % 3] }
            try adapted.observe(Sentence(names(turn), values: values(turn)), labels: labels)
        }
        XCTAssertEqual(try adapted.learner.save(), try Data(contentsOf: file("adapted.expected")))
        try adapted.observe(Sentence([["new"]]), labels: ["Z"])
        XCTAssertEqual(try adapted.tag(Sentence([["new"]])), ["Z"])
    }

    func testTheRerankerEndsInTheSnapshotThatCGives() throws {
        let reranker = try Reranker()
        for turn in turns {
            let hypotheses = names(turn).enumerated().map { at, names in
                Hypothesis(score: Float(-10 * at), features: names, values: values(turn)?[at])
            }
            try reranker.observe(hypotheses, heard: turn % 2)
        }
        XCTAssertEqual(try reranker.learner.save(), try Data(contentsOf: file("reranker.expected")))
    }

    func testTheRerankerTrustsTheRecogniserUntilItIsCorrected() throws {
        let reranker = try Reranker()
        let heard = [Hypothesis(score: -900, features: ["nine"]), Hypothesis(score: -800, features: ["five"])]
        XCTAssertEqual(try reranker.predict(heard), 1)
        for _ in 0..<30 { try reranker.observe(heard, heard: 0) }
        XCTAssertEqual(try reranker.predict(heard), 0)
        XCTAssertGreaterThan(try reranker.probabilities(heard)[0], 0.5)
    }

    func testBadSentencesAndListsAreErrors() {
        assertFails(.absent, try Tagger(pack: Pack(contentsOf: file("finnish-gla.pack"))))
        assertFails(.badShape, try Sentence([]))
        assertFails(.badShape, try Sentence([["A"]], values: [[1, 2]]))
        assertFails(.notFinite, try tagger.tag(Sentence([["A"]], values: [[.nan]])))
        assertFails(.badSetting, try tagger.nBest(Sentence([["A"]]), n: 0))
        assertFails(.unknownName, try AdaptedTagger(tagger: tagger).observe(Sentence([["A"]]), labels: ["W"]))
        assertFails(.badIndex, try Reranker().observe([Hypothesis(score: 0, features: [])], heard: 1))
        assertFails(.badSetting, try Reranker(weights: 1))
    }
}
