//! The acoustic evidence that a phone was wrong, or that a sound was inserted. It does not depend on the
//! person.
//!
//! A *rival* of a phone is one substitute for it, or its deletion. The log odds of a rival against the
//! target are w · f, where f is its [`RivalFeatures`]. The evidence for an error is ln Σ exp(w · f) over
//! the rivals.

use super::fitted::{DELETION_ODDS, DROP, INSERT, ORDINARY_SPAN, REMOTE};
use super::frames::CERTAIN;
use super::slots::{Accepted, Slot};
use super::states::replacing;
use super::{Accent, Alignment, Position, SoundMass, Source};
use crate::bytes::word_at;
use crate::number::Real;

/// The lower limit on a log likelihood ratio, in nats.
const LEAST_RATIO: f32 = -8.0;
/// An error with this margin is flagged whatever the weights are: only one-hot frames are this certain.
const PLAIN: f32 = CERTAIN - 0.5;

/// The features of one rival. The same type holds their weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct RivalFeatures {
    /// 1.
    pub constant: f32,
    /// ln P(frames | rival) − ln P(frames | target), capped by
    /// [`PhonePosterior::margin`](super::PhonePosterior::margin).
    pub ratio: f32,
    /// max(0, `ratio` − 4). A negative weight on it gives large ratios diminishing returns.
    pub surplus: f32,
    /// ln of the prior probability that a learner makes this error: see [`Accent::typical`].
    pub typical: f32,
    /// ln(1 + r / [`UNUSUAL`](super::UNUSUAL)), where r is how often the recogniser reports this rival for correct
    /// speech.
    pub usual: f32,
    /// 1 if the error is a deletion, and else 0.
    pub deletion: f32,
    /// 1 if the target is a vowel. For an insertion, 1 if the inserted sound is.
    pub vowel: f32,
    /// 1 if the target is a vowel without stress.
    pub unstressed: f32,
    /// ln(the time from the phone before to the one after / `ORDINARY_SPAN`). A hurried phone is often misheard.
    pub duration: f32,
    /// ln(the number of phones in the word / 4). Natives slur long words, so correct ones are often misheard.
    pub length: f32,
    /// 1 if the prompt is a single word. Some recognisers are less accurate without surrounding words.
    pub isolated: f32,
    /// max(0, `REMOTE` − `typical`). A positive weight on it puts a floor under the prior, so that an error
    /// which no learner is known for, such as S for P, is still flagged when it is plainly heard.
    pub remote: f32,
}

super::linear::feature_vector!(RivalFeatures);

/// One thing that may have been said instead of a phone, or inserted after it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rival {
    /// The sound, or 0 for none.
    pub sound: u16,
    /// The posterior probability that this rival was said.
    pub chance: f32,
    /// Its key in [`FlagModel::usual`](field@FlagModel::usual).
    pub key: u32,
    /// The features that give its log odds.
    pub features: RivalFeatures,
}

/// A phone with its context in the sentence.
#[derive(Clone, Copy, Debug)]
pub struct PhoneContext<'s> {
    /// The phone.
    pub slot: &'s Slot,
    /// Whether the phone is initial, medial or final in its word.
    pub position: Position,
    /// The position of the gap after the phone: `Final` at the end of a word, and else `Medial`.
    pub gap: Position,
    /// Whether a vowel comes next.
    pub is_before_vowel: bool,
    /// The frames from the start of the phone before it to the start of the one after, if it has both.
    pub span: Option<u32>,
    /// The number of phones in this phone's word.
    pub word_length: usize,
    /// Whether this phone's word is the only judged word of the sentence.
    pub is_isolated: bool,
}

/// The log-linear model of the evidence for an error, fitted to one recogniser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlagModel<'a> {
    /// The weights for substitutions and deletions. The constant is set so that the flag threshold is 0.
    pub phone: RivalFeatures,
    /// The weights for insertions.
    pub gap: RivalFeatures,
    /// A table of (key, [`RivalFeatures::usual`]) pairs, as `u32` and `f32`, sorted by key.
    pub usual: &'a [[u8; 4]],
}

