import CRankle

/// A pronunciation coach: the accent in a pack, and one person's learner.
public struct Coach: Sendable {
    public struct Pronunciation: Sendable, Equatable {
        public let form: String
        public let chance: Float
    }

    /// How a word is likely to go.
    public struct Diagnosis: Sendable, Equatable {
        /// The chance that it is said right.
        public let right: Float
        /// Its likeliest error. If the rules allow none, the correct form with no chance.
        public let error: Pronunciation
        /// The constraint that most prefers that error to the correct form.
        public let constraint: String?
    }

    public let pack: Pack
    public let learner: Learner

    let accent: Accent

    /// `tokens` are those of a CTC recogniser, in order.
    public init(pack: Pack, learner: Learner, tokens: [String]? = nil) throws {
        (self.pack, self.learner, accent) = (pack, learner, try Accent(pack: pack, tokens: tokens))
        _ = try practice([])
        try learner.ensureSameConstraints(as: pack)
    }

    /// Up to `k` forms of a word in phones, for a recogniser to score: the correct one, then the likeliest errors.
    public func pronunciations(_ word: String, k: Int) throws -> [Pronunciation] {
        try call(word, k) { room in
            var forms = [UnsafePointer<CChar>?](repeating: nil, count: k)
            var (chances, count) = ([Float](repeating: 0, count: k), 0)
            try check(
                rankle_coach_pronunciations(
                    room.rules, room.learner, room.word, room.scratch, room.scratchSize,
                    room.text, room.textSize, &forms, &chances, k, &count), word)
            return zip(forms.prefix(count).compactMap { $0 }, chances).map {
                Pronunciation(form: String(cString: $0), chance: $1)
            }
        }
    }

    public func diagnose(_ word: String) throws -> Diagnosis {
        try call(word, 1) { room in
            var found = rankle_diagnosis()
            try check(
                rankle_coach_diagnose(
                    room.rules, room.learner, room.word, room.scratch, room.scratchSize,
                    room.text, room.textSize, &found), word)
            return Diagnosis(
                right: found.right,
                error: Pronunciation(form: String(cString: room.text), chance: found.error),
                constraint: found.constraint == .max ? nil : pack.constraints[Int(found.constraint)])
        }
    }

    /// Learns from one attempt: log P(audio | form), at any offset, for each form. Add `"?"` with the
    /// score of noise. If the likeliest form is no pronunciation of the word, it learns nothing and
    /// returns nil.
    @discardableResult
    public func observe(_ word: String, likelihoods: [String: Float]) throws -> Outcome? {
        let heard = likelihoods.sorted { $0.key < $1.key }
        return try call(word, heard.count) { room in
            var outcome: UInt32 = 0
            let status = try rankle_coach_observe(
                room.rules, room.learner, room.word, room.arena.texts(heard.map(\.key)),
                heard.map(\.value), heard.count, room.scratch, room.scratchSize, &outcome)
            if status == RankleError.Code.noMatch.rawValue { return nil }
            try check(status, word)
            return Outcome(rawValue: outcome)
        }
    }

    /// What each call on a word's pronunciations takes.
    private struct Room {
        let arena: Arena
        let rules: UnsafePointer<rankle_rules>, learner: OpaquePointer?
        let word: UnsafePointer<CChar>?
        let scratch: UnsafeMutableRawPointer, scratchSize: Int
        let text: UnsafeMutablePointer<CChar>, textSize: Int
    }

    private func call<T>(_ word: String, _ k: Int, _ body: (Room) throws -> T) throws -> T {
        guard (0...Int(UInt16.max)).contains(k) else { throw RankleError(code: .badSetting, subject: "k") }
        return try learner.call { learner, arena in
            var (scratch, text) = (0, 0)
            let (rules, list) = (accent.rules, try arena.texts([word]))
            try check(rankle_coach_sizes(rules, learner, list, 1, k, &scratch, &text), word)
            let room = Room(
                arena: arena, rules: rules, learner: learner, word: list[0],
                scratch: arena.bytes(scratch), scratchSize: scratch,
                text: arena.bytes(text).bindMemory(to: CChar.self, capacity: text), textSize: text)
            return try withExtendedLifetime(accent) { try body(room) }
        }
    }
}
