//! Fitting the flag to one recogniser, from right speech alone.
//!
//! Right speech shows what the recogniser usually mishears, and where the threshold must lie. Heard again
//! under a prompt that has been changed, it is speech with a known error, which gives the weights.

use super::corpus::{Attempt, Corpus, Heard};
use super::planting::Planted;
use crate::likelihood::{Case, Evidence, Likelihood, Prior, Settings};
use rankle::coach::{
    Accent, Calibration, Flagging, Match, Place, Rival, RivalFeatures, Source, UNUSUAL,
};
use rankle::structure::DenseList;
use rankle_data::Result;
use std::collections::BTreeMap;

/// The share of right phones that are flagged, and of the gaps after them.
const FALSE_ALARMS: [f32; 2] = [0.0050, 0.0010];
/// The threshold moves at most so far from that of the untrained weights, in log odds.
const MOST_SHIFT: f32 = 2.0;
/// It is drawn this share of the way back to that, since a quantile so far out rests on few phones.
const SHRINKAGE: f32 = 0.3;
/// With fewer right phones than this, the weights and the threshold stay.
const LEAST_PHONES: usize = 2000;
/// A speaker without labels is taken to speak rightly if at most this share of their phones is flagged.
const CLEAN: f32 = 0.025;
/// A rival's usual chance is smoothed as if its place had been heard rightly this many more times.
const SMOOTHING: f32 = 20.0;
/// The prior variance of each weight about the untrained one. How a recogniser does on short and slow words is
/// its own, whereas planted errors say little about which ones learners make.
const VARIANCE: RivalFeatures = RivalFeatures {
    constant: 100.0,
    ratio: 0.002,
    surplus: 0.002,
    typical: 0.0002,
    usual: 0.0005,
    deletion: 0.002,
    vowel: 0.002,
    unstressed: 0.02,
    duration: 0.05,
    length: 0.05,
    isolated: 1.0,
};
/// The speakers are in so many groups, each judged by what is usual in the others.
const FOLDS: usize = 3;

/// A [`Flagging`] that owns its table.
#[derive(Clone, Debug)]
pub(crate) struct Fitted {
    weights: [RivalFeatures; 2],
    usual: Vec<[u8; 4]>,
    /// How many right phones it was fitted to, and how many errors were planted among them.
    pub phones: usize,
    pub planted: usize,
}

impl Fitted {
    pub fn view(&self) -> Flagging<'_> {
        Flagging { phone: self.weights[0], gap: self.weights[1], usual: &self.usual }
    }
}

