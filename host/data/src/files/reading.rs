//! What a user may say about how to read a table, and the roles that its columns can have.

use super::headings::key;
use super::{Row, quoted};
use crate::Note;
use crate::choice::{NameOf, by_name};
use rankle::learn::Choice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The answers to the questions that a table may raise. By default there are none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Reading {
    /// Give a column, by heading or number, its role: input, output, overt, hidden, frequency,
    /// tableau-frequency, speaker, item, constraint or ignore.
    #[serde(rename = "column")]
    #[schemars(with = "Vec<(String, NameOf<Role>)>", extend("heading" = "Input", "value" = "COLUMN=ROLE"))]
    pub columns: Vec<(String, Role)>,
    /// Read this sheet of a workbook; repeat it to join sheets.
    #[serde(rename = "sheet")]
    pub sheets: Vec<String>,
    /// Whether -1 is a violation or a reward.
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<NegativeMarks>", extend("value" = "AS"))]
    pub negative_marks: Option<NegativeMarks>,
    /// Whether a blank form is a word that was not pronounced, or missing data.
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<BlankForms>", extend("value" = "AS"))]
    pub blank_forms: Option<BlankForms>,
    /// How to read a constraint that one tableau leaves out and another has.
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<AbsentConstraints>", extend("value" = "AS"))]
    pub absent_constraints: Option<AbsentConstraints>,
    /// Leave out the table's row on this line.
    #[serde(rename = "ignore-row")]
    #[schemars(extend("value" = "LINE"))]
    pub ignored_rows: Vec<usize>,
    /// The encoding of text that is not Unicode, such as windows-1250 [default: guessed]
    pub encoding: Option<String>,
}

impl Reading {
    /// The role that the user gave the column at `index` under `header`.
    pub(super) fn role(&self, header: Row<'_>, index: usize) -> Option<Role> {
        let heading = header.cell(index).text();
        let is_another =
            |name: &str| name != heading && header.filled().any(|cell| cell.text() == name);
        let mut given = self
            .columns
            .iter()
            .filter(|(name, _)| names(name, index + 1, heading) && !is_another(name));
        given.next_back().map(|&(_, role)| role)
    }

    /// A warning for each `column` option that matches none of `columns`.
    pub(crate) fn unused(&self, columns: &[Column]) -> Vec<Note> {
        let is_unused = |name: &&String| {
            !columns.iter().any(|column| names(name, column.number, &column.heading))
        };
        let doubt = |name: &String| {
            Note::doubt(format!(
                "<option:column> names {}, but there is no such column",
                quoted(name)
            ))
        };
        self.columns.iter().map(|(name, _)| name).filter(is_unused).map(doubt).collect()
    }
}

/// Whether `name`, a heading or a column number typed by the user, matches `heading` or `number`.
fn names(name: &str, number: usize, heading: &str) -> bool {
    name.parse().map_or_else(
        |_| !heading.is_empty() && key(name) == key(heading),
        |given: usize| given == number,
    )
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The input.
    Input,
    /// The candidate.
    Output,
    /// What a listener hears of the candidate.
    Overt,
    /// The candidate with its hidden structure, where `output` is only what is heard.
    Hidden,
    /// How often the candidate was observed.
    Frequency,
    /// How often the input occurs. It multiplies every frequency in the input's tableau.
    TableauFrequency,
    /// Who said it.
    Speaker,
    /// The word or stimulus, of which several may share an input.
    Item,
    /// A constraint's marks.
    Constraint,
    /// A column that is skipped.
    Ignore,
}

impl Choice for Role {
    const NAMES: &[(&str, Self)] = &[
        ("input", Self::Input),
        ("output", Self::Output),
        ("overt", Self::Overt),
        ("hidden", Self::Hidden),
        ("frequency", Self::Frequency),
        ("tableau-frequency", Self::TableauFrequency),
        ("speaker", Self::Speaker),
        ("item", Self::Item),
        ("constraint", Self::Constraint),
        ("ignore", Self::Ignore),
    ];
}

/// What marks below zero mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NegativeMarks {
    /// In a column with no positive mark, -1 is one violation.
    Violations,
    /// Every mark keeps its sign.
    Rewards,
}

impl Choice for NegativeMarks {
    const NAMES: &[(&str, Self)] = &[("violations", Self::Violations), ("rewards", Self::Rewards)];
}

/// What a row of data means if it has no form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlankForms {
    /// Nothing was pronounced, as if the form were `∅`.
    Silent,
    /// Nothing was recorded, so the row does not count.
    Missing,
}

impl Choice for BlankForms {
    const NAMES: &[(&str, Self)] = &[("silent", Self::Silent), ("missing", Self::Missing)];
}

/// What it means if a tableau has no column for a constraint that another has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AbsentConstraints {
    /// None of its candidates violates that constraint.
    Unviolated,
}

impl Choice for AbsentConstraints {
    const NAMES: &[(&str, Self)] = &[("unviolated", Self::Unviolated)];
}

/// A column of a table, and the role that it got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Column {
    /// The column's number, from 1.
    pub number: usize,
    /// Its heading, which may be empty.
    pub heading: String,
    /// The role assigned to the column.
    pub role: Role,
}
