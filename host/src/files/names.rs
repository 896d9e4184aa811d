//! Finding a dataset's constraints by the names that another file gives them.

use super::text::quoted;
use super::{Cell, canonical};
use crate::{Dataset, Result};
use foldhash::HashMap;

/// A dataset's constraints, by name or abbreviation.
pub(super) struct Names<'a> {
    dataset: &'a Dataset,
    /// An abbreviation that several share leads to none.
    indices: HashMap<String, Option<usize>>,
}

impl<'a> Names<'a> {
    pub(super) fn of(dataset: &'a Dataset) -> Self {
        let mut indices = HashMap::default();
        for (index, constraint) in dataset.constraints.iter().enumerate() {
            if let Some(short) = &constraint.abbreviation {
                indices.entry(key(short)).and_modify(|known| *known = None).or_insert(Some(index));
            }
        }
        indices.extend(dataset.names().into_iter().map(key).zip((0..).map(Some)));
        Self { dataset, indices }
    }

    pub(super) fn has(&self, cell: Cell<'_>) -> bool {
        self.indices.contains_key(&key(cell.text()))
    }

    pub(super) fn find(&self, cell: Cell<'_>) -> Result<usize> {
        let name = quoted(cell.text());
        match self.indices.get(&key(cell.text())) {
            Some(&Some(index)) => Ok(index),
            Some(None) => {
                Err(cell
                    .error(format!("{name} is short for several constraints"), "write it in full"))
            }
            None => {
                let mut names = self.dataset.names().into_iter();
                let mend = match names.find(|known| known.eq_ignore_ascii_case(cell.text())) {
                    Some(known) => format!("write {}", quoted(known)),
                    None => "spell it as they do, with a tab or a comma after it".into(),
                };
                Err(cell.error(format!("the tableaux have no constraint {name}"), mend))
            }
        }
    }

    /// What a list of named items says of each constraint. It may name none twice.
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

/// A name as a table keeps it.
fn key(name: &str) -> String {
    canonical(name.trim()).replace(char::is_control, " ")
}
