//! One tableau, cell by cell, independent of the output format.

use super::Tableaux;
use rankle::{Tableau, Theory};
use rankle_data::Order;
use rankle_data::dataset::Loci;
use rankle_data::message::{SUBSCRIPTS, counted, number, with_minus_sign};
use std::borrow::Cow;

/// Up to five violations are drawn as stars, and more as a number.
const STARS: &str = "*****";
const DIGITS: &str = "0123456789";

/// Which candidates to describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rows {
    /// All, in file order.
    #[default]
    All,
    /// At most this many candidates: the winners, and then the most harmonic.
    Best(usize),
    /// All, if there are at most this many. Otherwise this many: the winners, then the observed
    /// candidates, then the most harmonic.
    AtMost(usize),
}

/// A tableau as a paper shows it.
#[derive(Clone, Debug)]
pub struct Description<'a> {
    /// A line to print above it, such as the number of a serial step.
    pub caption: Option<&'a str>,
    /// The input.
    pub input: &'a str,
    /// The constraints, from the strongest down.
    pub headings: Vec<Heading<'a>>,
    /// The candidates.
    pub rows: Vec<Row<'a>>,
    /// The sum of the frequencies of all candidates, including those left out.
    pub frequency: f64,
    /// How many candidates are left out.
    pub more_rows: usize,
    /// Whether the order within a stratum would change the winner.
    pub is_undecided: bool,
    /// Sentences to print under the tableau, on an undecided winner or on what is not shown.
    pub footnotes: Vec<String>,
}

/// The head of a constraint's column.
#[derive(Clone, Debug)]
pub struct Heading<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its abbreviation, or else its name.
    pub short: &'a str,
    /// The constraint's ranking value or weight. `None` without a grammar.
    pub value: Option<f32>,
    /// Whether it shares a stratum with the column before it.
    pub is_tied: bool,
}

/// A candidate's row.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// The candidate's index in its tableau.
    pub candidate: usize,
    /// The output.
    pub output: &'a str,
    /// The overt form, if there is hidden structure.
    pub overt: Option<&'a str>,
    /// Whether it wins.
    pub standing: Standing,
    /// Whether it is the intended winner and loses, under a grammar that picks one winner. Papers mark that with ☹.
    pub is_missed: bool,
    /// A cell under each heading.
    pub cells: Vec<Cell>,
    /// Its harmony, −Σ weight × violations. `None` unless the grammar has weights.
    pub harmony: Option<f64>,
    /// How often it, or its overt form, was observed.
    pub frequency: f64,
    /// Its probability, under a grammar.
    pub probability: Option<f64>,
}

/// Whether a candidate wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No candidate of the tableau is more probable.
    Wins,
    /// It loses when the marks within a stratum are summed, but wins under some total order of
    /// the stratum.
    CouldWin,
    /// It loses, or there is no grammar.
    Loses,
}

/// A candidate's marks on one constraint.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The number of violations.
    pub marks: f32,
    /// Stars or a number, with `!` after the fatal mark.
    pub text: Cow<'static, str>,
    /// Whether the cell is fatal or shaded.
    pub role: Role,
}

/// What a cell means for its candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Neither fatal nor shaded.
    Plain,
    /// The candidate loses here.
    Fatal,
    /// The candidate has already lost on a higher stratum.
    Shaded,
}

