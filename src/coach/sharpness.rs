//! Recognisers are too sure of themselves, and some far more than others. So their logarithms are
//! tempered, to one sharpness.

use crate::memory::{at, row};
use crate::number::Real;

/// The sharpness of tempered frames.
const TEMPERED: f32 = 3.7;
/// One attempt says little about its recogniser, and an unclear speaker blunts any. Between these, it is taken for one of `USUAL` sharpness.
const UNREMARKABLE: [f32; 2] = [3.0, 7.0];
const USUAL: f32 = 5.3;

/// How sure a recogniser is: over the frames whose best token is a sound, the mean lead of that token
/// over the fourth best. Without such frames, or with so few tokens, there is none.
pub fn sharpness(scores: &[f32], tokens: &[u16]) -> Option<f32> {
    let (mut sum, mut count) = (0.0, 0.0);
    for frame in 0..scores.len().checked_div(tokens.len()).filter(|_| tokens.len() > 4)? {
        let (mut leaders, mut sound) = ([f32::NEG_INFINITY; 4], 0);
        for (token, &score) in row(scores, tokens.len(), frame).iter().enumerate() {
            if score > leaders[3] {
                sound = if score > leaders[0] { at(tokens, token) } else { sound };
                leaders.iter_mut().fold(score, |score, leader| {
                    if score > *leader { core::mem::replace(leader, score) } else { score }
                });
            }
        }
        if sound != 0 {
            (sum, count) = (sum + (leaders[0] - leaders[3]).min(4.0 * USUAL), count + 1.0);
        }
    }
    (count > 0.0).then(|| sum / count)
}

/// What multiplies the scores of a recogniser of this [`sharpness`].
pub fn tempering(sharpness: f32) -> f32 {
    TEMPERED / sharpness.larger(USUAL / 4.0)
}

/// The same for an unknown recogniser, from one attempt.
pub(super) fn guess_tempering(scores: &[f32], tokens: &[u16]) -> f32 {
    let own = sharpness(scores, tokens).unwrap_or(USUAL);
    tempering(USUAL * own / own.larger(UNREMARKABLE[0]).min(UNREMARKABLE[1]))
}
