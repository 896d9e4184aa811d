//! The coach: attempts at sentences, with a verdict on every sound.

mod person;
pub mod sounds;

use crate::generate::Rules;
use crate::growable::{self, growable};
use crate::learner::Learner;
use crate::memory;
use crate::snapshot::with_list;
use crate::status::{Status, give, status};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use person::Person;
use rankle::coach::{self, Accent, Assessment, Match, Speech, WordScore};
use rankle::error::ensure;
use rankle::{Error, Result};

/// `rankle_coach_assess` is faster with more than the least scratch. This many bytes suit most attempts.
pub const RANKLE_AMPLE_SCRATCH: usize = 262_144;
const _: () = assert!(RANKLE_AMPLE_SCRATCH == 4 * coach::AMPLE_SCRATCH_WORDS);

/// The limit on an attempt's length, in frames or in heard phones.
pub const RANKLE_MOST_FRAMES: usize = 16_000;
const _: () = assert!(RANKLE_MOST_FRAMES == coach::MOST_FRAMES);

/// An attempt at a sentence. Leave unused fields zero.
///
/// Give `tokens` with `scores`, or `recognised`, or what a teacher gave: `heard`, `wrong` or both.
#[repr(C)]
pub struct Attempt {
    /// `sizeof(rankle_attempt)`.
    pub size: u32,
    /// If nonzero, the attempt is only judged, and the person's learner is not updated.
    pub judge_only: u32,
    /// The target text: written words if the pack has a lexicon, `/phones/`, or `[word](/phones/)` for both.
    /// Among phones, `|` separates words and `,` separates a word's accepted pronunciations. Without a
    /// lexicon no slashes are needed.
    pub sentence: *const c_char,
    /// A CTC recogniser's output, frame after frame: the natural logarithm of each token's
    /// posterior, or its logit.
    pub scores: *const f32,
    /// The sound of each token, from `rankle_coach_tokens`.
    pub tokens: *const u16,
    /// A recogniser's best phones.
    pub recognised: *const c_char,
    /// The phones that a teacher heard.
    pub heard: *const c_char,
    /// A teacher's mark for each phone: 1 if it was wrong, else 0. For a word with several pronunciations,
    /// mark the phones of the first.
    pub wrong: *const u8,
    /// How many frames `scores` has.
    pub frames: u32,
    /// How many scores a frame has.
    pub width: u32,
    /// How many `tokens` there are. It must equal `width`.
    pub token_count: u32,
    /// How many marks `wrong` has.
    pub wrong_count: u32,
    /// Where to write the scores, the words and any extra speech, or NULL.
    pub summary: *mut Summary,
}

growable!(Attempt: judge_only, sentence, scores, tokens, recognised, heard, wrong, frames, width,
    token_count, wrong_count, summary);

/// How an attempt went as a whole. Each score is from 0 to 100, and near 0 if it was not the sentence. Stress
/// is not judged. The arrays lie in the scratch of `rankle_coach_assess`, until that is used again.
#[repr(C)]
pub struct Summary {
    /// The overall score.
    pub score: f32,
    /// How well the words that were said were pronounced.
    pub accuracy: f32,
    /// How close the speaking rate was to a native's, or -1 without frames.
    pub fluency: f32,
    /// The share of the judged words that were said.
    pub completeness: f32,
    /// Each word of the sentence, judged or not.
    pub words: *const WordScore,
    /// Pairs `[first frame, end frame)`, one for each stretch of speech that is not part of the sentence.
    pub extra: *const u32,
    /// How many `words` there are.
    pub word_count: u32,
    /// How many stretches `extra` has.
    pub extra_count: u32,
}

impl Summary {
    fn of(&Assessment { scores, words, extra, .. }: &Assessment<'_>) -> Self {
        Self {
            score: scores.total,
            accuracy: scores.accuracy,
            fluency: scores.fluency.unwrap_or(-1.0),
            completeness: scores.completeness,
            words: words.as_ptr(),
            extra: extra.as_ptr().cast(),
            word_count: words.len() as u32,
            extra_count: extra.len() as u32,
        }
    }
}

