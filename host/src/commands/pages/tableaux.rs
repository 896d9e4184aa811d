//! The report's tableaux, cut to a size that a browser can lay out.

use super::{Report, fit};
use crate::tableaux::{Description, Rows, Standing};
use rankle_data::Order;
use rankle_learn::fit::Form;

/// The limit on the total number of cells in the page's tableaux.
const MOST_CELLS: usize = 250_000;
const MOST_TABLEAUX: usize = 1000;
const FEWEST_ROWS: usize = 6;
const MOST_ROWS: usize = 100;
/// With more constraints than this, a tableau leaves out those on which all its rows agree.
const MOST_COLUMNS: usize = 16;
/// A page with more rows than this starts with its tableaux folded.
const MOST_OPEN_ROWS: usize = 400;
/// Headings with more letters than this in all are rotated to read upward.
const MOST_LETTERS: usize = 80;

/// The part of the dataset that the page shows.
pub(super) struct Excerpt {
    /// The indices of the tableaux, ascending.
    pub tableaux: Vec<usize>,
    /// Each tableau is cut to at most this many rows.
    pub rows: usize,
    /// Whether some tableau has more candidates than `rows`.
    pub is_cut: bool,
    /// Whether the tableaux start unfolded.
    pub is_open: bool,
    /// Whether several inputs share an observed form, so that no tableau has a fit of its own.
    pub is_pooled: bool,
    /// For each tableau of the dataset, the largest [`fit::error`] of a form, if it has data.
    errors: Vec<Option<f64>>,
}

/// One tableau on the page.
pub(super) struct Shown<'a> {
    /// Its place in the dataset, from 1.
    pub number: usize,
    pub description: Description<'a>,
    pub winners: Vec<&'a str>,
    pub error: Option<f64>,
    /// How many constraints are left out.
    pub more_columns: usize,
    pub is_upright: bool,
}

impl Excerpt {
    /// Keeps within [`MOST_CELLS`], first by cutting rows from the longest tableaux, and then by
    /// dropping the tableaux that fit best.
    pub fn of(report: &Report) -> Self {
        let dataset = report.dataset();
        let mut errors = vec![None; dataset.tableaux.len()];
        let is_pooled = dataset.has_shared_forms();
        for form in report.learnt.fit.forms.iter().filter(|_| !is_pooled) {
            errors[form.tableau] = Some(fit::error(form).max(errors[form.tableau].unwrap_or(0.0)));
        }
        let mut tableaux: Vec<usize> = (0..errors.len()).collect();
        tableaux.order_by(|&one, &other| {
            errors[other].unwrap_or(-1.0).total_cmp(&errors[one].unwrap_or(-1.0))
        });
        tableaux.truncate(MOST_TABLEAUX);
        let size = |index: &usize| dataset.tableaux[*index].candidates.len();
        let shown_rows = |tableaux: &[usize], rows: usize| {
            tableaux.iter().map(|index| size(index).min(rows)).sum::<usize>()
        };
        let fits = |tableaux: &[usize], rows: usize| {
            (shown_rows(tableaux, rows) + tableaux.len()) * dataset.constraints.len() <= MOST_CELLS
        };
        let rows =
            (FEWEST_ROWS..=MOST_ROWS).rfind(|&rows| fits(&tableaux, rows)).unwrap_or(FEWEST_ROWS);
        while tableaux.len() > 1 && !fits(&tableaux, rows) {
            tableaux.pop();
        }
        tableaux.order();
        let is_cut = tableaux.iter().any(|index| size(index) > rows);
        let is_open = shown_rows(&tableaux, rows) <= MOST_OPEN_ROWS;
        Self { tableaux, rows, is_cut, is_open, is_pooled, errors }
    }

    /// Whether the page shows the tableau of `form` with its fit, so that a link can lead there.
    pub fn shows_fit_of(&self, form: &Form) -> bool {
        self.errors[form.tableau].is_some() && self.tableaux.binary_search(&form.tableau).is_ok()
    }

    pub fn described<'a>(&self, report: &'a Report) -> impl Iterator<Item = Shown<'a>> {
        self.tableaux.iter().map(move |&index| {
            let mut description = report.learnt.tableaux.describe(index, Rows::AtMost(self.rows));
            let is_wide = description.headings.len() > MOST_COLUMNS;
            let more_columns = if is_wide { description.drop_uniform_columns() } else { 0 };
            let letters = description.headings.iter().map(|it| it.name.chars().count().max(4) + 2);
            let winners = description.rows.iter().filter(|row| row.standing == Standing::Wins);
            Shown {
                number: index + 1,
                winners: winners.map(|row| row.output).collect(),
                error: self.errors[index],
                more_columns,
                is_upright: letters.sum::<usize>() > MOST_LETTERS,
                description,
            }
        })
    }
}
