//! Planting errors in right speech: change the prompt, and the speaker has made a known error.

use super::corpus::{Corpus, Heard, Hearer};
use rankle::Random;
use rankle::coach::{Accent, Match, Source};
use rankle_data::Result;

/// About so many errors are planted, one in so many phones and at most one in a word.
const WANTED: usize = 3000;
const EVERY: usize = 12;
/// No attempt is heard again more often than this.
const MOST_ROUNDS: usize = 4;

/// An attempt that was heard under a changed prompt.
pub(crate) struct Planted {
    pub speaker: usize,
    pub heard: Heard,
    /// The slot of each error, and whether the error is a sound after that slot's phone.
    pub errors: Vec<(usize, bool)>,
}

/// Changes a word so that what was said is an error. Returns how many of its phones come before the place
/// of the error, that phone included, and whether the error is an insertion.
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

/// Hears the frames of the attempts that are `right` again, under prompts with errors planted in them.
pub(crate) fn plant(
    hearer: &mut Hearer<'_>,
    corpus: &Corpus,
    right: &[usize],
) -> Result<Vec<Planted>> {
    let (accent, random, mut planted, mut count) =
        (hearer.accent, &mut Random::new(1), Vec::new(), 0);
    for &index in right.iter().cycle().take(MOST_ROUNDS * right.len()) {
        let attempt = &corpus.attempts[index];
        let Some(heard) = attempt.matched(Source::Frames).filter(|_| count < WANTED) else {
            continue;
        };
        let (mut words, mut places, mut before) = (heard.words(), Vec::new(), 0);
        for (spelling, word) in &mut words {
            if random.below(EVERY) < word.len()
                && let Some((at, is_insertion)) = change(accent, word, random)
            {
                // Its spelling would let the recogniser's own way of writing it count as right.
                *spelling = None;
                places.push((before + at, is_insertion));
            }
            before += word.len();
        }
        let again = hearer.hear_frames(index, &Heard::sentence_of(accent, &words))?;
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
