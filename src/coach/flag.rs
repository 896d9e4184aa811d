//! The evidence that a phone was wrong, or a sound inserted, from what was heard of it alone.
//!
//! Each *rival* of a phone is one other sound, or none. A rival's log odds against the target are linear in
//! its [`RivalFeatures`], and the evidence is the log-sum-exp of those. Nothing here knows the person.

use super::frames::CERTAIN;
use super::hearing::DELETION;
use super::slots::{Right, Slot};
use super::states::{DROP, INSERT, replacing};
use super::{Accent, Hearing, Mass, Position, Source};
use crate::bytes::word_at;
use crate::number::Real;

/// The range of a log likelihood ratio, in nats.
const LEAST_RATIO: f32 = -8.0;
/// An error with this margin is flagged, whatever the weights are. No real recogniser is so sure wrongly.
const PLAIN: f32 = CERTAIN - 0.5;
/// The seconds that two phones take in running speech.
const ORDINARY_SPAN: f32 = 0.16;
/// How often right speech is supposed to be heard as a rival that the pack does not list.
pub const UNUSUAL: f32 = 0.002;

/// What the log odds of one rival go by, or the weight of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct RivalFeatures {
    /// 1.
    pub constant: f32,
    /// ln P(frames | rival) − ln P(frames | target), up to [`Said::margin`](super::Said::margin) where that is known.
    pub ratio: f32,
    /// The part of `ratio` above 4 nats, where more of it tells less.
    pub surplus: f32,
    /// The logarithm of how often learners make this error: by its distance in features, and more if it is classic.
    pub typical: f32,
    /// The logarithm of how often the recogniser hears it in right speech, over [`UNUSUAL`].
    pub usual: f32,
    /// 1 if the rival is no sound.
    pub deletion: f32,
    /// 1 if the target is a vowel, or for an insertion if that is.
    pub vowel: f32,
    /// 1 if the target is a vowel without stress.
    pub unstressed: f32,
    /// ln(the time from the phone before to the one after / [`ORDINARY_SPAN`]). A hurried phone is often misheard.
    pub duration: f32,
    /// ln(the phones in its word / 4). Natives slur long words, and recognisers with them.
    pub length: f32,
    /// 1 if its word is the whole sentence. Some recognisers lean on the words around.
    pub isolated: f32,
}

impl RivalFeatures {
    /// How many there are.
    pub const COUNT: usize = size_of::<Self>() / 4;

    /// All zero.
    pub const NONE: Self = bytemuck::must_cast([0.0f32; Self::COUNT]);

    /// The features in the order of their fields.
    pub fn to_array(self) -> [f32; Self::COUNT] {
        bytemuck::cast(self)
    }

    /// The reverse of [`RivalFeatures::to_array`].
    pub fn from_array(array: [f32; Self::COUNT]) -> Self {
        bytemuck::cast(array)
    }

    fn log_odds(self, weights: Self) -> f32 {
        self.to_array().into_iter().zip(weights.to_array()).map(|(own, weight)| own * weight).sum()
    }
}

/// One thing that may have been said instead of a phone, or inserted after it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rival {
    /// The sound, or 0 for none.
    pub sound: u16,
    /// Its posterior.
    pub chance: f32,
    /// Its key in [`Flagging::usual`].
    pub key: u32,
    /// What its log odds go by.
    pub features: RivalFeatures,
}

/// A phone in its place.
#[derive(Clone, Copy, Debug)]
pub struct Place<'s> {
    /// The phone.
    pub slot: &'s Slot,
    /// Where it is in its word.
    pub position: Position,
    /// Where the gap after it is: within a word, or at the end of one.
    pub gap: Position,
    /// Whether a vowel comes next.
    pub is_before_vowel: bool,
    /// The frames from the start of the phone before it to the start of the one after, if it has both.
    pub span: Option<u32>,
    /// How many phones its word has.
    pub word_length: usize,
    /// Whether that is the only word.
    pub is_isolated: bool,
}

/// How evidence becomes a flag, for one recogniser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flagging<'a> {
    /// The weights for the rivals of a phone. Their constant is such that evidence of 0 is flagged.
    pub phone: RivalFeatures,
    /// The same for insertions.
    pub gap: RivalFeatures,
    /// Pairs of words in the order of the first: a rival's key, and its `usual` as a real.
    pub usual: &'a [[u8; 4]],
}

impl Flagging<'_> {
    fn usual(&self, key: u32) -> f32 {
        let pairs = self.usual.as_chunks::<2>().0;
        let index = pairs.partition_point(|pair| u32::from_le_bytes(pair[0]) < key).wrapping_mul(2);
        let is_listed = word_at(self.usual, index) == key;
        if is_listed { f32::from_bits(word_at(self.usual, index.wrapping_add(1))) } else { 0.0 }
    }
}

/// How much speaks for an error at one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Evidence {
    /// The log odds of an error. It is flagged from 0.
    pub log_odds: f32,
    /// 1 if the recogniser left no doubt of it.
    plain: u32,
}

impl Evidence {
    /// That of a phone without rivals.
    pub(super) const NONE: Self = Self { log_odds: 2.0 * LEAST_RATIO, plain: 0 };

    /// Whether the recogniser left no doubt of the error.
    pub const fn is_plain(self) -> bool {
        self.plain != 0
    }

