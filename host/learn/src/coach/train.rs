//! Training an accent from whatever data there are.

use super::corpus::{Attempt, Corpus, Heard, Hearer, SOURCES};
use super::errors::Errors;
use super::folds::{Folds, difference, judge, new_person};
use super::inventory::Inventory;
use super::listener::{self, Listener};
use super::weights::{self, Words};
use super::{
    Lexicon, Recordings, Row, Table, calibration, flagging, graphemes, induce, planting, spellings,
    start,
};
use crate::online::Online;
use rankle::coach::{Accent, Calibration, LEXICON, LISTENER, Match, SPELLINGS, Slot, Source};
use rankle::generate::RULES;
use rankle::store::pack::Tag;
use rankle_data::message::counted;
use rankle_data::rules::{self, Compiled, string};
use rankle_data::{Error, Note, Result, Watcher};
use serde::Serialize;
use std::collections::BTreeSet;

/// The most constraints, unless another number is given, and the most that may be.
const USUAL_MOST: usize = 5000;
const MOST: usize = 9000;
/// How many times each made-up word counts when there are no data.
const SUPPOSED: f32 = 50.0;
/// Without labels, the population is supposed to get at most this share of its phones wrong.
const MOST_WRONG: f32 = 0.12;

/// What to train beside the tables.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The most constraints to induce.
    pub most: Option<usize>,
    /// Rules to weigh, instead of inducing them.
    pub rules: Option<Compiled>,
    /// Written words, for the pack and for attempts without phones.
    pub lexicon: Lexicon,
    /// Sounds that the accent has beside those of the data. With neither, it has ARPAbet's.
    pub segments: Option<String>,
    /// How the recogniser writes each word when it is said right.
    pub spellings: Lexicon,
    /// How long the recogniser's frames are, in milliseconds. Without it they are 20.
    pub frame_ms: Option<f32>,
}

/// A trained accent, and what it was trained on.
pub struct TrainedAccent {
    /// Its constraints.
    pub rules: Compiled,
    /// The same as a rules file with each weight in a comment, unless the rules were given.
    pub rules_text: Option<String>,
    /// The learner that a new person starts with.
    pub person: Box<dyn Online>,
    /// The pack's sections for the rules, the recogniser and the lexicons.
    pub sections: Vec<(Tag, Vec<u8>)>,
    /// What it was trained on.
    pub summary: Summary,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// What an accent was trained on.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// How many speakers there were.
    pub speakers: usize,
    /// How many attempts.
    pub attempts: usize,
    /// How many of those a listener had heard.
    pub labelled: usize,
    /// How many pronunciations the lexicon has.
    pub words: usize,
    /// What was learnt about the recogniser.
    pub recognisers: Vec<Recogniser>,
}

/// What was learnt about one kind of a recogniser's output.
#[derive(Clone, Debug, Serialize)]
pub struct Recogniser {
    /// Which kind: `frames`, `phones` or `letters`.
    pub source: &'static str,
    /// How many attempts had it.
    pub attempts: usize,
    /// How many of those were silence or not their sentence, and were left out.
    pub unmatched: usize,
    /// How many phones of right speech the flag was fitted to.
    pub right_phones: usize,
    /// How many errors were planted among them.
    pub planted: usize,
    /// The chance of an error from which a phone is flagged.
    pub threshold: f32,
    /// The F1 of the verdicts on the training speakers, each under the weights of other speakers.
    /// Without labels there is none, and the verdict keeps its defaults.
    pub f1: Option<f64>,
}

