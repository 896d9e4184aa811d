//! `phonotactics`: a grammar from a list of words, and what it makes of other forms.

mod forms;
mod glosses;
mod request;
mod scores;

pub(crate) use request::Request;

pub use glosses::Gloss;
pub use rankle_learn::phonotactics::{MOST_SEGMENTS, Stop};
pub use scores::{Scored, Scores};

use rankle::Theory;
use rankle::learn::Choice;
use rankle_data::dataset::StoredGrammar;
use rankle_data::features::{self, Table};
use rankle_data::files::{self, WordList};
use rankle_data::rules::matcher::Set;
use rankle_data::rules::{self, Compiled};
use rankle_data::text::quoted;
use rankle_data::{Error, Note, Result, Watcher};
use rankle_learn::likelihood::Optimum;
use rankle_learn::phonotactics::{
    Automaton, Counted, Induction, SufficientStatistics, induce, rules_text,
};
use serde::Serialize;

/// The default limit on the number of induced constraints.
pub const MOST: usize = 500;
/// By default, induction adds a constraint only if it removes this fraction of the remaining loss.
pub const LEAST_GAIN: f64 = 0.0025;
/// The default variance of the prior on each weight. It spreads weight over all the constraints
/// that an unattested pattern violates, so that a form which violates more of them scores worse.
pub const SIGMA2: f64 = 4.0;

/// What the counts of a list, and its repeated lines, stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    /// Type frequencies: how many different words have the form, as in a list of onsets. They are kept.
    Types,
    /// Token frequencies: how often the word occurs in a text. Each form then counts once.
    Tokens,
}

impl Choice for Counts {
    const NAMES: &[(&str, Self)] = &[("types", Self::Types), ("tokens", Self::Tokens)];
}

/// How to learn.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The features of the segments, if not the built-in ones.
    pub features: Option<Table>,
    /// Constraints to weigh, instead of inducing them.
    pub rules: Option<Compiled>,
    /// Whether the counts are types or tokens. `None` means types, but fails if they look like tokens.
    pub counts: Option<Counts>,
    /// Forms to score.
    pub test: Option<WordList>,
    /// Tiers to use beside those that are found, each a class in the notation of rules.
    pub tiers: Vec<String>,
    /// The maximum number of induced constraints. The default is [`MOST`].
    pub most: Option<usize>,
    /// The fraction of the remaining loss that a new constraint must remove. The default is [`LEAST_GAIN`].
    pub least_gain: Option<f64>,
    /// The variance of the Gaussian prior on each weight. The default is [`SIGMA2`].
    pub sigma2: Option<f64>,
    /// The seed that picks the held-out words.
    pub seed: u64,
}

/// A phonotactic grammar.
#[derive(Clone, Debug, Serialize)]
pub struct Phonotactics {
    /// The names of the constraints. An induced one is named by its pattern.
    pub constraints: Vec<String>,
    /// The weight of each constraint.
    pub values: Vec<f32>,
    /// How the weights fit the words, unless they were given.
    #[serde(flatten)]
    pub fit: Option<Fit>,
    /// The scores of the test forms.
    #[serde(flatten)]
    pub scores: Scores,
    /// What the user should know.
    pub notes: Vec<Note>,
    /// The constraints, compiled.
    #[serde(skip)]
    pub rules: Compiled,
    /// The text of a rules file that defines the constraints, if they were induced.
    #[serde(skip)]
    pub rules_text: Option<String>,
}

/// How a grammar was learnt, and how it fits.
#[derive(Clone, Debug, Serialize)]
pub struct Fit {
    /// The sum of the training words' counts.
    pub words: f64,
    /// For each constraint, its total violations in the training words.
    pub observed: Vec<f64>,
    /// For each constraint, its expected violations in a sample with the training words' number and lengths.
    pub expected: Vec<f64>,
    /// For each constraint, its segments and a form that it rules out.
    pub glosses: Vec<Gloss>,
    /// Σ log P(word | its length) over the training words.
    pub log_likelihood: f64,
    /// Why no more constraints were induced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<Stop>,
    /// How long it took to learn.
    pub seconds: f64,
}

