//! The fast path: the log likelihood of listed candidates, and its derivatives.
//!
//! A form's probability is one sum of exponentials, over its parses, divided by another, over its
//! tableau. Real files repeat themselves, so each distinct row of marks is scored once, and each
//! distinct sum is taken once.

use super::normalise;
use super::rows::Rows;
use crate::maths::matrix::{Matrix, sparse};
use crate::maths::shards::add;
use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use rankle::Tableau;
use rankle::number::Real;
use rankle::number::vector::{self, LANES};
use rankle::tableau::Marks;
use rankle_data::dataset::{Datum, Parse};
use rankle_data::{Dataset, Result, Watcher};

/// A sum of `powers` below this may have underflowed, so it is recomputed by [`Sum::shares`].
const TINY_SUM: f64 = 1e-200;

/// The data on listed tableaux, reduced to their distinct rows, sums and forms.
pub(super) struct Tableaux {
    pub(super) rows: Rows,
    sums: Vec<Sum>,
    /// Each distinct observed form: a ratio for every tableau that can yield it, and its frequency.
    forms: Vec<(Vec<Ratio>, f64)>,
    /// For each row: its harmony h, exp(h − the highest h), and the loss's derivative by h.
    /// `harmonies` and `derivatives` are padded to a multiple of [`LANES`].
    harmonies: Vec<f64>,
    powers: Vec<f64>,
    derivatives: Vec<f64>,
}

/// The sum of the exponentials of some rows' harmonies.
#[derive(Default)]
struct Sum {
    rows: Vec<u32>,
    /// The sum of the rows' `powers`.
    total: f64,
    log: f64,
    /// The derivative of the loss by `log`.
    derivative: f64,
}

/// A form's probability in one tableau, as the indices of its numerator and denominator in `sums`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Ratio {
    parses: usize,
    tableau: usize,
}

/// Interns rows of marks and sums of rows, so that equal ones get one index.
#[derive(Default)]
struct Catalogue<'a> {
    marks: Vec<Marks<'a>>,
    rows: HashMap<&'a [u8], u32>,
    sums: IndexSet<Vec<u32>, FixedState>,
    /// Maps a tableau's (number of candidates, marks) to the index in `sums` of the sum over its rows.
    tableaux: HashMap<(usize, &'a [u8]), usize>,
}

impl<'a> Catalogue<'a> {
    /// The index of the sum over all the candidates of `tableau`.
    fn whole(&mut self, tableau: Tableau<'a>) -> usize {
        *self.tableaux.entry((tableau.candidates(), tableau.cells().as_bytes())).or_insert_with(
            || {
                let rows = (0..tableau.candidates()).map(|candidate| tableau.row(candidate));
                let rows = rows.map(|row| {
                    *self.rows.entry(row.as_bytes()).or_insert_with(|| {
                        self.marks.push(row);
                        self.marks.len() as u32 - 1
                    })
                });
                self.sums.insert_full(rows.collect()).0
            },
        )
    }

    /// The index of the sum over `parses`, which are all in the tableau whose full sum is `whole`.
    fn part(&mut self, whole: usize, parses: &[Parse]) -> usize {
        let rows = parses.iter().map(|parse| self.sums[whole][parse.candidate]).collect();
        self.sums.insert_full(rows).0
    }
}

impl Tableaux {
    pub(super) fn new(dataset: &Dataset, data: &[&Datum]) -> Self {
        let mut catalogue = Catalogue::default();
        // Reserve early, since growing the map would rehash every row of a large file.
        let candidates = dataset.tableaux.iter().map(|tableau| tableau.candidates.len());
        catalogue.rows.reserve(candidates.sum::<usize>() / 8);
        let mut wholes = vec![None; dataset.tableaux.len()];
        let mut forms = IndexMap::<Vec<Ratio>, f64, FixedState>::default();
        for datum in data {
            let ratios = datum.parses.chunk_by(|a, b| a.tableau == b.tableau).map(|parses| {
                let index = parses[0].tableau;
                let whole = || catalogue.whole(dataset.tableaux[index].view());
                let tableau = *wholes[index].get_or_insert_with(whole);
                Ratio { parses: catalogue.part(tableau, parses), tableau }
            });
            *forms.entry(ratios.collect()).or_default() += datum.frequency;
        }
        let Catalogue { marks, sums, .. } = catalogue;
        let [harmonies, derivatives] =
            std::array::from_fn(|_| vec![0.0; marks.len().next_multiple_of(LANES)]);
        Self {
            rows: Rows::new(dataset.constraints.len(), &marks),
            sums: sums.into_iter().map(|rows| Sum { rows, ..Sum::default() }).collect(),
            forms: forms.into_iter().collect(),
            harmonies,
            powers: vec![0.0; marks.len()],
            derivatives,
        }
    }