/// Learns an accent from `tables`, of which there may be none.
pub fn train(
    tables: Vec<Table>,
    recordings: &mut Recordings,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<TrainedAccent> {
    let most = settings.most.unwrap_or(USUAL_MOST);
    if !(2..=MOST).contains(&most) {
        return Err(Error::usage(format!("<option:most> must be from 2 to {MOST}"), ""));
    }
    if settings.frame_ms.is_some_and(|own| !(1.0..=1000.0).contains(&own)) {
        return Err(Error::usage("<option:frame-ms> must be from 1 to 1000", ""));
    }
    let has_capitals =
        settings.rules.as_ref().is_none_or(|rules| rules.rules().segment(b"AA").is_some());
    let tables: Vec<Table> = tables
        .into_iter()
        .map(|table| if has_capitals { table.in_capitals() } else { table })
        .collect();
    let mut notes: Vec<Note> = tables.iter().flat_map(|table| table.notes.clone()).collect();
    notes.dedup();

    // Hearing needs only the sounds, so any rules with them will do.
    let top =
        settings.rules.is_none().then(|| inventory(&tables, recordings, settings)).transpose()?;
    let bare = top.as_ref().map(|top| rules::parse(&format!("{top}{BARE}"))).transpose()?;
    let bare =
        bare.as_ref().or(settings.rules.as_ref()).expect("there are rules, or else an inventory");
    let deaf = Accent::new(bare.rules(), &[], &[])?;
    let (lexicon, mut spellings) =
        (settings.lexicon.compile(&deaf)?, settings.spellings.compile(&deaf)?);
    notes.extend(lexicon.notes.iter().chain(&spellings.notes).cloned());
    let graphemes = &graphemes::learn(&deaf, &spelt_words(&deaf, &tables, &lexicon.entries))?;
    let (pronunciations, lexicon, given) =
        (lexicon.entries.len(), lexicon.section(), spellings.section());
    let tempering = calibration::tempering(&deaf, &tables, recordings)?;
    let listener = Listener {
        graphemes,
        frame_seconds: settings.frame_ms.map(|own| own / 1000.0),
        ..Listener::default()
    };
    let calibrations =
        SOURCES.map(|source| Some(Calibration { tempering, ..*Calibration::untrained(source) }));
    let features = listener::section(&deaf, &Listener { calibrations, ..listener });
    let hearer = Accent::new(bare.rules(), &features, &lexicon)?.with_spellings(&given)?;
    let mut corpus = Corpus::hear(&mut Hearer::new(&hearer, &tables, recordings)?, watcher)?;
    let learnt = spellings::learn(
        &hearer,
        &corpus,
        &flagging::right_speech(&hearer, &corpus, Source::Frames),
    );
    spellings
        .entries
        .extend(learnt.iter().map(|(word, segments)| (word.as_str(), segments.clone())));
    let spellings = spellings.section();
    let hearer = hearer.with_spellings(&spellings)?;
    let hearing = &mut Hearer::new(&hearer, &tables, recordings)?;
    if !learnt.is_empty() {
        corpus = Corpus::hear(hearing, watcher)?;
    }
    let least_fits = SOURCES.map(|source| calibration::settle_fit(&mut corpus, source));
    let mut flags = Vec::new();
    for source in SOURCES {
        let right = flagging::right_speech(&hearer, &corpus, source);
        let planted = if source == Source::Frames {
            planting::plant(hearing, &corpus, &right)?
        } else {
            Vec::new()
        };
        flags.push(flagging::fit(&hearer, &corpus, source, &right, &planted)?);
    }
    notes.extend(doubts(&corpus));

    let (real, start) = (real_errors(&corpus), start::attempts(&hearer));
    let supposed = SUPPOSED * corpus.ignorance();
    let text = top.map(|top| top + &induced(&hearer, &corpus, &start, supposed, most));
    let rules = text.as_deref().map(rules::parse).transpose()?.unwrap_or_else(|| bare.clone());
    let accent = Accent::new(rules.rules(), &features, &[])?;

    let memory = &mut Vec::new();
    let words = Words::new(&accent, &corpus, &start, memory)?;
    let start_counts = words.count(&mut start.iter().map(|heard| (heard, supposed)))?;
    let population = Folds::count(&corpus, &words, &start_counts, &|index| {
        real[index].as_ref().map(|(heard, weight)| (heard, *weight))
    })?;
    let weights = population.fit(&words, None)?;
    let (mut biases, mut calibrations, mut recognisers) =
        (SOURCES.map(|_| Vec::new()), [None; 3], Vec::new());
    for ((source, bias), flag) in SOURCES.into_iter().zip(&mut biases).zip(&flags) {
        let attempts = corpus.heard(source).count();
        if attempts == 0 {
            continue;
        }
        watcher.report(attempts as u64, None);
        let heard = &|index: usize| {
            Some((corpus.attempts[index].recognised[source as usize].as_ref()?, 1.0))
        };
        let baseline = Folds::count(&corpus, &words, &start_counts, heard)?;
        let least_fit = least_fits[source as usize];
        let usual = Calibration {
            tempering,
            least_fit,
            flagging: flag.view(),
            ..*Calibration::untrained(source)
        };
        let (fitted, f1) =
            judge(&accent, &corpus, source, &words, [&population, &baseline], usual)?.fit(usual)?;
        *bias = difference(&baseline.fit(&words, None)?, &weights);
        calibrations[source as usize] = Some(Calibration { bias, ..fitted });
        let unmatched =
            corpus.heard(source).filter(|(_, heard)| heard.status != Match::Matched).count();
        recognisers.push(Recogniser {
            source: ["frames", "phones", "letters"][source as usize],
            attempts,
            unmatched,
            right_phones: flag.phones,
            planted: flag.planted,
            threshold: fitted.threshold,
            f1,
        });
    }

    let typical: Vec<&Heard> = real.iter().flatten().map(|(heard, _)| heard).collect();
    let samples = &listener::samples(&accent, &typical, &start);
    let listener = listener::section(&accent, &Listener { samples, calibrations, ..listener });
    let mut sections = vec![(RULES, rules.bytes().to_vec()), (LISTENER, listener)];
    let lexicons = [(LEXICON, lexicon.clone()), (SPELLINGS, spellings.clone())];
    sections.extend(lexicons.into_iter().filter(|(_, bytes)| !bytes.is_empty()));
    let labels = corpus.attempts.iter().flat_map(|attempt| &attempt.label);
    let summary = Summary {
        speakers: corpus.speakers,
        attempts: corpus.attempts.len(),
        labelled: labels.filter(|label| label.status == Match::Matched).count(),
        words: pronunciations,
        recognisers,
    };
    let person = Box::new(new_person(&weights, &corpus)?);
    let rules_text = text.map(|text| with_weights(&text, &rules, &weights));
    Ok(TrainedAccent { rules: rules.clone(), rules_text, person, sections, summary, notes })
}

/// The words whose spelling and phones are both known: those of the lexicon, and of tables that have both.
fn spelt_words<'a>(
    accent: &Accent<'_>,
    tables: &'a [Table],
    lexicon: &[(&'a str, Vec<u16>)],
) -> Vec<(&'a str, Vec<u16>)> {
    let of_row = |row: &'a Row| {
        let (text, phones) = (row.text.as_deref()?, row.phones.as_deref()?);
        Some(row.written_words()?.into_iter().map(|span| &text[span]).zip(phones.split('|')))
    };
    let distinct: BTreeSet<_> = tables
        .iter()
        .flat_map(|table| &table.rows)
        .filter_map(of_row)
        .flatten()
        .map(|(word, phones)| (word, phones.trim()))
        .collect();
    let read = |(word, phones): (&'a str, &str)| {
        Some((word, accent.pronunciation(phones.as_bytes()).ok()?.to_vec()))
    };
    lexicon.iter().cloned().chain(distinct.into_iter().filter_map(read)).collect()
}

/// What makes a rules file of an inventory.
const BARE: &str = "[gen]\nedits = \"? → ∅\"\n[constraints]\nMax = \"? → ∅\"\n";

fn inventory(tables: &[Table], recordings: &Recordings, settings: &Settings) -> Result<String> {
    let rows = tables.iter().flat_map(|table| &table.rows);
    let targets = rows.clone().flat_map(|row| row.phones.as_deref());
    let targets =
        targets.chain(settings.lexicon.pronunciations()).chain(settings.segments.as_deref());
    let heard = rows.flat_map(|row| [&row.heard, &row.recognised]).flat_map(Option::as_deref);
    Ok(Inventory::new(targets, heard, &recordings.tokens)?.text())
}

fn doubts(corpus: &Corpus) -> Vec<Note> {
    let count = |is: &dyn Fn(&Attempt) -> bool| {
        corpus.attempts.iter().filter(|attempt| is(attempt)).count()
    };
    let unheard =
        count(&|attempt| attempt.label.is_none() && attempt.recognised.iter().all(Option::is_none));
    let unmatched = count(&|attempt| {
        attempt.label.as_ref().is_some_and(|label| label.status != Match::Matched)
    });
    let reasons = [
        (unheard, "neither labels nor a recogniser's output"),
        (unmatched, "a transcription that is not of its sentence"),
    ];
    let doubt = |(count, reason)| {
        Note::doubt(format!("left out: {} with {reason}", counted(count, "attempt", "attempts")))
    };
    reasons.into_iter().filter(|&(count, _)| count > 0).map(doubt).collect()
}

/// For each attempt, what is taken to have been said, and how much that counts.
///
/// Without a label it is what the recogniser heard, with fewer errors if it hears too many. All such
/// attempts together count for little once there are labels.
fn real_errors(corpus: &Corpus) -> Vec<Option<(Heard, f32)>> {
    let unlabelled = |attempt: &Attempt| {
        attempt.recognised.iter().flatten().next().filter(|_| attempt.label.is_none()).cloned()
    };
    let mut guesses: Vec<Option<Heard>> = corpus.attempts.iter().map(unlabelled).collect();
    let phones =
        || guesses.iter().flatten().flat_map(weights::telling).flat_map(|slots| &slots[1..]);
    let thinning = (MOST_WRONG * phones().count() as f32
        / phones().map(|slot| slot.said.wrong()).sum::<f32>())
    .min(1.0);
    for heard in guesses.iter_mut().flatten() {
        let told: Vec<u16> = weights::telling(heard).map(|slots| slots[1].word).collect();
        for Slot { said, .. } in
            heard.slots[1..].iter_mut().filter(|slot| told.contains(&slot.word))
        {
            *said = said.with_error(thinning * said.wrong());
        }
    }
    let labelled = corpus.attempts.iter().filter(|attempt| attempt.label.is_some()).count();
    let real = |(attempt, guess): (&Attempt, Option<Heard>)| {
        attempt
            .label
            .clone()
            .map(|label| (label, 1.0))
            .or(guess.map(|guess| (guess, 1.0 / (1 + labelled) as f32)))
    };
    corpus.attempts.iter().zip(guesses).map(real).collect()
}

fn induced(
    accent: &Accent<'_>,
    corpus: &Corpus,
    start: &[Heard],
    supposed: f32,
    most: usize,
) -> String {
    let (mut heard, mut made_up) = (Errors::default(), Errors::default());
    for attempt in &corpus.attempts {
        let hearings = || attempt.recognised.iter().chain([&attempt.label]).flatten();
        let weight = 1.0 / hearings().count() as f32;
        hearings().flat_map(weights::telling).for_each(|slots| heard.add(slots, weight));
    }
    start.iter().flat_map(weights::telling).for_each(|slots| made_up.add(slots, supposed));
    induce::rules(accent, &heard, &made_up, most)
}

/// Induced rules, whose constraints are their last lines, with each one's weight after it.
fn with_weights(text: &str, rules: &Compiled, weights: &[f32]) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let head = lines[..lines.len() - weights.len()].join("\n");
    let line = |(name, weight): (&String, &f32)| format!("{0} = {0} # {weight:.2}\n", string(name));
    let comment = "# Written by rankle coach train. The number after a constraint is its weight.\n";
    format!(
        "{comment}{head}\n{}",
        rules.constraints.iter().zip(weights).map(line).collect::<String>()
    )
}
