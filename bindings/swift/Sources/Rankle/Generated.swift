// Written from rankle.h by: cargo run -p rankle-ffi --example header

extension RankleError {
    /// The values of `rankle_error` in `rankle.h`, which describes each.
    public enum Code: UInt32, Sendable {
        case badPointer = 1, shortBuffer, shortScratch, full, badIndex
        case badShape, notFinite, badSetting, unknownSetting, unknownName
        case unsupported, noMatch, inconsistent, tooLarge, badMagic
        case newerVersion, corrupt, otherLearner, otherConstraints, absent
        case unknownSegment, callback, reusedName, wordPieces, unknownWord
        case notLogarithms, noBlank, noSpelling, longSentence, longRecording
    }
}

/// How a learner fared on an example. A contradiction is a mistake that no ranking can mend.
public enum Outcome: UInt32, Sendable {
    case right, mistake, contradiction
}