impl Phonotactics {
    /// The grammar as [`files::grammar::read`] reads it.
    pub fn grammar_text(&self) -> String {
        let grammar = StoredGrammar {
            theory: Theory::Maxent,
            values: self.values.clone(),
            ..StoredGrammar::default()
        };
        files::grammar::write(&grammar, &self.rules.dataset())
    }
}

/// Scores forms under weights that are given.
pub fn score(rules: Compiled, grammar: &StoredGrammar, test: &WordList) -> Result<Phonotactics> {
    if !matches!(grammar.theory, Theory::Maxent | Theory::Hg) {
        let cause = format!(
            "the grammar is one of {}, whose values are no plain weights",
            grammar.theory.name()
        );
        return Err(Error::input(cause, "give a grammar of maxent or hg"));
    }
    Ok(Phonotactics {
        constraints: rules.constraints.clone(),
        values: grammar.values.clone(),
        fit: None,
        scores: scores::score(test, &rules, &grammar.values)?,
        notes: [rules.notes.as_slice(), &test.notes].concat(),
        rules,
        rules_text: None,
    })
}

/// Induces constraints from `list` unless they are given, weighs them, and scores the test forms.
/// `watcher` is told how many constraints there are so far.
pub fn learn(list: &WordList, options: &Options, watcher: Watcher<'_>) -> Result<Phonotactics> {
    let (start, variance) = (watcher.stopwatch(), options.sigma2.unwrap_or(SIGMA2));
    let lists = || [list].into_iter().chain(&options.test);
    let mut notes: Vec<Note> = lists().flat_map(|list| list.notes.clone()).collect();
    let table = match (&options.rules, &options.features) {
        (Some(_), _) => Table::default(),
        (None, Some(table)) if table.segments.len() > Table::MOST_OF_A_LANGUAGE => {
            forms::used_rows(table, lists(), &mut notes)?
        }
        (None, Some(table)) => table.clone(),
        (None, None) => forms::built_in(lists())?,
    };
    notes.extend(features::doubts(&table));
    let mut rules = options.rules.clone().map_or_else(|| compile(&table, &["[]"]), Ok)?;
    notes.extend(rules.notes.clone());
    let words = forms::counted(list, &rules, options.counts)?;
    // Check the test forms now, so that a mistake in them is reported before the long induction.
    options.test.iter().try_for_each(|test| forms::segments(test, &rules).map(drop))?;

    let mut stop = None;
    if options.rules.is_none() {
        let tiers = options.tiers.iter().map(|name| Ok((tier(&table, name)?, name.clone())));
        let induction = Induction {
            words: &words,
            table: &table,
            tiers: &tiers.collect::<Result<Vec<_>>>()?,
            most: options.most.unwrap_or(MOST),
            least_gain: options.least_gain.unwrap_or(LEAST_GAIN),
            variance,
            seed: options.seed,
        };
        let (patterns, why) = induce(&induction, watcher)?;
        (rules, stop) = (compile(&table, &patterns)?, Some(why));
    }
    let (mut weights, mut fit) = weigh(&rules, &words, variance, watcher, &mut notes)?;
    if stop.is_some() && weights.contains(&0.0) {
        let is_kept = |at: &usize| weights[*at] > 0.0;
        let kept: Vec<usize> = (0..weights.len()).filter(is_kept).collect();
        rules = compile(&table, &Vec::from_iter(kept.iter().map(|&at| &rules.constraints[at])))?;
        for numbers in [&mut weights, &mut fit.observed, &mut fit.expected] {
            *numbers = kept.iter().map(|&at| numbers[at]).collect();
        }
        fit.glosses = kept.iter().map(|&at| fit.glosses[at].clone()).collect();
    }
    notes.extend(stop.and_then(cut_short));
    let fit = Fit { stop, seconds: start.seconds(), ..fit };

    let values: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
    let scores = options.test.as_ref().map(|test| scores::score(test, &rules, &values));
    Ok(Phonotactics {
        constraints: rules.constraints.clone(),
        values,
        fit: Some(fit),
        scores: scores.transpose()?.unwrap_or_default(),
        notes,
        rules_text: stop.map(|_| rules_text(&table, &rules.constraints)),
        rules,
    })
}

