//! The tableaux as a paper shows them, cut to what a browser can hold.

use super::{Report, fit, number};
use crate::{Result, files};
use minijinja::{Value, context};
use rankle::Tableau;

/// The marks of all tableaux together.
const MOST_CELLS: usize = 250_000;
const MOST_TABLEAUX: usize = 1000;
const FEWEST_ROWS: usize = 6;
const MOST_ROWS: usize = 100;
/// With more constraints than this, a tableau leaves out those that do not tell its rows apart.
const MOST_COLUMNS: usize = 16;
/// A page with more rows than this starts with its tableaux folded.
const MOST_OPEN_ROWS: usize = 400;
/// More marks than this are written as a number.
const MOST_STARS: f32 = 5.0;

/// The tableaux that the page shows, in file order, and the most rows that each may have.
pub(super) struct Selection {
    tableaux: Vec<usize>,
    rows: usize,
    /// The largest error in each tableau of the dataset that has data.
    errors: Vec<Option<f64>>,
}

impl Selection {
    /// Cuts the longest tableaux first, and then drops those that fit best.
    pub(super) fn of(report: &Report<'_>) -> Self {
        let dataset = report.dataset;
        let mut errors = vec![None; dataset.tableaux.len()];
        for form in &report.fit.forms {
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

    pub(super) fn has(&self, tableau: usize) -> bool {
        self.tableaux.binary_search(&tableau).is_ok()
    }

    pub(super) fn section(&self, report: &Report<'_>) -> Result<Value> {
        let (dataset, order) = (report.dataset, report.strongest_first());
        let frequencies = files::frequencies_of_parses(dataset);
        let sizes = self.tableaux.iter().map(|&index| dataset.tableaux[index].candidates.len());
        let drawn = self.tableaux.iter().map(|&index| {
            let drawing = Drawing {
                report,
                index,
                view: dataset.tableaux[index].view(),
                frequencies: &frequencies[index],
            };
            drawing.drawn(&order, self.rows, self.errors[index])
        });
        Ok(context! {
                   list => drawn.collect::<Result<Value>>()?,
                   is_open => sizes.clone().map(|size| size.min(self.rows)).sum::<usize>() <= MOST_OPEN_ROWS,
                   is_cut => sizes.clone().any(|size| size > self.rows),
                   rows => self.rows,
                   is_ranking => report.is_ranking(),
                   has_fatal_marks => report.is_ranking() && report.is_grammar,
                   is_hidden => dataset.has_hidden_structure(),
        has_shares => dataset.varies() && !dataset.has_hidden_structure(),
                   has_harmony => report.grammar.theory().floor().is_some(),
               })
    }
}

struct Drawing<'a> {
    report: &'a Report<'a>,
    index: usize,
    view: Tableau<'a>,
    frequencies: &'a [f64],
}

impl Drawing<'_> {
    fn probabilities(&self) -> &[f64] {
        &self.report.prediction.probabilities[self.index]
    }

