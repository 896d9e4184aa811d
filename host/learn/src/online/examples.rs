//! A dataset's data as examples for an online learner.

use super::{About, Online, Run, Training};
use rankle::learn::ranking::Gla;
use rankle::learn::{Evidence, Observation, TrainingSet};
use rankle::structure::Cost;
use rankle::{Outcome, Prepared, Random};
use rankle_data::{Dataset, Error, Result};

/// The data of a dataset, ready to be observed.
pub struct Examples<'a> {
    dataset: &'a Dataset,
    examples: Vec<Example<'a>>,
    frequencies: Vec<f64>,
}

struct Example<'a> {
    tableau: &'a Prepared<'a>,
    candidate: u32,
    weight: f32,
    likelihoods: Option<Box<[f32]>>,
    costs: Option<&'a [f32]>,
}

impl<'a> Examples<'a> {
    /// The examples of `dataset`, whose tableaux are `prepared`. `costs` has, for each datum, the
    /// cost of each candidate, or is empty.
    pub fn new(
        dataset: &'a Dataset,
        prepared: &'a [Prepared<'a>],
        costs: &'a [Vec<f32>],
    ) -> Result<Self> {
        dataset.require_data()?;
        let examples = dataset.data.iter().enumerate().map(|(index, datum)| {
            let tableau = datum.tableau().ok_or_else(|| {
                let heard = dataset.candidate(datum.parses[0]).heard();
                Error::input(
                    format!("`{heard}` may come from several inputs"),
                    "give the input of each form",
                )
            })?;
            let likelihoods = (datum.parses.len() > 1).then(|| {
                let mut likelihoods =
                    vec![f32::NEG_INFINITY; dataset.tableaux[tableau].candidates.len()];
                datum.parses.iter().for_each(|parse| likelihoods[parse.candidate] = 0.0);
                likelihoods.into()
            });
            let (candidate, costs) =
                (datum.parses[0].candidate as u32, costs.get(index).map(Vec::as_slice));
            Ok(Example { tableau: &prepared[tableau], candidate, weight: 1.0, likelihoods, costs })
        });
        let frequencies = dataset.data.iter().map(|datum| datum.frequency).collect();
        Ok(Self { dataset, examples: examples.collect::<Result<_>>()?, frequencies })
    }

    /// Turns each example's frequency into its weight, so that all are presented equally often, as
    /// [`TrainingSet::Numbered`] requires.
    pub fn weighted(mut self) -> Self {
        for (example, frequency) in self.examples.iter_mut().zip(&mut self.frequencies) {
            example.weight = std::mem::replace(frequency, 1.0) as f32;
        }
        self
    }

    /// Presents the examples to `learner`.
    pub fn train(&self, learner: &mut dyn Online, run: Run<'_>) -> Result<Training> {
        if self.dataset.needs_lattices(learner.about().theory) {
            return self.train_on_lattices(learner, run);
        }
        let (name, scratch) =
            (learner.about().name, &mut vec![0; learner.scratch_words(self.dataset.shape())]);
        if learner.typed::<Gla>().is_none() {
            return run.each(learner, &self.frequencies, |learner, index| {
                let (tableau, observation) = self.get(index);
                learner
                    .observe(tableau, observation, scratch)
                    .map_err(|error| explain(self.dataset, index, name, error))
            });
        }
        // The GLA takes nanoseconds an example and runs for millions, so its loop is compiled for
        // `Prepared` tableaux, with no dynamic dispatch.
        run.in_batches(learner, &self.frequencies, &mut |learner, presenter, count| {
            let (gla, mut contradictions) = (learner.typed_mut::<Gla>().expect("it is a GLA"), 0);
            for _ in 0..count {
                let index = presenter.next(|| gla.with_random(Random::bits));
                let (tableau, observation) = self.get(index);
                let outcome = gla
                    .observe(tableau, observation, scratch)
                    .map_err(|error| explain(self.dataset, index, name, error))?;
                contradictions += u64::from(outcome == Outcome::Contradiction);
            }
            Ok(contradictions)
        })
    }

    #[inline(always)]
    fn get(&self, index: usize) -> (&Prepared<'a>, Observation<'_>) {
        let Example { tableau, candidate, weight, likelihoods, costs } = &self.examples[index];
        let evidence =
            likelihoods.as_deref().map_or(Evidence::Candidate(*candidate), Evidence::Likelihoods);
        (
            tableau,
            Observation {
                evidence,
                cost: costs.map_or(Cost::Hamming, Cost::Parts),
                number: Some(index as u32),
                weight: *weight,
            },
        )
    }

    /// [`Examples::train`] for a dataset in which some inputs have a lattice of candidates, not a list.
    fn train_on_lattices(&self, learner: &mut dyn Online, run: Run<'_>) -> Result<Training> {
        let (dataset, About { name, theory, .. }) = (self.dataset, learner.about());
        if self.examples.iter().any(|example| example.costs.is_some() || example.weight != 1.0) {
            dataset.require_listed(name)?;
        }
        let utterances = dataset.data.iter().map(|datum| dataset.utterance(&datum.parses, theory));
        let utterances: Vec<_> = utterances.collect();
        let words = utterances.iter().map(|one| learner.scratch_words(one.example.shape())).max();
        let scratch = &mut vec![0; words.expect("there are data")];
        run.each(learner, &self.frequencies, |learner, index| {
            let utterance = &utterances[index];
            learner
                .observe(&*utterance.example, utterance.evidence().into(), scratch)
                .map_err(|error| explain(dataset, index, name, error))
        })
    }
}

/// Turns `error`, which `learner` raised on the datum at `index`, into a message for the user.
#[cold]
pub(super) fn explain(
    dataset: &Dataset,
    index: usize,
    learner: &str,
    error: rankle::Error,
) -> Error {
    if let (rankle::Error::Unsupported, Err(unlisted)) = (error, dataset.require_listed(learner)) {
        return unlisted;
    }
    let is_numbered = super::facts(learner).training_set == TrainingSet::Numbered;
    let Error { cause, mend, .. } = match error {
        rankle::Error::BadIndex | rankle::Error::Full if is_numbered => Error::input(
            "these are not the data that it began with",
            "go on with the same file, or use subgradient",
        ),
        rankle::Error::Unsupported if dataset.data[index].parses.len() > 1 => Error::input(
            "it does not learn from an overt form with several parses",
            "use <option:learner=inconsistency> or pool",
        ),
        _ => error.into(),
    };
    let input = &dataset.tableaux[dataset.data[index].parses[0].tableau].input;
    Error::input(format!("{learner} stopped at the input `{input}`: {cause}"), mend)
}