    /// The evidence of some rivals under `weights`, where the target trailed by `margin`.
    pub fn of(rivals: impl Iterator<Item = Rival>, weights: RivalFeatures, margin: f32) -> Self {
        let odds = rivals.map(|rival| Real::exp(rival.features.log_odds(weights).smaller(30.0)));
        let total = odds.fold(Real::exp(Self::NONE.log_odds), |total, odds| total + odds);
        Self { log_odds: Real::ln(total), plain: (margin >= PLAIN).into() }
    }
}

impl Rival {
    /// The upper 17 bits of a key: 15 for the target, which is 0 in a gap, and 2 for its position.
    pub fn place(target: u16, position: Position) -> u32 {
        u32::from(target) << 17 | (position as u32) << 15
    }

    /// The place in a key.
    pub const fn place_of(key: u32) -> u32 {
        key & !0x7fff
    }
}

/// A rival's key: its place, and 15 bits for its sound.
fn key(target: u16, position: Position, sound: u16) -> u32 {
    Rival::place(target, position) | u32::from(sound & 0x7fff)
}

/// The features of a log likelihood ratio. Alignment makes a target that it left out of a frame seem
/// impossible, so the ratio against all rivals together is cut down to the `margin`, and this rival keeps
/// its `share` of that.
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
    /// How often learners say `sound` for `target`, roughly.
    pub fn typical(&self, target: u16, sound: u16) -> f32 {
        let phonemes = self.phoneme(target).zip(self.phoneme(sound));
        let is_classic = phonemes.is_some_and(|(own, other)| own.classic_errors().contains(&other));
        let distance = self.listener().distance(target, sound) as f32;
        0.03 * (f32::from(is_classic) + Real::exp(-0.7 * distance))
    }

    /// The rivals of a phone.
    pub fn rivals(
        &self,
        Place { slot, position, span, word_length, is_isolated, .. }: Place<'_>,
        source: Source,
        flagging: &Flagging<'_>,
    ) -> impl Iterator<Item = Rival> {
        let (Slot { mut said, right, .. }, listener) = (*slot, self.listener());
        if source != Source::Phones {
            said.weigh_deletion(1.0 / DELETION);
        }
        let target = right.sounds[0];
        let span = span
            .filter(|_| source != Source::Phones)
            .map(|frames| listener.frame_seconds() * frames as f32);
        let duration =
            Real::ln(span.map_or(1.25, |span| (span / ORDINARY_SPAN).larger(0.4).smaller(1.75)));
        let length = Real::ln(word_length.clamp(2, 12) as f32 / 4.0);
        let likelihood = move |Mass { sound, mass }| match sound as u16 {
            0 => mass / DROP,
            _ if source == Source::Letters => mass / replacing(listener.distance(0, 0)),
            sound => mass / replacing(listener.distance(target, sound)),
        };
        let all = said.instead.into_iter().chain([Mass { sound: 0, mass: said.dropped }]);
        let all = all.filter(|rival| rival.mass > 1e-4);
        let best = all.clone().map(likelihood).fold(0.0, f32::larger);
        all.map(move |rival| {
            let (sound, likelihood) = (rival.sound as u16, likelihood(rival));
            let key = key(target, position, sound);
            let ratio = Real::ln(likelihood / said.kept.larger(1e-9));
            let features = RivalFeatures {
                typical: Real::ln(if sound == 0 { 0.02 } else { self.typical(target, sound) }),
                usual: flagging.usual(key),
                deletion: f32::from(sound == 0),
                vowel: f32::from(right.is(Right::VOWEL)),
                unstressed: f32::from(right.is(Right::UNSTRESSED)),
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
        place: Place<'_>,
        flagging: &Flagging<'_>,
    ) -> impl Iterator<Item = Rival> {
        let (Slot { said, right, .. }, position, is_isolated) =
            (*place.slot, place.gap, place.is_isolated);
        let is_between_consonants = !right.is(Right::VOWEL) && !place.is_before_vowel;
        let best = Mass::heaviest(said.insertions).mass;
        let all =
            said.insertions.into_iter().filter(move |own| own.mass > 2e-4 && said.inserted > 0.0);
        all.map(move |Mass { sound, mass }| {
            let (sound, none) = (sound as u16, (1.0 - said.inserted).larger(1e-3));
            let (key, is_vowel) = (key(0, position, sound), self.rules.is_vowel(sound));
            let features = RivalFeatures {
                // A vowel that breaks up consonants is the classic insertion. The same sound again is mostly
                // one spike that a blank has split.
                typical: f32::from(is_vowel && is_between_consonants) - f32::from(right.has(sound)),
                usual: flagging.usual(key),
                vowel: f32::from(is_vowel),
                isolated: f32::from(is_isolated),
                ..ratio_features(Real::ln(mass / none / INSERT), said.inserted_margin, mass / best)
            };
            Rival { sound, chance: mass.smaller(1.0), key, features }
        })
    }

    /// For each slot of `hearing`, the evidence against its phone, and that of an insertion after it.
    pub fn evidence(
        &self,
        hearing: &Hearing<'_>,
        flagging: &Flagging<'_>,
    ) -> impl Iterator<Item = [Evidence; 2]> {
        let source = hearing.source;
        // Best phones are all as sure as each other, so only the weights can tell them apart.
        let timed = f32::from(source != Some(Source::Phones));
        hearing.placed().map(move |place @ Place { slot, .. }| match source {
            None => [Evidence::NONE; 2],
            Some(source) => [
                Evidence::of(
                    self.rivals(place, source, flagging),
                    flagging.phone,
                    timed * slot.said.margin,
                ),
                Evidence::of(
                    self.insertions(place, flagging),
                    flagging.gap,
                    timed * slot.said.inserted_margin,
                ),
            ],
        })
    }
}
