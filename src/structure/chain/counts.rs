//! What further learning must know of a tagger's training: the scale of its scores, and how often
//! each attribute occurred. `docs/formats.md` gives the bytes.

use super::tagger::hash;

/// What each occurrence of an attribute adds to the precision of its weights, whose prior precision
/// is 1. It stands for the curvature p(1 − p) of the log loss at one token.
const PRECISION_PER_COUNT: f32 = 0.1;

/// The low byte of an entry is a small float: a count's exponent and the top two bits of its
/// mantissa, less those of [`Counts::LEAST`]. The other three bytes are those of the row's hash.
const CODE: u32 = 0xff;
const DROPPED_BITS: u32 = 21;

/// A row of a tagger's weights.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// The row of the attribute with this name.
    Attribute(&'a [u8]),
    /// The row of the transitions from the label with this name.
    PreviousLabel(&'a [u8]),
}

impl Source<'_> {
    /// The hash of the row's name. A label's is complemented, to differ from an attribute's of the
    /// same name.
    #[inline]
    pub(super) fn hash(self) -> u32 {
        match self {
            Self::Attribute(name) => hash(name),
            Self::PreviousLabel(name) => !hash(name),
        }
    }
}

/// How often each attribute and previous label occurred in training. An occurrence counts the square
/// of its value.
#[derive(Clone, Copy, Debug)]
pub struct Counts<'a> {
    /// The difference in scores that multiplies the odds of a labelling by about e.
    pub unit: f32,
    /// One word for each row, as [`Counts::entry`] makes it, in rising order.
    entries: &'a [[u8; 4]],
}

impl<'a> Counts<'a> {
    /// The tag of the pack section that holds a tagger's counts.
    pub const SECTION: [u8; 4] = *b"TAGC";
    /// The least count that is stored. A smaller one reads as 0.
    pub const LEAST: f32 = 4.0;
    /// No counts, and scores that are log odds.
    pub const NONE: Self = Self { unit: 1.0, entries: &[] };

    /// The counts in the bytes of a section, if those are valid.
    pub(super) fn read(section: &'a [u8]) -> Option<Self> {
        let ([unit, entries @ ..], []) = section.as_chunks() else { return None };
        let unit = f32::from_le_bytes(*unit);
        (unit.is_normal() && unit > 0.0).then_some(Self { unit, entries })
    }

    /// The word that stores `count` for `source`, rounded down by at most a fifth.
    pub fn entry(source: Source<'_>, count: f32) -> u32 {
        let code = count.to_bits().saturating_sub(Self::LEAST.to_bits()) >> DROPPED_BITS;
        source.hash() & !CODE | code.min(CODE)
    }

    /// The count of `source`, or the largest among the rows that share three bytes of its hash.
    pub fn of(&self, source: Source<'_>) -> f32 {
        let hash = source.hash();
        let end = self.entries.partition_point(|&entry| u32::from_le_bytes(entry) <= hash | CODE);
        match self.entries.get(end.wrapping_sub(1)).copied().map(u32::from_le_bytes) {
            Some(entry) if entry >= hash & !CODE => {
                f32::from_bits(Self::LEAST.to_bits() + ((entry & CODE) << DROPPED_BITS))
            }
            _ => 0.0,
        }
    }

    /// The standard deviation of a weight that was fitted to `count` occurrences, as a share of its
    /// prior's: 1 / √(1 + count / 10), a diagonal Laplace approximation.
    ///
    /// Further learning multiplies the attribute's value by this. A mistake is then put down to rare
    /// attributes, and a few examples cannot undo what thousands have shown about common ones.
    pub fn deviation(count: f32) -> f32 {
        1.0 / libm::sqrtf(1.0 + PRECISION_PER_COUNT * count)
    }
}
