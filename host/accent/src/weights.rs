//! Fitting the constraints' weights to the expected arc counts of the aligned words, by maximum a
//! posteriori.

use crate::corpus::{Aligned, Corpus, SCRATCH_WORDS};
use crate::hyperparameters::ITERATIONS;
use indexmap::{IndexMap, IndexSet};
use rankle::coach::{Accent, Match, Slot};
use rankle::generate::{Edits, Generator, Word};
use rankle::structure::Structure;
use rankle::structure::lattice::Lattice;
use rankle_data::{Quiet, Result, Watcher};
use rankle_learn::likelihood::{Case, Evidence, Likelihood, Prior, Settings};

/// The limit on the lattices' memory, in `u32` words: 4 GB.
const MOST_WORDS: usize = 1 << 30;

/// The prior variance of each weight. With few constraints, one or two must carry the whole cost of an
/// error, so the prior is wider.
fn variance(constraints: usize) -> f64 {
    (100.0 / constraints as f64).max(0.2)
}

/// The words that have been heard, each with its lattice.
pub(crate) struct Words<'a> {
    accent: &'a Accent<'a>,
    lattices: IndexMap<Word, Lattice<'a>>,
    /// The weights fitted to the prior alone. They spread the mass of an error of unknown kind over the
    /// arcs.
    supposed: Vec<f32>,
    pub watcher: Watcher<'a>,
}

/// For each word of a [`Words`], by index: (its count, the expected count of each arc of its lattice).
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

/// The words to learn from: none if the attempt did not match its sentence, and else all that were not
/// skipped.
pub(crate) fn informative_words(heard: &Aligned) -> impl Iterator<Item = &[Slot]> {
    let words = heard.view().words().filter(|slots| !Slot::is_skipped(slots));
    words.take_while(|_| heard.status == Match::Matched)
}

impl<'a> Words<'a> {
    /// The words of `corpus` and of `start`, with their lattices in `memory`.
    pub fn new(
        accent: &'a Accent<'a>,
        corpus: &Corpus,
        start: &[Aligned],
        memory: &'a mut Vec<u32>,
        watcher: Watcher<'a>,
    ) -> Result<Self> {
        let heard = corpus
            .attempts
            .iter()
            .flat_map(|attempt| attempt.recognised.iter().chain([&attempt.label]));
        let distinct: IndexSet<Word> = heard
            .flatten()
            .chain(start)
            .flat_map(informative_words)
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
            .map(|word| watcher.check().and(Ok((word.clone(), edits(word).lattice(memory)?))))
            .collect::<Result<_>>()?;
        let mut words =
            Self { accent, lattices, supposed: vec![0.0; accent.rules().constraints()], watcher };
        // Two rounds of EM on the pseudo-words. The first has zero weights, so it spreads an error of unknown
        // kind evenly over the arcs that could explain it.
        for _ in 0..2 {
            let counts = words.count(&mut start.iter().map(|heard| (heard, 100.0)))?;
            words.supposed = words.fit(&counts)?;
        }
        Ok(words)
    }

    /// The E-step: the expected count of each arc of each word, over `attempts` with their weights.
    pub fn count(&self, attempts: &mut dyn Iterator<Item = (&Aligned, f32)>) -> Result<Counts> {
        let (mut counts, mut scratch) = (Counts::default(), vec![0; SCRATCH_WORDS]);
        for (heard, weight) in attempts {
            self.watcher.check()?;
            for slots in informative_words(heard) {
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
                self.accent.arc_likelihoods(&lattice, slots, Some(&shares), &mut likelihoods);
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

    /// The M-step: the most probable weights, given `counts`.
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
        let optimum = Likelihood::new(constraints, cases.collect())?
            .maximise(&settings, &Quiet(self.watcher))?;
        Ok(optimum.weights.iter().map(|&weight| weight as f32).collect())
    }
}
