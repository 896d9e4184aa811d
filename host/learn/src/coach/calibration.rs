//! Fitting how far a recogniser is trusted: how its frames are tempered, which attempts are refused, and the verdict's weights.

use super::corpus::{Attempt, Corpus, Heard, SCRATCH_WORDS};
use super::{Recordings, Table};
use crate::likelihood::{Case, Evidence, Likelihood, Prior, Settings};
use crate::online::Typed;
use indexmap::IndexMap;
use rankle::coach::{self, Accent, Calibration, Match, Source, VerdictFeatures};
use rankle::learn::linear::Bayes;
use rankle::structure::DenseList;
use rankle_data::Result;

/// The share of true attempts that may be refused, and that of other sentences that should be.
const REFUSED: f32 = 0.012;
const CAUGHT: f32 = 0.965;
/// With fewer attempts than this, or phones, or wrong phones, the defaults stay.
const LEAST_ATTEMPTS: usize = 100;
const LEAST_PHONES: usize = 1000;
const LEAST_ERRORS: usize = 30;
/// The prior variance of each feature's part in the log odds, about its default.
const VARIANCE: f64 = 0.1;

fn quantile(mut numbers: Vec<f32>, share: f32) -> Option<f32> {
    numbers.sort_by(f32::total_cmp);
    numbers.get((share * numbers.len() as f32) as usize).copied()
}

/// What multiplies the scores of the recogniser's frames, from some of the attempts in `tables`.
pub(crate) fn tempering(
    accent: &Accent<'_>,
    tables: &[Table],
    recordings: &mut Recordings,
) -> Result<Option<f32>> {
    if recordings.is_empty() {
        return Ok(None);
    }
    let (tokens, rows) = (recordings.sounds(accent)?, tables.iter().flat_map(|table| &table.rows));
    let mut sharpnesses = Vec::new();
    for row in rows.clone().step_by(1 + rows.count() / (2 * LEAST_ATTEMPTS)) {
        sharpnesses.extend(
            recordings.of(row)?.and_then(|frames| coach::sharpness(&frames.scores, &tokens)),
        );
    }
    // A fault in the frames is reported when they are heard.
    sharpnesses.retain(|sharpness| sharpness.is_finite());
    Ok(quantile(sharpnesses, 0.5).map(coach::tempering))
}

/// Finds the least fit of an attempt at the right sentence, and judges those of `corpus` by it.
pub(crate) fn settle_fit(corpus: &mut Corpus, source: Source) -> f32 {
    let spoken = corpus
        .heard(source)
        .filter(|(_, heard)| heard.status != Match::Silence && heard.word_slots.len() > 2);
    let (fits, default): (Vec<f32>, _) =
        (spoken.map(|(_, heard)| heard.fit).collect(), Calibration::untrained(source).least_fit);
    if fits.len() < LEAST_ATTEMPTS {
        return default;
    }
    // A higher bar than the default would refuse short words, so only other sentences can raise it.
    let wanted =
        quantile(corpus.decoys[source as usize].clone(), CAUGHT).unwrap_or(default).max(default);
    let least = quantile(fits, REFUSED).unwrap_or(default).min(wanted);
    for heard in
        corpus.attempts.iter_mut().flat_map(|attempt| &mut attempt.recognised[source as usize])
    {
        heard.status = heard.view().status_under(least);
    }
    least
}

/// The features of some phones.
#[derive(Default)]
pub(crate) struct Judged {
    /// Those that have labels, each with whether it was wrong.
    labelled: Vec<(VerdictFeatures, bool)>,
    /// All of them, each with the population's chance of an error.
    all: Vec<(VerdictFeatures, f32)>,
}

impl Judged {
    /// Replays `attempts` as a device would, each speaker beginning as `new`, and adds their phones.
    pub fn replay(
        &mut self,
        accent: &Accent<'_>,
        new: &Typed<Bayes>,
        calibration: Calibration<'_>,
        attempts: &mut dyn Iterator<Item = (&Attempt, &Heard)>,
    ) -> Result<()> {
        let mut speakers = IndexMap::<usize, Vec<_>>::new();
        attempts.for_each(|heard| speakers.entry(heard.0.speaker).or_default().push(heard));
        let mut scratch = vec![0; 4 * SCRATCH_WORDS];
        for attempts in speakers.values() {
            let mut person = new.clone();
            for (attempt, heard) in attempts {
                let features = accent
                    .assess_heard(
                        &mut person,
                        &heard.view(),
                        Some(calibration),
                        true,
                        &mut scratch,
                    )?
                    .features;
                let labels = attempt.label.iter().flat_map(|label| &label.slots[1..]);
                self.labelled.extend(
                    features
                        .iter()
                        .zip(labels)
                        .map(|(&features, slot)| (features, slot.said.wrong() > 0.5)),
                );
                let usual = VerdictFeatures { population: 1.0, ..VerdictFeatures::NONE };
                self.all
                    .extend(features.iter().map(|&features| (features, features.chance(usual))));
            }
        }
        Ok(())
    }

