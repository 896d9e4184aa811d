//! The likelihood of MaxEnt (Goldwater and Johnson 2003), on tableaux, lattices, chains or any other
//! [`Structure`](rankle::structure::Structure).
//!
//! An output's probability is proportional to the exponential of its score, and an observation has
//! the summed probability of the outputs that it may have been. Make a [`Likelihood`] from a
//! [`Dataset`] or from [`Case`]s, and [maximise](Likelihood::maximise) it under a normal prior.
//!
//! ```
//! use rankle::structure::DenseList;
//! use rankle_learn::likelihood::{Case, Evidence, Likelihood, Settings};
//!
//! // The candidate with the feature was said 30 times, and the other 10 times.
//! let list = DenseList::new(1, &[1.0, 0.0])?;
//! let case = |output, frequency| Case { structure: &list, evidence: Evidence::Output(output), frequency };
//! let mut likelihood = Likelihood::new(1, vec![case(&[0], 30.0), case(&[1], 10.0)])?;
//! let optimum = likelihood.maximise(&Settings::default(), &|_, _| ())?;
//! assert!((optimum.weights[0] - 3f64.ln()).abs() < 1e-5);
//! # Ok::<(), rankle_data::Error>(())
//! ```
//!
#![doc = include_str!("method.md")]

mod cases;
mod distributions;
pub mod mixed;
mod rows;
mod search;
pub mod statistics;
mod tableaux;
pub mod validation;

pub use crate::maths::penalised::Optimum;
pub use cases::{Case, Evidence};
pub use rankle_data::dataset::Prior;
pub use search::{Priors, Settings};

use crate::maths::matrix::Matrix;
use crate::maths::shards::{FeatureSizes, add};
use cases::Cases;
use rankle::number::vector;
use rankle_data::dataset::Datum;
use rankle_data::{Dataset, Result, Watcher};
use tableaux::Tableaux;

/// The probability of some data, as a function of the weights.
pub struct Likelihood<'a> {
    weights: usize,
    /// The data whose candidates are all listed, which have a fast path.
    tableaux: Option<Tableaux>,
    /// The data whose candidates are not listed, such as those on lattices and chains.
    cases: Option<Cases<'a>>,
    /// The log likelihood's constant term: the log prior probability of unknown inputs.
    constant: f64,
    /// The log likelihood of the saturated model, which no weights can exceed.
    ceiling: f64,
    /// Whether an observation may have been several outputs, so that there may be several maxima.
    is_hidden: bool,
}

/// Finds the weights that make the data of `dataset` most probable, given the priors.
pub fn fit(dataset: &Dataset, settings: &Settings) -> Result<Optimum> {
    Likelihood::of(dataset)?.maximise(settings, &|_, _| ())
}

impl<'a> Likelihood<'a> {
    /// The likelihood of `cases`, whose structures must all have `weights` weights. Consecutive
    /// cases that point to the same structure share one computation of its partition function.
    pub fn new(weights: usize, cases: Vec<Case<'a>>) -> Result<Self> {
        Ok(Self::of_cases(weights, Cases::new(weights, cases, Vec::new())?))
    }

    /// [`Likelihood::new`] for cases that are already validated, and whose `sizes` are known.
    pub(crate) fn measured(cases: Vec<Case<'a>>, sizes: FeatureSizes) -> Self {
        Self::of_cases(sizes.squares.len(), Cases::measured(cases, sizes))
    }

    fn of_cases(weights: usize, cases: Cases<'a>) -> Self {
        let (is_hidden, cases) = (cases.is_hidden(), Some(cases));
        Self { weights, tableaux: None, cases, constant: 0.0, ceiling: f64::INFINITY, is_hidden }
    }

    /// The likelihood of the data of `dataset`, of which there must be some.
    pub fn of(dataset: &'a Dataset) -> Result<Self> {
        dataset.require_data()?;
        Self::of_data(dataset, &dataset.data)
    }

    fn of_data(dataset: &'a Dataset, data: &[Datum]) -> Result<Self> {
        let total: f64 = data.iter().map(|datum| datum.frequency).sum();
        Ok(Self {
            constant: total * libm::log(dataset.input_probability()),
            ceiling: crate::fit::ceiling_of(dataset, data),
            is_hidden: dataset.has_hidden_structure(),
            ..Self::of_part(dataset, &Vec::from_iter(data))?
        })
    }

    /// The likelihood of a subset of the data, up to a constant. It does not record hidden
    /// structure, so do not maximise it.
    fn of_part(dataset: &'a Dataset, data: &[&Datum]) -> Result<Self> {
        let (listed, unlisted): (Vec<&Datum>, Vec<&Datum>) = data
            .iter()
            .partition(|datum| dataset.tableaux[datum.parses[0].tableau].lattice().is_none());
        Ok(Self {
            weights: dataset.constraints.len(),
            tableaux: Some(Tableaux::new(dataset, &listed)),
            cases: (!unlisted.is_empty())
                .then(|| Cases::of_data(dataset, &unlisted))
                .transpose()?,
            constant: 0.0,
            ceiling: f64::INFINITY,
            is_hidden: false,
        })
    }

