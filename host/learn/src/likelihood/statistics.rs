//! A MaxEnt grammar as a statistical model: standard errors, information criteria and tests.

use super::distributions::{Correction, chi_squared_tail};
use super::{Likelihood, Settings};
use crate::maths::lbfgs::dot;
use crate::maths::matrix::{Matrix, sparse};
use rankle::Random;
use rankle_data::dataset::Datum;
use rankle_data::{Dataset, Error, Note, Result, Watcher};
use serde::Serialize;

/// The limit on constraints for computing a Hessian, or any other constraints × constraints matrix.
pub const MOST_CONSTRAINTS: usize = 2000;

/// The uncertainty of one fitted weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uncertainty {
    /// The standard error, from the inverse Hessian of loss + prior. `None` for a weight at a bound.
    pub standard_error: Option<f64>,
    /// In a mixed model, a 95% confidence interval, corrected for a small number of speakers or items.
    pub interval: Option<[f64; 2]>,
    /// Whether the prior determines the weight: a wider prior would move it, or its posterior
    /// variance is over a tenth of the prior's.
    pub held_by_prior: bool,
}

impl Likelihood<'_> {
    /// The uncertainty of each of the `weights` of an optimum, if the frequencies are counts.
    /// Outside tableaux it takes two passes over the data for each weight.
    pub fn uncertainties(
        &mut self,
        settings: &Settings,
        weights: &[f64],
    ) -> Result<Vec<Uncertainty>> {
        self.uncertainties_among(settings, weights, &[], &|_, _| ())
    }

    /// [`Likelihood::uncertainties`] with cluster-robust standard errors. `gradients` has the
    /// gradient of the loss of each cluster, such as a speaker.
    pub fn uncertainties_among(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        gradients: &[Vec<f64>],
        watcher: Watcher<'_>,
    ) -> Result<Vec<Uncertainty>> {
        if weights.len() > MOST_CONSTRAINTS {
            return Err(Error::input(
                format!("standard errors stop at {MOST_CONSTRAINTS} weights"),
                "",
            ));
        }
        let hessian = self.hessian(weights, &settings.free(weights), watcher)?;
        from_hessian(hessian, settings, weights, &self.scales(), gradients, watcher)
    }
}

impl Settings {
    /// Adds the priors' precisions to the loss's `hessian`, whose first rows are those of the
    /// `free` weights, and returns its Cholesky factor.
    pub(super) fn factor_with_priors(&self, mut hessian: Matrix, free: &[usize]) -> Matrix {
        for (place, &constraint) in free.iter().enumerate() {
            hessian[[place, place]] += self.prior(constraint).variance.recip();
        }
        hessian.factor(1e-15)
    }
}

/// The uncertainties from the loss's `hessian`, whose rows are the free weights and then any other
/// parameters. Each variance is the larger of the model-based one and the sandwich estimate from
/// the clusters' `gradients` (Liang and Zeger 1986).
pub(super) fn from_hessian(
    hessian: Matrix,
    settings: &Settings,
    weights: &[f64],
    scales: &[f64],
    gradients: &[Vec<f64>],
    watcher: Watcher<'_>,
) -> Result<Vec<Uncertainty>> {
    let (free, size) = (settings.free(weights), hessian.0.len());
    let factor = settings.factor_with_priors(hessian, &free);
    let mut uncertainties = vec![Uncertainty::default(); weights.len()];
    if factor.diagonal().take(free.len()).any(|pivot| pivot <= 0.0) {
        return Ok(uncertainties);
    }
    // L⁻¹ v, where H = L Lᵀ, so that uᵀ H⁻¹ v is the inner product of two whitened vectors.
    let whitened = |entry: &dyn Fn(usize) -> f64| {
        let entries = free.iter().map(|&constraint| entry(constraint));
        factor.solve_lower(entries.chain(std::iter::repeat(0.0)).take(size).collect())
    };
    let prior_gradient =
        |c: usize| (weights[c] - settings.prior(c).mean) / settings.prior(c).variance;
    let (prior_direction, count) = (whitened(&prior_gradient), gradients.len() as f64);
    // At the optimum the clusters' gradients sum to minus the prior's. Centre them on zero.
    let centred = |own: &Vec<f64>| whitened(&|c| own[c] + prior_gradient(c) / count);
    let gradients = Vec::from_iter(gradients.iter().map(centred));
    for &constraint in &free {
        watcher.check()?;
        let unit = whitened(&|c| f64::from(c == constraint));
        // The change in a typical mark's harmony per unit increase in log prior variance.
        let drift = dot(&unit, &prior_direction) * scales[constraint];
        let variance = dot(&unit, &unit);
        let between = gradients.iter().map(|own| dot(&unit, own).powi(2) * count / (count - 1.0));
        let is_vague = variance > 0.1 * settings.prior(constraint).variance;
        uncertainties[constraint] = Uncertainty {
            standard_error: Some(variance.max(between.sum()).sqrt()),
            interval: None,
            held_by_prior: is_vague || drift.abs() > 0.1,
        };
    }
    Ok(uncertainties)
}

