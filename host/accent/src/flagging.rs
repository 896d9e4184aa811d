//! Fitting the flag model to one recogniser, from correct speech alone.
//!
//! Correct speech shows what the recogniser usually mishears, and sets the threshold. Aligned with an
//! altered prompt, the same speech has known errors, which are the positive examples for the weights.

use crate::corpus::{Aligned, Attempt, Corpus};
use crate::hyperparameters::{
    CLEAN, FALSE_ALARMS, FLAG_VARIANCE, FOLDS, LEAST_FLAG_PHONES, MOST_SHIFT, SHRINKAGE, SMOOTHING,
};
use crate::planting::Planted;
use crate::regression;
use rankle::coach::{
    Accent, Calibration, ErrorEvidence, FlagModel, Match, PhoneContext, Rival, RivalFeatures,
    Source, UNUSUAL,
};
use rankle_data::{Order, Result, Watcher};
use rankle_learn::likelihood::{Evidence, Prior};
use std::collections::BTreeMap;

/// A [`FlagModel`] that owns its table.
#[derive(Clone, Debug)]
pub(crate) struct FittedFlag {
    weights: [RivalFeatures; 2],
    usual: Vec<[u8; 4]>,
    /// The number of correct phones in the training data, and (`planted`) of synthetic errors.
    pub phones: usize,
    pub planted: usize,
}

impl FittedFlag {
    pub fn view(&self) -> FlagModel<'_> {
        FlagModel { phone: self.weights[0], gap: self.weights[1], usual: &self.usual }
    }
}

/// The indices of the attempts by speakers who make no errors, as natives do.
pub(crate) fn right_speech(accent: &Accent<'_>, corpus: &Corpus, source: Source) -> Vec<usize> {
    let flagging = &Calibration::untrained(source).flagging;
    // For each speaker, (errors, phones) by the listener's labels, and (errors, phones) by the default
    // flag model.
    let mut tallies = vec![[[0.0; 2]; 2]; corpus.speakers];
    for attempt in &corpus.attempts {
        let [labelled, flagged] = &mut tallies[attempt.speaker];
        for slot in attempt.label.iter().flat_map(|label| &label.slots[1..]) {
            *labelled = [labelled[0] + slot.said.wrong().round(), labelled[1] + 1.0];
        }
        if let Some(heard) = attempt.matched(source) {
            for [own, _] in accent.evidence(&heard.view(), flagging).skip(1) {
                *flagged = [flagged[0] + f32::from(own.log_odds >= 0.0), flagged[1] + 1.0];
            }
        }
    }
    let is_right = |attempt: &Attempt| match tallies[attempt.speaker] {
        [[errors, phones], _] if phones > 0.0 => errors == 0.0,
        [_, [flagged, phones]] => flagged <= CLEAN * phones,
    };
    let attempts = corpus.attempts.iter().enumerate();
    attempts
        .filter(|(_, own)| is_right(own) && own.matched(source).is_some())
        .map(|(index, _)| index)
        .collect()
}

/// The possible errors at `place`: [substitutions and deletion of the phone, insertions after it].
pub(crate) fn rivals(
    accent: &Accent<'_>,
    place: PhoneContext<'_>,
    source: Source,
    flagging: &FlagModel<'_>,
) -> [Vec<Rival>; 2] {
    [accent.rivals(place, source, flagging).collect(), accent.insertions(place, flagging).collect()]
}

/// Builds the table for [`RivalFeatures::usual`]: ln(1 + r / `UNUSUAL`) for each rival (possible error),
/// where r is the rival's mean posterior at correctly spoken phones.
fn usual(
    accent: &Accent<'_>,
    attempts: &mut dyn Iterator<Item = (&Attempt, &Aligned)>,
    source: Source,
) -> Vec<[u8; 4]> {
    let (mut sums, mut places) = (BTreeMap::<u32, f32>::new(), BTreeMap::<u32, f32>::new());
    for (attempt, heard) in attempts {
        for (index, context @ PhoneContext { slot, position, gap, .. }) in
            heard.view().in_context().enumerate()
        {
            if attempt.label.as_ref().is_some_and(|label| label.slots[index].said.wrong() > 0.5) {
                continue;
            }
            let phone = (index > 0).then(|| Rival::place(slot.right.sound(), position));
            for place in phone.into_iter().chain([Rival::place(0, gap)]) {
                *places.entry(place).or_default() += 1.0;
            }
            for rival in rivals(accent, context, source, &Calibration::untrained(source).flagging)
                .into_iter()
                .flatten()
            {
                *sums.entry(rival.key).or_default() += rival.chance;
            }
        }
    }
    let entry = |(key, sum): (u32, f32)| {
        let ratio = 1.0 + sum / (places[&Rival::place_of(key)] + SMOOTHING) / UNUSUAL;
        (ratio > 1.5).then(|| [key.to_le_bytes(), libm::logf(ratio).to_le_bytes()])
    };
    sums.into_iter().filter_map(entry).flatten().collect()
}

