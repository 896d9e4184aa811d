//! Calibrating a recogniser: its temperature, the threshold for refusing an attempt, and the verdict's
//! weights.

use crate::corpus::{Aligned, Attempt, Corpus, SCRATCH_WORDS};
use crate::hyperparameters::{
    CAUGHT, LEAST_ATTEMPTS, LEAST_VERDICT_ERRORS, LEAST_VERDICT_PHONES, REFUSED, VERDICT_VARIANCE,
};
use crate::{Recordings, Table, regression};
use indexmap::IndexMap;
use rankle::coach::{self, Accent, Assessment, Calibration, Match, Source, VerdictFeatures};
use rankle::learn::linear::Bayes;
use rankle_data::{Order, Result, Watcher};
use rankle_learn::likelihood::{Evidence, Prior};
use rankle_learn::online::Typed;

fn quantile(mut numbers: Vec<f32>, share: f32) -> Option<f32> {
    numbers.order_by(f32::total_cmp);
    numbers.get((share * numbers.len() as f32) as usize).copied()
}

/// The inverse temperature for the recogniser's frames, from the median sharpness of a sample of
/// attempts.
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
    // Skip invalid frames here. Alignment reports them, with their row.
    sharpnesses.retain(|sharpness| sharpness.is_finite());
    Ok(quantile(sharpnesses, 0.5).map(coach::tempering))
}

