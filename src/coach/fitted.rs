//! The coach's fitted constants, each with its source. `docs/measurements.md` describes the data.
//!
//! *Ocean* is the training speakers of speechocean762 (Zhang et al. 2021), and *natives* are readers of
//! LibriSpeech, AN4, Speech Commands and VCTK. Each was heard by two recognisers. All values are rounded.

use super::scores::Penalties;
use super::{Calibration, Flagging, RivalFeatures, VerdictFeatures};

/// A phone is plainly right if the posterior of an error is below this. That is so if the target leads a near
/// sound by two nats.
pub const LEAST_DOUBT: f32 = 0.004;
/// The chance of an error in such a phone is at most the first plus the second times that posterior, and at most
/// the third if only best phones were given. They are chosen, not fitted.
pub const RIGHT_CHANCE: f32 = 0.02;
pub const RIGHT_SLOPE: f32 = 3000.0;
pub const RIGHT_PHONE_CHANCE: f32 = 0.2;
/// The least chance of an error that was plainly heard. It is chosen, not fitted.
pub const PLAIN_CHANCE: f32 = 0.75;
/// The least chance of a flagged phone approaches this as its evidence grows. More cost correlation on Ocean.
pub const FLAGGED_CHANCE: f32 = 0.25;
/// The same for best phones, of whose errors about half are real.
pub const FLAGGED_PHONE_CHANCE: f32 = 0.5;
/// The evidence from which a flag is clear, in log odds. The natives have under half as many of those.
pub const CLEAR: f32 = 1.0;
/// An unclear phone may be flagged if the person's log odds of that error are this far above the
/// population's, or the sentence's evidence is above the second. That halves the natives' false alarms.
pub const HABIT: f32 = 0.2;
pub const DOUBTFUL_SENTENCE: f32 = 0.06;
/// What multiplies the person's shift in log odds where it moves the evidence, and the rise from which it adds to
/// that. Lesser rises cost F1 on Ocean.
pub const HABIT_WEIGHT: f32 = 1.5;
pub const STRONG_HABIT: f32 = 1.5;
/// A word that was left out scores 0 once its phones' mean margin is this many nats. Recognisers miss short
/// words that experts hear.
pub const SURELY_LEFT_OUT: f32 = 5.0;
/// The scores of a sentence that is refused fall to 0 as its fit falls this many nats below the bar. Those just
/// below it are mostly poor attempts at the right sentence.
pub const HOPELESS_FIT: f32 = 20.0;
/// What an insertion counts as in a score, as a chance of an error. It is chosen, not fitted.
pub const INSERTION_CHANCE: f32 = 0.35;

/// The natives' seconds for each phone, and the time between two phones from which it is a pause.
pub const NATIVE_SECONDS: f32 = 0.085;
pub const PAUSE_SECONDS: f32 = 0.3;
/// So many phones at a native's pace are counted into each attempt's.
pub const PRIOR_PHONES: f32 = 3.0;
/// The phones in a long sentence of Ocean. The pauses of a longer text are scaled down to this length.
pub const SENTENCE_PHONES: f32 = 30.0;

// Non-negative least squares on the experts' scores of Ocean. The scores of a sentence are then stretched by
// 10% to 16%, since the experts' scale gives a native only 85 to 90.
pub const WORD: Penalties =
    Penalties { best: 101.5, worst: 43.5, mean: 33.0, root: 0.0, slowness: 0.5, pausing: 0.0 };
pub const ACCURACY: Penalties =
    Penalties { best: 103.0, worst: 35.0, mean: 0.0, root: 41.5, slowness: 2.2, pausing: 3.9 };
pub const FLUENCY: Penalties =
    Penalties { best: 103.0, worst: 2.3, mean: 0.0, root: 46.0, slowness: 10.0, pausing: 8.8 };
pub const TOTAL: Penalties =
    Penalties { best: 103.0, worst: 46.0, mean: 13.5, root: 43.0, slowness: 3.9, pausing: 6.4 };

/// For frames of phones. The verdict's weights are a logistic regression on the experts' marks of Ocean. The
/// flag's are one on natives, on errors planted among them and on errors spoken by two synthetic voices,
/// with `typical` lowered by a third so that rarer errors are caught too.
pub const FRAMES: Calibration<'static> = Calibration {
    tempering: None,
    gain: 1.0,
    least_fit: -1.5,
    threshold: 0.3,
    weights: VerdictFeatures {
        constant: -3.5,
        near_odds: 0.4,
        dropped: 0.5,
        shift: 0.25,
        sentence_shift: 1.6,
        neighbours: 0.8,
        word: 0.6,
        sentence: 2.8,
        inserted: 3.0,
        length: 0.9,
        ..VerdictFeatures::NONE
    },
    bias: &[],
    flagging: Flagging {
        phone: RivalFeatures {
            constant: 3.5,
            ratio: 1.1,
            surplus: -0.4,
            typical: 2.0,
            usual: -0.2,
            deletion: 0.5,
            vowel: 0.3,
            unstressed: -2.0,
            duration: 0.6,
            length: -0.5,
            isolated: 0.0,
        },
        gap: RivalFeatures {
            constant: -6.6,
            ratio: 1.6,
            surplus: -0.25,
            typical: 3.2,
            usual: -0.3,
            vowel: 0.4,
            ..RivalFeatures::NONE
        },
        usual: &[],
    },
};

/// For best phones, which have no doubt to weigh. Any error is flagged, unless the recogniser hears it in a
/// tenth of right speech. The verdict supposes a recogniser that hears about half of all errors, and
/// reports about as many as there are.
pub const PHONES: Calibration<'static> = Calibration {
    gain: 1.5,
    weights: VerdictFeatures {
        near_odds: 0.15,
        population: 0.8,
        heard_population: -0.35,
        shift: 0.8,
        ..VerdictFeatures::NONE
    },
    flagging: Flagging {
        phone: RivalFeatures { constant: -4.0, surplus: 1.0, usual: -1.0, ..RivalFeatures::NONE },
        gap: RivalFeatures { constant: -2.2, surplus: 1.0, usual: -1.5, ..RivalFeatures::NONE },
        usual: &[],
    },
    ..FRAMES
};

/// For frames of letters, which seldom tell what was said instead. So every error counts as equally typical.
pub const LETTERS: Calibration<'static> = Calibration {
    flagging: Flagging {
        phone: RivalFeatures {
            constant: -3.6,
            typical: 0.0,
            deletion: 0.0,
            ..FRAMES.flagging.phone
        },
        ..FRAMES.flagging
    },
    ..FRAMES
};
