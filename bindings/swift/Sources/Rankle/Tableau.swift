import CRankle

/// The candidates of one input.
public struct Tableau: Sendable {
    /// A row for each candidate, with its marks on each constraint.
    public let marks: [[Float]]
    /// The name of each candidate, or none.
    public let outputs: [String]

    var source: (pack: Pack, index: UInt32)?

    /// A tableau that is made at run time, such as a recogniser's n-best list.
    public init(marks: [[Float]], outputs: [String] = []) throws {
        guard let width = marks.first?.count, marks.allSatisfy({ $0.count == width }),
            outputs.isEmpty || outputs.count == marks.count
        else { throw RankleError(code: .badShape, subject: nil) }
        (self.marks, self.outputs) = (marks, outputs)
    }

    /// The index of the first candidate that has this output.
    public func candidate(_ output: String) throws -> Int {
        guard let index = outputs.firstIndex(where: { $0.utf8.elementsEqual(output.utf8) }) else {
            throw RankleError(code: .unknownName, subject: output)
        }
        return index
    }

    /// The log likelihoods of an overt form, for `observe`: 0 for each of its parses, and −∞ for other candidates.
    public func hear(_ form: String) throws -> [Float] {
        guard let source else {
            let matches = outputs.map { $0.utf8.elementsEqual(form.utf8) }
            guard matches.contains(true) else { throw RankleError(code: .noMatch, subject: form) }
            return matches.map { $0 ? 0 : -.infinity }
        }
        var likelihoods = [Float](repeating: 0, count: marks.count)
        try source.pack.call {
            try check(rankle_pack_hear($0, source.index, $1.text(form), &likelihoods, marks.count), form)
        }
        return likelihoods
    }

    func example(in arena: Arena) -> rankle_example {
        var example = rankle_example()
        example.size = narrow(size(of: example))
        (example.candidates, example.constraints) = (narrow(marks.count), narrow(marks[0].count))
        example.reals = UnsafeRawPointer(arena.copy(Array(marks.joined())))
        return example
    }
}