/// Returns `least_fit`, the `Alignment::fit` below which an attempt is refused as not being its sentence.
/// Updates the status of each attempt to match.
pub(crate) fn fit_threshold(corpus: &mut Corpus, source: Source) -> f32 {
    let spoken = corpus
        .heard(source)
        .filter(|(_, heard)| heard.status != Match::Silence && heard.word_slots.len() > 2);
    let (fits, default): (Vec<f32>, _) =
        (spoken.map(|(_, heard)| heard.fit).collect(), Calibration::untrained(source).least_fit);
    if fits.len() < LEAST_ATTEMPTS {
        return default;
    }
    // Raise the threshold above the default only as far as needed to refuse the decoys (attempts aligned with
    // a wrong sentence), since a high threshold also refuses short sentences.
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

/// Training examples for the verdict model.
#[derive(Default)]
pub(crate) struct VerdictExamples {
    /// The features of each phone that a listener labelled, and whether the listener found it wrong.
    labelled: Vec<(VerdictFeatures, bool)>,
    /// The features of every phone, labelled or not, and the population's probability of an error there.
    all: Vec<(VerdictFeatures, f32)>,
}

impl VerdictExamples {
    /// Assesses each speaker's `attempts` in order, starting from a copy of the learner `new`, and collects
    /// the verdict features of every phone.
    pub fn replay(
        &mut self,
        accent: &Accent<'_>,
        new: &Typed<Bayes>,
        calibration: Calibration<'_>,
        attempts: &mut dyn Iterator<Item = (&Attempt, &Aligned)>,
        watcher: Watcher<'_>,
    ) -> Result<()> {
        let mut speakers = IndexMap::<usize, Vec<_>>::new();
        attempts.for_each(|heard| speakers.entry(heard.0.speaker).or_default().push(heard));
        let mut scratch = vec![0; 4 * SCRATCH_WORDS];
        for attempts in speakers.values() {
            let mut person = new.clone();
            for (attempt, heard) in attempts {
                watcher.check()?;
                let (view, calibration) = (&heard.view(), Some(calibration));
                let Assessment { features, .. } =
                    accent.assess_aligned(&mut person, view, calibration, true, &mut scratch)?;
                let labels = attempt.label.iter().flat_map(|label| &label.slots[1..]);
                let labels = labels.map(|slot| slot.said.wrong() > 0.5);
                self.labelled.extend(features.iter().copied().zip(labels));
                let usual = VerdictFeatures { population: 1.0, ..VerdictFeatures::NONE };
                self.all
                    .extend(features.iter().map(|&features| (features, features.chance(usual))));
            }
        }
        Ok(())
    }

    /// Adjusts the constant of `weights` until the predicted number of errors equals the population's
    /// expected number.
    fn centred(&self, mut weights: VerdictFeatures) -> VerdictFeatures {
        let wanted: f32 = self.all.iter().map(|(_, chance)| chance).sum();
        for _ in 0..if self.all.len() < LEAST_VERDICT_PHONES { 0 } else { 20 } {
            let found: f32 = self.all.iter().map(|(features, _)| features.chance(weights)).sum();
            weights.constant += libm::logf(wanted / found);
        }
        weights
    }

    /// Logistic regression with a Gaussian prior centred on `usual`. A weight stays fixed where `free`
    /// is 0.
    fn regress(
        &self,
        usual: VerdictFeatures,
        free: VerdictFeatures,
        watcher: Watcher<'_>,
    ) -> Result<VerdictFeatures> {
        let case = |&(features, is_wrong): &(VerdictFeatures, bool)| {
            let rows = [features, VerdictFeatures::NONE].map(VerdictFeatures::to_array).concat();
            (rows, Evidence::Output(if is_wrong { &[0] } else { &[1] }))
        };
        let cases: Vec<_> = self.labelled.iter().map(case).collect();
        let priors = std::array::from_fn(|feature| {
            let column = cases.iter().map(|(rows, _)| f64::from(rows[feature]));
            let moment = |k| column.clone().map(|x| x.powi(k)).sum::<f64>() / cases.len() as f64;
            let variance = VERDICT_VARIANCE / (moment(2) - moment(1).powi(2)).max(1e-4);
            Prior {
                mean: usual.to_array()[feature].into(),
                variance: if free.to_array()[feature] == 0.0 { 1e-12 } else { variance },
            }
        });
        regression::fit(&cases, priors, 150, watcher).map(VerdictFeatures::from_array)
    }

    /// Refits the verdict's weights, gain and threshold in `calibration`, and returns it with the best F1.
    /// With too few labelled phones of either class, only the constant is adjusted, and the F1 is `None`.
    pub fn fit<'a>(
        &self,
        calibration: Calibration<'a>,
        watcher: Watcher<'_>,
    ) -> Result<(Calibration<'a>, Option<f64>)> {
        let errors = self.labelled.iter().filter(|(_, is_wrong)| *is_wrong).count();
        if errors.min(self.labelled.len() - errors) < LEAST_VERDICT_ERRORS {
            let weights = self.centred(calibration.weights);
            return Ok((Calibration { weights, ..calibration }, None));
        }
        let all = VerdictFeatures::from_array([1.0; VerdictFeatures::COUNT]);
        let weights = self.regress(calibration.weights, all, watcher)?;
        let mut chances: Vec<(f32, bool)> = self
            .labelled
            .iter()
            .map(|&(features, is_wrong)| (features.chance(weights), is_wrong))
            .collect();
        chances.order_descending(|a| a.0);
        let (mut hits, mut f1) = (0, 0.0);
        for (flagged, &(_, is_wrong)) in (1..).zip(&chances) {
            hits += usize::from(is_wrong);
            f1 = f64::max(f1, (2 * hits) as f64 / (flagged + errors) as f64);
        }

        // Regress the labels on the forecast alone. The slope of `shift` should be 1, and `shift` is
        // inversely proportional to the gain, so divide the gain by that slope.
        let forecast = VerdictFeatures { population: 1.0, shift: 1.0, ..VerdictFeatures::NONE };
        let free = VerdictFeatures { constant: 1.0, ..forecast };
        let slope = self.regress(forecast, free, watcher)?.shift.clamp(0.3, 2.5);
        let weights = VerdictFeatures {
            shift: weights.shift / slope,
            sentence_shift: weights.sentence_shift / slope,
            ..weights
        };
        // For calibrated probabilities, the threshold that maximises F1 is half of that F1 (Lipton et
        // al. 2014). It is not lowered below the default, which would flag too many natives.
        let threshold = calibration.threshold.max(f1 as f32 / 2.0);
        let gain = calibration.gain / slope;
        Ok((Calibration { gain, threshold, weights, ..calibration }, Some(f1)))
    }
}