    /// The log likelihood. It stays finite where a probability rounds to 0.
    pub fn at(&mut self, weights: &[f64]) -> Result<f64> {
        rankle::error::ensure(weights.len() == self.weights, rankle::Error::BadShape)?;
        Ok(-self.loss(weights, &mut vec![0.0; self.weights])?)
    }

    /// Returns minus the log likelihood, and writes its gradient.
    fn loss(&mut self, weights: &[f64], gradient: &mut [f64]) -> Result<f64> {
        let mut loss = -self.constant;
        gradient.fill(0.0);
        if let Some(tableaux) = &mut self.tableaux {
            loss += tableaux.loss(weights);
            tableaux.gradient(gradient);
        }
        if let Some(cases) = &mut self.cases {
            loss += cases.add_gradient(weights, gradient)?;
        }
        Ok(loss)
    }

    /// The size of a typical value of each feature.
    fn scales(&self) -> Vec<f64> {
        match (&self.tableaux, &self.cases) {
            (Some(tableaux), _) => tableaux.rows.scales(),
            (None, Some(cases)) => cases.sizes.scales().collect(),
            (None, None) => vec![1.0; self.weights],
        }
    }

    /// The Hessian of the loss in the weights that are `free`. On tableaux it is exact. Elsewhere
    /// it comes from central differences of the exact gradient.
    fn hessian(&mut self, weights: &[f64], free: &[usize], watcher: Watcher<'_>) -> Result<Matrix> {
        let mut hessian = match &mut self.tableaux {
            Some(tableaux) => tableaux.hessian(weights, watcher)?,
            None => Matrix::zero(weights.len()),
        };
        if free.len() < weights.len() {
            let row = |(place, &index): (usize, &usize)| {
                free[..=place].iter().map(|&other| hessian[[index, other]]).collect()
            };
            hessian = Matrix(free.iter().enumerate().map(row).collect());
        }
        let scales = self.cases.as_ref().map_or(Vec::new(), |_| self.scales());
        let Some(cases) = &mut self.cases else { return Ok(hessian) };
        let users = cases.users();
        for (row, &index) in hessian.0.iter_mut().zip(free) {
            watcher.check()?;
            for step in [1e-5 / scales[index], -1e-5 / scales[index]] {
                let (mut moved, mut gradient) = (weights.to_vec(), vec![0.0; weights.len()]);
                moved[index] += step;
                match &users {
                    Some(users) => cases.add_gradient_of(&users[index], &moved, &mut gradient),
                    None => cases.add_gradient(&moved, &mut gradient),
                }?;
                for (entry, &other) in row.iter_mut().zip(free) {
                    *entry += gradient[other] / (2.0 * step);
                }
            }
        }
        Ok(hessian)
    }

    /// The gradient of ½ tr(C H) by the weights, where H is the Hessian and C is `covariance`. On
    /// tableaux with known inputs it is exact. Elsewhere it comes from second differences of the
    /// gradient, along each column of C's Cholesky factor. `scales` are the sizes of typical marks.
    fn log_det_gradient(
        &mut self,
        weights: &[f64],
        covariance: Matrix,
        scales: &[f64],
    ) -> Result<Vec<f64>> {
        /// The finite-difference step, in units of harmony.
        const STEP: f64 = 3e-3;
        let listed = self.tableaux.as_mut().filter(|_| self.cases.is_none());
        if let Some(exact) =
            listed.and_then(|tableaux| tableaux.log_det_gradient(weights, &covariance))
        {
            return Ok(exact);
        }
        let Matrix(factor) = covariance.factor(1e-14);
        let [mut sum, mut here, mut gradient] = [(); 3].map(|()| vec![0.0; weights.len()]);
        self.loss(weights, &mut here)?;
        for column in 0..weights.len() {
            let along = factor.iter().map(|row| row.get(column).copied().unwrap_or(0.0));
            let along = Vec::from_iter(along);
            let size =
                along.iter().zip(scales).map(|(by, scale)| by.abs() * scale).fold(0.0, f64::max);
            for step in [STEP / size, -STEP / size].into_iter().filter(|step| step.is_finite()) {
                let mut moved = weights.to_vec();
                add(&mut moved, step, &along);
                self.loss(&moved, &mut gradient)?;
                add(&mut gradient, -1.0, &here);
                add(&mut sum, 0.5 / (step * step), &gradient);
            }
        }
        Ok(sum)
    }
}

/// Softmax in place: turns harmonies into probabilities, and returns their log-sum-exp.
pub(crate) fn normalise(harmonies: &mut [f64]) -> f64 {
    if let [only] = harmonies {
        return std::mem::replace(only, 1.0);
    }
    let top = vector::max(harmonies);
    harmonies.iter_mut().for_each(|harmony| *harmony = libm::exp(*harmony - top));
    let total = vector::sum(harmonies);
    harmonies.iter_mut().for_each(|share| *share /= total);
    top + libm::log(total)
}
