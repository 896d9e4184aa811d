//! A MaxEnt grammar as a statistical model: how sure its weights are, and whether it beats another.

use super::distributions::{Correction, chi_squared_tail};
use super::{Likelihood, Settings};
use crate::maths::lbfgs::dot;
use crate::maths::matrix::{Matrix, sparse};
use rankle::Random;
use rankle_data::dataset::Datum;
use rankle_data::{Dataset, Error, Note, Result};
use serde::Serialize;

/// The most constraints for which a square matrix is worked out.
pub const MOST_CONSTRAINTS: usize = 2000;

/// How well the data fix one weight.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Uncertainty {
    /// From the objective's curvature, prior included. A weight at a bound has none.
    pub standard_error: Option<f64>,
    /// With deviations by speaker or item, a 95% confidence interval that allows for how few they are.
    pub interval: Option<[f64; 2]>,
    /// Whether the weight owes its size to its prior: it would move under a wider one, or the data
    /// hardly narrow it down.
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
        self.uncertainties_among(settings, weights, &[])
    }

    /// The same where the data come in clusters, such as speakers, whose losses have these `slopes`.
    pub fn uncertainties_among(
        &mut self,
        settings: &Settings,
        weights: &[f64],
        slopes: &[Vec<f64>],
    ) -> Result<Vec<Uncertainty>> {
        if weights.len() > MOST_CONSTRAINTS {
            return Err(Error::input(
                format!("standard errors stop at {MOST_CONSTRAINTS} weights"),
                "",
            ));
        }
        let hessian = self.hessian(weights, &settings.free(weights))?;
        Ok(judge(hessian, settings, weights, &self.scales(), slopes))
    }
}

impl Settings {
    /// The Cholesky factor of the objective's Hessian, from the loss's. Its first rows are those of
    /// the weights that are `free`.
    pub(super) fn factor_with_priors(&self, mut hessian: Matrix, free: &[usize]) -> Matrix {
        for (place, &constraint) in free.iter().enumerate() {
            hessian[[place, place]] += self.prior(constraint).variance.recip();
        }
        hessian.factor(1e-15)
    }
}

/// The uncertainties from the loss's `hessian` in the free weights, and then in any other parameters.
/// An error is at least that which the `slopes` of clusters give it (Liang and Zeger 1986).
pub(super) fn judge(
    hessian: Matrix,
    settings: &Settings,
    weights: &[f64],
    scales: &[f64],
    slopes: &[Vec<f64>],
) -> Vec<Uncertainty> {
    let (free, size) = (settings.free(weights), hessian.0.len());
    let factor = settings.factor_with_priors(hessian, &free);
    let mut uncertainties = vec![Uncertainty::default(); weights.len()];
    if factor.diagonal().take(free.len()).any(|pivot| pivot <= 0.0) {
        return uncertainties;
    }
    let under = |entry: &dyn Fn(usize) -> f64| {
        let entries = free.iter().map(|&constraint| entry(constraint));
        factor.under(entries.chain(std::iter::repeat(0.0)).take(size).collect())
    };
    let pull = |c: usize| (weights[c] - settings.prior(c).mean) / settings.prior(c).variance;
    let (pulls, count) = (under(&pull), slopes.len() as f64);
    // At the optimum the clusters' slopes add up to minus the prior's.
    let slopes = Vec::from_iter(slopes.iter().map(|own| under(&|c| own[c] + pull(c) / count)));
    for &constraint in &free {
        let unit = under(&|c| f64::from(c == constraint));
        // How far the harmony of a typical mark moves when every variance grows e-fold.
        let drift = dot(&unit, &pulls) * scales[constraint];
        let variance = dot(&unit, &unit);
        let between = slopes.iter().map(|own| dot(&unit, own).powi(2) * count / (count - 1.0));
        let is_vague = variance > 0.1 * settings.prior(constraint).variance;
        uncertainties[constraint] = Uncertainty {
            standard_error: Some(variance.max(between.sum()).sqrt()),
            interval: None,
            held_by_prior: is_vague || drift.abs() > 0.1,
        };
    }
    uncertainties
}

/// The information criteria. Of two models of the same data, the lower is the better.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Criteria {
    /// Akaike's.
    pub aic: f64,
    /// Akaike's corrected for a small sample, unless the sample is too small even for that.
    pub aicc: Option<f64>,
    /// The Bayesian one.
    pub bic: f64,
    /// How many numbers were fitted.
    #[serde(skip)]
    pub parameters: usize,
    /// The sum of the frequencies.
    #[serde(skip)]
    pub observations: f64,
}

impl Criteria {
    /// Those of a model of `dataset`, if its frequencies are counts and the model can give them.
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

/// Why there are no statistics that need counts, or why they may not be of counts.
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
             percentages, the criteria, standard errors and tests do not hold",
        )
    })
}

