//! The command `coach assess`: each speaker's attempts, replayed through the calls of a device.

use crate::coach::{Recordings, Row, Table};
use crate::files::quoted;
use crate::message::counted;
use crate::online::{self, Online};
use crate::{Error, Note, Result, Watcher};
use indexmap::IndexMap;
use rankle::coach::{self, Accent, Assessment, Match, Person, Position, Speech, Verdict};
use rankle::store::pack::MODEL;
use rankle::store::{Names, Pack};
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

/// How to replay.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether a person learns from `heard` and `wrong` after each verdict, where an attempt has
    /// them. Otherwise they learn from the recogniser alone.
    pub teach: bool,
}

/// How the attempts went.
#[derive(Clone, Debug, Serialize)]
pub struct Assessed {
    /// Each attempt, in file order.
    pub attempts: Vec<Attempt>,
    /// Each speaker, after their last attempt.
    pub speakers: Vec<Speaker>,
    /// The time in the core's calls for the attempts.
    pub seconds: f64,
    /// The most scratch that one attempt asked for.
    pub scratch_bytes: usize,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// How one attempt went.
#[derive(Clone, Debug, Serialize)]
pub struct Attempt {
    /// Its name.
    pub attempt: String,
    /// Who spoke.
    pub speaker: String,
    /// The sentence as it is written, if that was given.
    pub text: Option<String>,
    /// Whether it was this sentence. If not, it taught nothing.
    pub matched: bool,
    /// Whether nothing was said at all.
    pub silent: bool,
    /// The words of the sentence, judged or not.
    pub words: Vec<String>,
    /// The indices of those that are not judged: numerals, symbols, and words that the lexicon lacks.
    pub unjudged: Vec<usize>,
    /// Its scores, if a recogniser heard it.
    #[serde(flatten)]
    pub scores: Option<Scores>,
    /// Each target phone.
    pub phones: Vec<Phone>,
}

/// The scores of an attempt, each from 0 to 100. They are near 0 unless it was the sentence.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// How good it was in all.
    pub score: f32,
    /// How well the words that were said were pronounced.
    pub accuracy: f32,
    /// How near a native's pace it was. It needs frames.
    pub fluency: Option<f32>,
    /// The share of the judged words that were said.
    pub completeness: f32,
    /// The score of each word, unless it is not judged.
    pub word_scores: Vec<Option<f32>>,
    /// The frames of each stretch of speech that is not the sentence: the first, and the one after the last.
    pub extra: Vec<[u32; 2]>,
}

/// How one target phone went.
#[derive(Clone, Debug, Serialize)]
pub struct Phone {
    /// The target.
    pub phone: String,
    /// Which word it is in, from 0.
    pub word: usize,
    /// Where its letters start and end in `text`, in characters, if its word is spelt there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub letters: Option<[usize; 2]>,
    /// The chance of an error before the attempt was heard.
    pub expected: f32,
    /// What the recogniser made of it, if there was one.
    #[serde(flatten)]
    pub heard: Option<Judgement>,
}

/// The verdict on one phone.
#[derive(Clone, Debug, Serialize)]
pub struct Judgement {
    /// The chance that it was wrong.
    pub wrong: f32,
    /// Whether to tell the person so.
    pub flagged: bool,
    /// The likeliest other sound, or an empty name for none.
    pub instead: String,
    /// Its first frame, and the one after its last.
    pub frames: [u32; 2],
    /// A sound that was inserted before it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub before: String,
    /// A sound that was inserted after it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
    /// Whether its whole word was left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub left_out: bool,
}

/// How one person does.
#[derive(Clone, Debug, Serialize)]
pub struct Speaker {
    /// Their name.
    pub speaker: String,
    /// How many attempts they made.
    pub attempts: usize,
    /// Each sound: the weak ones, then the others that they attempted, then the rest.
    pub sounds: Vec<Sound>,
    /// How many of those they attempted.
    pub sounds_attempted: usize,
}

