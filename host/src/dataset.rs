//! A linguist's file in memory: constraints, tableaux, and what was observed.

use crate::{Error, Result};
use rankle::structure::Shape;
use rankle::tableau::Marks;
use rankle::{Tableau, Theory};

/// Constraints, tableaux and data, whatever format they came in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    /// The constraints, in file order.
    pub constraints: Vec<Constraint>,
    /// The tableaux, in file order. Two may have the same input.
    pub tableaux: Vec<Labelled>,
    /// What was observed, in file order. Every frequency is above zero.
    pub data: Vec<Datum>,
    /// The grammar that the file holds, if it holds one.
    pub stored: Option<StoredGrammar>,
}

/// A constraint's names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Constraint {
    /// Its name.
    pub name: String,
    /// A shorter name, if the file gives one that differs.
    pub abbreviation: Option<String>,
}

/// A tableau with its labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled {
    /// The input.
    pub input: String,
    /// The candidates. There is at least one.
    pub candidates: Vec<Candidate>,
    marks: Cells,
}

#[derive(Clone, Debug, PartialEq)]
enum Cells {
    Counts(Vec<u8>),
    Reals(Vec<f32>),
}

/// A candidate's labels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidate {
    /// The output, with any hidden structure.
    pub output: String,
    /// What a listener hears of it, if the file has hidden structure.
    pub overt: Option<String>,
}

/// A form that was observed, and how often.
#[derive(Clone, Debug, PartialEq)]
pub struct Datum {
    /// The candidates that it may have been, in file order: one, unless structure is hidden or the
    /// input is unknown.
    pub parses: Vec<Parse>,
    /// A count or a proportion.
    pub frequency: f64,
    /// Who said it.
    pub speaker: Option<String>,
}

/// One candidate of one tableau.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Parse {
    /// The index of the tableau.
    pub tableau: usize,
    /// The index of the candidate in it.
    pub candidate: usize,
}

/// A grammar as a file holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredGrammar {
    /// How the values choose.
    pub theory: Theory,
    /// A value for each constraint.
    pub values: Vec<f32>,
    /// The evaluation noise, if the file gives one.
    pub noise: Option<f32>,
    /// A plasticity factor for each constraint, or none if all are 1.
    pub factors: Vec<f32>,
    /// How strongly learning draws values toward zero.
    pub leak: f32,
    /// The fixed rankings: the indices of a higher and of a lower constraint.
    pub fixed: Vec<[u32; 2]>,
}

impl Candidate {
    /// What a listener hears.
    pub fn heard(&self) -> &str {
        self.overt.as_deref().unwrap_or(&self.output)
    }
}

impl Labelled {
    /// A tableau from a row of marks for each candidate. They take a byte each if they all fit.
    pub fn new(input: String, candidates: Vec<Candidate>, marks: &[f32]) -> Result<Self> {
        let constraints = marks.len().checked_div(candidates.len()).unwrap_or(0);
        rankle::error::ensure(
            Tableau::new(constraints, marks)?.candidates() == candidates.len(),
            rankle::Error::BadShape,
        )?;
        let counts: Option<Vec<u8>> = marks
            .iter()
            .map(|&mark| (f32::from(mark as u8) == mark).then_some(mark as u8))
            .collect();
        let marks = counts.map_or_else(|| Cells::Reals(marks.to_vec()), Cells::Counts);
        Ok(Self { input, candidates, marks })
    }

    /// The view that the core evaluates. With real marks this checks them all, so keep the result.
    pub fn view(&self) -> Tableau<'_> {
        let marks: Marks<'_> = match &self.marks {
            Cells::Counts(counts) => counts.as_slice().into(),
            Cells::Reals(reals) => reals.as_slice().into(),
        };
        Tableau::new(marks.len() / self.candidates.len(), marks).expect("`new` checked the marks")
    }
}

impl Datum {
    /// A datum that is just one candidate.
    pub fn of(tableau: usize, candidate: usize, frequency: f64) -> Self {
        Self { parses: vec![Parse { tableau, candidate }], frequency, speaker: None }
    }

    /// Its tableau, unless its parses lie in several.
    pub fn tableau(&self) -> Option<usize> {
        let first = self.parses.first()?.tableau;
        self.parses.iter().all(|parse| parse.tableau == first).then_some(first)
    }
}

impl Dataset {
    /// The names of the constraints.
    pub fn names(&self) -> Vec<&str> {
        self.constraints.iter().map(|constraint| constraint.name.as_str()).collect()
    }

    /// The index of the constraint that has this name or abbreviation.
    pub fn find_constraint(&self, name: &str) -> Option<usize> {
        let abbreviated = || {
            self.constraints
                .iter()
                .position(|constraint| constraint.abbreviation.as_deref() == Some(name))
        };
        self.constraints.iter().position(|constraint| constraint.name == name).or_else(abbreviated)
    }

    /// The labels of one candidate.
    pub fn candidate(&self, parse: Parse) -> &Candidate {
        &self.tableaux[parse.tableau].candidates[parse.candidate]
    }

    /// The shape of the largest tableau.
    pub fn shape(&self) -> Shape {
        let most = self.tableaux.iter().map(|tableau| tableau.candidates.len()).max();
        Shape::list(self.constraints.len(), most.unwrap_or(0))
    }

    /// Fails unless something was observed.
    pub fn require_data(&self) -> Result<()> {
        if self.data.is_empty() {
            let mend = "give each observed candidate a frequency above 0, or name a file of data with --observed";
            return Err(Error::input(
                "no candidate was observed, so there is nothing to learn from",
                mend,
            ));
        }
        Ok(())
    }

    /// For each tableau, a number for each candidate.
    pub fn per_candidate<T: Clone>(&self, fill: T) -> Vec<Vec<T>> {
        self.tableaux.iter().map(|tableau| vec![fill.clone(); tableau.candidates.len()]).collect()
    }

    /// The frequency of each candidate, over all speakers. An overt form counts once, on the first
    /// of its parses.
    pub fn frequencies(&self) -> Vec<Vec<f64>> {
        let mut frequencies = self.per_candidate(0.0);
        for datum in &self.data {
            frequencies[datum.parses[0].tableau][datum.parses[0].candidate] += datum.frequency;
        }
        frequencies
    }

    /// Whether any datum may have been more than one candidate.
    pub fn has_hidden_structure(&self) -> bool {
        self.data.iter().any(|datum| datum.parses.len() > 1)
    }

    /// Whether any tableau has more than one observed form. One that a file gives several times,
    /// as for each trial, counts as one.
    pub fn varies(&self) -> bool {
        let mut winners = foldhash::HashMap::default();
        self.tableaux.iter().zip(self.frequencies()).any(|(tableau, frequencies)| {
            let (view, candidates) = (tableau.view(), 0..frequencies.len());
            let row =
                |index: usize| (&tableau.candidates[index].output, view.row(index).as_bytes());
            let mut rows: Vec<_> = candidates.clone().map(row).collect();
            rows.sort_unstable();
            let winner = winners.entry((&tableau.input, rows)).or_insert(None);
            let mut heard = candidates.filter(|&index| frequencies[index] > 0.0).map(row);
            heard.any(|heard| *winner.get_or_insert(heard) != heard)
        })
    }

    /// Whether there are marks below 0 and none above, as when violations were written as -1.
    pub fn only_rewards(&self) -> bool {
        let mut marks = self.tableaux.iter().flat_map(|tableau| tableau.view().cells().iter());
        marks.clone().all(|mark| mark <= 0.0) && marks.any(|mark| mark < 0.0)
    }
}
