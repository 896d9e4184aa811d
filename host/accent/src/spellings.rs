//! Learning from right speech how a recogniser writes each word. Some write *of* with an F, as it is spelt.

use crate::corpus::Corpus;
use crate::hyperparameters::{SPELLING_COUNT, SPELLING_SHARE};
use rankle::coach::{Accent, Source};
use std::collections::BTreeMap;

/// Finds the words that the recogniser habitually transcribes differently from the lexicon, in the error-free
/// attempts that `right` indexes. Returns (word, the recogniser's segments) pairs.
pub(crate) fn learn(
    accent: &Accent<'_>,
    corpus: &Corpus,
    right: &[usize],
) -> Vec<(String, Vec<u16>)> {
    let mut words = BTreeMap::<String, (usize, BTreeMap<Vec<u16>, usize>)>::new();
    for heard in right.iter().filter_map(|&index| corpus.attempts[index].matched(Source::Frames)) {
        for slots in heard.view().words().map(|slots| &slots[1..]) {
            let Some(spelling) =
                heard.word_slots[usize::from(slots[0].word)].spelling(heard.sentence.as_bytes())
            else {
                continue;
            };
            let (times, ways) =
                words.entry(String::from_utf8_lossy(spelling).to_lowercase()).or_default();
            *times += 1;
            let written =
                slots.iter().map(|slot| slot.said.likeliest_error().unwrap_or(slot.segment));
            let written: Vec<u16> = written.filter(|&sound| sound != 0).collect();
            let is_listed = |&sound: &u16| {
                usize::from(sound) < accent.rules().segments() && sound != accent.unnamed()
            };
            if slots.iter().any(|slot| slot.said.likeliest_error().is_some())
                && !written.is_empty()
                && written.iter().all(is_listed)
            {
                *ways.entry(written).or_default() += 1;
            }
        }
    }
    let usual = |(word, (times, ways)): (String, (usize, BTreeMap<Vec<u16>, usize>))| {
        let ways = ways.into_iter().filter(move |&(_, count)| {
            count >= SPELLING_COUNT && count as f32 >= SPELLING_SHARE * times as f32
        });
        ways.map(move |(way, _)| (word.clone(), way))
    };
    words.into_iter().flat_map(usual).collect()
}
