import CRankle

/// What is known of how a sentence was said.
public enum Speech: Sendable {
    /// A CTC recogniser's log posteriors or logits, row-major, with `width` scores for each frame.
    case frames([Float], width: Int)
    /// A recogniser's best phones.
    case recognised(String)
    /// The phones that a teacher heard.
    case heard(String)
    /// For each phone, whether a teacher marked it wrong; and perhaps the phones that they heard.
    case wrong([Bool], heard: String? = nil)
}

/// How an attempt went. Each score is from 0 to 100, and near 0 unless it `matched`. Stress is not judged.
public struct Assessment: Sendable, Equatable {
    /// Whether the speech was this sentence. If not, the learner was not updated.
    public let matched: Bool
    /// Whether nothing was said at all.
    public let silent: Bool
    /// The words, as the sentence has them.
    public let words: [String]
    public let phones: [Verdict]
    /// The overall score.
    public let score: Float
    /// How well the words that were said were pronounced.
    public let accuracy: Float
    /// How near the pace was to a native speaker's. Only frames give it.
    public let fluency: Float?
    /// The share of the judged words that were said.
    public let completeness: Float
    /// The score of each word, unless it is not judged.
    public let wordScores: [Float?]
    /// The frame range of each stretch of speech that is no part of the sentence.
    public let extra: [Range<Int>]

    /// The indices of the words that are not judged: numerals, symbols, and words that the lexicon lacks.
    public var unjudged: [Int] { wordScores.indices.filter { wordScores[$0] == nil } }

    init(_ sentence: String, match: UInt32, _ summary: rankle_summary, _ verdicts: some Sequence<rankle_verdict>) {
        let scored = UnsafeBufferPointer(start: summary.words, count: Int(summary.word_count))
        (matched, silent, phones) = (match == 0, match == 1, verdicts.map { Verdict($0, in: sentence) })
        (words, wordScores) = (scored.map { String(sentence[sentence.range($0.start, $0.end)]) }, scored.map { $0.judged != 0 ? $0.score : nil })
        (score, accuracy, completeness) = (summary.score, summary.accuracy, summary.completeness)
        fluency = summary.fluency < 0 ? nil : summary.fluency
        extra = (0..<Int(summary.extra_count)).map { Int(summary.extra[2 * $0])..<Int(summary.extra[2 * $0 + 1]) }
    }
}

/// The verdict on one target phone. Where a field names a sound, "" means no sound, and "?" an unnamed one.
public struct Verdict: Sendable, Equatable {
    public let phone: String
    /// The index of its word.
    public let word: Int
    /// The probability of an error by this person, as forecast before the attempt.
    public let expected: Float
    /// The probability, given the speech, that a listener would mark the phone wrong.
    public let wrong: Float
    /// Whether to report the phone to the person as an error.
    public let flagged: Bool
    /// The likeliest other sound.
    public let instead: String
    public let frames: Range<Int>
    /// The sounds that were inserted before and after it.
    public let before: String, after: String
    /// Whether its whole word was left out.
    public let leftOut: Bool
    /// Where its letters are in the sentence, unless its word is given in phones.
    public let letters: Range<String.Index>?
    /// Whether it is flagged on strong evidence. Show other flags as uncertain.
    public let clear: Bool

    init(_ own: rankle_verdict, in sentence: String) {
        (letters, clear) = (own.letters_end > 0 ? sentence.range(own.letters_start, own.letters_end) : nil, own.clear != 0)
        (phone, word, instead) = (String(cString: own.phone), Int(own.word), String(cString: own.instead))
        (expected, wrong, flagged) = (own.expected, own.wrong, own.flagged != 0)
        (frames, leftOut) = (Int(own.first_frame)..<Int(own.end_frame), own.left_out != 0)
        (before, after) = (String(cString: own.before), String(cString: own.after))
    }
}

/// How a person does with one sound.
public struct Sound: Sendable, Equatable {
    public enum Position: UInt32, Sendable { case anywhere, initial, medial, final }

    public let sound: String
    /// The chance that they say it wrong, and the ends of a 90% interval for that.
    public let expected: Float, low: Float, high: Float
    /// The chance that the population says it wrong.
    public let population: Float
    /// What they most often say instead, and the chance of that.
    public let instead: String, insteadChance: Float
    /// Where in a word their errors mostly are.
    public let position: Position
    public let attempted: Bool
    /// Whether their own attempts show that they often get it wrong.
    public let weak: Bool
}

extension String {
    /// The range between two offsets in its UTF-8.
    func range(_ start: some BinaryInteger, _ end: some BinaryInteger) -> Range<Index> {
        utf8.index(startIndex, offsetBy: Int(start))..<utf8.index(startIndex, offsetBy: Int(end))
    }
}
