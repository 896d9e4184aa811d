//! The coach's tuned constants, each with its source. `docs/measurements.md` describes the data, and
//! says which choices saw the test sets.
//!
//! *Ocean* is the training speakers of speechocean762 (Zhang et al. 2021), and *natives* are readers of
//! LibriSpeech, AN4, Speech Commands and VCTK. Each was heard by two recognisers. *Chosen* means set by
//! trial on those data, and not estimated by a fit. All values are rounded.

use super::scores::Penalties;
use super::{Calibration, FlagModel, RivalFeatures, VerdictFeatures};

// Temperature scaling. All are chosen.

/// Frames are scaled to this [sharpness](super::sharpness()).
pub const TEMPERED_SHARPNESS: f32 = 3.7;
/// One attempt gives a noisy estimate of a recogniser's sharpness. So any estimate within
/// `SHARPNESS_RANGE` is replaced by `USUAL_SHARPNESS`.
pub const SHARPNESS_RANGE: [f32; 2] = [3.0, 7.0];
pub const USUAL_SHARPNESS: f32 = 5.3;
/// A frame is one-hot if (best − second best score) / (best − median score) is at least this.
pub const ONE_HOT: f32 = 0.8;

// Pruning of frames. All are chosen. Scores are in tempered nats.

/// A sound is pruned from a frame if its score minus the best score is below this.
pub const SOUND_BEAM: f32 = -3.5;
/// The wider beam for a sound of the sentence, in a frame that keeps any sound.
pub const SENTENCE_BEAM: f32 = -6.3;
/// When a frame is pruned to its likeliest sounds, those in the sentence are boosted by this factor.
pub const SENTENCE_BOOST: f32 = 10.0;
/// A frame is faint if its best sound's score minus the blank's is below this. Up to `POOLED_FRAMES`
/// faint frames in a row are merged into one.
pub const FAINT_FRAME: f32 = -1.5;
pub const POOLED_FRAMES: u32 = 4;
/// A frame has speech if the odds of some sound against the blank exceed this.
pub const SPEECH_ODDS: f32 = 0.3;
/// A floor on the probability of the blank, relative to the best token.
pub const LEAST_BLANK: f32 = 3e-4;

// The priors of the alignment, as weights relative to 1 for saying the target. All are chosen.

/// The alignment's prior weights of deleting a phone and of inserting a sound. A correct phone has 1.
pub const DROP: f32 = 0.08;
pub const INSERT: f32 = 0.002;
/// The alignment's prior weight of deleting an optional phone, or inserting a glottal stop or a closure.
pub const HARMLESS: f32 = 0.4;
/// The alignment's prior weight of skipping a word, and (`SKIP_ON`) of each further word in the same run.
pub const SKIP: f32 = 0.004;
pub const SKIP_ON: f32 = 0.1;
/// The alignment's prior weight of a substitute, indexed by its distance from the target in features.
pub const REPLACE: [f32; 10] =
    [0.024, 0.024, 0.017, 0.012, 0.0085, 0.006, 0.0042, 0.003, 0.0021, 0.0015];
/// The factor on a transition that contradicts a teacher's mark.
pub const DISPUTED: f32 = 1e-3;
/// The prior weight of each sound in extra speech, and in the background model that accepts any sounds.
pub const ANY_SOUND: f32 = 0.06;
/// The prior weight of extra speech before or after the sentence, and (`EXTRA_WITHIN`) between two words.
pub const EXTRA_AT_AN_END: f32 = 0.02;
pub const EXTRA_WITHIN: f32 = 0.002;
/// Multiplies the prior weight of extra speech in a teacher's transcription, which seldom includes any.
pub const EXTRA_FROM_TEACHER: f32 = 1e-4;

// Reading the alignment. All are chosen.

/// A gap with this many expected sounds holds extra speech, and not a mere insertion.
pub const EXTRA_SOUNDS: f32 = 1.6;
/// Uncertain insertions within this many phones of extra speech are taken to be part of it.
pub const EXTRA_SPILL: usize = 4;
/// An insertion between two pauses is a filler, such as "um", if its posterior exceeds this.
pub const FILLER_POSTERIOR: f32 = 0.05;
/// If less than `LEAST_SAID` of its phones were said, an attempt is accepted as the sentence only with a
/// fit of `SURE_FIT` nats, as when the speaker reads the first words of a long text and stops.
pub const LEAST_SAID: f32 = 0.3;
pub const SURE_FIT: f32 = 12.0;
/// The least fit for a prompt of one word, in nats. A pack's `least_fit` applies to longer prompts.
pub const LEAST_WORD_FIT: f32 = -1.5;
/// A CTC recogniser outputs a blank for a sound that it cannot classify, and so reports too many
/// deletions. This multiplies the odds of a deletion against a substitution.
pub const DELETION_ODDS: f32 = 0.1;
/// The margin of an error is measured within this many frames of the substitute.
pub const MARGIN_FRAMES: u32 = 10;

// Forecasts and learning. All are chosen.

/// The weight of an example from a recogniser, where one from a teacher has 1.
pub const RECOGNISER_WEIGHT: f32 = 0.6;
/// A person's log odds of an error in a sound exceed the population's by at most this many times the
/// fall in the weights of that sound's own constraints.
pub const SHARED_RISE: f32 = 30.0;
/// The probability of an error that the rules do not list, if they have no catch-all sound.
pub const UNLISTED_ERROR: f32 = 0.03;
/// A sound is reported as weak only if its probability of an error is at least this.
pub const WEAK_SOUND: f32 = 0.15;
/// An error is reported for one position in the word if it is this many times as likely there as elsewhere.
pub const CONCENTRATION: f32 = 1.5;

