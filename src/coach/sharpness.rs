//! Recognisers are too sure of themselves, and some far more than others. So their logarithms are
//! tempered, to one sharpness.

use super::frames::{CERTAIN, blank_column, highest};
use crate::memory::{at, row};
use crate::number::Real;

/// The sharpness of tempered frames.
const TEMPERED: f32 = 3.7;
/// One attempt says little about its recogniser, and an unclear speaker blunts any. So an attempt whose
/// sharpness lies between these is taken for one of `USUAL` sharpness.
const UNREMARKABLE: [f32; 2] = [3.0, 7.0];
const USUAL: f32 = 5.3;
/// Frames are one-hot if the second best token is this share of the way down to the median one.
const ONE_HOT: f32 = 0.8;
/// So many frames with a sound are enough to tell that.
const SAMPLE: usize = 12;

/// Each frame whose best token is a sound, with its four highest scores.
fn spikes<'a>(scores: &'a [f32], tokens: &'a [u16]) -> impl Iterator<Item = (&'a [f32], [f32; 4])> {
    let blank = blank_column(scores, tokens);
    (0..scores.len().checked_div(tokens.len()).unwrap_or(0)).filter_map(move |frame| {
        let scores = row(scores, tokens.len(), frame);
        if at(scores, blank) >= highest(scores) {
            return None;
        }
        let (mut leaders, mut sound) = ([f32::NEG_INFINITY; 4], 0);
        for (&token, &score) in tokens.iter().zip(scores) {
            if score > leaders[3] {
                sound = if score > leaders[0] { token } else { sound };
                leaders.iter_mut().fold(score, |score, leader| {
                    if score > *leader { core::mem::replace(leader, score) } else { score }
                });
            }
        }
        (sound != 0).then_some((scores, leaders))
    })
}

/// How sure a recogniser is: over the frames whose best token is a sound, the mean lead of that token
/// over the fourth best. Without such frames, or with so few tokens, there is none.
pub fn sharpness(scores: &[f32], tokens: &[u16]) -> Option<f32> {
    let leads = spikes(scores, tokens).map(|(_, best)| (best[0] - best[3]).smaller(4.0 * USUAL));
    let (sum, count) = leads.fold((0.0, 0.0), |(sum, count), lead| (sum + lead, count + 1.0));
    (count > 0.0 && tokens.len() > 4).then(|| sum / count)
}

/// What multiplies the scores of a recogniser of this [`sharpness`].
pub fn tempering(sharpness: f32) -> f32 {
    TEMPERED / sharpness.larger(USUAL / 4.0)
}

/// If frames tell only their best token, the lead of that. Such frames are as certain as best phones.
fn one_hot_lead(scores: &[f32], tokens: &[u16]) -> Option<f32> {
    let (mut leads, mut count, mut one_hot) = (0.0, 0u8, 0u8);
    for (scores, [best, second, ..]) in spikes(scores, tokens).take(SAMPLE) {
        let lead = (best - second).smaller(2.0 * CERTAIN);
        let below = scores.iter().filter(|&&score| best - score > lead / ONE_HOT).count();
        if lead >= USUAL && (2 * below < scores.len() || lead >= 2.0 * CERTAIN) {
            (leads, one_hot) = (leads + lead, one_hot + 1);
        }
        count += 1;
    }
    (4 * one_hot >= 3 * count && one_hot > 0).then(|| leads / f32::from(one_hot))
}

/// What multiplies the scores of one attempt, given the tempering that a pack has `measured`, if any.
pub(super) fn tempering_of(scores: &[f32], tokens: &[u16], measured: Option<f32>) -> f32 {
    let guess = || {
        let own = sharpness(scores, tokens).unwrap_or(USUAL);
        tempering(USUAL * own / own.larger(UNREMARKABLE[0]).smaller(UNREMARKABLE[1]))
    };
    match one_hot_lead(scores, tokens) {
        Some(lead) => (1.25 * CERTAIN / lead).larger(1.0),
        None => measured.unwrap_or_else(guess),
    }
}
