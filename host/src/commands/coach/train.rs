//! The command `coach train`: an accent, as a pack, from whatever data there are.

use crate::coach::corpus::{Attempt, Corpus, Heard};
use crate::coach::ear::{self, Judged};
use crate::coach::errors::Errors;
use crate::coach::inventory::Inventory;
use crate::coach::weights::{self, Counts, Words};
use crate::coach::{Lexicon, Recordings, Table, induce, listener, start};
use crate::commands::pack::{Packed, PackedLearner};
use crate::message::counted;
use crate::online::Typed;
use crate::rules::string;
use crate::rules::{self, Compiled};
use crate::{Error, Note, Result, Watcher, pack};
use rankle::Start;
use rankle::coach::{Accent, Ear, LEXICON, LISTENER, Match, Slot};
use rankle::generate::RULES;
use rankle::learn::Sign;
use rankle::learn::linear::Bayes;
use serde::Serialize;
use std::time::Instant;

pub use crate::coach::corpus::Source;

/// The most constraints, unless another number is given, and the most that may be.
const USUAL_MOST: usize = 5000;
const MOST: usize = 9000;
/// The verdict is fitted on each of so many groups of speakers, under the weights of the others.
const FOLDS: usize = 3;
/// How many times each made-up word counts when there are no data.
const SUPPOSED: f32 = 50.0;
/// Without labels, the population is supposed to get at most this share of its phones wrong.
const MOST_WRONG: f32 = 0.12;

/// What to train beside the tables.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The most constraints to induce.
    pub most: Option<usize>,
    /// Rules to weigh, instead of inducing them.
    pub rules: Option<Compiled>,
    /// Written words, for the pack and for attempts without phones.
    pub lexicon: Lexicon,
    /// Sounds that the accent has beside those of the data. With neither, it has ARPAbet's.
    pub segments: Option<String>,
}

/// An accent.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    /// The pack, and the memory that each person takes.
    #[serde(flatten)]
    pub pack: Packed,
    /// How long training took.
    pub seconds: f64,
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
    /// How a new person is expected to do with each sound, the hardest first.
    pub sounds: Vec<super::assess::Sound>,
    /// The rules as a file, with each weight in a comment, unless they were given.
    #[serde(skip)]
    pub rules: Option<String>,
}

/// What was learnt about one kind of a recogniser's output.
#[derive(Clone, Debug, Serialize)]
pub struct Recogniser {
    /// Which kind.
    pub source: Source,
    /// How many attempts had it.
    pub attempts: usize,
    /// How many of those were silence or not their sentence, and were left out.
    pub unmatched: usize,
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
    options: &Options,
    watcher: Watcher<'_>,
) -> Result<Trained> {
    let (began, most) = (Instant::now(), options.most.unwrap_or(USUAL_MOST));
    if !(2..=MOST).contains(&most) {
        return Err(Error::usage(format!("<option:most> must be from 2 to {MOST}"), ""));
    }
    let has_capitals =
        options.rules.as_ref().is_none_or(|rules| rules.rules().segment(b"AA").is_some());
    let tables: Vec<Table> = tables
        .into_iter()
        .map(|table| if has_capitals { table.in_capitals() } else { table })
        .collect();
    let mut notes: Vec<Note> = tables.iter().flat_map(|table| table.notes.clone()).collect();
    notes.dedup();

    // Hearing needs only the sounds, so any rules with them will do.
    let top =
        options.rules.is_none().then(|| inventory(&tables, recordings, options)).transpose()?;
    let bare = top.as_ref().map(|top| rules::parse(&format!("{top}{BARE}"))).transpose()?;
    let bare =
        bare.as_ref().or(options.rules.as_ref()).expect("there are rules, or else an inventory");
    let lexicon = options.lexicon.section(bare)?;
    let deaf = Accent::new(bare.rules(), &[], &[])?;
    let tempering = ear::tempering(&deaf, &tables, recordings)?;
    let features = listener::section(&deaf, &[], [Some(Ear { tempering, ..Ear::FRAMES }), None]);
    let hearer = Accent::new(bare.rules(), &features, &lexicon)?;
    let mut corpus = Corpus::hear(&hearer, &tables, recordings, watcher)?;
    let least_fits = Source::ALL.map(|source| ear::settle_fit(&mut corpus, source));
    notes.extend(doubts(&corpus));

    let (real, start) = (real_errors(&corpus), start::attempts(&hearer));
    let supposed = SUPPOSED * ignorance(&corpus);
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
    let (mut biases, mut ears, mut recognisers) = ([Vec::new(), Vec::new()], [None; 2], Vec::new());
    for (source, bias) in Source::ALL.into_iter().zip(&mut biases) {
        let attempts = corpus.heard(source).count();
        if attempts == 0 {
            continue;
        }
        watcher(attempts as u64, None);
        let heard = &|index: usize| {
            Some((corpus.attempts[index].recognised[source as usize].as_ref()?, 1.0))
        };
        let baseline = Folds::count(&corpus, &words, &start_counts, heard)?;
        let usual =
            Ear { tempering, least_fit: least_fits[source as usize], ..source.default_ear() };
        let (ear, f1) =
            judge(&accent, &corpus, source, &words, [&population, &baseline], usual)?.fit(usual)?;
        *bias = difference(&baseline.fit(&words, None)?, &weights);
        ears[source as usize] = Some(Ear { bias, ..ear });
        let unmatched =
            corpus.heard(source).filter(|(_, heard)| heard.status != Match::Matched).count();
        recognisers.push(Recogniser { source, attempts, unmatched, threshold: ear.threshold, f1 });
    }

    let typical: Vec<&Heard> = real.iter().flatten().map(|(heard, _)| heard).collect();
    let listener = listener::section(&accent, &listener::samples(&accent, &typical, &start), ears);
    let (person, dataset) = (new_person(&weights, &corpus)?, rules.dataset());
    let sounds = super::assess::sounds(&Accent::new(rules.rules(), &listener, &[])?, &person)?;
    let mut sections = pack::sections(&dataset, Some(&person))?;
    sections.extend([(RULES, rules.bytes().to_vec()), (LISTENER, listener)]);
    sections.extend((!lexicon.is_empty()).then_some((LEXICON, lexicon)));
    let content = pack::of_sections(&sections)?;
    let learner = Some(PackedLearner::new(&person, &dataset));
    Ok(Trained {
        pack: Packed {
            bytes: content.len(),
            learner,
            constraints: weights.len(),
            tableaux: 0,
            most_candidates: 0,
            notes,
            content,
        },
        speakers: corpus.speakers,
        attempts: corpus.attempts.len(),
        labelled: corpus
            .attempts
            .iter()
            .flat_map(|attempt| &attempt.label)
            .filter(|label| label.status == Match::Matched)
            .count(),
        words: options.lexicon.len(),
        recognisers,
        sounds,
        rules: text.map(|text| with_weights(&text, &rules, &weights)),
        seconds: began.elapsed().as_secs_f64(),
    })
}