    fn drawn(&self, order: &[usize], most_rows: usize, error: Option<f64>) -> Result<Value> {
        let (report, view) = (self.report, &self.view);
        let (tableau, values) = (&report.dataset.tableaux[self.index], report.grammar.values());
        let (winner, rows) = self.rows(most_rows)?;
        let tells_apart = |&column: &usize| {
            rows.iter().any(|&row| view.mark(row, column) != view.mark(winner, column))
        };
        let columns: Vec<usize> = order
            .iter()
            .copied()
            .filter(|column| order.len() <= MOST_COLUMNS || tells_apart(column))
            .collect();
        // A dashed line stands between constraints of one stratum.
        let is_tied = |place: usize| {
            report.is_ranking() && place > 0 && values[columns[place]] == values[columns[place - 1]]
        };
        let headings = columns.iter().enumerate().map(|(place, &column)| {
            let constraint = &report.dataset.constraints[column];
            let short = constraint.abbreviation.as_deref().unwrap_or(&constraint.name);
            context! { name => constraint.name.as_str(), short, value => values[column], is_tied => is_tied(place) }
        });
        let highest = self.probabilities().iter().copied().fold(0.0, f64::max);
        let likeliest =
            self.probabilities().iter().position(|&share| share == highest).unwrap_or(0);
        let letters: usize =
            columns.iter().map(|&column| report.name(column).chars().count().max(4) + 2).sum();
        let total: f64 = self.frequencies.iter().sum();
        let row = |&row: &usize| {
            let labels = &tableau.candidates[row];
            Ok(context! {
                           output => labels.output.as_str(),
                           overt => labels.overt.as_deref().filter(|&overt| !labels.output.contains(overt)),
                           wins => self.probabilities()[row] == highest,
                           frequency => self.frequencies[row],
            observed => self.frequencies[row] / total,
                           predicted => self.probabilities()[row],
                           harmony => self.harmony(row),
                           cells => self.cells(winner, row, &columns)?,
                       })
        };
        Ok(context! {
            number => self.index + 1,
            input => tableau.input.as_str(),
            likeliest => tableau.candidates[likeliest].output.as_str(),
            error,
            is_upright => letters > 80,
            headings => headings.collect::<Value>(),
            rows => rows.iter().map(row).collect::<Result<Value>>()?,
            more_rows => view.candidates() - rows.len(),
            more_columns => order.len() - columns.len(),
        })
    }

    /// The winner without noise, and the candidates to show: in file order or, if there are too
    /// many, the likeliest, then those observed, then the most harmonic.
    fn rows(&self, most: usize) -> Result<(usize, Vec<usize>)> {
        let count = self.view.candidates();
        let mut best = vec![0; most.min(count)];
        self.report.grammar.n_best(&self.view, &mut best, &mut vec![0; count])?;
        let mut rows: Vec<usize> = (0..count).collect();
        if count > most {
            let mut places = vec![most; count];
            best.iter().enumerate().for_each(|(place, &row)| places[row as usize] = place);
            let highest = self.probabilities().iter().copied().fold(0.0, f64::max);
            rows.sort_by_key(|&row| {
                (self.probabilities()[row] < highest, self.frequencies[row] == 0.0, places[row])
            });
            rows.truncate(most);
        }
        Ok((best[0] as usize, rows))
    }

    fn harmony(&self, row: usize) -> Option<f64> {
        let (grammar, marks) = (self.report.grammar, self.view.row(row));
        let floor = grammar.theory().floor()?;
        let costs = grammar
            .values()
            .iter()
            .zip(marks.iter())
            .map(|(&value, mark)| f64::from(value.max(floor)) * f64::from(mark));
        Some(-costs.sum::<f64>())
    }

    /// Each cell's marks, and whether they are fatal or come too late to matter.
    fn cells(&self, winner: usize, row: usize, columns: &[usize]) -> Result<Value> {
        let (grammar, is_ranking) = (self.report.grammar, self.report.is_ranking());
        let fatal = grammar
            .fatal(&self.view, winner, row)?
            .filter(|_| is_ranking && self.report.is_grammar);
        let cell = |&column: &usize| {
            let mark = self.view.mark(row, column);
            let has_stars = is_ranking && mark.fract() == 0.0 && (0.0..=MOST_STARS).contains(&mark);
            let mut text = if has_stars || mark == 0.0 {
                "*".repeat(mark as usize)
            } else {
                number(mark.into(), 3)
            };
            let mut class = "";
            if fatal == Some(column) {
                let allowed =
                    if has_stars { self.view.mark(winner, column) as usize } else { text.len() };
                text.insert(text.len().min(allowed + 1), '!');
                class = "fatal";
            } else if fatal.is_some_and(|fatal| grammar.values()[column] < grammar.values()[fatal])
            {
                class = "moot";
            }
            Value::from(vec![Value::from(text), Value::from(class)])
        };
        Ok(columns.iter().map(cell).collect())
    }
}
