// The tasks of tests/bench/wrappers.py, from Swift.
import Foundation
import Rankle

let tagger = try Tagger(pack: Pack(contentsOf: URL(fileURLWithPath: "tagger.pack")))
let names = try String(contentsOfFile: "sentences.txt", encoding: .utf8).components(separatedBy: "\n\n").map { text in
    text.components(separatedBy: "\n").map { $0.components(separatedBy: "\t") }
}
let accent = try Pack(contentsOf: URL(fileURLWithPath: "accent.pack"))
let tokens = try String(contentsOfFile: "tokens.txt", encoding: .utf8).components(separatedBy: "\n")
let coach = try Coach(pack: accent, learner: Learner(pack: accent), tokens: tokens)
var scores = try Data(contentsOf: URL(fileURLWithPath: "frames.f32")).withUnsafeBytes { Array($0.bindMemory(to: Float.self)) }[...]
var attempts: [(sentence: String, speech: Speech)] = []
for line in try String(contentsOfFile: "attempts.txt", encoding: .utf8).components(separatedBy: "\n") {
    let cells = line.components(separatedBy: "\t"), count = Int(cells[1])! * tokens.count
    attempts.append((cells[0], .frames(Array(scores.prefix(count)), width: tokens.count)))
    scores.removeFirst(count)
}

func fastest<T, R>(_ items: [T], _ task: (T) throws -> R) throws -> Double {
    let times = try (0..<100).map { _ in
        let began = clock()
        for item in items { _ = try task(item) }
        return Double(clock() - began) * 1e6 / Double(CLOCKS_PER_SEC)
    }
    return times.min()! / Double(items.count)
}

@MainActor func kilobytesAfterAMillion(_ reranker: Reranker) throws -> Int {
    for turn in 0..<333_334 {
        _ = try tagger.tag(Sentence([["w[0]=\(turn)"]]))
        try reranker.observe([Hypothesis(score: 0, features: ["a"]), Hypothesis(score: -1, features: ["\(turn)"])], heard: turn % 2)
        try coach.assess("S IY", .recognised("S IH"))
    }
    return try 4 * Int(String(contentsOfFile: "/proc/self/statm", encoding: .utf8).split(separator: " ")[1])!
}

if CommandLine.arguments[1] == "time" {
    print(try fastest(names.map { try Sentence($0) }, tagger.tag))
    print(try fastest(names) { try tagger.tag(Sentence($0)) })
    print(try fastest(attempts) { try coach.assess($0.sentence, $0.speech) })
} else {
    let reranker = try Reranker()
    for _ in 0..<2 { print(try kilobytesAfterAMillion(reranker)) }
}