    /// Minus the log likelihood.
    pub(super) fn loss(&mut self, weights: &[f64]) -> f64 {
        let Self { rows, harmonies, powers, sums, .. } = self;
        if powers.is_empty() {
            return 0.0;
        }
        let top = vector::widest(
            #[inline(always)]
            || {
                rows.score(weights, harmonies);
                let top = vector::max(&harmonies[..powers.len()]);
                for (power, harmony) in powers.iter_mut().zip(&*harmonies) {
                    *power = Real::exp(harmony - top);
                }
                top
            },
        );
        for sum in sums.iter_mut() {
            sum.total = gather(&sum.rows, powers);
            sum.log = match sum.rows[..] {
                [only] => harmonies[only as usize],
                _ if sum.total >= TINY_SUM => top + libm::log(sum.total),
                _ => sum.shares(harmonies).0,
            };
            sum.derivative = 0.0;
        }
        let (mut loss, mut shares) = (0.0, Vec::new());
        for (ratios, frequency) in &self.forms {
            loss -= frequency * posterior(sums, ratios, &mut shares);
            for (ratio, share) in ratios.iter().zip(&shares) {
                sums[ratio.parses].derivative -= frequency * share;
                sums[ratio.tableau].derivative += frequency * share;
            }
        }
        loss
    }

    /// The gradient of the latest [`Tableaux::loss`].
    pub(super) fn gradient(&mut self, gradient: &mut [f64]) {
        let Self { rows, sums, harmonies, powers, derivatives, .. } = self;
        derivatives.fill(0.0);
        for sum in sums.iter().filter(|sum| sum.total >= TINY_SUM) {
            let scale = sum.derivative / sum.total;
            sum.rows.iter().for_each(|&row| derivatives[row as usize] += scale);
        }
        derivatives.iter_mut().zip(&*powers).for_each(|(derivative, power)| *derivative *= power);
        for sum in sums.iter().filter(|sum| sum.total < TINY_SUM) {
            for (&row, share) in sum.rows.iter().zip(sum.shares(harmonies).1) {
                derivatives[row as usize] += sum.derivative * share;
            }
        }
        vector::widest(
            #[inline(always)]
            || rows.pull_back(derivatives, gradient),
        );
    }

    /// The Hessian of the loss: Σ derivative × Cov(marks) over the sums. A form with several inputs
    /// also subtracts the posterior covariance, over them, of its log probability's gradient.
    pub(super) fn hessian(&mut self, weights: &[f64], watcher: Watcher<'_>) -> Result<Matrix> {
        self.loss(weights);
        let mut hessian = Matrix::zero(self.rows.constraints);
        // Cov(x) = Σ p x xᵀ − mean meanᵀ. The uncentred form keeps each row's marks x sparse.
        let (mut amounts, mut entries) = (vec![0.0; self.powers.len()], Vec::new());
        let (mut shares, mut mean) = (Vec::new(), vec![0.0; weights.len()]);
        for sum in self.sums.iter().filter(|sum| sum.rows.len() > 1) {
            watcher.check()?;
            self.moments(sum, &mut shares, &mut mean);
            sum.rows
                .iter()
                .zip(&shares)
                .for_each(|(&row, share)| amounts[row as usize] += sum.derivative * share);
            hessian
                .add_outer(-sum.derivative, sparse(&mut entries, mean.iter().copied().enumerate()));
        }
        for (row, &amount) in amounts.iter().enumerate() {
            hessian.add_outer(amount, sparse(&mut entries, self.rows.row(row)));
        }
        let (mut posteriors, mut expected) = (Vec::new(), mean.clone());
        for (ratios, frequency) in self.forms.iter().filter(|(ratios, _)| ratios.len() > 1) {
            posterior(&self.sums, ratios, &mut posteriors);
            let mut centre = vec![0.0; weights.len()];
            for (ratio, &share) in ratios.iter().zip(&posteriors) {
                self.moments(&self.sums[ratio.parses], &mut shares, &mut mean);
                self.moments(&self.sums[ratio.tableau], &mut shares, &mut expected);
                add(&mut mean, -1.0, &expected);
                add(&mut centre, share, &mean);
                let excess = sparse(&mut entries, mean.iter().copied().enumerate());
                hessian.add_outer(-frequency * share, excess);
            }
            hessian.add_outer(*frequency, sparse(&mut entries, centre.into_iter().enumerate()));
        }
        Ok(hessian)
    }

