//! What was said in the place of one target phone.

use super::frames::Frame;
use crate::number::Real;

/// A sound, and the chance that it was said.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Mass {
    /// The sound, or 0 for none.
    pub sound: u32,
    /// The chance.
    pub mass: f32,
}

impl Mass {
    /// Adds `mass` to that of `sound` in a list of the heaviest.
    #[inline]
    pub(super) fn add(list: &mut [Self], sound: u16, mass: f32) {
        let (sound, mut lightest) = (sound.into(), None::<&mut Self>);
        for entry in list {
            // The list fills from the front.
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

    /// The first of the heaviest in a list.
    pub(super) fn heaviest(list: impl IntoIterator<Item = Self>) -> Self {
        list.into_iter()
            .fold(Self::default(), |most, next| if next.mass > most.mass { next } else { most })
    }
}

/// The posterior of one target phone, and of the gap after it. The first four chances add up to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Said {
    /// The chance that it was said right.
    pub kept: f32,
    /// The chance that nothing was said for it.
    pub dropped: f32,
    /// The chance that another sound was.
    pub replaced: f32,
    /// The chance that it was wrong, in a way that nobody told.
    pub untold: f32,
    /// The likeliest of the other sounds.
    pub instead: [Mass; 6],
    /// How many sounds are expected to have been inserted after it, or less than 0 if nobody told.
    pub inserted: f32,
    /// The likeliest of those.
    pub insertions: [Mass; 3],
    /// The frame in which it most likely began.
    pub frame: u32,
    /// The chance that it began there.
    pub peak: f32,
    /// The chance that no sound stands for it. That is `dropped`, unless natives drop it too.
    pub omitted: f32,
    /// The frame in which an insertion most likely began.
    pub inserted_frame: u32,
    /// The chance that one began there.
    pub inserted_peak: f32,
    /// If it was likely wrong, how far the best token led every right one in its frames, in nats.
    pub margin: f32,
    /// If an insertion is likely, how far that led the blank.
    pub inserted_margin: f32,
}

impl Said {
    /// Whether some sound stands for it.
    pub fn is_said(&self) -> bool {
        self.omitted <= 0.5
    }

    /// If it was likelier wrong than right, the likeliest other sound, or 0 for none.
    pub fn likeliest_error(&self) -> Option<u16> {
        let dropped = Mass { sound: 0, mass: self.dropped };
        (self.kept < 0.5)
            .then(|| Mass::heaviest(self.instead.into_iter().chain([dropped])).sound as u16)
    }

    /// Takes in the `chance` that it began in `frame`.
    #[inline(always)]
    pub(super) fn begin(&mut self, frame: &Frame, chance: f32) {
        if chance > self.peak {
            (self.peak, self.frame) = (chance, frame.number());
        }
    }

    /// The chance of any error.
    pub fn wrong(&self) -> f32 {
        (1.0 - self.kept).clamp(0.0, 1.0)
    }

    /// The same errors, in the same proportions, with `chance` in all. What was hardly heard says
    /// little about which error it was.
    pub fn with_error(mut self, chance: f32) -> Self {
        let heard = self.dropped + self.replaced;
        let scale = chance / (heard + 1e-3 * self.kept + self.untold);
        self.scale_errors(if heard > 0.0 { scale } else { 0.0 });
        let untold = (chance - self.dropped - self.replaced).larger(0.0);
        Self { kept: 1.0 - chance, untold, ..self }
    }

    /// The same chance of an error, with the odds that it was a deletion multiplied by `factor`.
    pub(super) fn weigh_deletion(&mut self, factor: f32) {
        let scale = (self.dropped + self.replaced) / (factor * self.dropped + self.replaced);
        self.dropped *= factor;
        self.scale_errors(if scale.is_finite() { scale } else { 1.0 });
    }

    fn scale_errors(&mut self, scale: f32) {
        (self.dropped, self.replaced) = (scale * self.dropped, scale * self.replaced);
        self.instead.iter_mut().for_each(|other| other.mass *= scale);
    }

    /// Multiplies all that was heard by `scale`. The chance that is then left is that of silence.
    pub(super) fn scale(&mut self, scale: f32) {
        self.scale_errors(scale);
        (self.kept, self.inserted) = (scale * self.kept, scale * self.inserted);
        self.insertions.iter_mut().for_each(|insertion| insertion.mass *= scale);
        let skipped = (1.0 - self.kept - self.replaced - self.dropped).larger(0.0);
        (self.dropped, self.omitted) = (self.dropped + skipped, scale * self.omitted + skipped);
    }
}
