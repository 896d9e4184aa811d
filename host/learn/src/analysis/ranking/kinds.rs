//! Which constraints are faithfulness constraints.

use rankle_data::files::Kind;
use rankle_data::{Dataset, Error, Note, Result};

/// For each constraint, true if it is a faithfulness constraint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Faithfulness(pub Vec<bool>);

impl Faithfulness {
    /// Classifies each constraint by the rule that defines it, or else by the prefix of its name:
    /// OTSoft's prefixes, plus `Parse` and `Fill`.
    pub fn by_name(dataset: &Dataset) -> Self {
        const STARTS: [&str; 10] =
            ["ide", "id(", "fai", "max", "dep", "map", "*ma", "f:", "parse", "fill"];
        let is_named =
            |name: &str| STARTS.iter().any(|start| name.to_lowercase().starts_with(start));
        let each = dataset.constraints.iter();
        Self(each.map(|one| one.is_faithful.unwrap_or_else(|| is_named(&one.name))).collect())
    }
}

/// The user's choice of the faithfulness constraints. By default, their names decide.
#[derive(Clone, Debug)]
pub enum Faithful {
    /// The indices of all the faithfulness constraints.
    Listed(Vec<usize>),
    /// The kind of each constraint. One whose kind is `None` or missing is classified by
    /// [`Faithfulness::by_name`].
    Kinds(Vec<Option<Kind>>),
}

impl Default for Faithful {
    fn default() -> Self {
        Self::Kinds(Vec::new())
    }
}

impl Faithful {
    /// Decides which constraints are faithfulness constraints. Fails if none is.
    pub fn resolve(&self, dataset: &Dataset, notes: &mut Vec<Note>) -> Result<Faithfulness> {
        let Faithfulness(by_name) = Faithfulness::by_name(dataset);
        let is_faithful = |constraint: usize| match self {
            Self::Listed(listed) => listed.contains(&constraint),
            Self::Kinds(kinds) => match kinds.get(constraint) {
                Some(Some(kind)) => *kind == Kind::Faithfulness,
                _ => by_name[constraint],
            },
        };
        let members: Vec<usize> = (0..by_name.len()).filter(|&index| is_faithful(index)).collect();
        if members.is_empty() {
            return Err(Error::usage(
                "no constraint is known to be one of faithfulness, so there is nothing to keep low",
                "name them with <option:faithfulness> or <option:kinds>",
            ));
        }
        if let Self::Kinds(_) = self {
            let members = dataset.names_of(&members).join(", ");
            notes.push(Note::remark(format!("taken for faithfulness: {members}")));
        }
        Ok(Faithfulness((0..by_name.len()).map(is_faithful).collect()))
    }
}
