//! How a person does with each sound.

use super::name;
use super::person::Person;
use crate::generate::Rules;
use crate::learner::Learner;
use crate::memory;
use crate::status::{Status, status};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use rankle::Error;
use rankle::coach::Position;
use rankle::error::ensure;

/// How a person does with one sound, over typical words. The names lie in the pack.
#[repr(C)]
pub struct Sound {
    /// The sound.
    pub sound: *const c_char,
    /// The person's likeliest substitute: `""` for a deletion, and `"?"` for a sound without a name.
    pub instead: *const c_char,
    /// The probability that the person mispronounces the sound.
    pub expected: f32,
    /// The low end of a 90% interval for `expected`. It is 0 unless their learner is `bayes`.
    pub low: f32,
    /// The high end of a 90% interval for `expected`. It is 1 unless the person's learner is `bayes`.
    pub high: f32,
    /// The chance that the population says it wrong.
    pub population: f32,
    /// The probability that the person says `instead` in place of the sound.
    pub instead_chance: f32,
    /// The position in a word where the person mostly gets this sound wrong.
    pub position: Position,
    /// 1 if the person has attempted this sound, else 0.
    pub attempted: u32,
    /// 1 if the person's own attempts show that they often get this sound wrong, else 0.
    pub weak: u32,
}

impl Sound {
    fn urgency(&self) -> f32 {
        rankle::coach::Sound {
            expected: self.expected,
            is_attempted: self.attempted != 0,
            is_weak: self.weak != 0,
            ..Default::default()
        }
        .urgency()
    }
}

/// Gives the bytes of scratch that `rankle_coach_sounds` needs, and how many sounds there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_sounds_needs(
    rules: *const Rules,
    scratch_size: *mut usize,
    count: *mut usize,
) -> Status {
    status(|| {
        let (scratch_size, count) = (memory::result(scratch_size)?, memory::result(count)?);
        let accent = Rules::accent(rules)?;
        scratch_size.write(memory::bytes_for(accent.sound_scratch_words()?));
        count.write(accent.sounds().count());
        Ok(())
    })
}

/// Writes how this person does with at most `capacity` sounds, and gives their `count`. The weak ones come
/// first, then the others that they have attempted, then the rest, each with the hardest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_sounds(
    rules: *const Rules,
    learner: *const Learner,
    scratch: *mut c_void,
    scratch_size: usize,
    sounds: *mut Sound,
    capacity: usize,
    count: *mut usize,
) -> Status {
    status(|| {
        let (count, accent, person) =
            (memory::result(count)?, Rules::accent(rules)?, Person::open(learner)?);
        let (scratch, sounds) = (
            memory::words(scratch, scratch_size)?,
            memory::slice_mut(sounds.cast::<MaybeUninit<Sound>>(), capacity)?,
        );
        ensure(accent.sound_scratch_words()? <= scratch.len(), Error::ShortScratch)?;
        let mut found = 0;
        for sound in accent.sounds() {
            let own = accent.sound(&person, sound, scratch)?;
            let mut moving = Sound {
                sound: name(accent, sound),
                instead: name(accent, own.instead),
                expected: own.expected,
                low: own.low,
                high: own.high,
                population: own.population,
                instead_chance: own.instead_chance,
                position: own.position,
                attempted: own.is_attempted.into(),
                weak: own.is_weak.into(),
            };
            // Insertion sort by urgency, which drops the least urgent sound once `sounds` is full.
            let placed = sounds.iter_mut().take(found).map(|placed| placed.assume_init_mut());
            placed
                .skip_while(|placed| placed.urgency() >= own.urgency())
                .for_each(|placed| core::mem::swap(placed, &mut moving));
            if let Some(last) = sounds.get_mut(found) {
                last.write(moving);
                found += 1;
            }
        }
        count.write(found);
        Ok(())
    })
}
