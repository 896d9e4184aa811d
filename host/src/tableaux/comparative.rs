//! Comparative tableaux (Prince 2002): each winner beside a loser, and what each constraint prefers.

use super::Tableaux;
use rankle_data::{Error, Result};
use serde::Serialize;
use std::cmp::Ordering;

/// A comparative tableau.
#[derive(Clone, Debug, Serialize)]
pub struct Comparative {
    /// The names of the constraints, from left to right.
    pub constraints: Vec<String>,
    /// For each constraint, whether it is in the same stratum as the one on its left.
    #[serde(skip)]
    pub are_tied: Vec<bool>,
    /// The rows.
    pub rows: Vec<Comparison>,
}

/// One row of a comparative tableau: an elementary ranking condition.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The winner-loser pair. `None` in a row of a skeletal basis, which fuses several pairs.
    #[serde(flatten)]
    pub pair: Option<Forms>,
    /// What each constraint prefers: `W` the winner, `L` the loser, or `e` neither.
    pub preferences: Vec<char>,
}

/// A winner and a loser.
#[derive(Clone, Debug, Serialize)]
pub struct Forms {
    /// Their input.
    pub input: String,
    /// The output that is to win.
    pub winner: String,
    /// The output that is to lose.
    pub loser: String,
}

impl Comparative {
    /// The headings of the columns left of the constraints.
    pub fn label_headings(&self) -> &'static [&'static str] {
        match self.rows.first().is_some_and(|row| row.pair.is_none()) {
            true => &[""],
            false => &["input", "winner ~ loser"],
        }
    }

    /// The cells of `row` under [`Self::label_headings`]. An input is shown only on its first row,
    /// and the rows of a basis are numbered.
    pub fn labels(&self, row: usize) -> Vec<String> {
        let Some(Forms { input, winner, loser }) = &self.rows[row].pair else {
            return vec![(row + 1).to_string()];
        };
        let above = self.rows[..row].last().and_then(|above| above.pair.as_ref());
        let is_repeated = above.is_some_and(|above| above.input == *input);
        vec![if is_repeated { String::new() } else { input.clone() }, format!("{winner} ~ {loser}")]
    }
}

impl Tableaux {
    /// The comparative tableau, if it is to be shown in place of the marks.
    pub fn comparative(&self) -> Option<&Comparative> {
        self.comparative.as_ref()
    }

    /// Builds the comparative tableau: a row for each winner-loser pair of the shown tableaux.
    pub(super) fn compare(&self) -> Result<Comparative> {
        let (mut rows, mut has_winner) = (Vec::new(), false);
        for index in self.shown() {
            let Some(winner) = self.to_win(index) else { continue };
            let tableau = &self.dataset.tableaux[index];
            let (view, output) = (tableau.view(), |row: usize| &tableau.candidates[row].output);
            let losers = self.select(index, &view, self.picked.rows);
            rows.extend(losers.into_iter().filter(|&loser| loser != winner).map(|loser| {
                let preference = |&column: &usize| match view
                    .mark(winner, column)
                    .partial_cmp(&view.mark(loser, column))
                {
                    Some(Ordering::Less) => 'W',
                    Some(Ordering::Greater) => 'L',
                    _ => 'e',
                };
                let [input, winner, loser] =
                    [&tableau.input, output(winner), output(loser)].map(String::clone);
                let preferences = self.columns.iter().map(preference).collect();
                Comparison { pair: Some(Forms { input, winner, loser }), preferences }
            }));
            has_winner = true;
        }
        if !has_winner {
            return Err(Error::input(
                "no candidate was observed, so there is no winner to compare with the others",
                "give each winner a frequency, or evaluate the tableaux under a grammar",
            ));
        }
        let headings = self.headings();
        Ok(Comparative {
            constraints: headings.iter().map(|heading| heading.name.into()).collect(),
            are_tied: headings.iter().map(|heading| heading.is_tied).collect(),
            rows,
        })
    }

    /// The most frequent candidate of a tableau or, without data, the grammar's winner. Ties go to
    /// the more probable candidate, and then to the earlier.
    fn to_win(&self, index: usize) -> Option<usize> {
        let probability = |row| self.prediction().map_or(0.0, |by| by.probabilities[index][row]);
        let merit = |row: usize| (self.frequencies[index][row], probability(row));
        let better = |best, row| if merit(row) > merit(best) { row } else { best };
        (0..self.frequencies[index].len()).reduce(better).filter(|&best| merit(best) > (0.0, 0.0))
    }
}