/// The indices of the attempts by speakers who make no errors, as natives do.
pub(crate) fn right_speech(accent: &Accent<'_>, corpus: &Corpus, source: Source) -> Vec<usize> {
    let flagging = &Calibration::untrained(source).flagging;
    // For each speaker: the errors and phones that a listener heard, and that the untrained flag did.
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

/// The rivals of a slot's phone, and of the gap after it.
pub(crate) fn rivals(
    accent: &Accent<'_>,
    place: Place<'_>,
    source: Source,
    flagging: &Flagging<'_>,
) -> [Vec<Rival>; 2] {
    [accent.rivals(place, source, flagging).collect(), accent.insertions(place, flagging).collect()]
}

/// The table of what is usual: for each rival, its mean posterior at the right phones of `attempts`.
fn usual(
    accent: &Accent<'_>,
    attempts: &mut dyn Iterator<Item = (&Attempt, &Heard)>,
    source: Source,
) -> Vec<[u8; 4]> {
    let (mut sums, mut places) = (BTreeMap::<u32, f32>::new(), BTreeMap::<u32, f32>::new());
    for (attempt, heard) in attempts {
        for (index, placed @ Place { slot, position, gap, .. }) in heard.view().placed().enumerate()
        {
            if attempt.label.as_ref().is_some_and(|label| label.slots[index].said.wrong() > 0.5) {
                continue;
            }
            let phone = (index > 0).then(|| Rival::place(slot.right.sound(), position));
            for place in phone.into_iter().chain([Rival::place(0, gap)]) {
                *places.entry(place).or_default() += 1.0;
            }
            for rival in rivals(accent, placed, source, &Calibration::untrained(source).flagging)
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

/// Multinomial logistic regression over the target and its rivals. Each case has some rivals, and whether
/// it was an error.
fn regress(cases: &[(Vec<Rival>, bool)], untrained: RivalFeatures) -> Result<RivalFeatures> {
    let rows = |rivals: &[Rival]| {
        let others = rivals.iter().flat_map(|rival| rival.features.to_array());
        [0.0; RivalFeatures::COUNT].into_iter().chain(others).collect::<Vec<f32>>()
    };
    let rows: Vec<_> = cases.iter().map(|(rivals, _)| rows(rivals)).collect();
    let lists = rows.iter().map(|rows| DenseList::new(RivalFeatures::COUNT, rows));
    let lists = lists.collect::<rankle::Result<Vec<_>>>()?;
    let any_rival: Vec<f32> = [f32::NEG_INFINITY].into_iter().chain([0.0; 16]).collect();
    let case = |(structure, (rivals, is_error)): (_, &(Vec<Rival>, bool))| Case {
        structure,
        evidence: if *is_error {
            Evidence::Likelihoods(&any_rival[..=rivals.len()])
        } else {
            Evidence::Output(&[0])
        },
        frequency: 1.0,
    };
    let prior =
        |(mean, variance): (f32, f32)| Prior { mean: mean.into(), variance: variance.into() };
    let priors: Vec<Prior> =
        untrained.to_array().into_iter().zip(VARIANCE.to_array()).map(prior).collect();
    let start = priors.iter().map(|prior| prior.mean).collect();
    let settings = Settings {
        priors,
        start,
        allow_negative: true,
        iterations: Some(40),
        ..Settings::default()
    };
    let cases = lists.iter().map(|list| list as _).zip(cases).map(case).collect();
    let weights =
        Likelihood::new(RivalFeatures::COUNT, cases)?.maximise(&settings, &|_, _| ())?.weights;
    Ok(RivalFeatures::from_array(std::array::from_fn(|index| weights[index] as f32)))
}

/// Fits the flag to the attempts of `corpus` that are `right`, and to the errors `planted` in them.
pub(crate) fn fit(
    accent: &Accent<'_>,
    corpus: &Corpus,
    source: Source,
    right: &[usize],
    planted: &[Planted],
) -> Result<Fitted> {
    let Flagging { phone, gap, .. } = Calibration::untrained(source).flagging;
    let right = right
        .iter()
        .map(|&index| &corpus.attempts[index])
        .filter_map(|own| Some((own, own.matched(source)?)));
    let phones = right.clone().map(|(_, heard)| heard.slots.len() - 1).sum();
    let mut fitted = Fitted {
        weights: [phone, gap],
        usual: usual(accent, &mut right.clone(), source),
        phones,
        planted: 0,
    };
    if source == Source::Phones {
        // Best phones have no doubt to weigh. Every phone that a listener passed shows what they mishear.
        let mut labelled = corpus
            .heard(source)
            .filter(|(own, heard)| own.label.is_some() && heard.status == Match::Matched);
        let usual = usual(accent, &mut labelled, source);
        return Ok(if usual.is_empty() { fitted } else { Fitted { usual, ..fitted } });
    }
    if phones < LEAST_PHONES {
        return Ok(fitted);
    }

    let tables: [_; FOLDS] = std::array::from_fn(|fold| {
        usual(accent, &mut right.clone().filter(|(own, _)| own.speaker % FOLDS != fold), source)
    });
    let held_out = |speaker: usize| Flagging { phone, gap, usual: &tables[speaker % FOLDS] };
    let mut cases = [Vec::new(), Vec::new()];
    for (attempt, heard) in right {
        for placed in heard.view().placed() {
            let own = rivals(accent, placed, source, &held_out(attempt.speaker));
            cases
                .iter_mut()
                .zip(own)
                .filter(|(_, own)| !own.is_empty())
                .for_each(|(cases, own)| cases.push((own, false)));
        }
    }
    let right_cases = [cases[0].len(), cases[1].len()];
    for Planted { speaker, heard, errors } in planted {
        let places: Vec<Place<'_>> = heard.view().placed().collect();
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
            *weights = regress(&cases[kind], untrained)?;
        }
        // How far the constant must fall so that just the share of false alarms is left.
        let excess = |weights: RivalFeatures| {
            let log_odds = |(own, _): &(Vec<Rival>, bool)| {
                rankle::coach::Evidence::of(own.iter().copied(), weights, 0.0).log_odds
            };
            let mut all: Vec<f32> = cases[kind][..right_cases[kind]].iter().map(log_odds).collect();
            all.sort_by(|a, b| b.total_cmp(a));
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
    Ok(Fitted { planted: planted.iter().map(|own| own.errors.len()).sum(), ..fitted })
}
