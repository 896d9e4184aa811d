//! Fitting the weights of rules to what was heard, by the one likelihood.

use super::corpus::{Corpus, Heard, SCRATCH_WORDS};
use crate::likelihood::{Case, Evidence, Likelihood, Prior, Settings};
use indexmap::{IndexMap, IndexSet};
use rankle::coach::{Accent, Match, Slot};
use rankle::generate::{Edits, Generator, Word};
use rankle::structure::Structure;
use rankle::structure::lattice::Lattice;
use rankle_data::Result;

/// The search stops after so many iterations, when held-out speakers gain nothing more.
const ITERATIONS: usize = 25;

/// The most words of memory for the lattices: 4 GB.
const MOST_WORDS: usize = 1 << 30;

/// The prior variance of each weight. Among thousands, each error has a dozen constraints to share
/// its weight; among a few, it has one or two.
fn variance(constraints: usize) -> f64 {
    (100.0 / constraints as f64).max(0.2)
}

/// The words that have been heard, each with its lattice.
pub(crate) struct Words<'a> {
    accent: &'a Accent<'a>,
    lattices: IndexMap<Word, Lattice<'a>>,
    /// The weights that fill in what a listener left open.
    supposed: Vec<f32>,
}

/// For each of some [`Words`], how often it was said, and how often with each arc.
#[derive(Clone, Default)]
pub(crate) struct Counts(Vec<(f64, Vec<f64>)>);

impl Counts {
    fn add(&mut self, word: usize, times: f64, amounts: impl ExactSizeIterator<Item = f64>) {
        self.0.resize(self.0.len().max(word + 1), Default::default());
        let (total, sums) = &mut self.0[word];
        sums.resize(sums.len().max(amounts.len()), 0.0);
        sums.iter_mut().zip(amounts).for_each(|(sum, amount)| *sum += amount);
        *total += times;
    }

    /// The sum of several counts.
    pub fn sum<'c>(all: impl IntoIterator<Item = &'c Self>) -> Self {
        let mut sum = Self::default();
        for (word, (times, amounts)) in
            all.into_iter().flat_map(|counts| counts.0.iter().enumerate())
        {
            sum.add(word, *times, amounts.iter().copied());
        }
        sum
    }
}

/// The words of an attempt that tell how their phones are said.
pub(crate) fn telling(heard: &Heard) -> impl Iterator<Item = &[Slot]> {
    let words = heard.view().words().filter(|slots| !Slot::is_skipped(slots));
    words.take_while(|_| heard.status == Match::Matched)
}

impl<'a> Words<'a> {
    /// The words of `corpus` and of `start`, with their lattices in `memory`.
    pub fn new(
        accent: &'a Accent<'a>,
        corpus: &Corpus,
        start: &[Heard],
        memory: &'a mut Vec<u32>,
    ) -> Result<Self> {
        let heard = corpus
            .attempts
            .iter()
            .flat_map(|attempt| attempt.recognised.iter().chain([&attempt.label]));
        let distinct: IndexSet<Word> = heard
            .flatten()
            .chain(start)
            .flat_map(telling)
            .map(|slots| Slot::segments(&slots[1..]))
            .collect();
        let edits = |word| Edits::new(accent.rules(), word).relative();
        let sizes: Vec<_> = distinct.iter().map(|word| edits(word).size()).collect();
        let (kept, building) = sizes.iter().fold((0usize, 0), |(kept, most), size| {
            (kept.saturating_add(size.kept_words), size.words.max(most))
        });
        rankle::error::ensure(kept.saturating_add(building) < MOST_WORDS, rankle::Error::TooLarge)?;
        *memory = vec![0; kept + building];
        let memory = &mut memory.as_mut_slice();
        let lattices = distinct
            .iter()
            .map(|word| Ok((word.clone(), edits(word).lattice(memory)?)))
            .collect::<Result<_>>()?;
        let mut words =
            Self { accent, lattices, supposed: vec![0.0; accent.rules().constraints()] };
        // Where rules lack an error that is supposed, the first round spreads it over all they have.
        for _ in 0..2 {
            let counts = words.count(&mut start.iter().map(|heard| (heard, 100.0)))?;
            words.supposed = words.fit(&counts)?;
        }
        Ok(words)
    }

    /// Counts the arcs of each word of some attempts, each with its weight.
    pub fn count(&self, attempts: &mut dyn Iterator<Item = (&Heard, f32)>) -> Result<Counts> {
        let (mut counts, mut scratch) = (Counts::default(), vec![0; SCRATCH_WORDS]);
        for (heard, weight) in attempts {
            for slots in telling(heard) {
                let (word, _, &lattice) = self
                    .lattices
                    .get_full(&Slot::segments(&slots[1..]))
                    .expect("all words are known");
                let shape = Structure::<f32>::shape(&lattice);
                scratch.resize(scratch.len().max(shape.workspace), 0);
                let [mut scores, mut shares, mut likelihoods] =
                    [(); 3].map(|()| vec![0.0; shape.parts]);
                lattice.score(&self.supposed, &mut scores);
                lattice.expect(&scores, &mut shares, &mut scratch)?;
                self.accent.weigh(&lattice, slots, Some(&shares), &mut likelihoods);
                scores
                    .iter_mut()
                    .zip(likelihoods)
                    .for_each(|(score, likelihood)| *score += likelihood);
                lattice.expect(&scores, &mut shares, &mut scratch)?;
                counts.add(
                    word,
                    weight.into(),
                    shares.iter().map(|share| f64::from(weight * share)),
                );
            }
        }
        Ok(counts)
    }

    /// The most probable weights, given `counts`.
    pub fn fit(&self, counts: &Counts) -> Result<Vec<f32>> {
        let counted = self.lattices.values().zip(&counts.0).filter(|(_, (times, _))| *times > 0.0);
        let cases = counted.map(|(lattice, (times, amounts))| Case {
            structure: lattice,
            evidence: Evidence::Amounts(amounts),
            frequency: *times,
        });
        let constraints = self.supposed.len();
        let settings = Settings {
            priors: vec![Prior::centred(variance(constraints)); constraints],
            allow_negative: true,
            start: self.supposed.iter().map(|&weight| weight.into()).collect(),
            iterations: Some(ITERATIONS),
            ..Settings::default()
        };
        let optimum =
            Likelihood::new(constraints, cases.collect())?.maximise(&settings, &|_, _| ())?;
        Ok(optimum.weights.iter().map(|&weight| weight as f32).collect())
    }
}
