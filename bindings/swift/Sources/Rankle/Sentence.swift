import CRankle

/// Tokens with their attributes, encoded once so that many calls can use them.
public final class Sentence: @unchecked Sendable {
    /// How many tokens it has.
    public let length: Int

    let attributeCount: Int
    private let memory = Arena()
    private let handle: UnsafePointer<rankle_sentence>

    /// Takes the attributes of each token, as in the training file, and their values if they are not all 1.
    public init(_ names: [[String]], values: [[Float]]? = nil) throws {
        guard !names.isEmpty, values?.elementsEqual(names, by: { $0.count == $1.count }) ?? true else {
            throw RankleError(code: .badShape, subject: nil)
        }
        let starts = names.reduce(into: [UInt32(0)]) { $0.append($0[$0.count - 1] &+ narrow($1.count)) }
        var sentence = rankle_sentence()
        (sentence.size, sentence.length) = (narrow(size(of: sentence)), narrow(names.count))
        (sentence.starts, sentence.names) = (memory.copy(starts), try memory.texts(joining: names))
        if let values { sentence.values = memory.copy(values.flatMap { $0 }) }
        (length, attributeCount, handle) = (names.count, Int(starts[names.count]), memory.copy([sentence]))
    }

    func call<T>(_ body: (UnsafePointer<rankle_sentence>) throws -> T) rethrows -> T {
        try withExtendedLifetime(self) { try body(handle) }
    }
}
