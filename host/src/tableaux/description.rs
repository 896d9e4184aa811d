//! One tableau, cell by cell, for whatever draws it.

use super::Tableaux;
use rankle::{Tableau, Theory};
use rankle_data::message::{counted, number};

/// More marks than this are written as a number.
const MOST_STARS: f32 = 5.0;

/// Which candidates to describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rows {
    /// All, in file order.
    #[default]
    All,
    /// So many: the winners, and then the most harmonic.
    Best(usize),
    /// All if they are no more than this. Else the winners, those observed, and the most harmonic.
    AtMost(usize),
}

/// A tableau as a paper shows it.
#[derive(Clone, Debug)]
pub struct Description<'a> {
    /// The input.
    pub input: &'a str,
    /// The constraints, from the strongest down.
    pub headings: Vec<Heading<'a>>,
    /// The candidates.
    pub rows: Vec<Row<'a>>,
    /// The sum of the frequencies of all candidates, those left out too.
    pub frequency: f64,
    /// How many candidates are left out.
    pub more_rows: usize,
    /// Whether the order within a stratum would change the winner.
    pub is_undecided: bool,
    /// Sentences to stand under it, on what it leaves open or does not show.
    pub footnotes: Vec<String>,
}

/// The head of a constraint's column.
#[derive(Clone, Debug)]
pub struct Heading<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its abbreviation, or else its name.
    pub short: &'a str,
    /// Its value, under a grammar.
    pub value: Option<f32>,
    /// Whether it shares a stratum with the column before it.
    pub is_tied: bool,
}

/// A candidate's row.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// The output.
    pub output: &'a str,
    /// What is heard of it, if there is hidden structure.
    pub overt: Option<&'a str>,
    /// Whether it wins.
    pub standing: Standing,
    /// A cell under each heading.
    pub cells: Vec<Cell>,
    /// Its harmony, under weights.
    pub harmony: Option<f64>,
    /// How often it, or its overt form, was observed.
    pub frequency: f64,
    /// Its probability, under a grammar.
    pub probability: Option<f64>,
}

/// Whether a candidate wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is among the likeliest.
    Wins,
    /// It loses while a stratum pools its marks, but wins under some order of that stratum.
    CouldWin,
    /// It loses, or there is no grammar.
    Loses,
}

/// A candidate's marks on one constraint.
#[derive(Clone, Debug)]
pub struct Cell {
    /// How many there are.
    pub marks: f32,
    /// Stars or a number, with `!` after the fatal mark.
    pub text: String,
    /// What they mean for the candidate.
    pub role: Role,
}

/// What a cell means for its candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing special.
    Plain,
    /// The candidate loses here.
    Fatal,
    /// It has lost on a higher stratum already.
    Shaded,
}

