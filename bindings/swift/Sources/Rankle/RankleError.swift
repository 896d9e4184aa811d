import CRankle
import Foundation

/// Why a call failed. A call that fails changes nothing.
public struct RankleError: Error, Equatable, LocalizedError, CustomStringConvertible {
    public let code: Code
    /// The name or word that was at fault, if one was.
    public let subject: String?
    /// What to say in place of the subject and the code's own message.
    var message: String? = nil

    /// The cause and the mend.
    public var description: String {
        message ?? (subject.map { "\($0): " } ?? "") + String(cString: rankle_message(code.rawValue))
    }

    public var errorDescription: String? { description }
}

func check(_ status: rankle_status, _ subject: @autoclosure () -> String? = nil) throws {
    guard status != 0 else { return }
    throw RankleError(code: RankleError.Code(rawValue: status) ?? .newerVersion, subject: subject())
}