// The features of flags and verdicts. All are chosen.

/// The typical duration of two phones in running speech, in seconds.
pub const ORDINARY_SPAN: f32 = 0.16;
/// The assumed rate at which correct speech is recognised as a rival that the pack does not list.
pub const UNUSUAL: f32 = 0.002;
/// A substitute is remote if its log prior is below this: it is no classic error, and differs in two features or more.
pub const REMOTE: f32 = -4.6;
/// A substitute with this posterior counts as clearly heard, since the priors favour the target strongly.
pub const CLEAR_SUBSTITUTE: f32 = 0.2;

// The rules of the verdict. All are chosen.

/// A phone passes if its posterior of an error is below this, as when the target leads a similar sound
/// by two nats.
pub const LEAST_DOUBT: f32 = 0.004;
/// If a phone passes because its posterior p of an error is negligible, its reported P(error) is capped at
/// `RIGHT_CHANCE` + `RIGHT_SLOPE` × p, or at `RIGHT_PHONE_CHANCE` for 1-best phones.
pub const RIGHT_CHANCE: f32 = 0.02;
pub const RIGHT_SLOPE: f32 = 3000.0;
pub const RIGHT_PHONE_CHANCE: f32 = 0.2;
/// The minimum P(error) reported for a phone when the recogniser is certain that it was wrong.
pub const PLAIN_CHANCE: f32 = 0.75;
/// A flagged phone's probability of an error is at least this × logistic(evidence). Higher values
/// lowered the correlation with the experts on Ocean.
pub const FLAGGED_CHANCE: f32 = 0.25;
/// Replaces `FLAGGED_CHANCE` for 1-best phones, where about half of the reported errors are real.
pub const FLAGGED_PHONE_CHANCE: f32 = 0.5;
/// A flag counts as clear if its log odds reach this. Under half of the natives' false alarms do.
pub const CLEAR: f32 = 1.0;
/// A doubtful phone may be flagged only if `shift` exceeds `HABIT`, or `sentence_evidence` exceeds
/// `DOUBTFUL_SENTENCE`. This condition halves the natives' false alarms.
pub const HABIT: f32 = 0.2;
pub const DOUBTFUL_SENTENCE: f32 = 0.06;
/// The evidence gains `HABIT_WEIGHT` × (`shift` − `STRONG_HABIT`) if that is positive, and loses
/// `HABIT_WEIGHT` × |`shift`| if `shift` is negative. A lower `STRONG_HABIT` lowered F1 on Ocean.
pub const HABIT_WEIGHT: f32 = 1.5;
pub const STRONG_HABIT: f32 = 1.5;

// Scores. These are chosen, unless they say otherwise.

/// The score of a short word that seems left out falls linearly to 0 as its phones' mean margin rises to
/// this many nats. Recognisers miss short words that experts hear.
pub const SURELY_LEFT_OUT: f32 = 5.0;
/// The scores of a refused attempt fall linearly to 0 as its fit falls this many nats below `least_fit`.
/// Attempts just below that threshold are mostly poor readings of the right sentence.
pub const HOPELESS_FIT: f32 = 20.0;
/// In a score, an insertion counts as one more phone with this probability of an error.
pub const INSERTION_CHANCE: f32 = 0.35;
/// The seconds per phone, as measured on the natives.
pub const NATIVE_SECONDS: f32 = 0.085;
/// A longer time between the starts of two sounds is a pause.
pub const PAUSE_SECONDS: f32 = 0.3;
/// The pseudo-count of phones at a native's pace that is added to each attempt.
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

/// The default for frames of phones. `weights` is a logistic regression on the experts' marks of Ocean.
/// `flagging` is a logistic regression on natives, on errors planted in their prompts, and on errors
/// spoken by two synthetic voices. Its weight `typical` was then lowered by a third, so that rarer
/// errors are caught too.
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
    flagging: FlagModel {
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
            remote: 1.0,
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

/// The default for best phones, which have no scores; its values are chosen. Any error is flagged,
/// unless the recogniser reports it for a tenth of correct speech. `weights` assumes a recogniser that
/// detects about half of all errors, and reports about as many errors as there are.
pub const PHONES: Calibration<'static> = Calibration {
    gain: 1.5,
    weights: VerdictFeatures {
        near_odds: 0.15,
        population: 0.8,
        heard_population: -0.35,
        shift: 0.8,
        ..VerdictFeatures::NONE
    },
    flagging: FlagModel {
        phone: RivalFeatures { constant: -4.0, surplus: 1.0, usual: -1.0, ..RivalFeatures::NONE },
        gap: RivalFeatures { constant: -2.2, surplus: 1.0, usual: -1.5, ..RivalFeatures::NONE },
        usual: &[],
    },
    ..FRAMES
};

/// The default for frames of letters. Letters seldom show which sound was said instead, so `typical` has
/// no weight.
pub const LETTERS: Calibration<'static> = Calibration {
    flagging: FlagModel {
        phone: RivalFeatures {
            constant: -3.6,
            typical: 0.0,
            remote: 0.0,
            deletion: 0.0,
            ..FRAMES.flagging.phone
        },
        ..FRAMES.flagging
    },
    ..FRAMES
};
