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

    func texts(_ texts: [String]) throws -> UnsafePointer<UnsafePointer<CChar>?> { try self.texts(joining: [texts]) }

    /// One list of C strings, which share one block.
    func texts(joining lists: [[String]]) throws -> UnsafePointer<UnsafePointer<CChar>?> {
        var (count, size) = (0, 0)
        for texts in lists {
            count += texts.count
            for text in texts { size += text.utf8.count + 1 }
        }
        let list = bytes(count * MemoryLayout<UnsafePointer<CChar>?>.stride).bindMemory(to: UnsafePointer<CChar>?.self, capacity: count)
        let block = bytes(size).initializeMemory(as: CChar.self, repeating: 0, count: size)
        var (entry, next) = (list, block)
        for texts in lists {
            for var text in texts {
                entry.pointee = UnsafePointer(next)
                entry += 1
                next += 1 + text.withUTF8 { utf8 in
                    if let first = utf8.baseAddress { UnsafeMutableRawPointer(next).copyMemory(from: first, byteCount: utf8.count) }
                    return utf8.count
                }
            }
        }
        // C would truncate a string at an embedded NUL, so the block must hold just one NUL for each string.
        guard UnsafeBufferPointer(start: block, count: size).reduce(0, { $0 &+ ($1 == 0 ? 1 : 0) }) == count else {
            throw RankleError(code: .unknownName, subject: lists.joined().first { $0.utf8.contains(0) }?.debugDescription)
        }
        return UnsafePointer(list)
    }
}

/// The string that a C function returns through its output pointer.
func returnedString(_ call: (inout UnsafePointer<CChar>?) -> UInt32) throws -> String {
    var name: UnsafePointer<CChar>?
    try check(call(&name))
    return name.map { String(cString: $0) } ?? ""
}

/// Converts to `uint32_t`. An index out of range becomes `UINT32_MAX`, which the C API rejects.
func narrow(_ index: Int) -> UInt32 { UInt32(exactly: index) ?? .max }

func size<T>(of _: T) -> Int { MemoryLayout<T>.size }
