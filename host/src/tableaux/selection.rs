//! Which inputs, candidates and constraints are shown.

use super::{Description, Rows, Tableaux};
use foldhash::HashSet;
use rankle_data::text::{canonical, quoted};
use rankle_data::{Error, Order, Result, notation};
use schemars::JsonSchema;
use serde::Deserialize;

/// An error message suggests at most this many valid names.
const MOST_OFFERED: usize = 12;

/// What to show. By default, everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Selection {
    /// Show only this input; repeat it for more.
    #[serde(rename = "input")]
    #[schemars(extend("value" = "INPUT", "hyphens" = true))]
    pub inputs: Vec<String>,
    /// Show only this candidate, beside the winners; repeat it for more.
    #[serde(rename = "candidate")]
    #[schemars(extend("value" = "OUTPUT", "hyphens" = true))]
    pub candidates: Vec<String>,
    /// Show only these constraints.
    #[schemars(extend("format" = "names", "hyphens" = true))]
    pub constraints: Option<String>,
    /// So many candidates of each tableau: the winners, and then the most harmonic.
    #[serde(skip)]
    pub best: Option<usize>,
    /// Whether to say why each loser loses.
    #[serde(skip)]
    pub why: bool,
    /// Show each winner beside each loser, with W, L and e.
    pub comparative: bool,
}

/// A [`Selection`] resolved against a dataset.
#[derive(Clone, Debug, Default)]
pub(super) struct Picked {
    pub tableaux: Option<Vec<usize>>,
    pub candidates: HashSet<String>,
    /// The constraints that are left out.
    pub hidden: Vec<usize>,
    pub rows: Rows,
    /// Whether to say why each loser loses.
    pub why: bool,
}

impl Tableaux {
    /// Restricts the display to `selection`. Hidden rows and columns still count in evaluation.
    pub fn showing(mut self, selection: &Selection) -> Result<Self> {
        let tableaux = &self.dataset.tableaux;
        let mut shown = Vec::new();
        for input in &selection.inputs {
            let is_named = |&index: &usize| key(&tableaux[index].input) == key(input);
            let found: Vec<usize> = (0..tableaux.len()).filter(is_named).collect();
            if found.is_empty() {
                return Err(unknown("input", input, tableaux.iter().map(|it| &*it.input)));
            }
            shown.extend(found);
        }
        self.picked.tableaux = (!shown.is_empty()).then_some(shown);
        let candidates = self.shown().into_iter().flat_map(|index| &tableaux[index].candidates);
        let outputs = candidates.map(|candidate| candidate.output.as_str());
        for candidate in &selection.candidates {
            if !outputs.clone().any(|output| key(output) == key(candidate)) {
                return Err(unknown("candidate", candidate, outputs));
            }
        }
        self.picked.candidates = selection.candidates.iter().map(|name| key(name)).collect();
        self.picked.rows = selection.best.map_or(Rows::All, Rows::Best);
        self.picked.why = selection.why;
        if let Some(list) = &selection.constraints {
            let named = notation::constraints(list, &self.dataset)?;
            let place = |column: &usize| named.iter().position(|other| other == column);
            self.picked.hidden = self.columns.extract_if(.., |it| place(it).is_none()).collect();
            if self.evaluation.is_none() {
                self.columns.order_by_key(place);
            }
        }
        self.comparative = selection.comparative.then(|| self.compare()).transpose()?;
        Ok(self)
    }

    /// The indices of the tableaux that are shown.
    pub(crate) fn shown(&self) -> Vec<usize> {
        self.picked.tableaux.clone().unwrap_or_else(|| (0..self.dataset.tableaux.len()).collect())
    }

    /// The tableaux that are shown.
    pub fn described(&self) -> impl Iterator<Item = Description<'_>> {
        self.shown().into_iter().map(|index| self.describe(index, self.picked.rows))
    }

    /// The rows to show of tableau `index`: the user's picks and the winners, or all if it has no picks.
    pub(super) fn picked_rows(&self, index: usize) -> Vec<usize> {
        let (candidates, picked) = (&self.dataset.tableaux[index].candidates, &self.picked);
        let is_picked = |row: usize| picked.candidates.contains(&key(&candidates[row].output));
        let wins = |row: usize| match &self.evaluation {
            Some(by) => by.competitions[index].wins(row) || by.competitions[index].could_win(row),
            None => self.frequencies[index][row] > 0.0,
        };
        let is_whole = picked.candidates.is_empty() || !(0..candidates.len()).any(is_picked);
        (0..candidates.len()).filter(|&row| is_whole || is_picked(row) || wins(row)).collect()
    }
}

/// `name` trimmed and normalised, for comparison.
fn key(name: &str) -> String {
    canonical(name.trim()).into_owned()
}

fn unknown<'a>(what: &str, name: &str, mut all: impl Iterator<Item = &'a str>) -> Error {
    let known: Vec<String> = all.by_ref().take(MOST_OFFERED).map(quoted).collect();
    let more = if all.next().is_some() { " and so on" } else { "" };
    Error::usage(
        format!("there is no {what} {} to show", quoted(name)),
        format!("choose among {}{more}", known.join(", ")),
    )
}
