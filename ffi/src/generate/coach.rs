//! The coach's calls on the whole pronunciations of one word.

use super::Rules;
use crate::example::Candidates;
use crate::learner::{About, Learner};
use crate::memory;
use crate::snapshot::{Names, with_names};
use crate::status::{RANKLE_NONE, Status, status};
use core::ffi::{c_char, c_void};
use rankle::generate::Coach;
use rankle::learn::Outcome;
use rankle::memory::{Carve, total};
use rankle::{Grammar, Result, store};

/// How a word is likely to go.
#[repr(C)]
pub struct Diagnosis {
    /// The chance that it is said right.
    pub right: f32,
    /// The chance of its likeliest error.
    pub error: f32,
    /// The constraint that most prefers that error to the correct form, or `RANKLE_NONE`.
    pub constraint: u32,
}

/// A coach for the learner's grammar, and the scratch space that is left.
unsafe fn coach<'a>(
    rules: *const Rules,
    learner: *const Learner,
    scratch: *mut c_void,
    scratch_size: usize,
) -> Result<(Coach<'a>, &'a mut [u32])> {
    let (learner, mut scratch) = (Learner::open(learner)?, memory::words(scratch, scratch_size)?);
    let About { constraints, theory, noise, .. } = learner.about();
    let values = scratch.carve(constraints)?;
    learner.values(values)?;
    let grammar = Grammar::new(theory, values)?.with_noise(noise)?;
    Ok((Coach::new(*Rules::open(rules)?, grammar)?, scratch))
}

unsafe fn phones<'a>(rules: *const Rules, word: *const c_char) -> Result<&'a [u8]> {
    Rules::accent(rules)?.only_phones(memory::text(word)?)
}

pub(crate) unsafe fn with_list<T>(
    list: *const *const c_char,
    count: usize,
    then: impl FnOnce(&dyn store::Names) -> Result<T>,
) -> Result<T> {
    with_names(&Names { pack: core::ptr::null(), list, count }, then)
}

/// Gives the bytes of scratch and of text that `rankle_coach_pronunciations`, `_diagnose`,
/// `_observe` and `_practice` need for these `count` words, with at most `k` pronunciations of a word
/// at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_sizes(
    rules: *const Rules,
    learner: *const Learner,
    words: *const *const c_char,
    count: usize,
    k: usize,
    scratch_size: *mut usize,
    text_size: *mut usize,
) -> Status {
    status(|| {
        let (scratch_size, text_size) = (memory::result(scratch_size)?, memory::result(text_size)?);
        let (accent, learner) = (Rules::accent(rules)?, Learner::open(learner)?);
        let rules = accent.rules();
        let (mut scratch, mut text) = (0, 0);
        for &word in memory::slice(words, count)? {
            let word = accent.only_phones(memory::text(word)?)?;
            let size = Coach::size(rules, word, k)?;
            let learning = total([size.kept_words, learner.scratch_words(size.shape)]);
            scratch = size.words.max(learning).max(scratch);
            text = Coach::text_bytes(rules, word, k.max(1))?.max(text);
        }
        scratch_size.write(memory::bytes_for(total([scratch, count, rules.constraints()])));
        text_size.write(text);
        Ok(())
    })
}

/// Finds up to `k` pronunciations of `word` for a recogniser to score: the correct one, and then
/// this person's likeliest errors. They are written to `text`, one C string after another, and
/// `forms` is pointed at each. `chances` gets their probabilities, and `count` their number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_pronunciations(
    rules: *const Rules,
    learner: *const Learner,
    word: *const c_char,
    scratch: *mut c_void,
    scratch_size: usize,
    text: *mut c_char,
    text_size: usize,
    forms: *mut *const c_char,
    chances: *mut f32,
    k: usize,
    count: *mut usize,
) -> Status {
    status(|| {
        let (count, forms) = (memory::result(count)?, memory::slice_mut(forms, k)?);
        let (text, chances) =
            (memory::slice_mut(text.cast(), text_size)?, memory::slice_mut(chances, k)?);
        let (coach, scratch) = coach(rules, learner, scratch, scratch_size)?;
        let found = coach.pronunciations(phones(rules, word)?, text, chances, scratch)?;
        for (form, text) in
            forms.iter_mut().zip(text.split_inclusive(|&byte| byte == 0)).take(found)
        {
            *form = text.as_ptr().cast();
        }
        count.write(found);
        Ok(())
    })
}

/// Gives the chance that this person says `word` right, their likeliest error, as a C string in
/// `text`, and the constraint behind it. If the rules allow no error, `text` is the correct form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_diagnose(
    rules: *const Rules,
    learner: *const Learner,
    word: *const c_char,
    scratch: *mut c_void,
    scratch_size: usize,
    text: *mut c_char,
    text_size: usize,
    diagnosis: *mut Diagnosis,
) -> Status {
    status(|| {
        let (diagnosis, text) =
            (memory::result(diagnosis)?, memory::slice_mut(text.cast(), text_size)?);
        let (coach, scratch) = coach(rules, learner, scratch, scratch_size)?;
        let found = coach.diagnose(phones(rules, word)?, text, scratch)?;
        let constraint = found.constraint.map_or(RANKLE_NONE, |constraint| constraint as u32);
        diagnosis.write(Diagnosis { right: found.right, error: found.error, constraint });
        Ok(())
    })
}

/// Learns from one attempt at `word`: `count` forms, each with the natural logarithm of
/// P(audio | form), at any offset. For a form that is certain, give just that one, with 0. Several
/// forms must include every pronunciation that the rules allow, or the status is
/// `RANKLE_ERROR_UNSCORED`: an error that was not scored would pass for a form that was.
///
/// If the likeliest form is none that the rules can make of the word, the status is
/// `RANKLE_ERROR_NO_MATCH` and nothing is learnt. So add `"?"` with the score of noise or of any
/// other word.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_observe(
    rules: *const Rules,
    learner: *mut Learner,
    word: *const c_char,
    forms: *const *const c_char,
    likelihoods: *const f32,
    count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    outcome: *mut Outcome,
) -> Status {
    status(|| {
        let (outcome, likelihoods) = (memory::result(outcome)?, memory::slice(likelihoods, count)?);
        let (coach, mut scratch) = coach(rules, learner, scratch, scratch_size)?;
        let word = phones(rules, word)?;
        let hearing =
            with_list(forms, count, |forms| coach.hear(word, forms, likelihoods, &mut scratch))?;
        let candidates = Candidates::Structure(&hearing.lattice);
        outcome.write(Learner::open_mut(learner)?.observe(
            &candidates,
            &hearing.evidence.into(),
            scratch,
        )?);
        Ok(())
    })
}
