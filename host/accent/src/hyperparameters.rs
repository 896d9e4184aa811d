//! The tuned constants of training. Those that a device uses are in the core's `coach/fitted.rs`, which
//! names the data. All of these were chosen by trial on those data, and none is the result of a fit.

use rankle::coach::RivalFeatures;

/// The number of folds in each cross-validation by speaker.
pub const FOLDS: usize = 3;

// The prior over errors, and the constraints' weights.

/// [P(error), P(deletion | error)] for each kind of phone.
pub const VOWEL: [f32; 2] = [0.1, 0.05];
pub const CONSONANT: [f32; 2] = [0.08, 0.15];
pub const FINAL_CONSONANT: [f32; 2] = [0.16, 0.4];
/// The prior probability that a substitute is not one of the six sounds nearest to the target.
pub const FAR: f32 = 0.1;
/// P(insertion) after most phones, and after a consonant that no vowel follows.
pub const INSERTION: f32 = 0.004;
pub const EPENTHESIS: f32 = 0.02;
/// The count of each pseudo-word of the prior when there are no data.
pub const PRIOR_COUNT: f32 = 50.0;
/// Without labels, the recogniser's errors are scaled down to at most this share of the phones.
pub const MOST_WRONG: f32 = 0.12;
/// The limit on the optimiser's iterations for constraint weights. More did not help held-out speakers.
pub const ITERATIONS: usize = 25;

// The recogniser's own spellings of words.

/// A transcription of a word is the recogniser's habit if it occurs at least `SPELLING_COUNT` times in
/// correct speech, and for at least `SPELLING_SHARE` of that word's tokens.
pub const SPELLING_COUNT: usize = 3;
pub const SPELLING_SHARE: f32 = 0.3;

// The threshold for refusing an attempt.

/// The threshold should refuse at most `REFUSED` of real attempts, and `CAUGHT` of mismatched ones.
pub const REFUSED: f32 = 0.012;
pub const CAUGHT: f32 = 0.965;
/// The minimum number of attempts for fitting the refusal threshold. With fewer, the default is kept.
pub const LEAST_ATTEMPTS: usize = 100;

// The flag model.

/// A speaker without labels counts as correct if the default model flags at most this share of their phones.
pub const CLEAN: f32 = 0.025;
/// The minimum number of correct phones for fitting the flag model's weights and threshold.
pub const LEAST_FLAG_PHONES: usize = 2000;
/// About `PLANTED` errors are planted, one in `PLANT_EVERY` phones and at most one in a word. An attempt
/// is reused at most `PLANTING_ROUNDS` times.
pub const PLANTED: usize = 3000;
pub const PLANT_EVERY: usize = 12;
pub const PLANTING_ROUNDS: usize = 4;
/// The target rates of false alarms per correct phone: for the phone itself, and for the gap after it.
pub const FALSE_ALARMS: [f32; 2] = [0.0050, 0.0010];
/// Training moves the flag threshold at most this far from its default, in log odds.
pub const MOST_SHIFT: f32 = 2.0;
/// The flag threshold is shrunk by this fraction toward its default, since an extreme quantile is noisy.
pub const SHRINKAGE: f32 = 0.3;
/// The pseudo-count of correct recognitions that smooths each rival's rate in correct speech.
pub const SMOOTHING: f32 = 20.0;
/// The prior variance of each weight around its default. It is wide for the effects of duration and
/// word length, which differ between recognisers, and narrow for `typical`, since planted errors do not
/// show which errors learners really make.
pub const FLAG_VARIANCE: RivalFeatures = RivalFeatures {
    constant: 100.0,
    ratio: 0.002,
    surplus: 0.002,
    typical: 0.0002,
    usual: 0.0005,
    deletion: 0.002,
    vowel: 0.002,
    unstressed: 0.02,
    duration: 0.05,
    length: 0.05,
    isolated: 1.0,
    remote: 1.0,
};

// The verdict model.

/// The verdict model's weights are fitted only given `LEAST_VERDICT_ERRORS` labelled phones of each class.
/// Otherwise only its constant is adjusted, and only given `LEAST_VERDICT_PHONES` phones.
pub const LEAST_VERDICT_ERRORS: usize = 30;
pub const LEAST_VERDICT_PHONES: usize = 1000;
/// The prior variance of the weight of each standardised feature, around its default.
pub const VERDICT_VARIANCE: f64 = 0.1;