/// The information criteria. Of two models of the same data, the lower is the better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Criteria {
    /// Akaike's information criterion, 2k − 2 log L.
    pub aic: f64,
    /// AIC with the small-sample correction. It needs more than k + 1 observations.
    pub aicc: Option<f64>,
    /// The Bayesian information criterion, k log n − 2 log L.
    pub bic: f64,
    /// The number k of fitted parameters.
    #[serde(skip)]
    pub parameters: usize,
    /// The number n of observations: the sum of the frequencies.
    #[serde(skip)]
    pub observations: f64,
}

impl Criteria {
    /// The criteria of a model of `dataset`. `None` unless its frequencies are counts and
    /// `log_likelihood` is finite.
    pub fn new(dataset: &Dataset, log_likelihood: f64, parameters: usize) -> Option<Self> {
        let observations: f64 = dataset.data.iter().map(|datum| datum.frequency).sum();
        let k = parameters as f64;
        let (aic, spare) = (2.0 * (k - log_likelihood), observations - k - 1.0);
        (dataset.has_counts() && log_likelihood.is_finite()).then(|| Self {
            aic,
            aicc: (spare > 0.0).then(|| aic + 2.0 * k * (k + 1.0) / spare),
            bic: k * libm::log(observations) - 2.0 * log_likelihood,
            parameters,
            observations,
        })
    }
}

/// A note if the frequencies are not whole numbers, or if they look like percentages.
pub fn note_on_counts(dataset: &Dataset) -> Option<Note> {
    if !dataset.has_counts() {
        return Some(Note::remark(
            "the frequencies are not whole numbers, so there are no criteria or standard errors; \
             give counts for those",
        ));
    }
    let mut totals = foldhash::HashMap::<_, f64>::default();
    for Datum { parses, frequency, speaker, item } in &dataset.data {
        *totals.entry((parses[0].tableau, speaker, item)).or_default() += frequency;
    }
    (totals.len() > 1 && totals.values().all(|&total| total == 100.0)).then(|| {
        Note::remark(
            "each tableau's frequencies add up to 100, and are taken as counts; if they are \
             percentages, ignore AIC, BIC, standard errors and p-values",
        )
    })
}

/// A likelihood-ratio test of a model against a smaller one that it contains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RatioTest {
    /// Twice the gain in log likelihood.
    pub statistic: f64,
    /// How many more linearly independent constraints the larger model has.
    pub degrees_of_freedom: usize,
    /// The p-value: from the χ² distribution or, with random effects, from the F distribution.
    pub p_value: f64,
    /// The denominator degrees of freedom, if `p_value` comes from an F distribution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denominator_degrees: Option<f64>,
    /// Whether the test is one-sided, because the weights under test cannot fall below 0.
    pub one_sided: bool,
}

impl RatioTest {
    /// The test of a `gain` in log likelihood. `None` if the larger model fits clearly worse, which
    /// means that a bound or a prior keeps it from containing the smaller.
    pub fn new(gain: f64, degrees_of_freedom: usize) -> Option<Self> {
        let statistic = 2.0 * gain.max(0.0);
        let p_value = chi_squared_tail(statistic, degrees_of_freedom);
        (gain > -0.01).then_some(Self {
            statistic,
            degrees_of_freedom,
            p_value,
            denominator_degrees: None,
            one_sided: false,
        })
    }

    /// This test with a small-sample `correction`, for mixed models. If `one_sided`, the smaller model lies
    /// on a bound of the larger, and p is the mean of the tails for k and k − 1 degrees of freedom: exact for
    /// one weight, and an upper bound for more.
    pub fn corrected(self, correction: Correction, one_sided: bool) -> Self {
        // Treat a statistic within the searches' convergence error as 0.
        let statistic = if self.statistic < 1e-5 { 0.0 } else { self.statistic };
        let tail =
            |fewer: bool| correction.tail(statistic, self.degrees_of_freedom - usize::from(fewer));
        let (p_value, denominator_degrees) =
            ((tail(false) + tail(one_sided)) / 2.0, Some(correction.degrees));
        Self { statistic, p_value, denominator_degrees, one_sided, ..self }
    }
}

/// The rank of the violation matrix of `larger` minus that of the nested model `smaller`. It is at
/// least 1, since a linearly dependent constraint may still relax the bounds on the weights.
pub fn added_dimensions(larger: &Dataset, smaller: &Dataset) -> usize {
    let rank = |dataset: &Dataset| dataset.constraints.len() - null_space(dataset).len();
    rank(larger).saturating_sub(rank(smaller)).max(1)
}

/// A basis of the changes in the weights that change no probability. Lattices are taken to have none.
pub(crate) fn null_space(dataset: &Dataset) -> Vec<Vec<f64>> {
    if !dataset.is_listed() {
        return Vec::new();
    }
    let factor = factored_marks(&[dataset]);
    let change = |at: usize| {
        let mut change = factor.regression(at, at);
        change.push(-1.0);
        change.resize(dataset.constraints.len(), 0.0);
        change
    };
    (0..factor.0.len()).filter(|&at| factor[[at, at]] == 0.0).map(change).collect()
}

