//! Where a command's tableaux, data and grammar come from.

use crate::files::{self, Format, Loaded, Reading};
use crate::{Error, Result};
use std::path::PathBuf;

/// A file of tableaux, the files that go with it, and how to read them.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The tableaux. `-` is standard input.
    pub file: PathBuf,
    /// Their format, if it is not to be recognised by their content.
    pub format: Option<Format>,
    /// A file of data, which replace the frequencies.
    pub observed: Option<PathBuf>,
    /// A file with a grammar, which replaces any that the tableaux came with.
    pub grammar: Option<PathBuf>,
    /// What the tables leave open.
    pub reading: Reading,
}

impl Source {
    /// One file, read as it stands.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// Reads all the files.
    pub fn read(&self) -> Result<Loaded> {
        let mut loaded = files::load(&self.file, self.format, &self.reading)?;
        if let Some(observed) = &self.observed {
            loaded.observe(observed, &self.reading)?;
        }
        if let Some(grammar) = &self.grammar {
            loaded.dataset.stored = Some(files::grammar::read(grammar, &loaded.dataset)?);
        }
        Ok(loaded)
    }

    /// Fails if a `command` that has no use for a grammar was given one.
    pub fn refuse_grammar(&self, command: &str) -> Result<()> {
        let ignored = format!("{command} would ignore <option:grammar>");
        self.grammar.as_ref().map_or(Ok(()), |_| Err(Error::usage(ignored, "leave it out")))
    }
}
