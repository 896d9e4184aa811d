//! Arguments that several commands share.

use crate::output::with_progress;
use crate::reading::Reading;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rankle::learn::Choice;
use rankle_host::commands::rank::Faithful;
use rankle_host::files::{self, Format, Loaded, Spread};
use rankle_host::likelihood::{self, mixed::Grouping};
use rankle_host::source::{self, Candidates};
use rankle_host::tableaux::Selection;
use rankle_host::{Dataset, Result, Watcher, notation};
use std::path::PathBuf;

/// A file of tableaux, and where its data are.
#[derive(Clone, clap::Args)]
pub struct Source {
    /// The tableaux: a table (text or workbook), or a file of OTSoft, Praat or another tool; `-` is
    /// standard input
    pub file: PathBuf,
    /// The file's format, if it is not to be recognised by its content
    #[arg(long, value_parser = choice::<Format>(), help_heading = "Input")]
    pub format: Option<Format>,
    /// Take the data from this file: a Praat PairDistribution or Distributions, or a table with
    /// `output` or `overt`, and optionally `input` and `frequency`
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub observed: Option<PathBuf>,
    /// Make the candidates by these rules. FILE then has only the columns `word`, `heard` and `count`
    #[arg(long, value_name = "RULES", conflicts_with_all = ["observed", "format"], help_heading = "Input")]
    pub rules: Option<PathBuf>,
    /// Make the candidates by the syllable theory. FILE then has `heard` forms such as CV.CVC, and
    /// optionally `word` and `count`
    #[arg(long, conflicts_with_all = ["rules", "observed", "format"], help_heading = "Input")]
    pub syllables: bool,
    /// Take the grammar from this file: one that `learn --grammar-out` wrote, or a Praat OTGrammar
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    pub grammar: Option<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Source {
    pub fn to_host(&self) -> source::Source {
        let Self { file, format, observed, rules, syllables, grammar, reading } = self.clone();
        let otherwise = if syllables { Candidates::Syllables } else { Candidates::Listed };
        let candidates = rules.map_or(otherwise, Candidates::Rules);
        source::Source { file, candidates, format, observed, grammar, reading: reading.into() }
    }

    pub fn read(&self) -> Result<Loaded> {
        with_progress("reading", |_| self.to_host().read())
    }

    /// Runs `work` under a progress bar. A fault that it finds in the input is one of this file.
    pub fn work<T>(&self, what: &str, work: impl FnOnce(Watcher<'_>) -> Result<T>) -> Result<T> {
        with_progress(what, work)
            .map_err(|error| if error.is_usage { error } else { error.in_file(&self.file) })
    }

    pub fn refuse_grammar(&self, command: &str) -> Result<()> {
        self.to_host().refuse_grammar(command)
    }
}

/// Which part of the tableaux is shown, and where it is written.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Shown {
    /// Write the tableaux to a file that ends in .tex (LaTeX), .docx (Word) or .csv; repeat it for more
    #[arg(short, long, value_name = "OUT")]
    pub output: Vec<PathBuf>,
    /// Show only this input; repeat it for more
    #[arg(long, value_name = "INPUT", allow_hyphen_values = true)]
    input: Vec<String>,
    /// Show only this candidate, beside the winners; repeat it for more
    #[arg(long, value_name = "OUTPUT", allow_hyphen_values = true)]
    candidate: Vec<String>,
    /// Show only these constraints
    #[arg(long, value_name = "NAME,...", allow_hyphen_values = true)]
    constraints: Option<String>,
    /// Show each winner beside each loser, with W, L and e
    #[arg(long)]
    comparative: bool,
}

impl Shown {
    pub fn selection(&self) -> Selection {
        let Self { input: inputs, candidate: candidates, constraints, comparative, .. } =
            self.clone();
        Selection { inputs, candidates, constraints, comparative, best: None }
    }
}

/// Rankings that are given.
#[derive(clap::Args)]
pub struct APriori {
    /// Rankings that are fixed in advance: lines such as `A >> B`, or OTSoft's table
    #[arg(long, value_name = "FILE")]
    a_priori: Option<PathBuf>,
}

impl APriori {
    pub fn read(&self, dataset: &Dataset) -> Result<Vec<[u32; 2]>> {
        self.a_priori.as_ref().map_or(Ok(Vec::new()), |path| files::read_a_priori(path, dataset))
    }
}

/// Which constraints are those of faithfulness.
#[derive(clap::Args)]
pub struct Kinds {
    /// The faithfulness constraints [default: those whose names start with Ident, Max, Dep and the
    /// like]
    #[arg(long, value_name = "NAME,...", conflicts_with = "kinds")]
    faithfulness: Option<String>,
    /// A table that gives constraints the kind M or F
    #[arg(long, value_name = "FILE")]
    kinds: Option<PathBuf>,
}

impl Kinds {
    /// What was said, if anything.
    pub fn read(&self, dataset: &Dataset) -> Result<Option<Faithful>> {
        Ok(match (&self.faithfulness, &self.kinds) {
            (Some(list), _) => Some(Faithful::Listed(notation::constraints(list, dataset)?)),
            (None, Some(path)) => Some(Faithful::Kinds(files::read_kinds(path, dataset)?)),
            (None, None) => None,
        })
    }
}

/// Parses a grouping, or `none`.
pub fn grouping() -> impl TypedValueParser<Value = Option<Grouping>> {
    let names = Grouping::NAMES.iter().map(|&(name, _)| name).chain(["none"]);
    PossibleValuesParser::new(names).map(|name| Grouping::named(&name.to_lowercase()))
}

/// What MaxEnt weights are believed to be before the data are seen.
#[derive(Clone, clap::Args)]
pub struct Priors {
    /// MaxEnt: the variance of the normal prior on each weight [default: 100000]
    #[arg(long, value_name = "V", value_parser = positive, allow_negative_numbers = true)]
    sigma2: Option<f64>,
    /// MaxEnt: a table of constraint, mean and spread, for those that have a prior of their own
    #[arg(long, value_name = "FILE")]
    priors: Option<PathBuf>,
    /// What the last column of --priors holds, if its header does not say
    #[arg(long, value_parser = choice::<Spread>(), requires = "priors")]
    prior_spread: Option<Spread>,
    /// MaxEnt: the most that a weight may be
    #[arg(long, value_name = "W", value_parser = positive, allow_negative_numbers = true)]
    upper_bound: Option<f64>,
}

impl Priors {
    pub fn to_host(&self) -> likelihood::Priors {
        let Self { sigma2, priors, prior_spread, upper_bound } = self.clone();
        likelihood::Priors { sigma2, file: priors, spread: prior_spread, upper_bound }
    }
}

/// Parses the name of a [`Choice`], in any case.
pub fn choice<C: Choice + Send + Sync>() -> impl TypedValueParser<Value = C> {
    PossibleValuesParser::new(C::NAMES.iter().map(|(name, _)| name))
        .try_map(|name| C::named(&name.to_lowercase()).ok_or("unknown"))
}

/// Parses a number that an `f32` can hold.
pub fn finite(text: &str) -> std::result::Result<f64, String> {
    let number = text.trim().parse().ok().filter(|&number: &f64| (number as f32).is_finite());
    number.ok_or_else(|| "give a finite number, such as 0.5".to_owned())
}

/// Parses a number that is 0 or more.
pub fn non_negative(text: &str) -> std::result::Result<f64, String> {
    finite(text)
        .ok()
        .filter(|&number| number >= 0.0)
        .ok_or_else(|| "give a number that is 0 or more".to_owned())
}

/// Parses a number above 0.
pub fn positive(text: &str) -> std::result::Result<f64, String> {
    finite(text)
        .ok()
        .filter(|&number| number > 0.0)
        .ok_or_else(|| "give a number above 0".to_owned())
}

/// Parses `OLD=NEW`.
pub fn rename(text: &str) -> std::result::Result<(String, String), String> {
    text.split_once('=')
        .map(|(old, new)| (old.to_owned(), new.to_owned()))
        .ok_or_else(|| "write it as OLD=NEW".to_owned())
}