impl Tableaux {
    /// The tableau at `index`.
    pub fn describe(&self, index: usize, rows: Rows) -> Description<'_> {
        let tableau = &self.dataset.tableaux[index];
        let view = tableau.view();
        let selected = self.select(index, &view, rows);
        let missed = self.missed_frequency(index);
        let rows = Vec::from_iter(selected.iter().map(|&row| self.row(index, &view, row, missed)));
        let competition =
            self.evaluation.as_ref().map(|evaluation| &evaluation.competitions[index]);
        let undecided = competition.and_then(|competition| competition.undecided.as_ref());
        let mut footnotes = Vec::from_iter(undecided.map(|undecided| {
            let clause = undecided.worded(&self.dataset, tableau);
            format!("A stratum adds up its marks here. Under a total ranking {clause}.")
        }));
        let shown = rows.iter().filter(|row| row.standing == Standing::Wins).count();
        if let more @ 1.. = competition.map_or(0, |competition| competition.winners.len() - shown) {
            let more = counted(more, "more candidate wins", "more candidates win");
            footnotes.push(format!("{more} too."));
        }
        if tableau.unlisted() > 0.0 {
            let all = number(tableau.unlisted() + view.candidates() as f64, 0);
            footnotes.push(format!("These are {} of the word's {all} candidates.", rows.len()));
        }
        footnotes.extend(self.on_hidden_columns(index, &view, &selected));
        footnotes.extend(selected.iter().filter_map(|&row| self.asked_reason(index, row)));
        Description {
            caption: self.captions.get(index).map(String::as_str),
            input: &tableau.input,
            headings: self.headings(),
            frequency: self.frequencies[index].iter().sum(),
            more_rows: view.candidates() - rows.len(),
            rows,
            is_undecided: undecided.is_some(),
            footnotes,
        }
    }

    /// The highest frequency in a tableau, if a grammar without variation makes no candidate with it win.
    fn missed_frequency(&self, index: usize) -> Option<f64> {
        let by = self
            .evaluation
            .as_ref()
            .filter(|by| by.is_grammar && by.noise == 0.0 && !by.theory.is_maxent())?;
        let frequencies = &self.frequencies[index];
        let highest = frequencies.iter().copied().fold(0.0, f64::max);
        by.competitions[index]
            .winners
            .iter()
            .all(|&winner| frequencies[winner] < highest)
            .then_some(highest)
    }

    /// A footnote that names the hidden constraints that affect the outcome for the shown `rows`.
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

    /// The indices of the candidates to show, in the order in which they are shown.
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
            let competition = &evaluation.competitions[index];
            selected.order_by_key(|&row| {
                let is_observed = keeps_observed && self.frequencies[index][row] > 0.0;
                (!competition.wins(row), !is_observed, !competition.could_win(row), places[row])
            });
        }
        selected.truncate(most);
        selected
    }

    fn row(
        &self,
        index: usize,
        view: &Tableau<'_>,
        candidate: usize,
        missed: Option<f64>,
    ) -> Row<'_> {
        let tableau = &self.dataset.tableaux[index];
        let labels = &tableau.candidates[candidate];
        let evaluation = self.evaluation.as_ref();
        let competition = evaluation.map(|evaluation| &evaluation.competitions[index]);
        let fatal = self.fatal(index, view, candidate);
        let has_stars = evaluation.is_none_or(|evaluation| evaluation.theory == Theory::Ot);
        let mut cells = Vec::with_capacity(self.columns.len());
        for &column in &self.columns {
            let (marks, loci) = (view.mark(candidate, column), tableau.loci_of(column));
            let mut cell = loci
                .map_or_else(|| Cell::new(marks, has_stars), |own| Cell::located(own, marks, None));
            if let (Some((fatal, allowed)), Some(by)) = (fatal, evaluation) {
                if column == fatal {
                    match loci {
                        Some(loci) => cell = Cell::located(loci, marks, Some(allowed)),
                        None => cell.mark_fatal(allowed),
                    }
                } else if by.values[column] < by.values[fatal] {
                    cell.role = Role::Shaded;
                }
            }
            cells.push(cell);
        }
        Row {
            candidate,
            output: &labels.output,
            overt: labels.overt.as_deref(),
            standing: match competition {
                Some(competition) if competition.wins(candidate) => Standing::Wins,
                Some(competition) if competition.could_win(candidate) => Standing::CouldWin,
                _ => Standing::Loses,
            },
            is_missed: missed == Some(self.frequencies[index][candidate]),
            cells,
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
        evaluation.competitions[index].fatal(view, evaluation.grammar(), candidate)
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

impl<'a> Row<'a> {
    /// The sign before the candidate, if it has one.
    pub fn sign(&self) -> Option<char> {
        match self.standing {
            Standing::Wins => Some('☞'),
            Standing::CouldWin => Some('?'),
            Standing::Loses => self.is_missed.then_some('☹'),
        }
    }

    /// The overt form, unless the output already contains it.
    pub(crate) fn distinct_overt(&self) -> Option<&'a str> {
        self.overt.filter(|&overt| !self.output.contains(overt))
    }
}

impl Cell {
    /// A cell for `marks` violations. Counts below 10 borrow their text, to avoid allocating.
    fn new(marks: f32, has_stars: bool) -> Self {
        let count = usize::from(marks as u8);
        let text = if count as f32 != marks || count >= DIGITS.len() {
            marks.to_string().into()
        } else if count == 0 || has_stars && count <= STARS.len() {
            STARS[..count].into()
        } else {
            DIGITS[count..count + 1].into()
        };
        Self { marks, text, role: Role::Plain }
    }

    /// A cell of a directional constraint, such as `*₂*₄`: a star for each mark, with its position. If the candidate
    /// loses here to a winner of the rank `beaten_by`, `!` follows the first mark that the winner lacks.
    fn located(loci: &Loci, rank: f32, beaten_by: Option<f32>) -> Self {
        let positions = &loci.positions[rank as usize];
        let shared = |winner: f32| {
            positions
                .iter()
                .zip(&loci.positions[winner as usize])
                .take_while(|(a, b)| a == b)
                .count()
        };
        let (fatal, mut text) = (beaten_by.map(shared), String::new());
        for (at, position) in positions.iter().enumerate() {
            let digits = position.to_string().into_bytes().into_iter();
            text.push('*');
            text.extend(
                digits
                    .map(|digit| SUBSCRIPTS[usize::from(digit - b'0')])
                    .chain((fatal == Some(at)).then_some('!')),
            );
        }
        Self {
            marks: rank,
            text: text.into(),
            role: if fatal.is_some() { Role::Fatal } else { Role::Plain },
        }
    }

    /// Puts `!` after the first star beyond the winner's `allowed` marks, or after the number.
    fn mark_fatal(&mut self, allowed: f32) {
        let end = self.text.len();
        let place = if self.text.starts_with('*') { end.min(allowed as usize + 1) } else { end };
        self.text.to_mut().insert(place, '!');
        self.role = Role::Fatal;
    }

    /// The text for print, in which a negative number has a true minus sign.
    pub(crate) fn typeset(&self) -> Cow<'static, str> {
        if self.marks < 0.0 { with_minus_sign(&self.text).into() } else { self.text.clone() }
    }
}
