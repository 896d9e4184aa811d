import CRankle

/// The tagger that `rankle tagger train` put in a pack.
public final class Tagger: @unchecked Sendable {
    public struct Labelling: Sendable, Equatable {
        public let labels: [String]
        public let probability: Float
    }

    public let pack: Pack
    /// The name of each label.
    public let labels: [String]

    private let memory = Arena()
    private let handle: UnsafePointer<rankle_tagger>

    public init(pack: Pack) throws {
        var (tagger, count) = (rankle_tagger(), UInt32(0))
        try pack.call { pack, _ in try check(rankle_tagger_open(pack, &tagger), "the pack's tagger") }
        let handle = memory.copy([tagger])
        try check(rankle_tagger_labels(handle, &count))
        (self.pack, self.handle) = (pack, handle)
        labels = try (0..<count).map { label in try returnedString { rankle_tagger_label(handle, label, &$0) } }
    }

    /// The best label for each token.
    public func tag(_ sentence: Sentence) throws -> [String] {
        var found = [UInt32](repeating: 0, count: sentence.length)
        try ask(sentence, n: 0) { rankle_tagger_tag(handle, $0, $1, $2, &found) }
        return named(found)
    }

    /// For each token, the probability of each of `labels`.
    public func marginals(_ sentence: Sentence) throws -> [[Float]] {
        let count = sentence.length * labels.count
        var shares = [Float](repeating: 0, count: count)
        try ask(sentence, n: 1) { rankle_tagger_marginals(handle, $0, $1, $2, &shares, count) }
        return stride(from: 0, to: count, by: labels.count).map { Array(shares[$0..<$0 + labels.count]) }
    }

    /// Up to `n` labellings, the best first.
    public func nBest(_ sentence: Sentence, n: Int) throws -> [Labelling] {
        guard (1...Int(UInt16.max)).contains(n) else { throw RankleError(code: .badSetting, subject: "n") }
        let length = sentence.length
        var (rows, chances) = ([UInt32](repeating: 0, count: n * length), [Float](repeating: 0, count: n))
        var found: UInt32 = 0
        try ask(sentence, n: n) { rankle_tagger_n_best(handle, $0, narrow(n), $1, $2, &rows, &chances, &found) }
        return (0..<Int(found)).map {
            Labelling(labels: named(rows[$0 * length..<($0 + 1) * length]), probability: chances[$0])
        }
    }

    private func ask(
        _ sentence: Sentence, n: Int, _ body: (UnsafePointer<rankle_sentence>, UnsafeMutableRawPointer, Int) -> rankle_status
    ) throws {
        try call { tagger in
            var size = 0
            try check(rankle_tagger_scratch_size(tagger, narrow(sentence.length), narrow(n), &size))
            let scratch = UnsafeMutableRawPointer.allocate(byteCount: size, alignment: 16)
            defer { scratch.deallocate() }
            try check(sentence.call { body($0, scratch, size) })
        }
    }

    func named(_ found: some Collection<UInt32>) -> [String] { found.map { labels[Int($0)] } }

    func call<T>(_ body: (UnsafePointer<rankle_tagger>) throws -> T) rethrows -> T {
        try withExtendedLifetime(self) { try body(handle) }
    }
}

/// A tagger with one person's corrections. Save its `learner` to keep them.
public struct AdaptedTagger: Sendable {
    public let tagger: Tagger
    public let learner: Learner

    /// Attributes are hashed into `weights` weights. Keep that number the same through app updates.
    public init(tagger: Tagger, weights: Int = 16384, learner: String = "pa", settings: [String: Setting] = [:]) throws {
        self.tagger = tagger
        self.learner = try Learner(adapter: learner, weights: weights, settings: settings) { start in
            tagger.call { rankle_tagger_start_from($0, start, weights) }
        }
    }

    /// The best label for each token.
    public func tag(_ sentence: Sentence) throws -> [String] {
        let room = 2 * sentence.length
        var (output, found) = ([UInt32](repeating: 0, count: room), [UInt32](repeating: 0, count: sentence.length))
        var parts = 0
        try learner.ask({ try chain(sentence, $0, $1) }) { rankle_predict_output($0, &$1, $2, $3, &output, room, &parts) }
        try check(rankle_chain_labels(narrow(tagger.labels.count), output, narrow(sentence.length), &found))
        return tagger.named(found)
    }

    /// Learns the right label of each token.
    @discardableResult
    public func observe(_ sentence: Sentence, labels: [String]) throws -> Outcome {
        guard labels.count == sentence.length else { throw RankleError(code: .badShape, subject: "labels") }
        return try learner.observe { learner, arena in
            let right = try labels.map { label in
                var index: UInt32 = 0
                try tagger.call { try check(rankle_tagger_find_label($0, arena.text(label), &index), label) }
                return index
            }
            var output = [UInt32](repeating: 0, count: 2 * labels.count - 1)
            try check(rankle_chain_output(narrow(tagger.labels.count), right, narrow(right.count), &output))
            var example = try chain(sentence, learner, arena)
            (example.output, example.output_length) = (arena.copy(output), narrow(output.count))
            return example
        }
    }

    private func chain(_ sentence: Sentence, _ learner: OpaquePointer?, _ arena: Arena) throws -> rankle_example {
        try tagger.call { tagger in
            var size = 0
            try check(rankle_tagger_structure_size(tagger, narrow(sentence.length), narrow(sentence.attributeCount), &size))
            return try structuredExample(bytes: size, in: arena) { memory, structure in
                sentence.call { rankle_tagger_structure_for(memory, size, tagger, learner, $0, &structure) }
            }
        }
    }
}
