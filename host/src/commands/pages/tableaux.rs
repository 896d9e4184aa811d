//! The tableaux as a paper shows them, cut to what a browser can hold.

use super::{Report, fit};
use crate::tableaux::{Cell, Heading, Role, Row, Rows, Standing};
use minijinja::{Value, context};

/// The marks of all tableaux together.
const MOST_CELLS: usize = 250_000;
const MOST_TABLEAUX: usize = 1000;
const FEWEST_ROWS: usize = 6;
const MOST_ROWS: usize = 100;
/// With more constraints than this, a tableau leaves out those that do not tell its rows apart.
const MOST_COLUMNS: usize = 16;
/// A page with more rows than this starts with its tableaux folded.
const MOST_OPEN_ROWS: usize = 400;
/// Headings with more letters than this in all stand upright.
const MOST_LETTERS: usize = 80;

/// The tableaux that the page shows, in file order, and the most rows that each may have.
pub(super) struct Selection {
    tableaux: Vec<usize>,
    rows: usize,
    /// The largest error in each tableau of the dataset that has data.
    errors: Vec<Option<f64>>,
}

impl Selection {
    /// Cuts the longest tableaux first, and then drops those that fit best.
    pub(super) fn of(report: &Report) -> Self {
        let dataset = report.dataset();
        let mut errors = vec![None; dataset.tableaux.len()];
        // Forms that several inputs share belong to no one tableau.
        let is_pooled = dataset.has_shared_forms();
        for form in report.learnt.fit.forms.iter().filter(|_| !is_pooled) {
            errors[form.tableau] = Some(fit::error(form).max(errors[form.tableau].unwrap_or(0.0)));
        }
        let mut tableaux: Vec<usize> = (0..errors.len()).collect();
        tableaux.sort_by(|&one, &other| {
            errors[other].unwrap_or(-1.0).total_cmp(&errors[one].unwrap_or(-1.0))
        });
        tableaux.truncate(MOST_TABLEAUX);
        let fits = |tableaux: &[usize], rows: usize| {
            let shown = tableaux
                .iter()
                .map(|&index| dataset.tableaux[index].candidates.len().min(rows) + 1);
            shown.sum::<usize>() * dataset.constraints.len() <= MOST_CELLS
        };
        let rows =
            (FEWEST_ROWS..=MOST_ROWS).rfind(|&rows| fits(&tableaux, rows)).unwrap_or(FEWEST_ROWS);
        while tableaux.len() > 1 && !fits(&tableaux, rows) {
            tableaux.pop();
        }
        tableaux.sort_unstable();
        Self { tableaux, rows, errors }
    }

    /// Whether the page shows this tableau with its fit.
    pub(super) fn has(&self, tableau: usize) -> bool {
        self.errors[tableau].is_some() && self.tableaux.binary_search(&tableau).is_ok()
    }

    pub(super) fn section(&self, report: &Report) -> Value {
        let dataset = report.dataset();
        let sizes = self.tableaux.iter().map(|&index| dataset.tableaux[index].candidates.len());
        let rows: usize = sizes.clone().map(|size| size.min(self.rows)).sum();
        context! {
            list => self.tableaux.iter().map(|&index| self.tableau(report, index)).collect::<Value>(),
            is_open => rows <= MOST_OPEN_ROWS,
            is_cut => sizes.clone().any(|size| size > self.rows),
            rows => self.rows,
            is_ranking => report.is_ranking(),
            has_fatal_marks => report.is_ranking() && !report.learnt.tableaux.is_vote(),
            is_pooled => dataset.has_shared_forms(),
            is_hidden => dataset.has_hidden_structure(),
            has_shares => dataset.varies() && !dataset.has_hidden_structure(),
        }
    }

    fn tableau(&self, report: &Report, index: usize) -> Value {
        let mut tableau = report.learnt.tableaux.describe(index, Rows::AtMost(self.rows));
        let is_wide = tableau.headings.len() > MOST_COLUMNS;
        let more_columns = if is_wide { tableau.drop_uniform_columns() } else { 0 };
        let heading = |&Heading { name, short, value, is_tied }: &Heading<'_>| {
            context! { name, short, value, is_tied }
        };
        let letters =
            tableau.headings.iter().map(|heading| heading.name.chars().count().max(4) + 2);
        let winners = tableau.rows.iter().filter(|row| row.standing == Standing::Wins);
        context! {
            number => index + 1,
            input => tableau.input,
            winners => winners.map(|row| row.output).collect::<Value>(),
            error => self.errors[index],
            is_upright => letters.sum::<usize>() > MOST_LETTERS,
            headings => tableau.headings.iter().map(heading).collect::<Value>(),
            rows => tableau.rows.iter().map(|one| row(one, tableau.frequency)).collect::<Value>(),
            more_rows => tableau.more_rows,
            more_columns,
            is_undecided => tableau.is_undecided,
            footnotes => tableau.footnotes.clone(),
        }
    }
}

/// A row of a tableau whose candidates were observed `total` times.
fn row(row: &Row<'_>, total: f64) -> Value {
    let cell = |Cell { text, role, .. }: &Cell| {
        let class = match role {
            Role::Plain => "",
            Role::Fatal => "fatal",
            Role::Shaded => "shaded",
        };
        Value::from(vec![Value::from(text.replace('-', "−")), class.into()])
    };
    context! {
        output => row.output,
        overt => row.overt.filter(|&overt| !row.output.contains(overt)),
        wins => row.standing == Standing::Wins,
        could_win => row.standing == Standing::CouldWin,
        frequency => row.frequency,
        observed => row.frequency / total,
        predicted => row.probability,
        harmony => row.harmony,
        cells => row.cells.iter().map(cell).collect::<Value>(),
    }
}