    /// Writes each row's probability within `sum`, and the expected marks, at the latest weights.
    fn moments(&self, sum: &Sum, shares: &mut Vec<f64>, mean: &mut [f64]) {
        if sum.total >= TINY_SUM {
            shares.clear();
            shares.extend(sum.rows.iter().map(|&row| self.powers[row as usize] / sum.total));
        } else {
            *shares = sum.shares(&self.harmonies).1;
        }
        mean.fill(0.0);
        for (&row, share) in sum.rows.iter().zip(&*shares) {
            self.rows.row(row as usize).for_each(|(at, mark)| mean[at] += share * mark);
        }
    }

    /// The gradient of ½ tr(C H), where H is the Hessian and C is `covariance`, unless a form may
    /// have come from several tableaux. With d a row's marks less their mean in its sum, the
    /// derivative of that sum's covariance is a third moment, and gives −½ E[(dᵀ C d) d].
    pub(super) fn log_det_gradient(
        &mut self,
        weights: &[f64],
        covariance: &Matrix,
    ) -> Option<Vec<f64>> {
        if self.forms.iter().any(|(ratios, _)| ratios.len() > 1) {
            return None;
        }
        self.loss(weights);
        let [mut gradient, mut mean, mut deviation] = [(); 3].map(|()| vec![0.0; weights.len()]);
        let (mut shares, mut entries) = (Vec::new(), Vec::new());
        for sum in self.sums.iter().filter(|sum| sum.rows.len() > 1) {
            self.moments(sum, &mut shares, &mut mean);
            for (&row, share) in sum.rows.iter().zip(&shares) {
                deviation.fill(0.0);
                self.rows.row(row as usize).for_each(|(at, mark)| deviation[at] = mark);
                add(&mut deviation, -1.0, &mean);
                let form = covariance
                    .quadratic_form(sparse(&mut entries, deviation.iter().copied().enumerate()));
                add(&mut gradient, -sum.derivative * share * form / 2.0, &deviation);
            }
        }
        Some(gradient)
    }
}

impl Sum {
    /// The log of the sum, and each row's probability within it, by a stable softmax.
    fn shares(&self, harmonies: &[f64]) -> (f64, Vec<f64>) {
        let mut shares: Vec<f64> = self.rows.iter().map(|&row| harmonies[row as usize]).collect();
        (normalise(&mut shares), shares)
    }
}

/// The sum of `powers` at the indices `rows`. Four accumulators shorten the dependency chain.
fn gather(rows: &[u32], powers: &[f64]) -> f64 {
    let (fours, rest) = rows.as_chunks::<4>();
    let add = |totals: [f64; 4], rows: &[u32; 4]| {
        std::array::from_fn(|lane| totals[lane] + powers[rows[lane] as usize])
    };
    let totals = fours.iter().fold([0.0; 4], add);
    rest.iter().fold(totals.iter().sum(), |total, &row| total + powers[row as usize])
}

/// Writes the posterior probability of each tableau given a form, and returns the log of the sum of
/// the form's `ratios`.
fn posterior(sums: &[Sum], ratios: &[Ratio], shares: &mut Vec<f64>) -> f64 {
    shares.clear();
    shares.extend(ratios.iter().map(|ratio| sums[ratio.parses].log - sums[ratio.tableau].log));
    normalise(shares)
}
