//! Finding a dataset's constraints by the names that another file gives them.

use super::{Cell, Row, canonical};
use crate::text::quoted;
use crate::{Dataset, Result};
use foldhash::HashMap;

/// An index of a dataset's constraints by name and abbreviation. Case is ignored where that is unambiguous.
pub(super) struct Names<'a> {
    dataset: &'a Dataset,
    exact: HashMap<String, usize>,
    /// Lower-case names and abbreviations. One that several constraints share maps to `None`.
    loose: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub(super) fn of(dataset: &'a Dataset) -> Self {
        let mut loose = HashMap::default();
        for (index, constraint) in dataset.constraints.iter().enumerate() {
            for name in constraint.abbreviation.iter().chain([&constraint.name]) {
                let known = loose.entry(key(name).to_lowercase()).or_insert(Some(index));
                *known = known.filter(|&known| known == index);
            }
        }
        Self { dataset, exact: dataset.names().into_iter().map(key).zip(0..).collect(), loose }
    }

    pub(super) fn has(&self, cell: Cell<'_>) -> bool {
        self.loose.contains_key(&key(cell.text()).to_lowercase())
    }

    /// Whether a row is a title or a note: a single cell of several words that does not start with a
    /// constraint's name.
    pub(super) fn is_note(&self, row: Row<'_>) -> bool {
        let text = key(row.first().text()).to_lowercase();
        let mut ends = text
            .match_indices([' ', ',', ';', ':', '='])
            .map(|(end, _)| end)
            .take(20)
            .chain([text.len()]);
        row.filled().count() == 1
            && (text.contains(' ') || text.starts_with("```"))
            && !text.contains('>')
            && !ends.any(|end| self.loose.contains_key(&text[..end]))
    }

    pub(super) fn find(&self, cell: Cell<'_>) -> Result<usize> {
        let (key, name) = (key(cell.text()), quoted(cell.text()));
        match (self.exact.get(&key), self.loose.get(&key.to_lowercase())) {
            (Some(&index), _) | (_, Some(&Some(index))) => Ok(index),
            (_, Some(None)) => Err(cell.error(
                format!("{name} fits several constraints"),
                "write the full name, with its capitals",
            )),
            (_, None) => Err(cell.error(
                format!("the tableaux have no constraint {name}"),
                "spell it as they do, with a tab or a comma after it",
            )),
        }
    }

    /// Arranges (name, value) pairs by constraint index. Fails if a name is unknown or repeated.
    pub(super) fn each<'b, T>(
        &self,
        items: impl Iterator<Item = Result<(Cell<'b>, T)>>,
    ) -> Result<Vec<Option<T>>> {
        let mut said: Vec<Option<T>> = self.dataset.constraints.iter().map(|_| None).collect();
        for item in items {
            let (name, value) = item?;
            if said[self.find(name)?].replace(value).is_some() {
                return Err(name
                    .error(format!("{} is listed twice", quoted(name.text())), "delete one row"));
            }
        }
        Ok(said)
    }
}

/// A name as it reads back from a table: trimmed, in NFC, and with control characters as spaces.
fn key(name: &str) -> String {
    canonical(name.trim()).replace(char::is_control, " ")
}
