//! The posterior distribution over what was said for one target phone.

use super::frames::Frame;
use crate::number::Real;

/// A sound with its probability mass.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SoundMass {
    /// The sound, or 0 for none.
    pub sound: u32,
    /// Its probability.
    pub mass: f32,
}

impl SoundMass {
    /// Adds `mass` to the entry for `sound` in a top-k list. If the list is full, a new sound replaces
    /// the least probable entry, provided that it is more probable.
    #[inline]
    pub(super) fn add(list: &mut [Self], sound: u16, mass: f32) {
        let (sound, mut lightest) = (sound.into(), None::<&mut Self>);
        for entry in list {
            // Entries fill from the front, so a mass of 0 marks the first free one.
            if (entry.sound == sound) | (entry.mass == 0.0) {
                entry.sound = sound;
                entry.mass += mass;
                return;
            }
            if entry.mass < lightest.as_ref().map_or(mass, |lightest| lightest.mass) {
                lightest = Some(entry);
            }
        }
        lightest.into_iter().for_each(|entry| *entry = Self { sound, mass });
    }

    /// The most probable entry. Of equal ones, the first.
    pub(super) fn heaviest(list: impl IntoIterator<Item = Self>) -> Self {
        list.into_iter()
            .fold(Self::default(), |most, next| if next.mass > most.mass { next } else { most })
    }
}

/// The posterior of one target phone, and of insertions after it. `kept` + `dropped` + `replaced` +
/// `untold` = 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PhonePosterior {
    /// P(the phone was said right).
    pub kept: f32,
    /// P(deletion).
    pub dropped: f32,
    /// P(substitution).
    pub replaced: f32,
    /// P(an error of unknown kind), as when a teacher marks a phone wrong without transcribing it.
    pub untold: f32,
    /// The most probable substitutes.
    pub instead: [SoundMass; 6],
    /// The expected number of sounds inserted after the phone. It is negative if that is unknown.
    pub inserted: f32,
    /// The most probable inserted sounds.
    pub insertions: [SoundMass; 3],
    /// The most probable first frame of the phone.
    pub frame: u32,
    /// P(the phone began in `frame`).
    pub peak: f32,
    /// P(no sound was said for it). Unlike `dropped`, this includes deletions that natives make too.
    pub omitted: f32,
    /// The most probable first frame of an insertion.
    pub inserted_frame: u32,
    /// P(an insertion began in `inserted_frame`).
    pub inserted_peak: f32,
    /// If `kept` < 0.5: the least lead, in nats, of the best token over an accepted one in nearby
    /// frames.
    pub margin: f32,
    /// If `inserted` > 0.5: the lead of the best token over the blank in `inserted_frame`, in nats.
    pub inserted_margin: f32,
}

impl PhonePosterior {
    /// Whether some sound, right or wrong, was probably said for the phone.
    pub fn is_said(&self) -> bool {
        self.omitted <= 0.5
    }

    /// If an error is more probable than not: the most probable substitute, or 0 for a deletion.
    pub fn likeliest_error(&self) -> Option<u16> {
        let dropped = SoundMass { sound: 0, mass: self.dropped };
        (self.kept < 0.5)
            .then(|| SoundMass::heaviest(self.instead.into_iter().chain([dropped])).sound as u16)
    }

    /// Records that the phone began in `frame` with probability `chance`, if that is the highest so far.
    #[inline(always)]
    pub(super) fn begin(&mut self, frame: &Frame, chance: f32) {
        if chance > self.peak {
            (self.peak, self.frame) = (chance, frame.number());
        }
    }

    /// P(any error) = 1 − `kept`.
    pub fn wrong(&self) -> f32 {
        (1.0 - self.kept).clamp(0.0, 1.0)
    }

    /// Rescales the errors so that P(error) = `chance`, keeping their proportions. If hardly any error
    /// was heard, most of `chance` goes to `untold`, since the proportions are then noise.
    pub fn with_error(mut self, chance: f32) -> Self {
        let heard = self.dropped + self.replaced;
        let scale = chance / (heard + 1e-3 * self.kept + self.untold);
        self.scale_errors(if heard > 0.0 { scale } else { 0.0 });
        let untold = (chance - self.dropped - self.replaced).larger(0.0);
        Self { kept: 1.0 - chance, untold, ..self }
    }

    /// Multiplies the odds of a deletion against a substitution by `factor`, and keeps their sum.
    pub(super) fn weigh_deletion(&mut self, factor: f32) {
        let scale = (self.dropped + self.replaced) / (factor * self.dropped + self.replaced);
        self.dropped *= factor;
        self.scale_errors(if scale.is_finite() { scale } else { 1.0 });
    }

    fn scale_errors(&mut self, scale: f32) {
        (self.dropped, self.replaced) = (scale * self.dropped, scale * self.replaced);
        self.instead.iter_mut().for_each(|other| other.mass *= scale);
    }

    /// Multiplies every probability by `scale`, and assigns the remainder up to 1 to a deletion.
    pub(super) fn scale(&mut self, scale: f32) {
        self.scale_errors(scale);
        (self.kept, self.inserted) = (scale * self.kept, scale * self.inserted);
        self.insertions.iter_mut().for_each(|insertion| insertion.mass *= scale);
        let skipped = (1.0 - self.kept - self.replaced - self.dropped).larger(0.0);
        (self.dropped, self.omitted) = (self.dropped + skipped, scale * self.omitted + skipped);
    }
}
