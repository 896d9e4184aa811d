// The calls of tests/bench/everything.py, from Swift.
import Foundation
import Rankle

func seconds() -> Double { Double(clock()) / Double(CLOCKS_PER_SEC) }
func bytes(of file: String) throws -> Data { try Data(contentsOf: URL(fileURLWithPath: file)) }
func text(of file: String) throws -> String { try String(contentsOfFile: file, encoding: .utf8) }

/// Prints the seconds for one item, in the fastest round of 0.3 s.
func report<T, R>(_ call: String, _ items: [T], _ task: (T) throws -> R) throws {
    let first = seconds()
    var least = Double.infinity
    while seconds() < first + 0.3 {
        let began = seconds()
        for item in items { _ = try task(item) }
        least = min(least, (seconds() - began) / Double(items.count))
    }
    print("\(call)\t\(least)")
}

func grammar(_ name: String) throws {
    let pack = try Pack(bytes(of: "\(name).pack"))
    let learner = try Learner(pack: pack)
    let tableaux = try (0..<1000).map { (index: Int) in try pack.tableau(index % pack.inputs.count) }
    try report("`\(name)` observes", tableaux) { try learner.observe($0, heard: 0) }
    try report("`\(name)` predicts", tableaux) { try learner.predict($0) }
    try report("`\(name)` gives probabilities", Array(tableaux.prefix(20))) { try learner.probabilities($0) }
    try report("`\(name)` is saved and restored", Array(0..<100)) { _ in try learner.restore(learner.save()) }
}

func sequences() throws {
    let stored = try bytes(of: "tagger.pack")
    let names: [[[String]]] = try text(of: "sentences.txt").components(separatedBy: "\n\n").map { sentence in
        sentence.components(separatedBy: "\n").map { $0.components(separatedBy: "\t") }
    }
    let tagger = try Tagger(pack: Pack(stored))
    let adapted = try AdaptedTagger(tagger: tagger)
    let reranker = try Reranker()
    try report("a tagger opens", [stored]) { try Tagger(pack: Pack($0)) }
    try report("it tags a sentence", names) { try tagger.tag(Sentence($0)) }
    try report("it tags a ready `Sentence`", names.map { try Sentence($0) }) { try tagger.tag($0) }
    try report("it gives marginals", names) { try tagger.marginals(Sentence($0)) }
    try report("it gives the 5 best", names) { try tagger.nBest(Sentence($0), n: 5) }
    try report("it adapts", names) {
        try adapted.observe(Sentence($0), labels: [String](repeating: tagger.labels[0], count: $0.count))
    }
    try report("a reranker observes", names) { (list: [[String]]) throws -> Outcome in
        let hypotheses = list.indices.map { Hypothesis(score: -Float($0), features: list[$0]) }
        return try reranker.observe(hypotheses, heard: 0)
    }
}

func coaching() throws {
    let accent = try Pack(bytes(of: "accent.pack"))
    let tokens = try text(of: "tokens.txt").components(separatedBy: "\n")
    let coach = try Coach(pack: accent, learner: Learner(pack: accent), tokens: tokens)
    var scores = try bytes(of: "frames.f32").withUnsafeBytes { Array($0.bindMemory(to: Float.self)) }[...]
    var attempts: [(sentence: String, speech: Speech)] = []
    for line in try text(of: "attempts.txt").components(separatedBy: "\n") {
        let cells = line.components(separatedBy: "\t"), count = Int(cells[1])! * tokens.count
        attempts.append((cells[0], .frames(Array(scores.prefix(count)), width: tokens.count)))
        scores.removeFirst(count)
    }
    try report("a coach assesses", attempts) { try coach.assess($0.sentence, $0.speech) }
    try report("it forecasts", attempts) { try coach.forecast($0.sentence) }
}

try grammar("gla")
try grammar("sga")
try sequences()
try coaching()
