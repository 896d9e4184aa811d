//! Detecting columns that pass for constraints but hold row numbers, frequencies, probabilities or
//! harmonies.

use crate::Dataset;
use foldhash::HashSet;
use rankle::Tableau;

/// Limits on the columns and the distinct rows that are sampled for [`is_harmony`].
const MOST_COLUMNS: usize = 100;
const MOST_ROWS: usize = 300;

/// A column's range, widened to include 0, and whether all its marks are integers.
#[derive(Clone, Copy)]
pub(super) struct MarkRange {
    pub(super) least: f32,
    pub(super) most: f32,
    pub(super) is_whole: bool,
}

impl MarkRange {
    fn size(self) -> f32 {
        self.most.max(-self.least)
    }
}

/// A dataset's marks, with summaries of each column.
pub(super) struct ColumnStatistics<'a> {
    views: Vec<Tableau<'a>>,
    /// The sum of the frequencies in each tableau.
    totals: Vec<f64>,
    pub(super) ranges: Vec<MarkRange>,
}

impl<'a> ColumnStatistics<'a> {
    pub(super) fn of(dataset: &'a Dataset) -> Self {
        let views: Vec<_> = dataset.tableaux.iter().map(|tableau| tableau.view()).collect();
        let none = MarkRange { least: 0.0, most: 0.0, is_whole: true };
        let mut ranges = vec![none; dataset.constraints.len()];
        for row in views.iter().flat_map(|view| (0..view.candidates()).map(|row| view.row(row))) {
            for (range, mark) in ranges.iter_mut().zip(row.iter()).filter(|&(_, mark)| mark != 0.0)
            {
                (range.least, range.most) = (range.least.min(mark), range.most.max(mark));
                range.is_whole &= mark == mark as i64 as f32;
            }
        }
        let totals = dataset.frequencies().iter().map(|counts| counts.iter().sum()).collect();
        Self { views, totals, ranges }
    }

    /// For each column, a guess at what it holds, or `None` if it looks like a real constraint. Weaker
    /// evidence suffices for a column that `has_odd_heading`, such as `H`.
    pub(super) fn doubts(
        &self,
        has_odd_heading: impl Fn(usize) -> bool,
    ) -> Vec<Option<&'static str>> {
        let columns = 0..self.ranges.len();
        let mut doubts: Vec<_> =
            columns.clone().map(|at| self.doubt(at, has_odd_heading(at))).collect();
        let rest: Vec<_> = columns.filter(|&at| doubts[at].is_none()).take(MOST_COLUMNS).collect();
        let mut seen = HashSet::default();
        let rows =
            self.views.iter().flat_map(|view| (0..view.candidates()).map(|row| view.row(row)));
        let rows =
            rows.take(20 * MOST_ROWS).filter(|row| seen.insert(row.as_bytes())).take(MOST_ROWS);
        let rows: Vec<_> = rows.collect();
        let sample =
            |&at: &usize| rows.iter().map(|row| f64::from(row.get(at))).collect::<Vec<_>>();
        let samples: Vec<_> = rest.iter().map(|at| (*at, sample(at))).collect();
        for (at, own) in &samples {
            let others =
                samples.iter().filter(|(other, _)| other != at && self.ranges[*other].is_whole);
            let others: Vec<&[f64]> = others.map(|(_, marks)| marks.as_slice()).collect();
            if is_harmony(own, self.ranges[*at].is_whole && !has_odd_heading(*at), &others) {
                doubts[*at] = Some("computed from the other columns");
            }
        }
        doubts
    }

    /// A guess at what column `at` holds instead of violations, such as row numbers or probabilities.
    fn doubt(&self, at: usize, has_odd_heading: bool) -> Option<&'static str> {
        let Self { views, totals, ranges } = self;
        let column = |view: &'_ Tableau<'a>| {
            let view = *view;
            (0..view.candidates()).map(move |row| f64::from(view.mark(row, at)))
        };
        let (tableaux, range) = (views.iter().map(column), ranges[at]);
        let marks = tableaux.clone().flatten();
        let counts_from =
            |first| marks.clone().zip(first..).all(|(mark, row)| mark == f64::from(row));
        let numbers_rows = (counts_from(0) || counts_from(1))
            && marks.clone().count() >= if has_odd_heading { 3 } else { 6 }
            && (views.len() > 1 || has_odd_heading);
        let is_all = |(mut marks, value): (_, f64)| Iterator::all(&mut marks, |mark| mark == value);
        if numbers_rows || views.len() > 3 && tableaux.clone().zip((1..).map(f64::from)).all(is_all)
        {
            return Some("the number of the row or tableau");
        }
        if range.is_whole && range.size() < 10.0 {
            // A real constraint is usually 0 for some candidate that has other violations. A harmony is not.
            let spares = |view: &Tableau<'_>| {
                let mut rows = (0..view.candidates()).map(|row| view.row(row));
                rows.any(|row| row.get(at) == 0.0 && row.iter().any(|mark| mark != 0.0))
            };
            return (has_odd_heading && !views.iter().any(spares))
                .then_some("something counted or computed");
        }
        let adds_up = |(sum, &total): (f64, &f64)| {
            [0.0, 1.0, 100.0, total].iter().any(|whole| (sum - whole).abs() <= 0.02 * whole)
        };
        let are_shares = range.least == 0.0
            && (range.most > 1.0 || marks.clone().filter(|&mark| mark != 0.0).count() > 2)
            && tableaux.clone().map(Iterator::sum).zip(totals).all(adds_up);
        let is_one = |sum: f64| (sum - 1.0).abs() <= 0.02;
        let are_logarithms = marks.clone().count() > 2
            && tableaux.clone().all(|marks| is_one(marks.map(f64::exp).sum()));
        let firsts = views.iter().map(|view| f64::from(view.mark(0, at)));
        let is_never_zero = marks.clone().all(|mark| mark != 0.0);
        let is_constant =
            (2..marks.count()).contains(&views.len()) && tableaux.zip(firsts).all(is_all);
        let dwarfs =
            |other: usize| other == at || range.most >= 5.0 * ranges[other].size().max(2.0);
        let is_large = range.is_whole && (0..ranges.len()).all(dwarfs);
        let doubts = [
            (are_shares, "shares or counts, since it adds up in each tableau"),
            (are_logarithms, "log probabilities"),
            (is_constant, "about the input, since it is the same throughout each tableau"),
            (is_large && totals.iter().all(|&total| total == 0.0), "the frequencies"),
            (is_large && is_never_zero, "something measured, since no candidate satisfies it"),
            (has_odd_heading, "something counted or computed"),
        ];
        doubts.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt))
    }
}

