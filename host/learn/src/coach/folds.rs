//! Cross-validation by speaker: the verdict is fitted on each group under the weights of the others.

use super::calibration::Judged;
use super::corpus::{Corpus, Heard};
use super::weights::{Counts, Words};
use crate::online::Typed;
use rankle::Start;
use rankle::coach::{Accent, Calibration, Source};
use rankle::learn::Sign;
use rankle::learn::linear::Bayes;
use rankle_data::Result;

/// How many groups there are.
const FOLDS: usize = 3;

/// The group of an attempt. One speaker's attempts are in one group, if there are speakers enough.
fn fold(corpus: &Corpus, index: usize) -> usize {
    if corpus.speakers < FOLDS {
        index * FOLDS / corpus.attempts.len()
    } else {
        corpus.attempts[index].speaker % FOLDS
    }
}

/// The counts of each group of speakers, and then those of the made-up words.
pub(crate) struct Folds(Vec<Counts>);

impl Folds {
    /// Counts what `heard` gives for the index of each attempt.
    pub(crate) fn count<'h>(
        corpus: &Corpus,
        words: &Words<'_>,
        start: &Counts,
        heard: &dyn Fn(usize) -> Option<(&'h Heard, f32)>,
    ) -> Result<Self> {
        let count = |group| {
            words.count(
                &mut (0..corpus.attempts.len())
                    .filter(|&index| fold(corpus, index) == group)
                    .filter_map(heard),
            )
        };
        (0..FOLDS).map(count).chain([Ok(start.clone())]).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn fit(&self, words: &Words<'_>, held_out: Option<usize>) -> Result<Vec<f32>> {
        let kept = self.0.iter().enumerate().filter(|&(group, _)| Some(group) != held_out);
        words.fit(&Counts::sum(kept.map(|(_, counts)| counts)))
    }
}

/// The phones of each group of speakers that has labels, and of the first, replayed under the weights
/// of the other groups.
pub(crate) fn judge(
    accent: &Accent<'_>,
    corpus: &Corpus,
    source: Source,
    words: &Words<'_>,
    [population, baseline]: [&Folds; 2],
    calibration: Calibration<'_>,
) -> Result<Judged> {
    let mut judged = Judged::default();
    for group in 0..FOLDS {
        let members =
            corpus.attempts.iter().enumerate().filter(|&(index, _)| fold(corpus, index) == group);
        let mut heard = members.filter_map(|(_, attempt)| {
            Some((attempt, attempt.recognised[source as usize].as_ref()?))
        });
        if group == 0 || heard.clone().any(|(attempt, _)| attempt.label.is_some()) {
            let weights = population.fit(words, Some(group))?;
            let bias = &difference(&baseline.fit(words, Some(group))?, &weights);
            judged.replay(
                accent,
                &new_person(&weights, corpus)?,
                Calibration { bias, ..calibration },
                &mut heard,
            )?;
        }
    }
    Ok(judged)
}

pub(crate) fn difference(weights: &[f32], less: &[f32]) -> Vec<[u8; 4]> {
    weights.iter().zip(less).map(|(weight, less)| (weight - less).to_le_bytes()).collect()
}

/// The learner that each person starts with. The fewer the constraints, the further each must move,
/// and the less that is known of the population, the further the person may be from it.
pub(crate) fn new_person(weights: &[f32], corpus: &Corpus) -> Result<Typed<Bayes>> {
    let method = Bayes {
        variance: (10.0 / weights.len() as f32).clamp(0.1, 2.0) + 0.1 * corpus.ignorance(),
        sign: Sign::Any,
        ..Bayes::DEFAULT
    };
    Ok(Typed::new(method, Start::at(weights), vec![0; method.layout(weights.len()).words()])?)
}
