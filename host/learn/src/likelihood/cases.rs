//! The log likelihood and its gradient on any structure, in time linear in the number of features.
//!
//! The gradient of the loss is `E[features] − E[features | evidence]`.

use super::normalise;
use crate::maths::shards::{self, FeatureSizes, add};
use rankle::error::ensure;
use rankle::structure::{Structure, sum_over, tally};
use rankle_data::dataset::{Datum, Parse};
use rankle_data::{Dataset, Error, Result};
use std::collections::BTreeMap;
use std::ops::Range;

/// The limit on |log Z|. Past it, rounding spoils the log probability, `score − log Z`.
const LARGEST_SCORE: f64 = 1e8;

/// One observation.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    /// The outputs that could have been said. It must have [`Structure::expect`].
    pub structure: &'a (dyn Structure<f64> + Sync),
    /// What is known about which output was observed.
    pub evidence: Evidence<'a>,
    /// The factor by which this observation's log probability is multiplied.
    pub frequency: f64,
}

/// What is known of the output that was said.
#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    /// The output is fully observed, and has these parts. In a list, that is one candidate.
    Output(&'a [u32]),
    /// Soft evidence: for each part, log P(what was heard | the part was said). An output's log
    /// likelihood is the sum over its parts, and minus infinity rules it out.
    Likelihoods(&'a [f32]),
    /// Several observed outputs at once, as the total count of each part over them all. The case's
    /// frequency is the number of outputs.
    Amounts(&'a [f64]),
    /// The observed output is one of this substructure's, which must score it as the full one does.
    AnyOf(&'a (dyn Structure<f64> + Sync)),
}

/// An observed form whose input is unknown: the index of the case of each input that can yield it,
/// and the form's frequency.
type Mixture = (Vec<usize>, f64);

pub(super) struct Cases<'a> {
    cases: Vec<Case<'a>>,
    /// The ranges of consecutive `cases` that share a structure, and so its partition function.
    runs: Vec<Range<usize>>,
    /// If not empty, every case belongs to some mixture, and `expectation_step` sets its frequency.
    mixtures: Vec<Mixture>,
    pub sizes: FeatureSizes,
}

impl<'a> Cases<'a> {
    pub fn new(weights: usize, cases: Vec<Case<'a>>, mixtures: Vec<Mixture>) -> Result<Self> {
        cases.iter().try_for_each(Case::check)?;
        let mut cases = Self { mixtures, ..Self::measured(cases, FeatureSizes::new(weights)) };
        for run in &cases.runs {
            let run = &cases.cases[run.clone()];
            cases.sizes.add(run[0].structure, run.iter().map(|case| case.frequency).sum())?;
        }
        Ok(cases)
    }

    pub fn measured(cases: Vec<Case<'a>>, sizes: FeatureSizes) -> Self {
        let mut end = 0;
        let runs = cases.chunk_by(|a, b| std::ptr::eq(a.structure, b.structure)).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        Self { runs: runs.collect(), cases, mixtures: Vec::new(), sizes }
    }

    /// The cases of data whose tableaux all have lattices.
    pub fn of_data(dataset: &'a Dataset, data: &[&Datum]) -> Result<Self> {
        let mut forms = BTreeMap::<Vec<Parse>, f64>::new();
        for datum in data {
            *forms.entry(datum.first_parses().collect()).or_default() += datum.frequency;
        }
        let mut frequencies = BTreeMap::<Parse, f64>::new();
        for (parses, frequency) in &forms {
            parses.iter().for_each(|&parse| *frequencies.entry(parse).or_default() += frequency);
        }
        let case = |(parse, &frequency): (&Parse, &f64)| {
            let word = dataset.tableaux[parse.tableau].lattice().expect("all inputs have lattices");
            let evidence = match word.parses_like(parse.candidate) {
                Some(parses) => Evidence::AnyOf(parses),
                None => Evidence::Output(word.path(parse.candidate)),
            };
            Case { structure: word.lattice(), evidence, frequency }
        };
        let mut mixtures = Vec::new();
        if forms.keys().any(|parses| parses.len() > 1) {
            let order: Vec<&Parse> = frequencies.keys().collect();
            let place = |parse: &Parse| order.partition_point(|&other| other < parse);
            mixtures.extend(
                forms.iter().map(|(parses, &count)| (parses.iter().map(place).collect(), count)),
            );
        }
        Self::new(dataset.constraints.len(), frequencies.iter().map(case).collect(), mixtures)
    }

    pub fn is_hidden(&self) -> bool {
        self.cases
            .iter()
            .any(|case| !matches!(case.evidence, Evidence::Output(_) | Evidence::Amounts(_)))
    }

    /// Returns minus the log likelihood, and adds its gradient to `gradient`.
    pub fn add_gradient(&mut self, weights: &[f64], gradient: &mut [f64]) -> Result<f64> {
        let mixed =
            (!self.mixtures.is_empty()).then(|| self.expectation_step(weights)).transpose()?;
        let loss = self.add_gradient_of(&self.runs, weights, gradient)?;
        Ok(mixed.unwrap_or(loss))
    }

    /// For each weight, the runs that have its feature. `None` if there are mixtures, through which
    /// a weight affects other runs too.
    pub fn users(&self) -> Option<Vec<Vec<Range<usize>>>> {
        self.mixtures.is_empty().then(|| {
            let structures = self.runs.iter().map(|run| self.cases[run.start].structure);
            let runs =
                |users: &Vec<u32>| users.iter().map(|&at| self.runs[at as usize].clone()).collect();
            shards::users(self.sizes.squares.len(), structures).iter().map(runs).collect()
        })
    }

    /// [`Cases::add_gradient`] for `runs` only, with the cases' current frequencies.
    pub fn add_gradient_of(
        &self,
        runs: &[Range<usize>],
        weights: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let visit = |run: &Range<usize>, workspace: &mut Workspace, gradient: &mut [f64]| {
            let mut loss = 0.0;
            workspace.visit(&self.cases[run.clone()], weights, gradient, |case, log| {
                loss -= case.frequency * log;
            })?;
            Ok([loss])
        };
        let [loss] = shards::sum(runs, self.sizes.shard(self.runs.len()), gradient, visit)?;
        Ok(loss)
    }

    /// The E-step of EM: divides each mixture's frequency among its cases by their posterior
    /// probabilities, so that the cases' gradient equals the mixtures'. Returns the mixtures' loss.
    fn expectation_step(&mut self, weights: &[f64]) -> Result<f64> {
        let (mut workspace, unused) = (Workspace::default(), &mut vec![0.0; weights.len()]);
        let (mut logs, mut loss) = (Vec::new(), 0.0);
        self.cases.iter_mut().for_each(|case| case.frequency = 0.0);
        for run in &self.runs {
            workspace.visit(&self.cases[run.clone()], weights, unused, |_, log| logs.push(log))?;
        }
        for (members, frequency) in &self.mixtures {
            let mut shares: Vec<f64> = members.iter().map(|&member| logs[member]).collect();
            loss -= frequency * normalise(&mut shares);
            for (&member, share) in members.iter().zip(shares) {
                self.cases[member].frequency += frequency * share;
            }
        }
        Ok(loss)
    }
}

impl Case<'_> {
    fn check(&self) -> Result<()> {
        if !(self.frequency >= 0.0 && self.frequency.is_finite()) {
            return Err(Error::input("a frequency is negative or not finite", ""));
        }
        let shape = self.structure.shape();
        Ok(match self.evidence {
            Evidence::Output(output) => self.structure.check(output),
            Evidence::Likelihoods(all) => ensure(all.len() == shape.parts, rankle::Error::BadShape),
            Evidence::Amounts(all) => {
                ensure(all.len() == shape.parts && self.frequency > 0.0, rankle::Error::BadShape)
            }
            Evidence::AnyOf(some) => {
                ensure(some.shape().weights == shape.weights, rankle::Error::BadShape)
            }
        }?)
    }
}

/// One thread's buffers, reused for each run of cases.
#[derive(Default)]
struct Workspace {
    /// The distribution over all outputs.
    all: Distribution,
    /// The distribution conditioned on one case's evidence.
    given: Distribution,
    scratch: Vec<u32>,
}

/// The score of each part of a structure, and its marginal (its expected count).
#[derive(Default)]
struct Distribution {
    scores: Vec<f64>,
    amounts: Vec<f64>,
}

impl Distribution {
    fn score(&mut self, structure: &dyn Structure<f64>, weights: &[f64]) {
        self.scores.resize(structure.shape().parts, 0.0);
        structure.score(weights, &mut self.scores);
    }

    /// Writes the marginals to `amounts`, and returns the log partition function.
    fn expect(&mut self, structure: &dyn Structure<f64>, scratch: &mut Vec<u32>) -> Result<f64> {
        self.amounts.resize(self.scores.len(), 0.0);
        scratch.resize(scratch.len().max(structure.shape().workspace), 0);
        Ok(structure.expect(&self.scores, &mut self.amounts, scratch)?)
    }

    fn scale(&mut self, factor: f64) {
        self.amounts.iter_mut().for_each(|amount| *amount *= factor);
    }
}

impl Workspace {
    /// Calls `report` with the log probability of each of `cases`, which share one structure, and
    /// adds the gradient of their loss to `gradient`.
    fn visit(
        &mut self,
        cases: &[Case<'_>],
        weights: &[f64],
        gradient: &mut [f64],
        mut report: impl FnMut(&Case<'_>, f64),
    ) -> Result<()> {
        let (Self { all, given, scratch }, structure) = (self, cases[0].structure);
        all.score(structure, weights);
        let whole = all.expect(structure, scratch)?;
        ensure(whole.abs() < LARGEST_SCORE, rankle::Error::NotFinite)?;
        all.scale(cases.iter().map(|case| case.frequency).sum());
        for case in cases {
            let own = match case.evidence {
                Evidence::Output(output) => {
                    tally(output, -case.frequency, &mut all.amounts);
                    sum_over(output, &all.scores)
                }
                Evidence::Likelihoods(likelihoods) => {
                    let parts = all.scores.iter().zip(likelihoods);
                    given.scores.clear();
                    given.scores.extend(parts.map(|(score, &log)| score + f64::from(log)));
                    let own = given.expect(structure, scratch)?;
                    add(&mut all.amounts, -case.frequency, &given.amounts);
                    own
                }
                Evidence::Amounts(amounts) => {
                    add(&mut all.amounts, -1.0, amounts);
                    let parts = amounts.iter().zip(&all.scores);
                    parts.map(|(amount, score)| amount * score).sum::<f64>() / case.frequency
                }
                Evidence::AnyOf(some) => {
                    given.score(some, weights);
                    let own = given.expect(some, scratch)?;
                    given.scale(-case.frequency);
                    some.add(&given.amounts, gradient);
                    own
                }
            };
            report(case, own - whole);
        }
        structure.add(&all.amounts, gradient);
        Ok(())
    }
}