impl Attempt {
    unsafe fn speech<'a>(&self) -> Result<Speech<'a>> {
        let text = |text: *const c_char| (!text.is_null()).then(|| memory::text(text)).transpose();
        let (width, tokens) =
            (self.width as usize, memory::optional(self.tokens, self.token_count as usize)?);
        let wrong = memory::optional(self.wrong, self.wrong_count as usize)?;
        Ok(match (tokens, text(self.recognised)?, text(self.heard)?, wrong) {
            (Some(tokens), None, None, None) => {
                let scores =
                    memory::slice(self.scores, width.saturating_mul(self.frames as usize))?;
                Speech::Frames { scores, width, tokens }
            }
            _ if !self.scores.is_null() => return Err(Error::BadShape),
            (None, Some(phones), None, None) => Speech::Recognised(phones),
            (None, None, Some(phones), None) => Speech::Heard(phones),
            (None, None, heard, Some(wrong)) => Speech::Marked { wrong, heard },
            _ => return Err(Error::BadShape),
        })
    }
}

/// How one target phone went. The names lie in the pack.
#[repr(C)]
pub struct Verdict {
    /// The phone that should have been said.
    pub phone: *const c_char,
    /// The likeliest substitute for `phone`: `""` for a deletion, and `"?"` for a sound that has no name.
    pub instead: *const c_char,
    /// A sound that was inserted before the phone, or `""`. Only the first phone of a word has one.
    pub before: *const c_char,
    /// A sound that was inserted after the phone, or `""`.
    pub after: *const c_char,
    /// The chance of an error that was forecast for this person, before the attempt was heard.
    pub expected: f32,
    /// The probability that a listener would judge the phone mispronounced.
    pub wrong: f32,
    /// 1 if the person should be told that it was wrong, else 0.
    pub flagged: u32,
    /// 1 if its whole word was left out, else 0.
    pub left_out: u32,
    /// The phone's first frame or, if the attempt gave phones, the index of the one aligned with it.
    pub first_frame: u32,
    /// One past the phone's last frame. It equals `first_frame` if the phone was dropped.
    pub end_frame: u32,
    /// The index, from 0, of the phone's word in the sentence.
    pub word: u32,
    /// The byte offset in the sentence where the phone's word starts.
    pub word_start: u32,
    /// The byte offset in the sentence just past the phone's word.
    pub word_end: u32,
    /// The byte offset in the sentence of the letters that spell the phone.
    pub letters_start: u32,
    /// The byte offset just past the phone's letters. If the word is given in phones, both offsets are 0.
    pub letters_end: u32,
    /// 1 if it is flagged on strong evidence, else 0. If `flagged` is 1 and this is 0, the error is
    /// uncertain.
    pub clear: u32,
}

fn name(accent: &Accent<'_>, sound: u16) -> *const c_char {
    accent.terminated_name(sound).as_ptr().cast()
}

/// Copies `found` to the caller's array, and gives their number.
fn copy_verdicts(
    accent: &Accent<'_>,
    found: &[coach::Verdict],
    verdicts: &mut [MaybeUninit<Verdict>],
) -> Result<usize> {
    ensure(found.len() <= verdicts.len(), Error::ShortBuffer)?;
    for (verdict, found) in verdicts.iter_mut().zip(found) {
        verdict.write(Verdict {
            phone: name(accent, found.phone),
            instead: name(accent, found.instead),
            before: name(accent, found.before),
            after: name(accent, found.after),
            expected: found.expected,
            wrong: found.wrong,
            flagged: found.is_flagged().into(),
            left_out: found.is_left_out().into(),
            first_frame: found.frames[0],
            end_frame: found.frames[1],
            word: found.word.into(),
            word_start: found.span[0].into(),
            word_end: found.span[1].into(),
            letters_start: found.letters[0].into(),
            letters_end: found.letters[1].into(),
            clear: found.is_clear().into(),
        });
    }
    Ok(found.len())
}

/// Writes to `sounds` the sound of each of a recogniser's `count` tokens, for `rankle_attempt`. Do it
/// once. Tokens may be phones in any spelling, or letters; word pieces are `RANKLE_ERROR_WORD_PIECES`. `-`,
/// `<blank>`, `<pad>`, `|`, `sil` and the like are silent, and any other counts as a sound without a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_tokens(
    rules: *const Rules,
    tokens: *const *const c_char,
    count: usize,
    sounds: *mut u16,
) -> Status {
    status(|| {
        let (accent, sounds) = (Rules::accent(rules)?, memory::slice_mut(sounds, count)?);
        with_list(tokens, count, |tokens| accent.tokens(tokens, sounds))
    })
}

