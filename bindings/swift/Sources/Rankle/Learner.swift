import CRankle
import Foundation

/// The value of a setting. Write it as a literal: `["theory": "hg", "plasticity": 0.1]`.
public enum Setting: Sendable, ExpressibleByStringLiteral, ExpressibleByFloatLiteral,
    ExpressibleByIntegerLiteral, ExpressibleByBooleanLiteral
{
    case word(String)
    case number(Double)

    public init(stringLiteral word: String) { self = .word(word) }
    public init(floatLiteral number: Double) { self = .number(number) }
    public init(integerLiteral number: Int) { self = .number(Double(number)) }
    public init(booleanLiteral isOn: Bool) { self = .number(isOn ? 1 : 0) }
}

/// One person's grammar, which learns from each thing they say. Threads and tasks may share it.
public final class Learner: @unchecked Sendable {
    /// A learner's name, and its counts of examples and mistakes.
    public struct Info: Sendable, Equatable {
        public let name: String
        /// How many examples it has observed.
        public let data: Int
        /// How many of those examples it mispredicted.
        public let mistakes: Int
    }

    /// The name of each constraint, or none if it came from a snapshot without names.
    public let constraints: [String]

    let width: Int
    private let memory: Arena
    private let handle: OpaquePointer?
    private let lock = NSRecursiveLock()

    private init(_ handle: OpaquePointer?, in memory: Arena, constraints: [String]) throws {
        (self.handle, self.memory, self.constraints) = (handle, memory, constraints)
        width = Int(try about(handle).constraints)
    }

    /// A new person's learner, from the model in a pack.
    public convenience init(pack: Pack, seed: UInt64 = 1) throws {
        let memory = Arena()
        var (size, handle) = (0, OpaquePointer?.none)
        try pack.call { pack, _ in
            try check(rankle_learner_size_from_pack(pack, &size), "the pack's learner")
            try check(rankle_learner_from_pack(memory.bytes(size), size, pack, seed, &handle))
        }
        try self.init(handle, in: memory, constraints: pack.constraints)
    }

    /// A learner by its name on the command line, with settings by the names of its options. Without
    /// `constraints`, the weights of `start` go by their index.
    public convenience init(
        name: String, constraints: [String], settings: [String: Setting] = [:],
        start: [Float]? = nil, seed: UInt64 = 1
    ) throws {
        let count = constraints.isEmpty ? start?.count ?? 0 : constraints.count
        guard start == nil || start?.count == count else {
            throw RankleError(code: .badShape, subject: "start")
        }
        let (memory, settings) = (Arena(), settings.sorted { $0.key < $1.key })
        var (bytes, handle, recipe) = (0, OpaquePointer?.none, rankle_recipe())
        try Arena.lend { arena in
            let listed = try settings.map { name, value in
                switch value {
                case .word(let word): try rankle_setting(name: arena.text(name), word: arena.text(word), number: 0)
                case .number(let number): try rankle_setting(name: arena.text(name), word: nil, number: number)
                }
            }
            recipe = try rankle_recipe(
                size: narrow(size(of: recipe)), constraints: narrow(count), seed: seed,
                name: arena.text(name), start: start.map { arena.copy($0) },
                settings: arena.copy(listed), setting_count: listed.count)
            do {
                try check(rankle_learner_size(&recipe, &bytes), name)
            } catch let error as RankleError {
                var (text, setting) = ([CChar](repeating: 0, count: Int(RANKLE_MESSAGE_BYTES)), UInt32.max)
                try check(rankle_recipe_message(&recipe, &text, Int(RANKLE_MESSAGE_BYTES), &setting))
                let message = String(decoding: text.prefix { $0 != 0 }.map { UInt8(truncatingIfNeeded: $0) }, as: UTF8.self)
                let subject = setting == .max ? name : settings[Int(setting)].key
                throw RankleError(code: error.code, subject: subject, message: message.isEmpty ? nil : message)
            }
            try check(rankle_learner_init(memory.bytes(bytes), bytes, &recipe, &handle), name)
        }
        try self.init(handle, in: memory, constraints: constraints)
    }

    /// The learner of a reranker or an adapted tagger. Weights may be negative, and `write` sets their initial values.
    convenience init(
        adapter name: String, weights: Int, settings: [String: Setting],
        write: (UnsafeMutablePointer<Float>) -> rankle_status
    ) throws {
        guard (2..<Int(Int32.max)).contains(weights) else { throw RankleError(code: .badSetting, subject: "weights") }
        var start = [Float](repeating: 0, count: weights)
        try check(write(&start))
        try self.init(name: name, constraints: [], settings: settings.merging(["allow-negative": true]) { given, _ in given }, start: start)
    }

    /// The learner that a snapshot holds. It goes on as if it had never stopped.
    public convenience init(snapshot: Data) throws {
        let (memory, bytes) = (Arena(), [UInt8](snapshot))
        var (size, handle) = (0, OpaquePointer?.none)
        try check(rankle_learner_size_from_snapshot(bytes, bytes.count, &size))
        try check(rankle_learner_from_snapshot(memory.bytes(size), size, bytes, bytes.count, &handle))
        let names = try savedNames(0..<about(handle).constraints, in: snapshot)
        try self.init(handle, in: memory, constraints: names)
    }

