//! Where a command's tableaux, data and grammar come from.

use crate::choice::{NameOf, by_name};
use crate::files::{self, Format, Loaded, Reading};
use crate::rules::serial::Serial;
use crate::rules::{self, syllables};
use crate::{Error, Input, Result, Watcher};
use schemars::JsonSchema;
use serde::Deserialize;

/// A file of tableaux or of words, the files that go with it, and how to read them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct Source {
    /// The tableaux: a table (text or workbook), or a file of OTSoft, Praat or another tool; `-` is
    /// standard input.
    #[schemars(extend("positional" = true, "needed" = true))]
    pub file: Input,
    /// The file's format [default: recognised from its content]
    #[serde(deserialize_with = "by_name")]
    #[schemars(with = "NameOf<Format>", extend("heading" = "Input", "value" = "FORMAT"))]
    pub format: Option<Format>,
    /// Take the data from this file: a Praat PairDistribution or Distributions, or a table with
    /// `output` or `overt`, and optionally `input` and `frequency`.
    pub observed: Option<Input>,
    /// Make the candidates by these rules. FILE then has the column `word`, and perhaps `heard` and `count`.
    #[schemars(extend("value" = "RULES", "conflicts" = "observed format"))]
    pub rules: Option<Input>,
    /// Make the candidates by the syllable theory. FILE then has `heard` forms such as CV.CVC, and
    /// optionally `word` and `count`.
    #[schemars(extend("conflicts" = "rules observed format"))]
    pub syllables: bool,
    /// Take the grammar from this file: one that `learn` wrote with <option:grammar-out>, or a Praat OTGrammar.
    pub grammar: Option<Input>,
    /// What the tables leave open.
    #[serde(flatten)]
    pub reading: Reading,
}

impl Source {
    /// A source for `file` with default options.
    pub fn new(file: impl Into<Input>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// Reads all the files. It refuses serial rules, whose tableaux depend on the grammar.
    pub fn read(&self) -> Result<Loaded> {
        let (loaded, serial) = self.read_any()?;
        serial.map_or(Ok(loaded), |_| Err(self.only_parallel()))
    }

    fn only_parallel(&self) -> Error {
        let mend = "use `eval`, `rank` or `typology`, or leave out `serial`";
        Error::input("this command cannot follow `serial` derivations", mend)
            .in_file(self.constraints_file().name())
    }

    /// Reads all the files. Under serial rules, the dataset has each word's first step.
    fn read_any(&self) -> Result<(Loaded, Option<Serial>)> {
        let (mut loaded, serial) = self.load()?;
        let observed = self.observed.as_ref().map(|path| loaded.observe(path, &self.reading));
        let columns = [&loaded.columns[..], &observed.transpose()?.unwrap_or_default()].concat();
        loaded.notes.extend(self.reading.unused(&columns));
        if let Some(grammar) = &self.grammar {
            loaded.dataset.stored = Some(files::grammar::read(grammar, &loaded.dataset)?);
        }
        Ok((loaded, serial))
    }

    /// Reads the files, and then runs `work` on the dataset as the named `stage`. An input error of `work`
    /// that names no file is attributed to the main file.
    pub fn work<T>(
        &self,
        stage: &'static str,
        watcher: Watcher<'_>,
        work: impl FnOnce(Loaded) -> Result<T>,
    ) -> Result<T> {
        self.work_on_any(stage, watcher, |loaded, serial| {
            serial.map_or_else(|| work(loaded), |_| Err(self.only_parallel()))
        })
    }

    /// [`Source::work`] for a command that can follow serial derivations. It gets them if the rules are serial.
    pub fn work_on_any<T>(
        &self,
        stage: &'static str,
        watcher: Watcher<'_>,
        work: impl FnOnce(Loaded, Option<Serial>) -> Result<T>,
    ) -> Result<T> {
        watcher.begin("reading");
        let (loaded, serial) = self.read_any()?;
        watcher.check()?;
        watcher.begin(stage);
        work(loaded, serial)
            .map_err(|error| if error.is_usage { error } else { error.in_file(self.file.name()) })
    }

    /// A source for the data in `file`, with the same reading options and the same rules or syllable
    /// theory.
    pub fn with_data(&self, file: &Input) -> Self {
        Self { file: file.clone(), format: None, observed: None, grammar: None, ..self.clone() }
    }

    /// The file that has the constraints: the rules, or else the tableaux.
    pub fn constraints_file(&self) -> &Input {
        self.rules.as_ref().unwrap_or(&self.file)
    }

    /// A copy of this source, with `file` in place of [`Source::constraints_file`].
    pub fn with_constraints(&self, file: &Input) -> Self {
        let mut other = self.clone();
        *other.rules.as_mut().unwrap_or(&mut other.file) = file.clone();
        other
    }

    fn load(&self) -> Result<(Loaded, Option<Serial>)> {
        let file = &self.file;
        if self.rules.is_none() && !self.syllables {
            return Ok((files::load(file, self.format, &self.reading)?, None));
        }
        let rules = self.rules.as_ref().map(rules::read).transpose()?;
        let files::Observations { rows, columns, mut notes } =
            files::load_observations(file, &self.reading)?;
        notes.extend(rules.iter().flat_map(|rules| rules.notes.clone()));
        let mut serial = None;
        let made = match rules {
            Some(rules) if rules.is_serial() => Serial::new(rules, &rows)
                .and_then(|own| Ok((serial.insert(own).first_steps()?, None))),
            Some(rules) => rules.with_data(&rows),
            None => syllables::with_data(&rows).map(|dataset| (dataset, None)),
        };
        let (dataset, left_out) = made.map_err(|error| error.in_file(file.name()))?;
        notes.extend(left_out);
        Ok((Loaded { dataset, columns, notes, lines: Vec::new() }, serial))
    }

    /// Fails if a `command` that has no use for a grammar was given one.
    pub fn refuse_grammar(&self, command: &str) -> Result<()> {
        let ignored = format!("{command} would ignore <option:grammar>");
        self.grammar.as_ref().map_or(Ok(()), |_| Err(Error::usage(ignored, "leave it out")))
    }
}
