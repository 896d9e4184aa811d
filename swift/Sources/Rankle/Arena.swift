import Foundation

/// Memory for C, which stays in place for as long as the arena lives.
final class Arena {
    private var blocks: [UnsafeMutableRawPointer] = []

    deinit { blocks.forEach { $0.deallocate() } }

    /// Lends an arena for one call.
    static func lend<T>(_ body: (Arena) throws -> T) rethrows -> T {
        let arena = Arena()
        return try withExtendedLifetime(arena) { try body(arena) }
    }

    func bytes(_ count: Int) -> UnsafeMutableRawPointer {
        let block = UnsafeMutableRawPointer.allocate(byteCount: max(count, 1), alignment: 16)
        blocks.append(block)
        return block
    }

    func copy<T>(_ items: [T]) -> UnsafePointer<T> {
        let block = bytes(items.count * MemoryLayout<T>.stride)
        return UnsafePointer(block.initializeMemory(as: T.self, from: items, count: items.count))
    }

    func copy(_ data: Data) -> UnsafePointer<UInt8> { copy([UInt8](data)) }

    func text(_ text: String) throws -> UnsafePointer<CChar> { try texts([text])[0]! }

    /// C strings, which share one block.
    func texts(_ texts: [String]) throws -> UnsafePointer<UnsafePointer<CChar>?> {
        let list = bytes(texts.count * MemoryLayout<UnsafePointer<CChar>?>.stride)
            .bindMemory(to: UnsafePointer<CChar>?.self, capacity: texts.count)
        let size = texts.reduce(0) { $0 + $1.utf8.count + 1 }
        var next = bytes(size).bindMemory(to: CChar.self, capacity: size)
        for (index, text) in texts.enumerated() {
            let count = text.utf8.count
            text.withCString { next.initialize(from: $0, count: count + 1) }
            // C would read only as far as a zero.
            guard strlen(next) == count else { throw RankleError(code: .unknownName, subject: text.debugDescription) }
            list[index] = UnsafePointer(next)
            next += count + 1
        }
        return UnsafePointer(list)
    }
}

/// The name that a call of C gives.
func given(_ call: (inout UnsafePointer<CChar>?) -> UInt32) throws -> String {
    var name: UnsafePointer<CChar>?
    try check(call(&name))
    return name.map { String(cString: $0) } ?? ""
}

/// An index for C. One that it cannot hold becomes one that it refuses.
func narrow(_ index: Int) -> UInt32 { UInt32(exactly: index) ?? .max }

func size<T>(of _: T) -> Int { MemoryLayout<T>.size }
