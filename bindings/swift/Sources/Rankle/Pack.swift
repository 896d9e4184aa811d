import CRankle
import Foundation

/// What `rankle pack` wrote: constraints, tableaux or rules, and the learner that people start with.
public final class Pack: @unchecked Sendable {
    /// The name of each constraint.
    public let constraints: [String]
    /// The input of each tableau.
    public let inputs: [String]

    private let memory = Arena()
    private let handle: UnsafePointer<rankle_pack>

    /// Checks a pack's bytes, and keeps a copy.
    public init(_ bytes: Data) throws {
        var (pack, constraints, tableaux) = (rankle_pack(), UInt32(0), UInt32(0))
        try check(rankle_pack_open(memory.copy(bytes), bytes.count, &pack))
        let handle = memory.copy([pack])
        try check(rankle_pack_counts(handle, &constraints, &tableaux))
        self.handle = handle
        self.constraints = try (0..<constraints).map { index in
            try returnedString { rankle_pack_constraint(handle, index, &$0) }
        }
        inputs = try (0..<tableaux).map { index in try returnedString { rankle_pack_input(handle, index, &$0) } }
    }

    public convenience init(contentsOf file: URL) throws {
        try self.init(Data(contentsOf: file))
    }

    /// The first tableau that has this input.
    public func tableau(_ input: String) throws -> Tableau {
        var index: UInt32 = 0
        try call { try check(rankle_pack_find_input($0, $1.text(input), &index), input) }
        return try tableau(Int(index))
    }

    /// The tableau at this place in `inputs`.
    public func tableau(_ index: Int) throws -> Tableau {
        try call { pack, _ in
            var example = rankle_example()
            try check(rankle_pack_example(pack, narrow(index), &example, size(of: example)))
            let width = constraints.count
            let mark = { (cell: Int) -> Float in
                example.reals?.loadUnaligned(fromByteOffset: 4 * cell, as: Float.self)
                    ?? Float(example.counts[cell])
            }
            let marks = (0..<Int(example.candidates)).map { ($0 * width..<($0 + 1) * width).map(mark) }
            let outputs = try (0..<example.candidates).map { candidate in
                try returnedString { rankle_pack_output(pack, narrow(index), candidate, &$0) }
            }
            var tableau = try Tableau(marks: marks, outputs: outputs)
            tableau.source = (self, narrow(index))
            return tableau
        }
    }

    func call<T>(_ body: (UnsafePointer<rankle_pack>, Arena) throws -> T) rethrows -> T {
        try withExtendedLifetime(self) { try Arena.lend { try body(handle, $0) } }
    }
}