impl FlagModel<'_> {
    fn usual(&self, key: u32) -> f32 {
        let pairs = self.usual.as_chunks::<2>().0;
        let index = pairs.partition_point(|pair| u32::from_le_bytes(pair[0]) < key).wrapping_mul(2);
        let is_listed = word_at(self.usual, index) == key;
        if is_listed { f32::from_bits(word_at(self.usual, index.wrapping_add(1))) } else { 0.0 }
    }
}

/// The acoustic evidence for an error at one phone or in one gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ErrorEvidence {
    /// The log odds of an error. The threshold for flagging is 0.
    pub log_odds: f32,
    /// 1 if the margin is at least [`PLAIN`].
    plain: u32,
}

impl ErrorEvidence {
    /// The evidence where there are no rivals.
    pub(super) const NONE: Self = Self { log_odds: 2.0 * LEAST_RATIO, plain: 0 };

    /// Whether the recogniser left no doubt of the error.
    pub const fn is_plain(self) -> bool {
        self.plain != 0
    }

    /// ln Σ exp(`weights` · features) over `rivals`. `margin` is the lead of the best token over the
    /// target.
    pub fn of(rivals: impl Iterator<Item = Rival>, weights: RivalFeatures, margin: f32) -> Self {
        let odds = rivals.map(|rival| Real::exp(rival.features.log_odds(weights).smaller(30.0)));
        let total = odds.fold(Real::exp(Self::NONE.log_odds), |total, odds| total + odds);
        Self { log_odds: Real::ln(total), plain: (margin >= PLAIN).into() }
    }
}

impl Rival {
    /// The upper 17 bits of a rival's key, called its place: 15 for the target (0 in a gap), and 2 for
    /// the position.
    pub fn place(target: u16, position: Position) -> u32 {
        u32::from(target) << 17 | (position as u32) << 15
    }

    /// The target and position bits of a rival's `key`, as [`Rival::place`] gives them.
    pub const fn place_of(key: u32) -> u32 {
        key & !0x7fff
    }
}

/// A rival's key: its place, and 15 bits for its sound.
fn key(target: u16, position: Position, sound: u16) -> u32 {
    Rival::place(target, position) | u32::from(sound & 0x7fff)
}

/// The features `ratio` and `surplus`. Pruning can remove the target from a frame, which makes the raw
/// `ratio` far too large. So it is capped at `margin` + ln `share`, where `share` is this rival's
/// likelihood relative to the best rival's.
fn ratio_features(ratio: f32, margin: f32, share: f32) -> RivalFeatures {
    let most = if margin > 0.0 { margin + Real::ln(share.larger(1e-6)) } else { CERTAIN };
    let ratio = ratio.smaller(most).larger(LEAST_RATIO);
    RivalFeatures {
        constant: 1.0,
        ratio,
        surplus: (ratio - 4.0).larger(0.0),
        ..RivalFeatures::default()
    }
}