/// Compiles `patterns` over the segments of `table`. Errors lose their line numbers, since the
/// rules text is generated and the user never sees it.
fn compile(table: &Table, patterns: &[impl AsRef<str>]) -> Result<Compiled> {
    if !(1..=MOST_SEGMENTS).contains(&table.segments.len()) {
        let cause = format!(
            "there are {} segments, and a language may have from 1 to {MOST_SEGMENTS}",
            table.segments.len()
        );
        return Err(Error::input(cause, "list only those that the words use, without their tones"));
    } else if patterns.is_empty() {
        let mend = "give more words, with counts rather than shares, and features that tell the segments apart";
        return Err(Error::input("the words support no constraint", mend));
    }
    let compiled = rules::parse(&rules_text(table, patterns));
    compiled
        .map(|rules| Compiled { notes: Vec::new(), ..rules })
        .map_err(|error| Error::input(error.cause, error.mend))
}

/// The segments of a tier that the user names.
fn tier(table: &Table, name: &str) -> Result<Set> {
    let about = |cause: &str, mend: String| {
        Error::usage(format!("in <option:tier> {}, {cause}", quoted(name)), mend)
    };
    let compiled = compile(table, &[name]).map_err(|error| about(&error.cause, error.mend))?;
    match compiled.markedness.as_deref() {
        Some([(_, sequence)]) if sequence.len() == 1 => Ok(sequence[0].set.clone()),
        _ => Err(about(
            "there is more than one class",
            "write one such as [+syllabic] or {s ʃ}".into(),
        )),
    }
}

fn weigh(
    rules: &Compiled,
    words: &[Counted],
    variance: f64,
    watcher: Watcher<'_>,
    notes: &mut Vec<Note>,
) -> Result<(Vec<f64>, Fit)> {
    let sequences = rules.markedness.as_ref().ok_or_else(|| {
        let mend = "leave out [gen], faithfulness, `no`, `Align`, directions, and patterns with `+`";
        Error::input(
            "a list of words has no inputs and no morphemes, so it can weigh only sequences of segments",
            mend,
        )
    })?;
    let (view, count) = (rules.rules(), rules.constraints.len());
    let sounds = (1..view.segments() as u16).filter(|&segment| view.plain(segment) == segment);
    let automaton = Automaton::new(sequences, count, sounds.count()).ok_or_else(|| {
        let mend = "use fewer or shorter sequences, or fewer tiers";
        Error::input("the constraints have too much to remember for an exact normaliser", mend)
    })?;
    let statistics = SufficientStatistics::of(&automaton, words);
    watcher.report(count as u64, None);
    let Optimum { weights, stop, .. } =
        statistics.fit_weights(vec![1.0; count], variance, true, watcher)?;
    notes.extend(
        (!stop.converged()).then(|| Note::doubt(format!("the weights are not the best: {stop}"))),
    );
    let mut expected = vec![0.0; count];
    let log_likelihood = statistics.log_likelihood(&weights, &mut expected);
    let glosses = glosses::of(rules, &automaton, &weights, words);
    let words = statistics.lengths.iter().sum();
    let (observed, stop) = (statistics.observed, None);
    Ok((weights, Fit { words, observed, expected, glosses, log_likelihood, stop, seconds: 0.0 }))
}

fn cut_short(stop: Stop) -> Option<Note> {
    match stop {
        Stop::HeldOut | Stop::LeastGain => None,
        Stop::Most => Some(Note::remark("there were as many constraints as <option:most> allows")),
        Stop::Size => Some(Note::remark(
            "more tiers or longer constraints might have helped, but would have made the exact normaliser too slow",
        )),
    }
}
