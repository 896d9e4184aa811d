import CRankle
import Foundation

/// Why a call failed. A call that fails changes nothing.
public struct RankleError: Error, Equatable, LocalizedError, CustomStringConvertible {
    public let code: Code
    /// The name or word that was at fault, if one was.
    public let subject: String?
    /// Replaces the default message, which is made from the subject and the code.
    var message: String? = nil

    /// What went wrong, and how to fix it.
    public var description: String {
        message ?? (subject.map { "\($0): " } ?? "") + String(cString: rankle_message(code.rawValue))
    }

    public var errorDescription: String? { description }
}

func check(_ status: rankle_status, _ subject: @autoclosure () -> String? = nil) throws {
    guard status != 0 else { return }
    throw RankleError(code: RankleError.Code(rawValue: status) ?? .newerVersion, subject: subject())
}