/// Multinomial logistic regression over the target and its rivals. A case says only whether there was an
/// error, so the likelihood of an error sums over all rivals.
fn regress(
    cases: &[(Vec<Rival>, bool)],
    untrained: RivalFeatures,
    watcher: Watcher<'_>,
) -> Result<RivalFeatures> {
    let any_rival: Vec<f32> = [f32::NEG_INFINITY].into_iter().chain([0.0; 16]).collect();
    let case = |(rivals, is_error): &(Vec<Rival>, bool)| {
        let rows = [RivalFeatures::NONE].into_iter().chain(rivals.iter().map(|own| own.features));
        let evidence = match is_error {
            true => Evidence::Likelihoods(&any_rival[..=rivals.len()]),
            false => Evidence::Output(&[0]),
        };
        (rows.flat_map(RivalFeatures::to_array).collect(), evidence)
    };
    let [means, variances] = [untrained, FLAG_VARIANCE].map(|own| own.to_array().map(f64::from));
    let priors = std::array::from_fn(|at| Prior { mean: means[at], variance: variances[at] });
    let cases: Vec<_> = cases.iter().map(case).collect();
    regression::fit(&cases, priors, 40, watcher).map(RivalFeatures::from_array)
}

/// Fits the flag model. `right` indexes the error-free attempts in `corpus`, and `planted` has the errors.
pub(crate) fn fit(
    accent: &Accent<'_>,
    corpus: &Corpus,
    source: Source,
    right: &[usize],
    planted: &[Planted],
    watcher: Watcher<'_>,
) -> Result<FittedFlag> {
    let FlagModel { phone, gap, .. } = Calibration::untrained(source).flagging;
    let right = right
        .iter()
        .map(|&index| &corpus.attempts[index])
        .filter_map(|own| Some((own, own.matched(source)?)));
    let phones = right.clone().map(|(_, heard)| heard.slots.len() - 1).sum();
    let mut fitted = FittedFlag {
        weights: [phone, gap],
        usual: usual(accent, &mut right.clone(), source),
        phones,
        planted: 0,
    };
    if source == Source::Phones {
        // A 1-best phone string has no scores, so only the table `usual` is fitted, on the phones that a
        // listener judged correct.
        let mut labelled = corpus
            .heard(source)
            .filter(|(own, heard)| own.label.is_some() && heard.status == Match::Matched);
        let usual = usual(accent, &mut labelled, source);
        return Ok(if usual.is_empty() { fitted } else { FittedFlag { usual, ..fitted } });
    }
    if phones < LEAST_FLAG_PHONES {
        return Ok(fitted);
    }

    let tables: [_; FOLDS] = std::array::from_fn(|fold| {
        usual(accent, &mut right.clone().filter(|(own, _)| own.speaker % FOLDS != fold), source)
    });
    let held_out = |speaker: usize| FlagModel { phone, gap, usual: &tables[speaker % FOLDS] };
    let mut cases = [Vec::new(), Vec::new()];
    for (attempt, heard) in right {
        watcher.check()?;
        for context in heard.view().in_context() {
            let own = rivals(accent, context, source, &held_out(attempt.speaker));
            cases
                .iter_mut()
                .zip(own)
                .filter(|(_, own)| !own.is_empty())
                .for_each(|(cases, own)| cases.push((own, false)));
        }
    }
    let right_cases = [cases[0].len(), cases[1].len()];
    for Planted { speaker, heard, errors } in planted {
        let places: Vec<PhoneContext<'_>> = heard.view().in_context().collect();
        for &(at, is_insertion) in errors {
            let kind = usize::from(is_insertion);
            let own =
                std::mem::take(&mut rivals(accent, places[at], source, &held_out(*speaker))[kind]);
            cases[kind].extend((!own.is_empty()).then_some((own, true)));
        }
    }
    for (kind, weights) in fitted.weights.iter_mut().enumerate() {
        let untrained = *weights;
        if cases[kind].len() > right_cases[kind] {
            *weights = regress(&cases[kind], untrained, watcher)?;
        }
        // The amount to subtract from the constant so that the rate of false alarms is `FALSE_ALARMS`.
        let excess = |weights: RivalFeatures| {
            let log_odds = |(own, _): &(Vec<Rival>, bool)| {
                ErrorEvidence::of(own.iter().copied(), weights, 0.0).log_odds
            };
            let mut all: Vec<f32> = cases[kind][..right_cases[kind]].iter().map(log_odds).collect();
            all.order_descending(|&log_odds| log_odds);
            all.get((FALSE_ALARMS[kind] * phones as f32) as usize)
                .copied()
                .unwrap_or(f32::NEG_INFINITY)
        };
        let shift = excess(untrained);
        if shift.abs() > MOST_SHIFT {
            *weights = RivalFeatures {
                constant: untrained.constant - shift.clamp(-MOST_SHIFT, MOST_SHIFT),
                ..untrained
            };
        } else {
            weights.constant -= excess(*weights) - SHRINKAGE * shift;
        }
    }
    Ok(FittedFlag { planted: planted.iter().map(|own| own.errors.len()).sum(), ..fitted })
}