/// A likelihood-ratio test of a model against a smaller one that it contains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RatioTest {
    /// Twice the gain in log likelihood.
    pub statistic: f64,
    /// How many more constraints the larger model has, without those that are sums of others.
    pub degrees_of_freedom: usize,
    /// The chance of so large a gain if the smaller model is right: by the χ² distribution or, with
    /// deviations by speaker or item, by the F distribution.
    pub p_value: f64,
    /// The degrees of freedom of that F's denominator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denominator_degrees: Option<f64>,
    /// Whether the p-value allows for a weight under test that cannot fall below 0.
    pub one_sided: bool,
}

/// Tests whether `larger` fits better than `smaller` by more than chance. Each comes with its log
/// likelihood.
///
/// There is no test unless the larger has more constraints and can mimic the smaller, as when it
/// adds constraints or splits one in two. It is an error if their data differ.
pub fn ratio_test(larger: (&Dataset, f64), smaller: (&Dataset, f64)) -> Result<Option<RatioTest>> {
    let test = |_| RatioTest::new(larger.1 - smaller.1, added_dimensions(larger.0, smaller.0));
    Ok(nesting(larger.0, smaller.0)?.and_then(test))
}

impl RatioTest {
    /// The test of a `gain` in log likelihood. A real loss shows that a bound or a prior keeps the
    /// larger model from mimicking the smaller, and has no test.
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

    /// The same test between mixed models. If it is `one_sided`, the smaller model lies on a bound
    /// of the larger, and the p-value is the mean of the tails for these degrees of freedom and one
    /// fewer: exact for one weight, and an upper bound for more.
    pub fn corrected(self, correction: Correction, one_sided: bool) -> Self {
        // Two searches that end at one optimum differ by this much.
        let statistic = if self.statistic < 1e-5 { 0.0 } else { self.statistic };
        let tail =
            |fewer: bool| correction.tail(statistic, self.degrees_of_freedom - usize::from(fewer));
        let (p_value, denominator_degrees) =
            ((tail(false) + tail(one_sided)) / 2.0, Some(correction.degrees));
        Self { statistic, p_value, denominator_degrees, one_sided, ..self }
    }
}

/// By how much the rank of the marks of `larger` passes that of `smaller`, which it contains. It is
/// at least 1, since a constraint that is a sum of others may still loosen their bounds.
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
    let change = |(at, row): (usize, &Vec<f64>)| {
        let mut change = factor.over(row[..at].to_vec());
        change.push(-1.0);
        change.resize(dataset.constraints.len(), 0.0);
        change
    };
    factor.0.iter().enumerate().filter(|&(at, row)| row[at] == 0.0).map(change).collect()
}

/// For each constraint of a model, the weights under which a larger model's do what it does.
pub(crate) type Blend = Vec<Vec<f64>>;

/// How `larger` mimics `smaller`, if it can and has more constraints. It is an error if their data
/// differ.
pub fn nesting(larger: &Dataset, smaller: &Dataset) -> Result<Option<Blend>> {
    require_same_data(larger, smaller)?;
    match larger.is_listed() && smaller.is_listed() {
        _ if larger.constraints.len() <= smaller.constraints.len() => Ok(None),
        true => Ok(spans(larger, smaller)),
        false => includes(larger, smaller),
    }
}

/// Fails unless two models are of the same data.
pub fn require_same_data(one: &Dataset, other: &Dataset) -> Result<()> {
    // Which candidates of a lattice are listed depends on the constraints.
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

/// The blend, if `larger` has each constraint of `smaller` by name and in effect. Two different
/// models all but never have one likelihood under random weights.
pub fn includes(larger: &Dataset, smaller: &Dataset) -> Result<Option<Blend>> {
    let (mut random, mut wide) = (Random::new(1), vec![0.0; larger.constraints.len()]);
    let narrow: Vec<f64> = smaller.constraints.iter().map(|_| random.uniform().into()).collect();
    let mut blend = Vec::new();
    for (name, &weight) in smaller.names().into_iter().zip(&narrow) {
        let Some(same) = larger.find_constraint(name) else { return Ok(None) };
        wide[same] = weight;
        blend.push((0..wide.len()).map(|constraint| f64::from(constraint == same)).collect());
    }
    let (one, other) = (Likelihood::of(larger)?.at(&wide)?, Likelihood::of(smaller)?.at(&narrow)?);
    Ok(((one - other).abs() <= 1e-10 * one.abs()).then_some(blend))
}

/// The blend, if each constraint of `smaller` tells candidates apart as some of `larger`'s do.
fn spans(larger: &Dataset, smaller: &Dataset) -> Option<Blend> {
    let count = larger.constraints.len();
    if count > MOST_CONSTRAINTS {
        return None;
    }
    let factor = factored_marks(&[larger, smaller]);
    let blend = factor.0[count..].iter().map(|row| factor.over(row[..count].to_vec()));
    factor.diagonal().skip(count).all(|own| own == 0.0).then(|| blend.collect())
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
            products.add_square(1.0, sparse(&mut entries, differences.enumerate()));
        }
    }
    products.factor(1e-10)
}

/// Fisher's exact test: the chance that the `first` sample has at least so many successes if the
/// `second` has the same rate. Each is its successes and its size, and the first has the higher rate.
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