/// Gives the bytes of scratch and the number of verdicts that `sentence` needs, for an attempt of
/// at most `frames` frames or heard phones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_needs(
    rules: *const Rules,
    learner: *const Learner,
    sentence: *const c_char,
    frames: usize,
    scratch_size: *mut usize,
    verdicts: *mut usize,
) -> Status {
    status(|| {
        let (scratch_size, verdicts) = (memory::result(scratch_size)?, memory::result(verdicts)?);
        let needs = Rules::accent(rules)?.needs(
            &Person::open(learner)?,
            memory::text(sentence)?,
            frames,
        )?;
        scratch_size.write(memory::bytes_for(needs.scratch_words));
        verdicts.write(needs.phones);
        Ok(())
    })
}

/// Gives the byte range in `sentence` of the word that makes other calls refuse it, or else of the
/// first word that is not judged. If there is neither, both are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_unknown(
    rules: *const Rules,
    sentence: *const c_char,
    start: *mut usize,
    end: *mut usize,
) -> Status {
    status(|| {
        let (start, end) = (memory::result(start)?, memory::result(end)?);
        let word = Rules::accent(rules)?.unknown(memory::text(sentence)?).unwrap_or_default();
        start.write(word.start);
        end.write(word.end);
        Ok(())
    })
}

/// Aligns an attempt with its sentence, writes a verdict on each phone of the likeliest
/// pronunciation of each word, and gives their `count`. Then `learner` learns from the attempt.
///
/// `match` tells whether it was this sentence. If it was not, nothing is learnt, and the person
/// should be asked to try again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_assess(
    rules: *const Rules,
    learner: *mut Learner,
    attempt: *const Attempt,
    scratch: *mut c_void,
    scratch_size: usize,
    verdicts: *mut Verdict,
    capacity: usize,
    count: *mut usize,
    r#match: *mut Match,
) -> Status {
    status(|| {
        let (count, r#match) = (memory::result(count)?, memory::result(r#match)?);
        let (accent, verdicts) =
            (Rules::accent(rules)?, memory::slice_mut(verdicts.cast(), capacity)?);
        let given = growable::read(attempt)?;
        let attempt = coach::Attempt {
            sentence: memory::text(given.sentence)?,
            speech: given.speech()?,
            teaches: given.judge_only == 0,
        };
        let summary =
            (!given.summary.is_null()).then(|| memory::result(given.summary)).transpose()?;
        let (person, scratch) =
            (&mut Person::open_mut(learner)?, memory::words(scratch, scratch_size)?);
        let assessment = accent.assess_within(person, &attempt, capacity, scratch)?;
        count.write(copy_verdicts(accent, assessment.verdicts, verdicts)?);
        r#match.write(assessment.status);
        if let Some(summary) = summary {
            summary.write(Summary::of(&assessment));
        }
        Ok(())
    })
}

/// Writes what is `expected` of each phone of the first pronunciation of each word of `sentence`,
/// with the likeliest error as `instead`, and gives their `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_forecast(
    rules: *const Rules,
    learner: *const Learner,
    sentence: *const c_char,
    scratch: *mut c_void,
    scratch_size: usize,
    verdicts: *mut Verdict,
    capacity: usize,
    count: *mut usize,
) -> Status {
    give(count, || {
        let verdicts = memory::slice_mut(verdicts.cast(), capacity)?;
        let (accent, scratch) = (Rules::accent(rules)?, memory::words(scratch, scratch_size)?);
        let found = accent.forecast(&Person::open(learner)?, memory::text(sentence)?, scratch)?;
        copy_verdicts(accent, found, verdicts)
    })
}

/// Writes the indices of `count` sentences or words to `order`, sorted by the errors per sound that
/// are expected of this person, most first. Among five or more, the first place is a random draw
/// that favours the hardest, and changes after each attempt. The scratch must hold the most that
/// `rankle_coach_needs` gives for any of them, plus 4 bytes for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rankle_coach_practice(
    rules: *const Rules,
    learner: *const Learner,
    sentences: *const *const c_char,
    count: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    order: *mut u32,
) -> Status {
    status(|| {
        let (accent, person) = (Rules::accent(rules)?, Person::open(learner)?);
        let (scratch, order) =
            (memory::words(scratch, scratch_size)?, memory::slice_mut(order, count)?);
        with_list(sentences, count, |sentences| accent.practice(&person, sentences, order, scratch))
            .map(drop)
    })
}