impl Tableaux {
    /// The tableau at `index`.
    pub fn describe(&self, index: usize, rows: Rows) -> Description<'_> {
        let tableau = &self.dataset.tableaux[index];
        let view = tableau.view();
        let selected = self.select(index, &view, rows);
        let rows = Vec::from_iter(selected.iter().map(|&row| self.row(index, &view, row)));
        let verdict = self.evaluation.as_ref().map(|evaluation| &evaluation.verdicts[index]);
        let undecided = verdict.and_then(|verdict| verdict.undecided.as_ref());
        let mut footnotes = Vec::from_iter(undecided.map(|undecided| {
            let clause = undecided.worded(&self.dataset, tableau);
            format!("A stratum adds up its marks here. Under a total ranking {clause}.")
        }));
        let shown = rows.iter().filter(|row| row.standing == Standing::Wins).count();
        if let more @ 1.. = verdict.map_or(0, |verdict| verdict.winners.len() - shown) {
            let more = counted(more, "more candidate wins", "more candidates win");
            footnotes.push(format!("{more} too."));
        }
        if tableau.unlisted() > 0.0 {
            let all = number(tableau.unlisted() + view.candidates() as f64, 0);
            footnotes.push(format!("These are {} of the word's {all} candidates.", rows.len()));
        }
        footnotes.extend(self.on_hidden_columns(index, &view, &selected));
        Description {
            input: &tableau.input,
            headings: self.headings(),
            frequency: self.frequencies[index].iter().sum(),
            more_rows: view.candidates() - rows.len(),
            rows,
            is_undecided: undecided.is_some(),
            footnotes,
        }
    }

    /// A sentence on the constraints that are left out, if they bear on the `rows` that are shown.
    fn on_hidden_columns(
        &self,
        index: usize,
        view: &Tableau<'_>,
        rows: &[usize],
    ) -> Option<String> {
        let is_ranking = self.grammar()?.theory() == Theory::Ot;
        let bears = |&column: &usize| {
            rows.iter().any(|&row| match self.fatal(index, view, row) {
                Some((fatal, _)) => fatal == column,
                None if self.is_strict_ranking() => false,
                None if is_ranking => view.mark(row, column) != view.mark(rows[0], column),
                None => view.mark(row, column) != 0.0,
            })
        };
        let hidden: Vec<usize> = self.picked.hidden.iter().copied().filter(bears).collect();
        let names = self.dataset.names_of(&hidden).join(", ");
        (!hidden.is_empty()).then(|| format!("Not shown, but counted: {names}."))
    }

    pub(super) fn headings(&self) -> Vec<Heading<'_>> {
        let grammar = self.grammar();
        let is_ranking = grammar.is_some_and(|grammar| grammar.theory() == Theory::Ot);
        let mut before = None;
        let heading = |&column: &usize| {
            let constraint = &self.dataset.constraints[column];
            let value = grammar.map(|grammar| grammar.values()[column]);
            Heading {
                name: &constraint.name,
                short: constraint.abbreviation.as_ref().unwrap_or(&constraint.name),
                value,
                is_tied: is_ranking && std::mem::replace(&mut before, value) == value,
            }
        };
        self.columns.iter().map(heading).collect()
    }

    pub(super) fn select(&self, index: usize, view: &Tableau<'_>, rows: Rows) -> Vec<usize> {
        let (count, mut selected) = (view.candidates(), self.picked_rows(index));
        let (most, keeps_observed) = match rows {
            Rows::Best(most) => (most.min(count), false),
            Rows::AtMost(most) if most < count => (most, true),
            _ => return selected,
        };
        if let Some(evaluation) = &self.evaluation {
            let mut best = vec![0; most];
            let found = evaluation.grammar().n_best(view, &mut best, &mut vec![0; count]);
            best.truncate(found.expect("the tableau was evaluated before"));
            let mut places = vec![most; count];
            best.iter().enumerate().for_each(|(place, &row)| places[row as usize] = place);
            let verdict = &evaluation.verdicts[index];
            selected.sort_by_key(|&row| {
                let is_observed = keeps_observed && self.frequencies[index][row] > 0.0;
                (!verdict.wins(row), !is_observed, !verdict.could_win(row), places[row])
            });
        }
        selected.truncate(most);
        selected
    }

    fn row(&self, index: usize, view: &Tableau<'_>, candidate: usize) -> Row<'_> {
        let labels = &self.dataset.tableaux[index].candidates[candidate];
        let evaluation = self.evaluation.as_ref();
        let verdict = evaluation.map(|evaluation| &evaluation.verdicts[index]);
        let fatal = self.fatal(index, view, candidate);
        let has_stars = evaluation.is_none_or(|evaluation| evaluation.theory == Theory::Ot);
        let cell = |&column: &usize| {
            let cell = Cell::new(view.mark(candidate, column), has_stars);
            match fatal.zip(evaluation) {
                Some(((fatal, allowed), _)) if fatal == column => cell.fatal(allowed),
                Some(((fatal, _), by)) if by.values[column] < by.values[fatal] => {
                    Cell { role: Role::Shaded, ..cell }
                }
                _ => cell,
            }
        };
        Row {
            output: &labels.output,
            overt: labels.overt.as_deref(),
            standing: match verdict {
                Some(verdict) if verdict.wins(candidate) => Standing::Wins,
                Some(verdict) if verdict.could_win(candidate) => Standing::CouldWin,
                _ => Standing::Loses,
            },
            cells: self.columns.iter().map(cell).collect(),
            harmony: evaluation.and_then(|evaluation| evaluation.harmony(view, candidate)),
            frequency: self.frequencies[index][candidate],
            probability: self.prediction().map(|by| by.probabilities[index][candidate]),
        }
    }

    /// The constraint on which a candidate loses, and how many marks the winner has there.
    pub(super) fn fatal(
        &self,
        index: usize,
        view: &Tableau<'_>,
        candidate: usize,
    ) -> Option<(usize, f32)> {
        let evaluation = self.evaluation.as_ref()?;
        evaluation.verdicts[index].fatal(view, evaluation.grammar(), candidate)
    }
}

impl Description<'_> {
    /// Takes out the columns on which all rows agree, and returns how many there were.
    pub fn drop_uniform_columns(&mut self) -> usize {
        let first = &self.rows[0].cells;
        let differs = |column: usize| {
            self.rows.iter().any(|row| row.cells[column].marks != first[column].marks)
        };
        let kept: Vec<usize> = (0..first.len()).filter(|&column| differs(column)).collect();
        let dropped = first.len() - kept.len();
        for row in &mut self.rows {
            row.cells = kept.iter().map(|&column| row.cells[column].clone()).collect();
        }
        self.headings = kept.iter().map(|&column| self.headings[column].clone()).collect();
        let mut before = None;
        for heading in &mut self.headings {
            heading.is_tied &= std::mem::replace(&mut before, heading.value) == heading.value;
        }
        dropped
    }
}

impl Cell {
    fn new(marks: f32, has_stars: bool) -> Self {
        let is_few = marks.fract() == 0.0 && (0.0..=MOST_STARS).contains(&marks);
        let text = match marks == 0.0 || has_stars && is_few {
            true => "*".repeat(marks as usize),
            false => marks.to_string(),
        };
        Self { marks, text, role: Role::Plain }
    }

    /// The same marks, of which the first beyond `allowed` is fatal.
    fn fatal(mut self, allowed: f32) -> Self {
        let end = self.text.len();
        let place = if self.text.starts_with('*') { end.min(allowed as usize + 1) } else { end };
        self.text.insert(place, '!');
        Self { role: Role::Fatal, ..self }
    }
}
