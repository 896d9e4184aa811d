//! Temperature scaling. Recognisers are overconfident by different amounts, so their log posteriors are
//! scaled to one common sharpness.

use super::fitted::{ONE_HOT, SHARPNESS_RANGE, TEMPERED_SHARPNESS, USUAL_SHARPNESS};
use super::frames::{CERTAIN, blank_column, highest};
use crate::memory::{at, row};
use crate::number::Real;

/// How many frames are examined to tell whether the output is one-hot.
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

/// A recogniser's confidence: the mean of (best − fourth best score) over the frames whose best token is a
/// sound. `None` if there are no such frames, or fewer than five tokens.
pub fn sharpness(scores: &[f32], tokens: &[u16]) -> Option<f32> {
    let leads =
        spikes(scores, tokens).map(|(_, best)| (best[0] - best[3]).smaller(4.0 * USUAL_SHARPNESS));
    let (sum, count) = leads.fold((0.0, 0.0), |(sum, count), lead| (sum + lead, count + 1.0));
    (count > 0.0 && tokens.len() > 4).then(|| sum / count)
}

/// The inverse temperature for a recogniser of this [`sharpness`].
pub fn tempering(sharpness: f32) -> f32 {
    TEMPERED_SHARPNESS / sharpness.larger(USUAL_SHARPNESS / 4.0)
}

/// If the frames are one-hot (one high score, and the others about equal), the mean lead of the best
/// token.
fn one_hot_lead(scores: &[f32], tokens: &[u16]) -> Option<f32> {
    let (mut leads, mut count, mut one_hot) = (0.0, 0u8, 0u8);
    for (scores, [best, second, ..]) in spikes(scores, tokens).take(SAMPLE) {
        let lead = (best - second).smaller(2.0 * CERTAIN);
        let below = scores.iter().filter(|&&score| best - score > lead / ONE_HOT).count();
        if lead >= USUAL_SHARPNESS && (2 * below < scores.len() || lead >= 2.0 * CERTAIN) {
            (leads, one_hot) = (leads + lead, one_hot + 1);
        }
        count += 1;
    }
    (4 * one_hot >= 3 * count && one_hot > 0).then(|| leads / f32::from(one_hot))
}

/// The inverse temperature for one attempt. One-hot frames are scaled until they are certain. Other
/// frames get the value that was `measured` in training, or else an estimate from their own sharpness.
pub(super) fn tempering_of(scores: &[f32], tokens: &[u16], measured: Option<f32>) -> f32 {
    let guess = || {
        let own = sharpness(scores, tokens).unwrap_or(USUAL_SHARPNESS);
        tempering(
            USUAL_SHARPNESS * own / own.larger(SHARPNESS_RANGE[0]).smaller(SHARPNESS_RANGE[1]),
        )
    };
    match one_hot_lead(scores, tokens) {
        Some(lead) => (1.25 * CERTAIN / lead).larger(1.0),
        None => measured.unwrap_or_else(guess),
    }
}