/// 1 without attempts, and less with each.
fn ignorance(corpus: &Corpus) -> f32 {
    1.0 / (1.0 + corpus.attempts.len() as f32 / 20.0)
}

/// What makes a rules file of an inventory.
const BARE: &str = "[gen]\nedits = \"? → ∅\"\n[constraints]\nMax = \"? → ∅\"\n";

fn inventory(tables: &[Table], recordings: &Recordings, options: &Options) -> Result<String> {
    let rows = tables.iter().flat_map(|table| &table.rows);
    let targets = rows.clone().flat_map(|row| row.phones.as_deref());
    let targets =
        targets.chain(options.lexicon.pronunciations()).chain(options.segments.as_deref());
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

/// The group of an attempt. One speaker's attempts are in one group, if there are speakers enough.
fn fold(corpus: &Corpus, index: usize) -> usize {
    if corpus.speakers < FOLDS {
        index * FOLDS / corpus.attempts.len()
    } else {
        corpus.attempts[index].speaker % FOLDS
    }
}

/// The counts of each group of speakers, and then those of the made-up words.
struct Folds(Vec<Counts>);

impl Folds {
    /// Counts what `heard` gives for the index of each attempt.
    fn count<'h>(
        corpus: &Corpus,
        words: &Words<'_>,
        start: &Counts,
        heard: &dyn Fn(usize) -> Option<(&'h Heard, f32)>,
    ) -> Result<Self> {
        let count = |group| {
            words.count(
                &mut (0..corpus.attempts.len())
                    .filter(|&index| fold(corpus, index) == group)
                    .filter_map(heard),
            )
        };
        (0..FOLDS).map(count).chain([Ok(start.clone())]).collect::<Result<_>>().map(Self)
    }

    fn fit(&self, words: &Words<'_>, held_out: Option<usize>) -> Result<Vec<f32>> {
        let kept = self.0.iter().enumerate().filter(|&(group, _)| Some(group) != held_out);
        words.fit(&Counts::sum(kept.map(|(_, counts)| counts)))
    }
}

/// The phones of each group of speakers that has labels, and of the first, replayed under the weights
/// of the other groups.
fn judge(
    accent: &Accent<'_>,
    corpus: &Corpus,
    source: Source,
    words: &Words<'_>,
    [population, baseline]: [&Folds; 2],
    ear: Ear<'_>,
) -> Result<Judged> {
    let mut judged = Judged::default();
    for group in 0..FOLDS {
        let members =
            corpus.attempts.iter().enumerate().filter(|&(index, _)| fold(corpus, index) == group);
        let mut heard = members.filter_map(|(_, attempt)| {
            Some((attempt, attempt.recognised[source as usize].as_ref()?))
        });
        if group == 0 || heard.clone().any(|(attempt, _)| attempt.label.is_some()) {
            let weights = population.fit(words, Some(group))?;
            let bias = &difference(&baseline.fit(words, Some(group))?, &weights);
            judged.replay(
                accent,
                &new_person(&weights, corpus)?,
                Ear { bias, ..ear },
                &mut heard,
            )?;
        }
    }
    Ok(judged)
}

fn difference(weights: &[f32], less: &[f32]) -> Vec<[u8; 4]> {
    weights.iter().zip(less).map(|(weight, less)| (weight - less).to_le_bytes()).collect()
}

/// The learner that each person starts with. The fewer the constraints, the further each must move,
/// and the less that is known of the population, the further the person may be from it.
fn new_person(weights: &[f32], corpus: &Corpus) -> Result<Typed<Bayes>> {
    let method = Bayes {
        variance: (10.0 / weights.len() as f32).clamp(0.1, 2.0) + 0.1 * ignorance(corpus),
        sign: Sign::Any,
        ..Bayes::DEFAULT
    };
    Ok(Typed::new(method, Start::at(weights), vec![0; method.layout(weights.len()).words()])?)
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