/// How a person does with one sound.
#[derive(Clone, Debug, Serialize)]
pub struct Sound {
    /// The sound.
    pub sound: String,
    /// The chance that they say it wrong.
    pub expected: f32,
    /// The ends of a 90% interval for that.
    pub interval: [f32; 2],
    /// The chance that the population says it wrong.
    pub population: f32,
    /// What they most often say instead, or an empty name for nothing.
    pub instead: String,
    /// The chance of that.
    pub instead_chance: f32,
    /// Where in a word their errors mostly are: `initial`, `medial`, `final` or `anywhere`.
    pub position: &'static str,
    /// Whether they have attempted it.
    pub attempted: bool,
    /// Whether their own attempts show that they often get it wrong.
    pub weak: bool,
}

/// How `person` does with each sound, the weakest first.
pub fn sounds(accent: &Accent<'_>, person: &dyn Person) -> Result<Vec<Sound>> {
    let (scratch, mut sounds) = (&mut vec![0; accent.sound_scratch_words()?], Vec::new());
    let found = accent.sounds().map(|sound| accent.sound(person, sound, scratch));
    let mut found = found.collect::<rankle::Result<Vec<_>>>()?;
    found.sort_by(|a, b| b.urgency().total_cmp(&a.urgency()));
    for own in found {
        let coach::Sound {
            sound,
            expected,
            low,
            high,
            population,
            instead,
            instead_chance,
            position,
            ..
        } = own;
        let position = match position {
            Position::Anywhere => "anywhere",
            Position::Initial => "initial",
            Position::Medial => "medial",
            Position::Final => "final",
        };
        let [sound, instead] = [sound, instead].map(|sound| accent.name(sound).to_owned());
        sounds.push(Sound {
            sound,
            expected,
            interval: [low, high],
            population,
            instead,
            instead_chance,
            position,
            attempted: own.is_attempted,
            weak: own.is_weak,
        });
    }
    Ok(sounds)
}

/// Finds in a row's `text` the places that the core gives in its sentence.
struct Places<'a> {
    row: &'a Row,
    /// Where each word stands in `text`, if the sentence was put together from `text` and `phones`.
    words: Option<Vec<Range<usize>>>,
}

impl Places<'_> {
    /// Where the letters of a phone start and end, in characters.
    fn letters(&self, verdict: &Verdict) -> Option<[usize; 2]> {
        let text = self.row.text.as_deref().filter(|_| verdict.letters != [0; 2])?;
        let (start, moved) = (
            usize::from(verdict.span[0]),
            self.words.as_ref().map(|words| words[usize::from(verdict.word)].start),
        );
        Some(
            verdict
                .letters
                .map(|at| text[..usize::from(at) - start + moved.unwrap_or(start)].chars().count()),
        )
    }
}

impl Attempt {
    /// An attempt of which there are only these forecasts.
    fn unheard(accent: &Accent<'_>, row: &Row, sentence: &str, verdicts: &[Verdict]) -> Self {
        let places = Places { row, words: row.written_words() };
        let (mut words, mut unjudged) = (Vec::new(), Vec::new());
        // The sentence has been read once already.
        let _ = accent.each_word(sentence.as_bytes(), &mut |span, is_judged| {
            unjudged.extend((!is_judged).then_some(words.len()));
            words.push(sentence[span].to_owned());
        });
        let phone = |own: &Verdict| Phone {
            phone: accent.name(own.phone).to_owned(),
            word: own.word.into(),
            letters: places.letters(own),
            expected: own.expected,
            heard: None,
        };
        Self {
            attempt: row.attempt.clone(),
            speaker: row.speaker.clone(),
            text: row.text.clone(),
            matched: true,
            silent: false,
            words,
            unjudged,
            scores: None,
            phones: verdicts.iter().map(phone).collect(),
        }
    }

