//! Planting errors in right speech: change the prompt, and the speaker has made a known error.

use crate::corpus::{Aligned, Aligner, Corpus};
use crate::hyperparameters::{PLANT_EVERY, PLANTED, PLANTING_ROUNDS};
use rankle::Random;
use rankle::coach::{Accent, Match, Source};
use rankle_data::Result;

/// An attempt that was aligned with an altered prompt.
pub(crate) struct Planted {
    pub speaker: usize,
    pub heard: Aligned,
    /// (slot index, is_insertion) for each planted error. An insertion follows that slot's phone.
    pub errors: Vec<(usize, bool)>,
}

/// Alters one phone of a prompt's `word`, so that the original speech has an insertion, a deletion or a
/// substitution. Returns the error's slot, counting the word's phones from 1, and whether the error is
/// an insertion after that slot.
fn change(accent: &Accent<'_>, word: &mut Vec<u16>, random: &mut Random) -> Option<(usize, bool)> {
    let at = random.below(word.len());
    let said = accent.rules().plain(word[at]);
    let kind = random.below(5);
    let mut draw = |weight: &dyn Fn(u16) -> f32| {
        let mut lot = random.uniform() * accent.sounds().map(weight).sum::<f32>();
        accent.sounds().find(|&sound| {
            lot -= weight(sound);
            lot < 0.0
        })
    };
    let is_beside =
        |sound| word.iter().skip(at).take(2).any(|&own| accent.rules().plain(own) == sound);
    match kind {
        0 if word.len() > 2 => {
            word.remove(at);
            Some((at, true))
        }
        1 => {
            let dropped =
                draw(&|sound| f32::from(!accent.rules().is_vowel(sound) && !is_beside(sound)))?;
            word.insert(at + 1, dropped);
            Some((at + 2, false))
        }
        _ => {
            word[at] = draw(&|sound| {
                if sound == said { 0.0 } else { accent.typical(sound, said).powi(2) }
            })?;
            Some((at + 1, false))
        }
    }
}

/// Realigns the frames of the attempts in `right` with prompts that have planted errors.
pub(crate) fn plant(
    aligner: &mut Aligner<'_>,
    corpus: &Corpus,
    right: &[usize],
) -> Result<Vec<Planted>> {
    let (accent, random, mut planted, mut count) =
        (aligner.accent, &mut Random::new(1), Vec::new(), 0);
    for &index in right.iter().cycle().take(PLANTING_ROUNDS * right.len()) {
        aligner.watcher.check()?;
        let attempt = &corpus.attempts[index];
        let Some(heard) = attempt.matched(Source::Frames).filter(|_| count < PLANTED) else {
            continue;
        };
        let (mut words, mut places, mut before) = (heard.words(), Vec::new(), 0);
        for (spelling, word) in &mut words {
            if random.below(PLANT_EVERY) < word.len()
                && let Some((at, is_insertion)) = change(accent, word, random)
            {
                // Drop the spelling. Otherwise the recogniser's usual output for that word would be
                // accepted, and hide the error.
                *spelling = None;
                places.push((before + at, is_insertion));
            }
            before += word.len();
        }
        let again = aligner.align_frames(index, &Aligned::sentence_of(accent, &words))?;
        count += places.len();
        let again = again.filter(|again| again.status == Match::Matched);
        planted.extend(again.map(|heard| Planted {
            speaker: attempt.speaker,
            heard,
            errors: places,
        }));
    }
    Ok(planted)
}
