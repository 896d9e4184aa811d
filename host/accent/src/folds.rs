//! Cross-validation by speaker: each fold's verdict features are computed under grammars fitted to the
//! other folds.

use crate::calibration::VerdictExamples;
use crate::corpus::{Aligned, Corpus};
use crate::hyperparameters::FOLDS;
use crate::weights::{Counts, Words};
use rankle::Start;
use rankle::coach::{Accent, Calibration, Source};
use rankle::learn::Sign;
use rankle::learn::linear::Bayes;
use rankle_data::Result;
use rankle_learn::online::Typed;

/// The fold of an attempt. A speaker's attempts share a fold, unless there are fewer speakers than
/// folds.
fn fold(corpus: &Corpus, index: usize) -> usize {
    if corpus.speakers < FOLDS {
        index * FOLDS / corpus.attempts.len()
    } else {
        corpus.attempts[index].speaker % FOLDS
    }
}

/// One [`Counts`] for each cross-validation fold, followed by one for the prior's pseudo-words.
pub(crate) struct Folds(Vec<Counts>);

impl Folds {
    /// Counts each fold. `heard` maps an attempt's index to its alignment and weight.
    pub(crate) fn count<'h>(
        corpus: &Corpus,
        words: &Words<'_>,
        start: &Counts,
        heard: &dyn Fn(usize) -> Option<(&'h Aligned, f32)>,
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

/// Collects the verdict's training examples by cross-validation. It replays the first fold, and every
/// fold that has labels.
pub(crate) fn cross_validate(
    accent: &Accent<'_>,
    corpus: &Corpus,
    source: Source,
    words: &Words<'_>,
    [population, baseline]: [&Folds; 2],
    calibration: Calibration<'_>,
) -> Result<VerdictExamples> {
    let mut examples = VerdictExamples::default();
    for group in 0..FOLDS {
        let members =
            corpus.attempts.iter().enumerate().filter(|&(index, _)| fold(corpus, index) == group);
        let mut heard = members.filter_map(|(_, attempt)| {
            Some((attempt, attempt.recognised[source as usize].as_ref()?))
        });
        if group == 0 || heard.clone().any(|(attempt, _)| attempt.label.is_some()) {
            let weights = population.fit(words, Some(group))?;
            let bias = &difference(&baseline.fit(words, Some(group))?, &weights);
            let (person, calibration) =
                (new_person(&weights, corpus)?, Calibration { bias, ..calibration });
            examples.replay(accent, &person, calibration, &mut heard, words.watcher)?;
        }
    }
    Ok(examples)
}

pub(crate) fn difference(weights: &[f32], less: &[f32]) -> Vec<[u8; 4]> {
    weights.iter().zip(less).map(|(weight, less)| (weight - less).to_le_bytes()).collect()
}

/// The learner that each person starts with. Its prior variance is larger if there are few constraints,
/// since each must then move further, and larger if there were few attempts to train on.
pub(crate) fn new_person(weights: &[f32], corpus: &Corpus) -> Result<Typed<Bayes>> {
    let method = Bayes {
        variance: (10.0 / weights.len() as f32).clamp(0.1, 2.0) + 0.1 * corpus.prior_weight(),
        sign: Sign::Any,
        ..Bayes::DEFAULT
    };
    Ok(Typed::new(method, Start::at(weights), vec![0; method.layout(weights.len()).words()])?)
}