    public var info: Info {
        get throws {
            let info = try call { learner, _ in try about(learner) }
            let name = withUnsafeBytes(of: info.name) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
            return Info(name: name, data: Int(clamping: info.data), mistakes: Int(clamping: info.mistakes))
        }
    }

    /// The ranking value or weight of each constraint.
    public var values: [Float] {
        get throws {
            var values = [Float](repeating: 0, count: width)
            try call { learner, _ in try check(rankle_values(learner, &values, width)) }
            return values
        }
    }

    /// Learns from the candidate that was heard. `number` is its place in the training set, for `eg`.
    @discardableResult
    public func observe(_ tableau: Tableau, heard: Int, number: Int = 0) throws -> Outcome {
        try observe { _, arena in
            var example = try self.example(of: tableau, in: arena)
            (example.heard, example.number) = (narrow(heard), narrow(number))
            return example
        }
    }

    /// Learns from log P(what was heard | candidate), at any offset, for each candidate.
    @discardableResult
    public func observe(_ tableau: Tableau, likelihoods: [Float], number: Int = 0) throws -> Outcome {
        guard likelihoods.count == tableau.marks.count else {
            throw RankleError(code: .badShape, subject: "likelihoods")
        }
        return try observe { _, arena in
            var example = try self.example(of: tableau, in: arena)
            (example.likelihoods, example.number) = (arena.copy(likelihoods), narrow(number))
            return example
        }
    }

    /// The index of the candidate that the learner predicts.
    public func predict(_ tableau: Tableau) throws -> Int {
        try predict { try example(of: tableau, in: $1) }
    }

    /// The probability of each candidate.
    public func probabilities(_ tableau: Tableau) throws -> [Float] {
        try probabilities(tableau.marks.count) { try example(of: tableau, in: $1) }
    }

    /// The index of the constraint on which `loser` loses to `winner`, if it does.
    public func explain(_ tableau: Tableau, winner: Int, loser: Int) throws -> Int? {
        try call { learner, arena in
            var (example, grammar, fatal) = (try self.example(of: tableau, in: arena), rankle_grammar(), UInt32.max)
            let values = arena.bytes(4 * width).bindMemory(to: Float.self, capacity: width)
            try check(rankle_learner_grammar(learner, values, width, &grammar, size(of: grammar)))
            try check(rankle_grammar_fatal(&grammar, &example, narrow(winner), narrow(loser), &fatal))
            return fatal == .max ? nil : Int(fatal)
        }
    }

    /// Makes an example for a learner, in memory that lasts for one call.
    typealias Example = (OpaquePointer?, Arena) throws -> rankle_example

    func observe(_ example: Example) throws -> Outcome {
        var outcome: UInt32 = 0
        try ask(example) { rankle_observe($0, &$1, $2, $3, &outcome) }
        return Outcome(rawValue: outcome) ?? .mistake
    }

    func predict(_ example: Example) throws -> Int {
        var candidate: UInt32 = 0
        try ask(example) { rankle_predict($0, &$1, $2, $3, &candidate) }
        return Int(candidate)
    }

    func probabilities(_ count: Int, _ example: Example) throws -> [Float] {
        var shares = [Float](repeating: 0, count: count)
        try ask(example) { rankle_probabilities($0, &$1, $2, $3, &shares, count) }
        return shares
    }

    /// Makes a call that takes an example and scratch space.
    func ask(
        _ make: Example, _ body: (OpaquePointer?, inout rankle_example, UnsafeMutableRawPointer, Int) -> rankle_status
    ) throws {
        try call { learner, arena in
            var (example, size) = (try make(learner, arena), 0)
            try check(rankle_scratch_size(learner, &example, &size))
            try check(body(learner, &example, arena.bytes(size), size))
        }
    }

    private func example(of tableau: Tableau, in arena: Arena) throws -> rankle_example {
        if let pack = tableau.source?.pack { try ensureSameConstraints(as: pack) }
        return tableau.example(in: arena)
    }

    /// A pack whose constraints differ in name or order would update the wrong weights.
    func ensureSameConstraints(as pack: Pack) throws {
        guard constraints.isEmpty || constraints == pack.constraints else {
            throw RankleError(code: .otherConstraints, subject: nil)
        }
    }

    func call<T>(_ body: (OpaquePointer?, Arena) throws -> T) rethrows -> T {
        lock.lock()
        defer { lock.unlock() }
        return try withExtendedLifetime(self) { try Arena.lend { try body(handle, $0) } }
    }
}

private func about(_ learner: OpaquePointer?) throws -> rankle_info {
    var info = rankle_info()
    try check(rankle_learner_info(learner, &info, size(of: info)))
    return info
}

/// An example whose structure the C function `make` builds in `bytes` bytes of the arena.
func structuredExample(
    bytes: Int, in arena: Arena, make: (UnsafeMutableRawPointer, inout OpaquePointer?) -> rankle_status
) throws -> rankle_example {
    var example = rankle_example()
    example.size = narrow(size(of: example))
    try check(make(arena.bytes(bytes), &example.structure))
    return example
}