    /// An attempt that a recogniser heard.
    fn heard(accent: &Accent<'_>, row: &Row, sentence: &str, assessment: &Assessment<'_>) -> Self {
        let mut attempt = Self::unheard(accent, row, sentence, assessment.verdicts);
        for (phone, verdict) in attempt.phones.iter_mut().zip(assessment.verdicts) {
            phone.heard = Some(Judgement::new(accent, verdict));
        }
        let coach::Scores { total: score, accuracy, fluency, completeness } = assessment.scores;
        let word_scores =
            assessment.words.iter().map(|word| (word.judged != 0).then_some(word.score)).collect();
        attempt.scores = Some(Scores {
            score,
            accuracy,
            fluency,
            completeness,
            word_scores,
            extra: assessment.extra.to_vec(),
        });
        attempt.with_status(assessment.status)
    }

    fn with_status(self, status: Match) -> Self {
        Self { matched: status == Match::Matched, silent: status == Match::Silence, ..self }
    }
}

impl Judgement {
    fn new(accent: &Accent<'_>, verdict: &Verdict) -> Self {
        let name = |sound| accent.name(sound).to_owned();
        Self {
            wrong: verdict.wrong,
            flagged: verdict.is_flagged(),
            instead: name(verdict.instead),
            frames: verdict.frames,
            before: name(verdict.before),
            after: name(verdict.after),
            left_out: verdict.is_left_out(),
        }
    }
}

/// A device, with the time and the memory that it has used.
struct Device<'a> {
    accent: Accent<'a>,
    scratch: Vec<u32>,
    most_words: usize,
    time: Duration,
}

impl Device<'_> {
    /// Judges `row` by what the recogniser heard, or only forecasts it, and then learns from `label`
    /// or else from the recogniser.
    fn attempt(
        &mut self,
        person: &mut dyn Person,
        row: &Row,
        recognised: Option<Speech<'_>>,
        label: Option<Speech<'_>>,
    ) -> rankle::Result<Attempt> {
        let (accent, text) = (&self.accent, row.sentence());
        let sentence = text.as_bytes();
        let frames = |speech| match speech {
            Speech::Frames { scores, width, .. } => Ok(scores.len() / width),
            other => accent.frames(&other),
        };
        let frames = recognised
            .into_iter()
            .chain(label)
            .try_fold(0, |most, speech| Ok(frames(speech)?.max(most)))?;
        let words = accent.needs(person, sentence, frames)?.scratch_words;
        self.most_words = self.most_words.max(words);
        self.scratch.resize(self.most_words.max(coach::AMPLE_SCRATCH_WORDS), 0);
        let scratch = &mut self.scratch;

        let began = Instant::now();
        let mut attempt = if let Some(speech) = recognised {
            let assessment = accent.assess(
                person,
                &coach::Attempt { sentence, speech, teaches: label.is_none() },
                scratch,
            )?;
            self.time += began.elapsed();
            Attempt::heard(accent, row, &text, &assessment)
        } else {
            let verdicts = accent.forecast(person, sentence, scratch)?;
            self.time += began.elapsed();
            Attempt::unheard(accent, row, &text, verdicts)
        };
        if let Some(speech) = label {
            let began = Instant::now();
            let status = accent
                .assess(person, &coach::Attempt { sentence, speech, teaches: true }, scratch)?
                .status;
            self.time += began.elapsed();
            attempt = if recognised.is_some() { attempt } else { attempt.with_status(status) };
        }
        Ok(attempt)
    }
}

/// The learner that a new person starts with.
fn new_person(pack: &Pack<'_>) -> Result<Box<dyn Online>> {
    let constraints = pack.constraints();
    let names: Vec<&str> =
        (0..constraints.count()).filter_map(|index| constraints.get(index)).collect();
    Ok(online::resume(pack.section(MODEL)?, &names, &[], &[])?.learner)
}

