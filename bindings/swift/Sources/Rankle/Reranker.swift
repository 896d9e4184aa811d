import CRankle

/// An entry of a recogniser's n-best list.
public struct Hypothesis: Sendable, Equatable {
    /// The recogniser's score, in any unit in which higher is better.
    public var score: Float
    /// The names of its features, such as its words.
    public var features: [String]
    /// The value of each feature, if they are not all 1.
    public var values: [Float]?

    public init(score: Float, features: [String], values: [Float]? = nil) {
        (self.score, self.features, self.values) = (score, features, values)
    }
}

/// Reranks a recogniser's n-best list. It begins by agreeing with the recogniser, and learns from
/// corrections. Save its `learner` to keep them.
public struct Reranker: Sendable {
    public let learner: Learner

    /// Features are hashed into `weights` weights. Keep that number the same through app updates.
    public init(weights: Int = 16384, learner: String = "sga", settings: [String: Setting] = [:]) throws {
        self.learner = try Learner(adapter: learner, weights: weights, settings: settings) {
            rankle_reranker_start($0, weights)
        }
    }

    /// The index of the best hypothesis after reranking.
    public func predict(_ hypotheses: [Hypothesis]) throws -> Int {
        try learner.predict { try list(hypotheses, in: $1) }
    }

    /// The probability of each hypothesis.
    public func probabilities(_ hypotheses: [Hypothesis]) throws -> [Float] {
        try learner.probabilities(hypotheses.count) { try list(hypotheses, in: $1) }
    }

    /// Learns that the hypothesis at `heard` was right.
    @discardableResult
    public func observe(_ hypotheses: [Hypothesis], heard: Int) throws -> Outcome {
        try learner.observe { _, arena in
            var example = try list(hypotheses, in: arena)
            example.heard = narrow(heard)
            return example
        }
    }

    private func list(_ hypotheses: [Hypothesis], in arena: Arena) throws -> rankle_example {
        let values = hypotheses.map { $0.values ?? [Float](repeating: 1, count: $0.features.count) }
        let features = try Sentence(hypotheses.map(\.features), values: values)
        let size = rankle_hypotheses_size(narrow(features.length), narrow(features.attributeCount))
        return try structuredExample(bytes: size, in: arena) { memory, structure in
            features.call { rankle_hypotheses(memory, size, narrow(learner.width), $0, hypotheses.map(\.score), &structure) }
        }
    }
}
