import CRankle

/// What is known of how a sentence was said.
public enum Speech: Sendable {
    /// A CTC recogniser's log posteriors or logits, frame after frame, with `width` in each.
    case frames([Float], width: Int)
    /// A recogniser's best phones.
    case recognised(String)
    /// The phones that a teacher heard.
    case heard(String)
    /// A teacher's mark for each phone, and perhaps the phones that they heard.
    case wrong([Bool], heard: String? = nil)
}

/// How an attempt went.
public struct Assessment: Sendable, Equatable {
    /// Whether it was this sentence. If not, it taught nothing.
    public let matched: Bool
    /// Whether nothing was said at all.
    public let silent: Bool
    /// The words, as the sentence has them.
    public let words: [String]
    public let phones: [Verdict]
}

/// How one target phone went. A sound is "" for none at all, and "?" for one that has no name.
public struct Verdict: Sendable, Equatable {
    public let phone: String
    /// Which word it is in.
    public let word: Int
    /// The chance of an error that was forecast for this person.
    public let expected: Float
    /// The chance that it was wrong, having heard it.
    public let wrong: Float
    /// Whether to tell the person so.
    public let flagged: Bool
    /// The likeliest other sound.
    public let instead: String
    public let frames: Range<Int>
    /// The sounds that were inserted before and after it.
    public let before: String, after: String
    /// Whether its whole word was left out.
    public let leftOut: Bool

    init(_ own: rankle_verdict) {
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
}

/// The opened rules of a pack, and the sound of each of a recogniser's tokens.
final class Accent: @unchecked Sendable {
    let rules: UnsafePointer<rankle_rules>
    let tokens: [UInt16]
    private let pack: Pack, memory = Arena()

    init(pack: Pack, tokens: [String]?) throws {
        var (opened, sounds) = (rankle_rules(), [UInt16](repeating: 0, count: tokens?.count ?? 0))
        try pack.call { pack, arena in
            try check(rankle_rules_open(pack, &opened), "the pack's rules")
            if let tokens { try check(rankle_coach_tokens(&opened, arena.texts(tokens), tokens.count, &sounds)) }
        }
        (self.pack, self.tokens, rules) = (pack, sounds, memory.copy([opened]))
    }
}

private func part(of text: String, _ start: some BinaryInteger, _ end: some BinaryInteger) -> String {
    String(decoding: text.utf8.dropFirst(Int(start)).prefix(Int(end) - Int(start)), as: UTF8.self)
}

extension Coach {
    /// Judges each sound of an attempt, and then learns from it. The sentence is written words if the
    /// pack has a lexicon, and phones between slashes.
    @discardableResult
    public func assess(_ sentence: String, _ speech: Speech, learn: Bool = true) throws -> Assessment {
        try withOwners { rules, learner, arena in
            var attempt = rankle_attempt()
            (attempt.size, attempt.judge_only) = (UInt32(size(of: attempt)), learn ? 0 : 1)
            attempt.sentence = try arena.text(sentence)
            // A transcription has no more phones than bytes.
            var frames = 0
            let phones = { (text: String) in
                frames = min(text.utf8.count, Int(RANKLE_MOST_FRAMES))
                return try arena.text(text)
            }
            switch speech {
            case .frames(let scores, let width):
                guard width > 0, width == accent.tokens.count, scores.count % width == 0 else {
                    throw RankleError(code: .badShape, subject: "width")
                }
                frames = scores.count / width
                (attempt.scores, attempt.frames, attempt.width) = (arena.copy(scores), narrow(frames), narrow(width))
                (attempt.tokens, attempt.token_count) = (arena.copy(accent.tokens), narrow(accent.tokens.count))
            case .recognised(let text): attempt.recognised = try phones(text)
            case .heard(let text): attempt.heard = try phones(text)
            case .wrong(let marks, let text):
                (attempt.wrong, attempt.wrong_count) = (arena.copy(marks.map { UInt8($0 ? 1 : 0) }), narrow(marks.count))
                attempt.heard = try text.map(phones)
            }
            let (needed, most) = try needs(sentence, frames, learner, arena)
            let room = max(needed, Int(RANKLE_AMPLE_SCRATCH))
            var (verdicts, count, match) = ([rankle_verdict](repeating: .init(), count: most), 0, UInt32(0))
            try check(rankle_coach_assess(rules, learner, &attempt, arena.bytes(room), room, &verdicts, most, &count, &match))
            var words: [String] = []
            for own in verdicts.prefix(count) where own.word == words.count {
                words.append(part(of: sentence, own.word_start, own.word_end))
            }
            return Assessment(matched: match == 0, silent: match == 1, words: words, phones: verdicts.prefix(count).map(Verdict.init))
        }
    }

    /// What is `expected` of each phone of a sentence, with the likeliest error as `instead`.
    public func forecast(_ sentence: String) throws -> [Verdict] {
        try withOwners { rules, learner, arena in
            let (room, most) = try needs(sentence, 0, learner, arena)
            var (verdicts, count) = ([rankle_verdict](repeating: .init(), count: most), 0)
            try check(rankle_coach_forecast(rules, learner, sentence, arena.bytes(room), room, &verdicts, most, &count))
            return verdicts.prefix(count).map(Verdict.init)
        }
    }

    /// How this person does with each sound, the hardest first.
    public func sounds() throws -> [Sound] {
        try withOwners { rules, learner, arena in
            var (room, count) = (0, 0)
            try check(rankle_coach_sounds_needs(rules, &room, &count))
            var sounds = [rankle_sound](repeating: .init(), count: count)
            try check(rankle_coach_sounds(rules, learner, arena.bytes(room), room, &sounds, count, &count))
            return sounds.map {
                Sound(
                    sound: String(cString: $0.sound), expected: $0.expected, low: $0.low, high: $0.high,
                    population: $0.population, instead: String(cString: $0.instead), insteadChance: $0.instead_chance,
                    position: Sound.Position(rawValue: $0.position) ?? .anywhere)
            }
        }
    }

    /// The sentences or words, those first that have the most of this person's weak sounds.
    public func practice(_ sentences: [String]) throws -> [String] {
        try withOwners { rules, learner, arena in
            let most = try ([""] + sentences).reduce(0) { max($0, try needs($1, 0, learner, arena).scratch) }
            let room = most + 4 * sentences.count
            var order = [UInt32](repeating: 0, count: sentences.count)
            try check(rankle_coach_practice(rules, learner, arena.texts(sentences), sentences.count, arena.bytes(room), room, &order))
            return order.map { sentences[Int($0)] }
        }
    }

    private func withOwners<T>(_ body: (UnsafePointer<rankle_rules>, OpaquePointer?, Arena) throws -> T) rethrows -> T {
        try withExtendedLifetime(accent) { try learner.call { try body(accent.rules, $0, $1) } }
    }

    private func needs(_ sentence: String, _ frames: Int, _ learner: OpaquePointer?, _ arena: Arena) throws -> (scratch: Int, verdicts: Int) {
        let text = try arena.text(sentence)
        var (scratch, verdicts, start, end) = (0, 0, 0, 0)
        try check(
            rankle_coach_needs(accent.rules, learner, text, frames, &scratch, &verdicts),
            rankle_coach_unknown(accent.rules, text, &start, &end) == 0 && start < end ? part(of: sentence, start, end) : nil)
        return (scratch, verdicts)
    }
}