/// Replays `table` with the accent in the bytes of `pack`.
pub fn assess(
    pack: &[u8],
    table: Table,
    recordings: &mut Recordings,
    options: Options,
    watcher: Watcher<'_>,
) -> Result<Assessed> {
    let pack = Pack::open(pack)?;
    if [rankle::generate::RULES, MODEL].iter().any(|&tag| pack.section(tag).is_err()) {
        return Err(Error::input(
            "the pack lacks rules or a learner",
            "make one with `coach train`",
        ));
    }
    let accent = Accent::of(&pack)?;
    let table = if accent.rules().segment(b"AA").is_some() { table.in_capitals() } else { table };
    table.check_text(&accent)?;
    recordings.check_names(std::slice::from_ref(&table))?;
    let tokens = recordings.sounds(&accent)?;
    let (new, mut device) = (
        new_person(&pack)?,
        Device { accent, scratch: Vec::new(), most_words: 0, time: Duration::ZERO },
    );

    // One person's learner is in memory at a time.
    let mut speakers = IndexMap::<&str, Vec<usize>>::new();
    table
        .rows
        .iter()
        .enumerate()
        .for_each(|(index, row)| speakers.entry(&row.speaker).or_default().push(index));
    let (mut attempts, mut people) = (Vec::new(), Vec::new());
    for (speaker, own) in speakers {
        let mut person = new.successor(&[])?;
        for (index, row) in own.iter().map(|&index| (index, &table.rows[index])) {
            watcher(attempts.len() as u64, Some(table.rows.len() as u64));
            let frames = recordings.of(row)?;
            let best_phones =
                row.recognised.as_deref().map(|phones| Speech::Recognised(phones.as_bytes()));
            let recognised = frames.as_ref().map(|frames| frames.speech(&tokens)).or(best_phones);
            if recognised.is_none() && !recordings.is_empty() {
                let mend = "name each array as its attempt is named in the column `attempt`";
                return Err(table.placed(row, Error::input("it has no frames", mend)));
            }
            let attempt = device.attempt(
                person.person(),
                row,
                recognised,
                row.label().filter(|_| options.teach),
            );
            attempts.push((index, attempt.map_err(|error| table.error(row, &accent, error))?));
        }
        let sounds = sounds(&accent, person.person())?;
        people.push(Speaker {
            speaker: speaker.to_owned(),
            attempts: own.len(),
            sounds_attempted: sounds.iter().filter(|own| own.attempted).count(),
            sounds,
        });
    }
    attempts.sort_by_key(|&(index, _)| index);
    let attempts: Vec<Attempt> = attempts.into_iter().map(|(_, attempt)| attempt).collect();
    let notes = table.notes.iter().cloned().chain(doubts(&table, &attempts, options)).collect();
    Ok(Assessed {
        attempts,
        speakers: people,
        seconds: device.time.as_secs_f64(),
        scratch_bytes: 4 * device.most_words + 3,
        notes,
    })
}

fn doubts(table: &Table, attempts: &[Attempt], options: Options) -> Vec<Note> {
    let is_labelled = table.rows.iter().any(|row| row.label().is_some());
    let is_heard =
        attempts.iter().flat_map(|attempt| &attempt.phones).any(|phone| phone.heard.is_some());
    let mut unmatched = attempts.iter().filter(|attempt| !attempt.matched);
    let count = counted(unmatched.clone().count(), "attempt was", "attempts were");
    let unjudged: BTreeSet<&str> = attempts
        .iter()
        .flat_map(|own| own.unjudged.iter().map(|&at| own.words[at].as_str()))
        .collect();
    let notes = [
        (!unjudged.is_empty()).then(|| {
            let first: Vec<String> = unjudged.iter().take(8).map(|word| quoted(word)).collect();
            Note::remark(format!("{} not in the lexicon, and not judged: {}", counted(unjudged.len(), "word is", "words are"), first.join(", ")))
        }),
        unmatched.next().map(|first| {
            Note::remark(format!("{count} silence or another sentence, and taught nothing; the first is {}", quoted(&first.attempt)))
        }),
        (options.teach && !is_labelled).then(|| Note::doubt("<option:teach> found no `heard` or `wrong` to learn from")),
        (!is_heard && options.teach).then(|| Note::remark("without `recognised` or <option:frames> there are only forecasts, and no verdicts")),
        (!is_heard && !options.teach).then(|| {
            Note::doubt("without `recognised`, <option:frames> or <option:teach>, nobody learns and there are no verdicts")
        }),
    ];
    notes.into_iter().flatten().collect()
}