    /// `weights` with the constant at which the verdicts find as many errors as the population has.
    fn centred(&self, mut weights: VerdictFeatures) -> VerdictFeatures {
        let wanted: f32 = self.all.iter().map(|(_, chance)| chance).sum();
        for _ in 0..if self.all.len() < LEAST_PHONES { 0 } else { 20 } {
            let found: f32 = self.all.iter().map(|(features, _)| features.chance(weights)).sum();
            weights.constant += libm::logf(wanted / found);
        }
        weights
    }

    /// Logistic regression on the features that `free` has, with a prior about `usual`.
    fn regress(&self, usual: VerdictFeatures, free: VerdictFeatures) -> Result<VerdictFeatures> {
        let rows: Vec<[[f32; VerdictFeatures::COUNT]; 2]> = self
            .labelled
            .iter()
            .map(|(features, _)| [features.to_array(), [0.0; VerdictFeatures::COUNT]])
            .collect();
        let lists =
            rows.iter().map(|rows| DenseList::new(VerdictFeatures::COUNT, rows.as_flattened()));
        let lists = lists.collect::<rankle::Result<Vec<_>>>()?;
        let case = |(structure, &(_, is_wrong)): (_, &(VerdictFeatures, bool))| Case {
            structure,
            evidence: Evidence::Output(if is_wrong { &[0] } else { &[1] }),
            frequency: 1.0,
        };
        let cases = lists.iter().map(|list| list as _).zip(&self.labelled).map(case).collect();
        let prior = |feature: usize| {
            let mean = |power: i32| {
                rows.iter().map(|row| f64::from(row[0][feature]).powi(power)).sum::<f64>()
                    / rows.len() as f64
            };
            let variance = VARIANCE / (mean(2) - mean(1).powi(2)).max(1e-4);
            Prior {
                mean: usual.to_array()[feature].into(),
                variance: if free.to_array()[feature] == 0.0 { 1e-12 } else { variance },
            }
        };
        let priors: Vec<Prior> = (0..VerdictFeatures::COUNT).map(prior).collect();
        let start = priors.iter().map(|prior| prior.mean).collect();
        let settings = Settings {
            priors,
            start,
            allow_negative: true,
            iterations: Some(150),
            ..Settings::default()
        };
        let weights = Likelihood::new(VerdictFeatures::COUNT, cases)?
            .maximise(&settings, &|_, _| ())?
            .weights;
        Ok(VerdictFeatures::from_array(std::array::from_fn(|feature| weights[feature] as f32)))
    }

    /// `calibration`, under which these phones were replayed, with what they teach. Gives the F1 of its
    /// verdicts too, unless there are too few errors to learn from.
    pub fn fit<'a>(&self, calibration: Calibration<'a>) -> Result<(Calibration<'a>, Option<f64>)> {
        let errors = self.labelled.iter().filter(|(_, is_wrong)| *is_wrong).count();
        if errors.min(self.labelled.len() - errors) < LEAST_ERRORS {
            return Ok((
                Calibration { weights: self.centred(calibration.weights), ..calibration },
                None,
            ));
        }
        let weights = self.regress(
            calibration.weights,
            VerdictFeatures::from_array([1.0; VerdictFeatures::COUNT]),
        )?;
        let mut chances: Vec<(f32, bool)> = self
            .labelled
            .iter()
            .map(|&(features, is_wrong)| (features.chance(weights), is_wrong))
            .collect();
        chances.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut hits, mut f1) = (0, 0.0);
        for (flagged, &(_, is_wrong)) in (1..).zip(&chances) {
            hits += usize::from(is_wrong);
            f1 = f64::max(f1, (2 * hits) as f64 / (flagged + errors) as f64);
        }

        // A person's shift is inversely proportional to the gain. Set that so that the shift is right.
        let forecast = VerdictFeatures { population: 1.0, shift: 1.0, ..VerdictFeatures::NONE };
        let slope = self
            .regress(forecast, VerdictFeatures { constant: 1.0, ..forecast })?
            .shift
            .clamp(0.3, 2.5);
        let weights = VerdictFeatures {
            shift: weights.shift / slope,
            sentence_shift: weights.sentence_shift / slope,
            ..weights
        };
        // Calibrated chances have their best F1 at a threshold of half of it (Lipton et al. 2014). One below
        // the untrained threshold would flag too many natives.
        Ok((
            Calibration {
                gain: calibration.gain / slope,
                threshold: calibration.threshold.max(f1 as f32 / 2.0),
                weights,
                ..calibration
            },
            Some(f1),
        ))
    }
}
