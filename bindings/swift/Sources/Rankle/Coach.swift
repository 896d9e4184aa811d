import CRankle

/// A pronunciation coach: the accent in a pack, and one person's learner.
public struct Coach: Sendable {
    public let pack: Pack
    public let learner: Learner

    private let accent: Accent

    /// `tokens` are those of a CTC recogniser, in order.
    public init(pack: Pack, learner: Learner, tokens: [String]? = nil) throws {
        (self.pack, self.learner, accent) = (pack, learner, try Accent(pack: pack, tokens: tokens))
        _ = try practice([])
        try learner.ensureSameConstraints(as: pack)
    }

    /// Judges each sound of an attempt, and then learns from it. The sentence is written words if the
    /// pack has a lexicon, and phones between slashes.
    @discardableResult
    public func assess(_ sentence: String, _ speech: Speech, learn: Bool = true) throws -> Assessment {
        try withOwners { rules, learner, arena in
            var attempt = rankle_attempt()
            (attempt.size, attempt.judge_only) = (UInt32(size(of: attempt)), learn ? 0 : 1)
            attempt.sentence = try arena.text(sentence)
            // Each transcribed phone counts as a frame, and the text's length bounds their number.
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
            let summary = UnsafeMutablePointer(mutating: arena.copy([rankle_summary()]))
            attempt.summary = summary
            try check(rankle_coach_assess(rules, learner, &attempt, arena.bytes(room), room, &verdicts, most, &count, &match))
            return Assessment(sentence, match: match, summary.pointee, verdicts.prefix(count))
        }
    }

    /// Forecasts each phone's error probability (`expected`) and likeliest error (`instead`).
    public func forecast(_ sentence: String) throws -> [Verdict] {
        try withOwners { rules, learner, arena in
            let (room, most) = try needs(sentence, 0, learner, arena)
            var (verdicts, count) = ([rankle_verdict](repeating: .init(), count: most), 0)
            try check(rankle_coach_forecast(rules, learner, sentence, arena.bytes(room), room, &verdicts, most, &count))
            return verdicts.prefix(count).map { Verdict($0, in: sentence) }
        }
    }

    /// How this person does with each sound: the weak ones, then the others that they have attempted, then the rest.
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
                    position: Sound.Position(rawValue: $0.position) ?? .anywhere, attempted: $0.attempted != 0, weak: $0.weak != 0)
            }
        }
    }

    /// Sorts sentences or words by this person's expected errors per phone, highest first. Among five or more, the
    /// first is sampled at random, favouring high error rates, and is resampled after each attempt.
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
        let status = rankle_coach_needs(accent.rules, learner, text, frames, &scratch, &verdicts)
        let isUnknown = [.unknownWord, .unknownSegment].contains(RankleError.Code(rawValue: status))
        try check(
            status,
            isUnknown && rankle_coach_unknown(accent.rules, text, &start, &end) == 0 && start < end ? String(sentence[sentence.range(start, end)]) : nil)
        return (scratch, verdicts)
    }
}

/// The opened rules of a pack, and the sound of each of a recogniser's tokens.
private final class Accent: @unchecked Sendable {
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