/// Whether `own` is a harmony Σ wᵢ·othersᵢ, or exp of one. With `must_exceed`, each |own| must also be at
/// least Σ |othersᵢ|.
fn is_harmony(own: &[f64], must_exceed: bool, others: &[&[f64]]) -> bool {
    // `must_exceed` avoids flagging a real constraint that sums a few others: `Max` = `Max-C` + `Max-V`.
    let exceeds = |row: usize| own[row].abs() >= others.iter().map(|other| other[row].abs()).sum();
    let values: HashSet<u64> = own.iter().map(|value| value.to_bits()).collect();
    if others.len() < 2 || values.len() < 3 || must_exceed && !(0..own.len()).all(exceeds) {
        return false;
    }
    let tolerance = 0.011 * own.iter().fold(0.0, |most, value| value.abs().max(most)).min(1.0);
    // A rounding error e in x is an error e/x in ln x, so each row's logarithm is weighted by x.
    let logarithms: Vec<f64> = own.iter().map(|value| value.max(1e-300).ln()).collect();
    is_weighted_sum(own, &vec![1.0; own.len()], others, tolerance)
        || own.iter().all(|value| (0.0..=1.0).contains(value))
            && is_weighted_sum(&logarithms, own, others, tolerance)
}

/// Whether weighted least squares (by Gram–Schmidt, with row i scaled by `precisions[i]`) fits `sums` from
/// `terms` within `tolerance`. To rule out a chance fit, the non-zero rows must exceed the rank of `terms`
/// by two.
fn is_weighted_sum(sums: &[f64], precisions: &[f64], terms: &[&[f64]], tolerance: f64) -> bool {
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let residual = |column: &[f64], basis: &[Vec<f64>]| {
        let mut left: Vec<f64> = column.iter().zip(precisions).map(|(a, b)| a * b).collect();
        for axis in basis {
            let along = dot(&left, axis) / dot(axis, axis);
            left.iter_mut().zip(axis).for_each(|(left, axis)| *left -= along * axis);
        }
        left
    };
    let mut basis = Vec::new();
    for term in terms {
        basis.extend(Some(residual(term, &basis)).filter(|axis| dot(axis, axis) > 1e-12));
    }
    let telling =
        sums.iter().zip(precisions).filter(|&(&sum, &precision)| sum != 0.0 && precision > 0.0);
    telling.count() >= basis.len() + 2
        && residual(sums, &basis).iter().all(|left| left.abs() < tolerance)
}
