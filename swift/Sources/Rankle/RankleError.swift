import CRankle
import Foundation

/// Why a call failed. A call that fails changes nothing.
public struct RankleError: Error, Equatable, LocalizedError, CustomStringConvertible {
    /// The values of `rankle_error` in `rankle.h`, which describes each.
    public enum Code: UInt32, Sendable {
        case badPointer = 1
        case shortBuffer, shortScratch, full, badIndex, badShape, notFinite, badSetting
        case unknownSetting, unknownName, unsupported, noMatch, inconsistent, tooLarge, badMagic
        case newerVersion, corrupt, otherLearner, otherConstraints, absent, unknownSegment, callback
        case reusedName
    }

    public let code: Code
    /// The name or word that was at fault, if one was.
    public let subject: String?

    /// The cause and the mend.
    public var description: String {
        (subject.map { "\($0): " } ?? "") + String(cString: rankle_message(code.rawValue))
    }

    public var errorDescription: String? { description }
}

func check(_ status: rankle_status, _ subject: @autoclosure () -> String? = nil) throws {
    guard status != 0 else { return }
    throw RankleError(code: RankleError.Code(rawValue: status) ?? .newerVersion, subject: subject())
}
