import CRankle
import Foundation

/// What changed between a snapshot and the learner that it was carried over to.
public struct Carried: Sendable, Equatable {
    /// How many constraints kept what had been learnt about them.
    public let kept: Int
    /// How many of those have another name now, another place, or another start.
    public let renamed: Int, moved: Int, restarted: Int
    /// The constraints that are new, and those that are gone.
    public let added: [String], removed: [String]
    /// Whether the learner had to drop more than the removed constraints.
    public let reset: Bool
    /// Whether the snapshot held another learner or theory, whose grammar was translated.
    public let converted: Bool
}

extension Learner {
    /// A snapshot of its whole state.
    public func save() throws -> Data {
        try call { learner, arena in
            var (names, size, written) = (try names(in: arena), 0, 0)
            try check(rankle_snapshot_size(learner, &names, &size))
            let buffer = arena.bytes(size)
            try check(rankle_save(learner, &names, buffer, size, &written))
            return Data(bytes: buffer, count: written)
        }
    }

    /// Replaces a file with a snapshot. A crash leaves the old file or the new one.
    public func save(to file: URL) throws {
        // Under the lock, so that an older snapshot cannot overtake a newer one.
        try call { _, _ in try save().write(to: file, options: .atomic) }
    }

    /// Becomes the learner in a snapshot, which must have the same learner and constraints.
    public func restore(_ snapshot: Data) throws {
        try call { learner, arena in
            var names = try names(in: arena)
            try check(rankle_restore(learner, &names, arena.copy(snapshot), snapshot.count))
        }
    }

    /// Takes over what a snapshot's learner had learnt, even if an update has changed the pack.
    /// `renames` maps old constraint names to new ones, and may include every rename in the app's history.
    @discardableResult
    public func carryOver(_ snapshot: Data, renames: [String: String] = [:]) throws -> Carried {
        var (origins, carried) = ([UInt32](repeating: 0, count: width), rankle_carried())
        try call { learner, arena in
            var names = try names(in: arena)
            let renames = try renames.sorted(by: <).map { try rankle_rename(from: arena.text($0), to: arena.text($1)) }
            try check(
                rankle_carry_over(
                    learner, &names, arena.copy(snapshot), snapshot.count, renames, renames.count,
                    &origins, width, &carried))
        }
        let gone = Set(0..<carried.kept + carried.removed).subtracting(origins).sorted()
        return Carried(
            kept: Int(carried.kept), renamed: Int(carried.renamed), moved: Int(carried.moved),
            restarted: Int(carried.restarted),
            added: zip(constraints, origins).filter { $1 == .max }.map(\.0),
            removed: savedNames(gone, in: snapshot), reset: carried.reset != 0, converted: carried.converted != 0)
    }

    private func names(in arena: Arena) throws -> rankle_names {
        try rankle_names(pack: nil, list: arena.texts(constraints), count: constraints.count)
    }
}

/// The names of these constraints in a snapshot, or none if it was saved without names.
func savedNames(_ indices: some Sequence<UInt32>, in snapshot: Data) -> [String] {
    snapshot.withUnsafeBytes { bytes in
        indices.compactMap { index in
            try? returnedString { rankle_snapshot_constraint(bytes.baseAddress, bytes.count, index, &$0) }
        }
    }
}