impl Accent<'_> {
    /// A rough prior probability that a learner says `sound` for `target`. It falls exponentially with
    /// their distance in features, and is higher for a classic error such as S for TH.
    pub fn typical(&self, target: u16, sound: u16) -> f32 {
        let phonemes = self.phoneme(target).zip(self.phoneme(sound));
        let is_classic = phonemes.is_some_and(|(own, other)| own.classic_errors().contains(&other));
        let distance = self.profile().distance(target, sound) as f32;
        0.03 * (f32::from(is_classic) + Real::exp(-0.7 * distance))
    }

    /// The errors that may have been made at a phone, with their features: likely substitutes, and deletion.
    pub fn rivals(
        &self,
        PhoneContext { slot, position, span, word_length, is_isolated, .. }: PhoneContext<'_>,
        source: Source,
        flagging: &FlagModel<'_>,
    ) -> impl Iterator<Item = Rival> {
        let (Slot { mut said, right, .. }, profile) = (*slot, self.profile());
        if source != Source::Phones {
            said.weigh_deletion(1.0 / DELETION_ODDS);
        }
        let target = right.sounds[0];
        let span = span
            .filter(|_| source != Source::Phones)
            .map(|frames| profile.frame_seconds() * frames as f32);
        let duration =
            Real::ln(span.map_or(1.25, |span| (span / ORDINARY_SPAN).larger(0.4).smaller(1.75)));
        let length = Real::ln(word_length.clamp(2, 12) as f32 / 4.0);
        let likelihood = move |SoundMass { sound, mass }| match sound as u16 {
            0 => mass / DROP,
            _ if source == Source::Letters => mass / replacing(profile.distance(0, 0)),
            sound => mass / replacing(profile.distance(target, sound)),
        };
        let all = said.instead.into_iter().chain([SoundMass { sound: 0, mass: said.dropped }]);
        let all = all.filter(|rival| rival.mass > 1e-4);
        let best = all.clone().map(likelihood).fold(0.0, f32::larger);
        all.map(move |rival| {
            let (sound, likelihood) = (rival.sound as u16, likelihood(rival));
            let key = key(target, position, sound);
            let ratio = Real::ln(likelihood / said.kept.larger(1e-9));
            let typical = Real::ln(if sound == 0 { 0.02 } else { self.typical(target, sound) });
            let features = RivalFeatures {
                typical,
                remote: (REMOTE - typical).larger(0.0),
                usual: flagging.usual(key),
                deletion: f32::from(sound == 0),
                vowel: f32::from(right.is(Accepted::VOWEL)),
                unstressed: f32::from(right.is(Accepted::UNSTRESSED)),
                duration,
                length,
                isolated: f32::from(is_isolated),
                ..ratio_features(ratio, said.margin, likelihood / best)
            };
            Rival { sound, chance: rival.mass, key, features }
        })
    }

    /// The sounds that may have been inserted after a phone.
    pub fn insertions(
        &self,
        place: PhoneContext<'_>,
        flagging: &FlagModel<'_>,
    ) -> impl Iterator<Item = Rival> {
        let (Slot { said, right, .. }, position, is_isolated) =
            (*place.slot, place.gap, place.is_isolated);
        let is_between_consonants = !right.is(Accepted::VOWEL) && !place.is_before_vowel;
        let best = SoundMass::heaviest(said.insertions).mass;
        let all =
            said.insertions.into_iter().filter(move |own| own.mass > 2e-4 && said.inserted > 0.0);
        all.map(move |SoundMass { sound, mass }| {
            let (sound, none) = (sound as u16, (1.0 - said.inserted).larger(1e-3));
            let (key, is_vowel) = (key(0, position, sound), self.rules.is_vowel(sound));
            let features = RivalFeatures {
                // A vowel between consonants (epenthesis) is the typical insertion. A copy of the phone
                // itself is mostly an artefact: one CTC spike split by a blank.
                typical: f32::from(is_vowel && is_between_consonants) - f32::from(right.has(sound)),
                usual: flagging.usual(key),
                vowel: f32::from(is_vowel),
                isolated: f32::from(is_isolated),
                ..ratio_features(Real::ln(mass / none / INSERT), said.inserted_margin, mass / best)
            };
            Rival { sound, chance: mass.smaller(1.0), key, features }
        })
    }

    /// For each slot of `alignment`, the evidence against its phone, and that of an insertion after it.
    pub fn evidence(
        &self,
        alignment: &Alignment<'_>,
        flagging: &FlagModel<'_>,
    ) -> impl Iterator<Item = [ErrorEvidence; 2]> {
        let source = alignment.source;
        // A 1-best phone string has no scores, so each error would have the maximum margin. Zero the margins,
        // so that the weights decide.
        let timed = f32::from(source != Some(Source::Phones));
        alignment.in_context().map(move |place @ PhoneContext { slot, .. }| match source {
            None => [ErrorEvidence::NONE; 2],
            Some(source) => [
                ErrorEvidence::of(
                    self.rivals(place, source, flagging),
                    flagging.phone,
                    timed * slot.said.margin,
                ),
                ErrorEvidence::of(
                    self.insertions(place, flagging),
                    flagging.gap,
                    timed * slot.said.inserted_margin,
                ),
            ],
        })
    }
}
