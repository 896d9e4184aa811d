//! Training an accent from whatever data there are.

use crate::corpus::{Aligned, Aligner, Attempt, Corpus, SOURCES};
use crate::errors::ErrorCounts;
use crate::folds::{Folds, cross_validate, difference, new_person};
use crate::hyperparameters::{MOST_WRONG, PRIOR_COUNT};
use crate::inventory::Inventory;
use crate::profile::{self, Profile};
use crate::table::word_phones;
use crate::weights::{self, Words};
use crate::{
    Lexicon, Recordings, Row, Table, calibration, flagging, graphemes, induce, planting, prior,
    spellings,
};
use rankle::coach::{Accent, Calibration, LEXICON, Match, PROFILE, SPELLINGS, Slot, Source};
use rankle::generate::RULES;
use rankle::store::pack::Tag;
use rankle_data::message::counted;
use rankle_data::rules::{self, Compiled, string};
use rankle_data::{Error, Note, Result, Watcher};
use rankle_learn::online::Online;
use serde::Serialize;
use std::collections::BTreeSet;

/// The default limit on the number of induced constraints, and (`MOST`) the highest limit allowed.
const USUAL_MOST: usize = 5000;
const MOST: usize = 9000;

/// The options and further inputs of [`train`].
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The maximum number of constraints to induce. The default is 5000.
    pub most: Option<usize>,
    /// Given rules, of which only the weights are fitted. If `None`, rules are induced from the data.
    pub rules: Option<Compiled>,
    /// Written words, for the pack and for attempts without phones.
    pub lexicon: Lexicon,
    /// Phones to add to the inventory. If neither these, the tables nor the lexicon have any, it is ARPAbet.
    pub segments: Option<String>,
    /// How the recogniser writes each word when it is said right.
    pub spellings: Lexicon,
    /// How long the recogniser's frames are, in milliseconds. Without it they are 20.
    pub frame_ms: Option<f32>,
}

impl Settings {
    /// Checks that `most` and `frame_ms` are in range, and returns `most` or its default.
    fn checked_most(&self) -> Result<usize> {
        let most = self.most.unwrap_or(USUAL_MOST);
        if !(2..=MOST).contains(&most) {
            return Err(Error::usage(format!("<option:most> must be from 2 to {MOST}"), ""));
        }
        if self.frame_ms.is_some_and(|own| !(1.0..=1000.0).contains(&own)) {
            return Err(Error::usage("<option:frame-ms> must be from 1 to 1000", ""));
        }
        Ok(most)
    }
}

/// A trained accent, and what it was trained on.
pub struct TrainedAccent {
    /// The compiled rules: segments, permitted edits and constraints.
    pub rules: Compiled,
    /// The text of the rules file, with each weight in a comment. `None` if the rules were given.
    pub rules_text: Option<String>,
    /// The learner that a new person starts with.
    pub person: Box<dyn Online>,
    /// The pack's sections for the rules, the recogniser and the lexicons.
    pub sections: Vec<(Tag, Vec<u8>)>,
    /// Statistics of the training data.
    pub summary: Summary,
    /// Remarks and warnings for the user.
    pub notes: Vec<Note>,
}

/// What an accent was trained on.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// How many speakers there were.
    pub speakers: usize,
    /// The number of attempts in the tables.
    pub attempts: usize,
    /// The number of attempts with a usable transcription or marks from a listener.
    pub labelled: usize,
    /// How many pronunciations the lexicon has.
    pub words: usize,
    /// The statistics of each kind of recogniser output in the data.
    pub recognisers: Vec<Recogniser>,
}

/// What was learnt about one kind of a recogniser's output.
#[derive(Clone, Debug, Serialize)]
pub struct Recogniser {
    /// Which kind: `frames`, `phones` or `letters`.
    pub source: &'static str,
    /// The number of attempts that have this kind of output.
    pub attempts: usize,
    /// The number of attempts that were left out, as silence or as not being their sentence.
    pub unmatched: usize,
    /// The number of correctly spoken phones available to fit the flag model.
    pub right_phones: usize,
    /// The number of synthetic errors, made by altering prompts, available to fit the flag model.
    pub planted: usize,
    /// The least probability of an error at which a doubtful phone is flagged, if the person's history
    /// or the rest of the sentence also suggests an error.
    pub threshold: f32,
    /// The F1 of the verdicts, with the grammars cross-validated by speaker. `None` if there were too few
    /// labels to fit the verdict's weights.
    pub f1: Option<f64>,
}

