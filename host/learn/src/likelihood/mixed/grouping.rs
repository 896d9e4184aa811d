//! The grouping factors of a mixed model, and the default choice among them.

use super::Mixed;
use crate::likelihood::distributions::chi_squared_tail;
use indexmap::{IndexMap, IndexSet};
use rankle::learn::Choice;
use rankle_data::dataset::Datum;
use rankle_data::{Dataset, Note, Result};
use serde::Serialize;

/// What the data may be grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    /// Group by the speaker who produced the form.
    Speaker,
    /// Group by the datum's item (a word or stimulus), or by its input if it names no item.
    Item,
}

impl Choice for Grouping {
    const NAMES: &[(&str, Self)] = &[("speaker", Self::Speaker), ("item", Self::Item)];
}

impl Grouping {
    /// The name of the speaker or item that `datum` belongs to under this grouping.
    pub fn member<'a>(self, dataset: &'a Dataset, datum: &'a Datum) -> &'a str {
        match self {
            Self::Speaker => datum.speaker.as_deref().unwrap_or_default(),
            Self::Item => datum.item.as_deref().unwrap_or(input(dataset, datum)),
        }
    }

    /// The data of each speaker or item, in file order.
    pub fn members(self, dataset: &Dataset) -> IndexMap<&str, Vec<&Datum>> {
        let mut members = IndexMap::<_, Vec<_>>::new();
        for datum in &dataset.data {
            members.entry(self.member(dataset, datum)).or_default().push(datum);
        }
        members
    }

    /// The default groupings: those that the data have and that are cheap enough to fit. Adds notes
    /// that say which were chosen or dropped.
    pub fn suited(dataset: &Dataset, notes: &mut Vec<Note>) -> Result<Vec<Self>> {
        let has_speakers = Self::Speaker.members(dataset).len() > 1;
        let wanted =
            [(Self::Speaker, has_speakers), (Self::Item, has_items(dataset, has_speakers))];
        let is_wanted = |(by, is_wanted)| (is_wanted && dataset.has_counts()).then_some(by);
        let mut groupings = Vec::from_iter(wanted.into_iter().filter_map(is_wanted));
        let counted = |by: &Self| format!("{} {}s", by.members(dataset).len(), by.name());
        while !groupings.is_empty()
            && Mixed::if_feasible(dataset, &groupings, &|_, _| ())?.is_none()
        {
            notes.extend(groupings.pop().map(|by| {
                Note::doubt(format!(
                    "the {} are pooled, since a fit by {} would take too long; if they differ, \
                     tests find effects too easily",
                    counted(&by),
                    by.name()
                ))
            }));
        }
        if !groupings.is_empty() {
            notes.push(Note::remark(format!(
                "the {} have weights of their own, around the population's; <option:random=none> \
                 pools them",
                Vec::from_iter(groupings.iter().map(counted)).join(" and ")
            )));
        }
        Ok(groupings)
    }
}

fn input<'a>(dataset: &'a Dataset, datum: &Datum) -> &'a str {
    &dataset.tableaux[datum.parses[0].tableau].input
}

/// Whether items need a random effect: they are a sample of words, not labels of tableaux or rows.
fn has_items(dataset: &Dataset, has_speakers: bool) -> bool {
    if dataset.data.iter().all(|datum| datum.item.is_none()) {
        return has_speakers && !dataset.lacks_inputs() && like_inputs_differ(dataset);
    }
    let items = Grouping::Item.members(dataset);
    let inputs = IndexSet::<_>::from_iter(dataset.data.iter().map(|datum| input(dataset, datum)));
    let varies = |data: &Vec<&Datum>| data.iter().any(|datum| datum.parses != data[0].parses);
    items.len() > 1 && items.values().any(varies) && (has_speakers || items.len() > inputs.len())
}

/// Whether inputs with the same marks differ in their outputs, which no weights could explain. This
/// is Pearson's test of homogeneity at the 5% level, summed over the sets of such inputs.
fn like_inputs_differ(dataset: &Dataset) -> bool {
    let mut sets = IndexMap::<_, Vec<Vec<f64>>>::new();
    for (tableau, counts) in dataset.tableaux.iter().zip(dataset.frequencies()) {
        if counts.iter().any(|&count| count > 0.0) {
            sets.entry(tableau.view().cells().as_bytes()).or_default().push(counts);
        }
    }
    let (mut statistic, mut degrees) = (0.0, 0);
    for table in sets.values() {
        let column = |candidate: usize| table.iter().map(|row| row[candidate]).sum();
        let columns: Vec<f64> = (0..table[0].len()).map(column).collect();
        let total: f64 = columns.iter().sum();
        for row in table {
            let share = row.iter().sum::<f64>() / total;
            for (count, column) in row.iter().zip(&columns).filter(|(_, column)| **column > 0.0) {
                statistic += (count - share * column).powi(2) / (share * column);
            }
        }
        degrees += (table.len() - 1) * (columns.iter().filter(|&&sum| sum > 0.0).count() - 1);
    }
    degrees > 0 && chi_squared_tail(statistic, degrees) < 0.05
}
