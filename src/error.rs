//! Why a call failed. A call that fails changes nothing.

/// The result of every call in this crate that can fail.
pub type Result<T> = core::result::Result<T, Error>;

/// Why a call failed. In C these are the nonzero values of `rankle_status`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[non_exhaustive]
#[repr(u32)]
pub enum Error {
    /// A pointer is null, or leads to something that was never initialised.
    BadPointer = 1,
    /// A buffer for an object or a result is too small.
    ShortBuffer = 2,
    /// The scratch space is too small for this example.
    ShortScratch = 3,
    /// A store of fixed capacity is full.
    Full = 4,
    /// An index names no candidate, constraint, part or tableau.
    BadIndex = 5,
    /// Sizes disagree, such as the constraints of a tableau and of a grammar.
    BadShape = 6,
    /// A number is NaN or infinite, or a result would be.
    NotFinite = 7,
    /// A setting is out of range, or is no value of its enum.
    BadSetting = 8,
    /// The learner has no such setting, or would ignore it.
    UnknownSetting = 9,
    /// Nothing has this name.
    UnknownName = 10,
    /// The learner or theory cannot work on this structure or evidence.
    Unsupported = 11,
    /// No candidate matches what was heard.
    NoMatch = 12,
    /// No ranking satisfies all the winner-loser pairs or fixed rankings.
    Inconsistent = 13,
    /// The problem is past a stated limit on size.
    TooLarge = 14,
    /// The bytes are not a pack or snapshot, or not the one of the two that was expected.
    BadMagic = 15,
    /// The bytes are in a format newer than this library.
    NewerVersion = 16,
    /// The bytes are cut short, fail their checksum, or break their format.
    Corrupt = 17,
    /// The snapshot or pack holds another learner or theory, or has capacities that do not fit.
    OtherLearner = 18,
    /// The snapshot was saved with other constraints, and must be carried over by their names.
    OtherConstraints = 19,
    /// The pack or flash does not hold what was asked for.
    Absent = 20,
    /// A word has a segment that the rules do not list.
    UnknownSegment = 21,
    /// A callback of the caller's reported a failure.
    Callback = 22,
    /// A rename gives a constraint the name that another has in the snapshot.
    ReusedName = 23,
    /// A recogniser's tokens are words or parts of words, and not phones or letters.
    WordPieces = 24,
    /// A sentence has written words, but the pack has no lexicon to pronounce them.
    UnknownWord = 25,
    /// A recogniser's frames hold probabilities, and not their logarithms.
    NotLogarithms = 26,
    /// None of a recogniser's tokens is its blank.
    NoBlank = 27,
    /// A recogniser writes letters, and a word of the sentence is given only in phones.
    NoSpelling = 28,
    /// A sentence has more than [`MOST_PHONES`](crate::coach::MOST_PHONES).
    LongSentence = 29,
    /// An attempt has more than [`MOST_FRAMES`](crate::coach::MOST_FRAMES).
    LongRecording = 30,
}

impl Error {
    /// The cause and its remedy. It is a C string, so that `rankle_message` can return it uncopied.
    pub const fn message(self) -> &'static core::ffi::CStr {
        match self {
            Self::BadPointer => c"a pointer is null or its object was never initialised",
            Self::ShortBuffer => c"a buffer is too small; ask for its size first",
            Self::ShortScratch => c"the scratch space is too small; size it for the largest example",
            Self::Full => c"a store is full; give it a larger capacity",
            Self::BadIndex => c"an index is out of range; indices count from 0",
            Self::BadShape => c"sizes disagree or are 0; check the numbers of constraints, candidates, tokens and phones",
            Self::NotFinite => c"a number is NaN or infinite, or would become so; scale the marks or the step down",
            Self::BadSetting => c"a setting is out of range",
            Self::UnknownSetting => c"this learner has no such setting",
            Self::UnknownName => c"nothing has this name; names match exactly",
            Self::Unsupported => c"this learner or theory cannot work on this kind of example; pick another",
            Self::NoMatch => c"no candidate matches what was heard",
            Self::Inconsistent => c"no ranking satisfies all of these",
            Self::TooLarge => c"the problem is past a limit on size",
            Self::BadMagic => c"these bytes are not the kind of rankle file that was expected",
            Self::NewerVersion => c"these bytes come from a newer rankle; update the library",
            Self::Corrupt => c"these bytes are cut short or damaged",
            Self::OtherLearner => c"the snapshot or pack holds another learner or capacity; use that learner's own call, or carry the snapshot over",
            Self::OtherConstraints => c"the learner was saved with other constraints; carry its snapshot over, with their names",
            Self::Absent => c"the pack or flash does not hold what was asked for",
            Self::UnknownSegment => c"a word has a segment that the rules do not list",
            Self::Callback => c"a callback reported a failure",
            Self::ReusedName => c"a rename gives a constraint the name that another has in the snapshot; pick a name that was never used",
            Self::WordPieces => c"the tokens are word pieces, from which no sound can be judged; use a recogniser of phones or of letters",
            Self::UnknownWord => c"the pack has no lexicon to read a written word; train with one, or give the phones",
            Self::NotLogarithms => c"the frames hold probabilities; give their natural logarithms, or the logits",
            Self::NoBlank => c"none of the tokens is the recogniser's blank; name that one `-`",
            Self::NoSpelling => c"a recogniser of letters needs the spelling of each word; write [word](/phones/)",
            Self::LongSentence => c"the text has over 4,000 phones, counting every pronunciation, or over 65,535 bytes; divide it",
            Self::LongRecording => c"the attempt has over 16,000 frames or phones; divide it",
        }
    }
}

impl core::fmt::Display for Error {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(self.message().to_str().map_err(|_| core::fmt::Error)?)
    }
}

impl core::error::Error for Error {}

/// `Ok` if `condition` holds, else `error`.
#[inline(always)]
pub fn ensure(condition: bool, error: Error) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}

/// `Ok` if no number is NaN or infinite.
#[inline]
pub fn ensure_finite(numbers: &[f32]) -> Result<()> {
    let finite = numbers.iter().fold(true, |all, number| all & number.is_finite());
    ensure(finite, Error::NotFinite)
}
