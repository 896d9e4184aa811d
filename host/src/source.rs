//! Where a command's tableaux, data and grammar come from.

use crate::files::{self, Format, Loaded, Reading};
use crate::rules::{self, syllables};
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// A file of tableaux or of words, the files that go with it, and how to read them.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The tableaux, or the words. `-` is standard input.
    pub file: PathBuf,
    /// Where the candidates come from.
    pub candidates: Candidates,
    /// The format of the tableaux, if it is not to be recognised by their content.
    pub format: Option<Format>,
    /// A file of data, which replace the frequencies.
    pub observed: Option<PathBuf>,
    /// A file with a grammar, which replaces any that the tableaux came with.
    pub grammar: Option<PathBuf>,
    /// What the tables leave open.
    pub reading: Reading,
}

/// Where candidates come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Candidates {
    /// The file lists them.
    #[default]
    Listed,
    /// These rules make them, and the file is a table of words and heard forms.
    Rules(PathBuf),
    /// The syllable theory makes them, and the file is a table of heard syllables.
    Syllables,
}

impl Source {
    /// One file, read as it stands.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// Reads all the files.
    pub fn read(&self) -> Result<Loaded> {
        if self.candidates != Candidates::Listed
            && (self.format.is_some() || self.observed.is_some())
        {
            let cause =
                "<option:format> and <option:observed> go with tableaux, and not with words";
            return Err(Error::usage(cause, "leave them out"));
        }
        let mut loaded = self.load()?;
        let observed = self.observed.as_ref().map(|path| loaded.observe(path, &self.reading));
        let columns = [&loaded.columns[..], &observed.transpose()?.unwrap_or_default()].concat();
        loaded.notes.extend(self.reading.unused(&columns));
        if let Some(grammar) = &self.grammar {
            loaded.dataset.stored = Some(files::grammar::read(grammar, &loaded.dataset)?);
        }
        Ok(loaded)
    }

    /// Other data, read in the same way and with candidates from the same source.
    pub fn with_data(&self, file: &Path) -> Self {
        let Self { candidates, reading, .. } = self.clone();
        Self { candidates, reading, ..Self::new(file) }
    }

    /// The file that has the constraints: the rules, or else the tableaux.
    pub fn constraints_file(&self) -> &Path {
        let Candidates::Rules(rules) = &self.candidates else { return &self.file };
        rules
    }

    /// The same data, with another file in place of [`Source::constraints_file`].
    pub fn with_constraints(&self, file: &Path) -> Self {
        match self.candidates {
            Candidates::Rules(_) => {
                Self { candidates: Candidates::Rules(file.into()), ..self.clone() }
            }
            _ => Self { file: file.into(), ..self.clone() },
        }
    }

    fn load(&self) -> Result<Loaded> {
        let file = &self.file;
        let rules = match &self.candidates {
            Candidates::Listed => return files::load(file, self.format, &self.reading),
            Candidates::Rules(path) => Some(rules::read(path)?),
            Candidates::Syllables => None,
        };
        let files::Observations { rows, columns, mut notes } =
            files::load_observations(file, &self.reading)?;
        notes.extend(rules.iter().flat_map(|rules| rules.notes.clone()));
        let made = match rules {
            Some(rules) => rules.with_data(&rows),
            None => syllables::with_data(&rows).map(|dataset| (dataset, None)),
        };
        let (dataset, left_out) = made.map_err(|error| error.in_file(file))?;
        notes.extend(left_out);
        Ok(Loaded { dataset, columns, notes })
    }

    /// Fails if a `command` that has no use for a grammar was given one.
    pub fn refuse_grammar(&self, command: &str) -> Result<()> {
        let ignored = format!("{command} would ignore <option:grammar>");
        self.grammar.as_ref().map_or(Ok(()), |_| Err(Error::usage(ignored, "leave it out")))
    }
}