/// A linear map from a smaller model's weights to a larger model's. Row i holds the larger model's
/// weights that have the effect of a weight of 1 on the smaller model's constraint i.
pub(crate) type Embedding = Vec<Vec<f64>>;

/// The embedding of `smaller` in `larger`, if the models are nested and `larger` has more
/// constraints. It is an error if their data differ.
pub fn nesting(larger: &Dataset, smaller: &Dataset) -> Result<Option<Embedding>> {
    require_same_data(larger, smaller)?;
    match larger.is_listed() && smaller.is_listed() {
        _ if larger.constraints.len() <= smaller.constraints.len() => Ok(None),
        true => Ok(spans(larger, smaller)),
        false => includes(larger, smaller),
    }
}

/// Fails unless two models are of the same data.
pub fn require_same_data(one: &Dataset, other: &Dataset) -> Result<()> {
    // For lattices compare only the observed forms: which others are listed depends on the constraints.
    let is_same = match one.is_listed() && other.is_listed() {
        true => one.frequencies() == other.frequencies(),
        false => observations(one).eq(observations(other)),
    };
    let cause = "the models are of different data, so their likelihoods cannot be compared";
    let mend = "give both the same candidates and frequencies, in one order";
    if is_same { Ok(()) } else { Err(Error::input(cause, mend)) }
}

fn observations(dataset: &Dataset) -> impl Iterator<Item = (&str, &str, f64)> {
    dataset.data.iter().map(|datum| {
        let input = dataset.tableaux[datum.parses[0].tableau].input.as_str();
        (input, dataset.candidate(datum.parses[0]).heard(), datum.frequency)
    })
}

/// The embedding, if `larger` has every constraint of `smaller` under the same name and with the
/// same marks. The marks are compared through the two likelihoods at random weights.
pub fn includes(larger: &Dataset, smaller: &Dataset) -> Result<Option<Embedding>> {
    let (mut random, mut wide) = (Random::new(1), vec![0.0; larger.constraints.len()]);
    let narrow: Vec<f64> = smaller.constraints.iter().map(|_| random.uniform().into()).collect();
    let mut embedding = Vec::new();
    for (name, &weight) in smaller.names().into_iter().zip(&narrow) {
        let Some(same) = larger.find_constraint(name) else { return Ok(None) };
        wide[same] = weight;
        embedding.push((0..wide.len()).map(|constraint| f64::from(constraint == same)).collect());
    }
    let (one, other) = (Likelihood::of(larger)?.at(&wide)?, Likelihood::of(smaller)?.at(&narrow)?);
    Ok(((one - other).abs() <= 1e-10 * one.abs()).then_some(embedding))
}

/// The embedding, if each constraint of `smaller` is a linear combination of those of `larger`, up
/// to a constant in each tableau.
fn spans(larger: &Dataset, smaller: &Dataset) -> Option<Embedding> {
    let count = larger.constraints.len();
    if count > MOST_CONSTRAINTS {
        return None;
    }
    let factor = factored_marks(&[larger, smaller]);
    let embedding = (count..factor.0.len()).map(|at| factor.regression(at, count));
    factor.diagonal().skip(count).all(|own| own == 0.0).then(|| embedding.collect())
}

/// The Cholesky factor of XᵀX. X has a column for each constraint of each of `models`, which have the
/// same candidates, and a row for each candidate: its marks less those of its tableau's first.
fn factored_marks(models: &[&Dataset]) -> Matrix {
    let mut products = Matrix::zero(models.iter().map(|model| model.constraints.len()).sum());
    let mut entries = Vec::new();
    for tableau in 0..models[0].tableaux.len() {
        let views = Vec::from_iter(models.iter().map(|model| model.tableaux[tableau].view()));
        let marks = |candidate| views.iter().flat_map(move |view| view.row(candidate).iter());
        for candidate in 1..views[0].candidates() {
            let differences =
                marks(candidate).zip(marks(0)).map(|(x, first)| f64::from(x) - f64::from(first));
            products.add_outer(1.0, sparse(&mut entries, differences.enumerate()));
        }
    }
    products.factor(1e-10)
}

/// The one-sided p-value of Fisher's exact test that `first` has a higher rate than `second`. Each
/// is `[successes, trials]`, and `first` must have the higher observed rate.
pub fn fisher_tail(first: [f64; 2], second: [f64; 2]) -> f64 {
    let [[hits, size], [other_hits, other_size]] = [first, second].map(|it| it.map(f64::round));
    let ways =
        |k: f64, n: f64| libm::lgamma(n + 1.0) - libm::lgamma(k + 1.0) - libm::lgamma(n - k + 1.0);
    let all = ways(hits + other_hits, size + other_size);
    let more = (0..=(size - hits).min(other_hits).min(1e6) as u32).map(f64::from);
    let terms =
        more.map(|by| libm::exp(ways(hits + by, size) + ways(other_hits - by, other_size) - all));
    let add = |sum: &mut f64, term: f64| {
        *sum += term;
        (term > 1e-17 * *sum).then_some(*sum)
    };
    terms.scan(0.0, add).last().unwrap_or(0.0).min(1.0)
}
