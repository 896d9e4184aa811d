//! Learning how each sound is spelt, P(letters | sound), by Viterbi training on spelt words.

use crate::profile::{self, Profile};
use foldhash::HashMap;
use rankle::coach::{self, Accent};
use rankle_data::Order;
use rankle_data::Result;

/// The rounds of Viterbi training: align letters with phones, and count again.
const ROUNDS: usize = 3;
/// Training uses at most this many words, taken at even intervals from the list.
const MOST_WORDS: usize = 8000;
/// A grapheme is kept if its count ≥ `LEAST_COUNT` and P(letters | sound) ≥ `LEAST_SHARE`.
const LEAST_COUNT: f32 = 2.0;
const LEAST_SHARE: f32 = 0.002;

/// Learns P(letters | sound) from (spelling, segments) pairs. Returns sorted `grapheme_key | grapheme_cost`s.
pub(crate) fn learn(accent: &Accent<'_>, words: &[(&str, Vec<u16>)]) -> Result<Vec<u32>> {
    let mut graphemes = Vec::new();
    for _ in 0..if words.is_empty() { 0 } else { ROUNDS } {
        let section =
            profile::section(accent, &Profile { graphemes: &graphemes, ..Profile::default() });
        let speller = Accent::new(*accent.rules(), &section, &[])?;
        let (mut counts, mut totals) =
            (HashMap::<u32, (u16, f32)>::default(), vec![0.0; accent.rules().segments()]);
        for (word, segments) in words.iter().step_by(words.len().div_ceil(MOST_WORDS)) {
            let mut sounds = segments.iter().map(|&segment| accent.rules().plain(segment));
            speller.spell(word.as_bytes(), segments, &mut |range| {
                let letters = coach::letters_of(&word.as_bytes()[range]).map(|(_, letter)| letter);
                let sound = sounds.next().expect("each segment is visited once");
                counts.entry(coach::grapheme_key(sound, letters)).or_insert((sound, 0.0)).1 += 1.0;
                totals[usize::from(sound)] += 1.0;
            });
        }
        let entry = |(key, (sound, count)): (u32, (u16, f32))| {
            let share = count / (totals[usize::from(sound)] + 1.0);
            (count >= LEAST_COUNT && share >= LEAST_SHARE)
                .then(|| key | coach::grapheme_cost(-libm::logf(share)))
        };
        graphemes = counts.into_iter().filter_map(entry).collect();
        graphemes.order();
    }
    Ok(graphemes)
}