/// Learns an accent from `tables`, of which there may be none.
pub fn train(
    tables: Vec<Table>,
    recordings: &mut Recordings,
    settings: &Settings,
    watcher: Watcher<'_>,
) -> Result<TrainedAccent> {
    let most = settings.checked_most()?;
    settings.rules.iter().try_for_each(Compiled::require_storable)?;
    if settings.rules.as_ref().is_some_and(|rules| rules.rules().has_prosody()) {
        return Err(Error::input(
            "the coach judges sounds, and not `syllables` or `feet`",
            "leave those out of [gen]",
        ));
    }
    let has_capitals =
        settings.rules.as_ref().is_none_or(|rules| rules.rules().segment(b"AA").is_some());
    let tables: Vec<Table> = tables
        .into_iter()
        .map(|table| if has_capitals { table.in_capitals() } else { table })
        .collect();
    let mut notes: Vec<Note> = tables.iter().flat_map(|table| table.notes.clone()).collect();
    notes.dedup();

    // 1. The inventory and the lexicons. Alignment needs only the sounds, so placeholder rules will do.
    let inventory_text =
        settings.rules.is_none().then(|| inventory(&tables, recordings, settings)).transpose()?;
    let bare = inventory_text
        .as_ref()
        .map(|text| rules::parse(&format!("{text}{PLACEHOLDER_RULES}")))
        .transpose()?;
    let bare =
        bare.as_ref().or(settings.rules.as_ref()).expect("there are rules, or else an inventory");
    let sounds_only = Accent::new(bare.rules(), &[], &[])?;
    let (lexicon, mut spellings) =
        (settings.lexicon.compile(&sounds_only)?, settings.spellings.compile(&sounds_only)?);
    notes.extend(lexicon.notes.iter().chain(&spellings.notes).cloned());
    let graphemes =
        &graphemes::learn(&sounds_only, &spelt_words(&sounds_only, &tables, &lexicon.entries))?;
    let (pronunciations, lexicon, given) =
        (lexicon.entries.len(), lexicon.section(), spellings.section());

    // 2. Align the attempts. If the recogniser habitually mistranscribes some words, accept that and realign.
    let tempering = calibration::tempering(&sounds_only, &tables, recordings)?;
    let profile = Profile {
        graphemes,
        frame_seconds: settings.frame_ms.map(|own| own / 1000.0).or(recordings.frame_seconds),
        ..Profile::default()
    };
    let calibrations =
        SOURCES.map(|source| Some(Calibration { tempering, ..*Calibration::untrained(source) }));
    let features = profile::section(&sounds_only, &Profile { calibrations, ..profile });
    let aligning = Accent::new(bare.rules(), &features, &lexicon)?.with_spellings(&given)?;
    let mut corpus = Corpus::align(&mut Aligner::new(&aligning, &tables, recordings, watcher)?)?;
    let right = flagging::right_speech(&aligning, &corpus, Source::Frames);
    let learnt = spellings::learn(&aligning, &corpus, &right);
    spellings
        .entries
        .extend(learnt.iter().map(|(word, segments)| (word.as_str(), segments.clone())));
    let spellings = spellings.section();
    let aligning = aligning.with_spellings(&spellings)?;
    let aligner = &mut Aligner::new(&aligning, &tables, recordings, watcher)?;
    if !learnt.is_empty() {
        corpus = Corpus::align(aligner)?;
    }

    // 3. For each kind of output, the threshold for refusing an attempt, and the flag model.
    let least_fits = SOURCES.map(|source| calibration::fit_threshold(&mut corpus, source));
    let flags = fit_flags(aligner, &corpus)?;
    notes.extend(doubts(&corpus));

    // 4. The constraints, and their weights in the population.
    let (real, pseudo_words) = (real_errors(&corpus), prior::attempts(&aligning));
    let prior_count = PRIOR_COUNT * corpus.prior_weight();
    let induce = |accent| induced(accent, &corpus, &pseudo_words, prior_count, most, watcher);
    let text = inventory_text.map(|text| induce(&aligning).map(|rest| text + &rest)).transpose()?;
    let rules = text.as_deref().map(rules::parse).transpose()?.unwrap_or_else(|| bare.clone());
    let accent = Accent::new(rules.rules(), &features, &[])?;
    let memory = &mut Vec::new();
    let words = Words::new(&accent, &corpus, &pseudo_words, memory, watcher)?;
    let prior_counts = words.count(&mut pseudo_words.iter().map(|heard| (heard, prior_count)))?;
    let population = Folds::count(&corpus, &words, &prior_counts, &|index| {
        real[index].as_ref().map(|(heard, weight)| (heard, *weight))
    })?;
    let weights = population.fit(&words, None)?;

    // 5. For each kind of output, the bias of the recogniser and the verdict model.
    let (mut biases, mut calibrations, mut recognisers) =
        (SOURCES.map(|_| Vec::new()), [None; 3], Vec::new());
    for ((source, bias), flag) in SOURCES.into_iter().zip(&mut biases).zip(&flags) {
        let attempts = corpus.heard(source).count();
        if attempts == 0 {
            continue;
        }
        watcher.progress(attempts as u64, None)?;
        let heard = &|index: usize| {
            Some((corpus.attempts[index].recognised[source as usize].as_ref()?, 1.0))
        };
        let baseline = Folds::count(&corpus, &words, &prior_counts, heard)?;
        let least_fit = least_fits[source as usize];
        let usual = Calibration {
            tempering,
            least_fit,
            flagging: flag.view(),
            ..*Calibration::untrained(source)
        };
        let (fitted, f1) =
            cross_validate(&accent, &corpus, source, &words, [&population, &baseline], usual)?
                .fit(usual, watcher)?;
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

    // 6. The pack's sections.
    let typical: Vec<&Aligned> = real.iter().flatten().map(|(heard, _)| heard).collect();
    let samples = &profile::samples(&accent, &typical, &pseudo_words);
    let profile = profile::section(&accent, &Profile { samples, calibrations, ..profile });
    let mut sections = vec![(RULES, rules.bytes().to_vec()), (PROFILE, profile)];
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

/// The flag model for each of [`SOURCES`]. Errors are planted only in frames of phones.
fn fit_flags(aligner: &mut Aligner<'_>, corpus: &Corpus) -> Result<Vec<flagging::FittedFlag>> {
    let fit = |source| {
        let right = flagging::right_speech(aligner.accent, corpus, source);
        let plantable = if source == Source::Frames { &right[..] } else { &[] };
        let planted = planting::plant(aligner, corpus, plantable)?;
        flagging::fit(aligner.accent, corpus, source, &right, &planted, aligner.watcher)
    };
    SOURCES.into_iter().map(fit).collect()
}

/// The words whose spelling and phones are both known: those of the lexicon, and of tables that have both.
fn spelt_words<'a>(
    accent: &Accent<'_>,
    tables: &'a [Table],
    lexicon: &[(&'a str, Vec<u16>)],
) -> Vec<(&'a str, Vec<u16>)> {
    let of_row = |row: &'a Row| {
        let (text, phones) = (row.text.as_deref()?, row.phones.as_deref()?);
        Some(row.written_words()?.into_iter().map(|span| &text[span]).zip(word_phones(phones)))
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

/// A minimal `[gen]` and `[constraints]`, appended to an inventory to make it a valid rules file.
const PLACEHOLDER_RULES: &str = "[gen]\nedits = \"? → ∅\"\n[constraints]\nMax = \"? → ∅\"\n";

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

/// For each attempt, the best estimate of what was really said, with its weight.
///
/// That is the listener's label, with weight 1. Without one it is the recogniser's posterior, scaled
/// down to at most `MOST_WRONG` errors per phone, with weight 1 / (1 + the number of labelled attempts).
fn real_errors(corpus: &Corpus) -> Vec<Option<(Aligned, f32)>> {
    let unlabelled = |attempt: &Attempt| {
        attempt.recognised.iter().flatten().next().filter(|_| attempt.label.is_none()).cloned()
    };
    let mut guesses: Vec<Option<Aligned>> = corpus.attempts.iter().map(unlabelled).collect();
    let phones = || {
        guesses.iter().flatten().flat_map(weights::informative_words).flat_map(|slots| &slots[1..])
    };
    let thinning = (MOST_WRONG * phones().count() as f32
        / phones().map(|slot| slot.said.wrong()).sum::<f32>())
    .min(1.0);
    for heard in guesses.iter_mut().flatten() {
        let told: Vec<u16> = weights::informative_words(heard).map(|slots| slots[1].word).collect();
        for Slot { said, .. } in
            heard.slots[1..].iter_mut().filter(|slot| told.contains(&slot.word))
        {
            *said = said.with_error(thinning * said.wrong());
        }
    }
    let labelled = corpus.attempts.iter().filter(|attempt| attempt.label.is_some()).count();
    let real = |(attempt, guess): (&Attempt, Option<Aligned>)| {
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
    pseudo_words: &[Aligned],
    prior_count: f32,
    most: usize,
    watcher: Watcher<'_>,
) -> Result<String> {
    let (mut heard, mut made_up) = (ErrorCounts::default(), ErrorCounts::default());
    for attempt in &corpus.attempts {
        let alignments = || attempt.recognised.iter().chain([&attempt.label]).flatten();
        let weight = 1.0 / alignments().count() as f32;
        alignments()
            .flat_map(weights::informative_words)
            .for_each(|slots| heard.add(slots, weight));
    }
    pseudo_words
        .iter()
        .flat_map(weights::informative_words)
        .for_each(|slots| made_up.add(slots, prior_count));
    induce::rules(accent, &heard, &made_up, most, watcher)
}

/// The rules file `text`, with each constraint's weight in a comment. The constraints must be its last
/// lines.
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
