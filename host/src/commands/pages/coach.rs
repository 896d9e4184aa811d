//! The page of `coach assess`: a heat map of speakers by sounds, and each speaker's attempts.

use crate::commands::coach::assess::{Assessed, Attempt, Phone, Sound, Speaker};
use crate::figures::{Number, render};
use askama::Template;
use foldhash::HashMap;
use rankle_data::Result;
use rankle_data::message::{Spelling, spell};
use std::fmt::Write;

/// The size of a [`Progress`] plot, in pixels.
const WIDTH: f32 = 560.0;
const HEIGHT: f32 = 120.0;

#[derive(Template)]
#[template(path = "coach.html")]
struct Page<'a> {
    title: &'a str,
    remarks: Vec<String>,
    attempts: usize,
    /// The sounds, by descending probability of an error, summed over the speakers.
    columns: Vec<&'a str>,
    speakers: Vec<Section<'a>>,
}

impl Assessed {
    /// The attempts as an HTML page. `spelling` writes the options that the notes mention.
    pub fn html(&self, title: &str, spelling: Spelling) -> Result<String> {
        let mut attempts = HashMap::<&str, Vec<&Attempt>>::default();
        for attempt in &self.attempts {
            attempts.entry(&attempt.speaker).or_default().push(attempt);
        }
        let mut totals = indexmap::IndexMap::<&str, f32>::new();
        for sound in self.speakers.iter().flat_map(|speaker| &speaker.sounds) {
            *totals.entry(&sound.sound).or_default() += sound.expected;
        }
        totals.sort_by(|_, a, _, b| b.total_cmp(a));
        let speakers = self.speakers.iter().map(|own| Section::new(own, &attempts[&*own.speaker]));
        render(&Page {
            title,
            remarks: self.notes.iter().map(|note| spell(&note.text, spelling)).collect(),
            attempts: self.attempts.len(),
            columns: totals.into_keys().collect(),
            speakers: speakers.collect(),
        })
    }
}

/// One speaker's part of the page.
struct Section<'a> {
    name: &'a str,
    /// The sounds that the speaker attempted, the weakest first.
    attempted: &'a [Sound],
    attempts: &'a [&'a Attempt],
    /// The [`error_rate`] of each attempt that matched its sentence.
    error_rates: Vec<f32>,
}

impl<'a> Section<'a> {
    fn new(speaker: &'a Speaker, attempts: &'a [&'a Attempt]) -> Self {
        Self {
            name: if speaker.speaker.is_empty() { "The speaker" } else { &speaker.speaker },
            attempted: &speaker.sounds[..speaker.sounds_attempted],
            attempts,
            error_rates: attempts.iter().copied().filter(|it| it.matched).map(error_rate).collect(),
        }
    }

    fn sound(&self, name: &str) -> Option<&Sound> {
        self.attempted.iter().find(|own| own.sound == name)
    }
}

/// The mean probability that a phone of `attempt` is wrong: the posterior if a recogniser heard the
/// attempt, and otherwise the prior.
fn error_rate(attempt: &Attempt) -> f32 {
    let wrong = |phone: &Phone| phone.heard.as_ref().map_or(phone.expected, |heard| heard.wrong);
    attempt.phones.iter().map(wrong).sum::<f32>() / attempt.phones.len() as f32
}

fn mean(rates: &[f32]) -> f32 {
    rates.iter().sum::<f32>() / rates.len() as f32
}

fn usual_error(sound: &Sound) -> &str {
    match sound.instead.as_str() {
        "" => "left out",
        "?" => "another sound",
        instead => instead,
    }
}

/// A plot of the error rate of each attempt, with a centred moving average.
struct Progress {
    /// The error rate at the top of the vertical axis.
    top: f32,
    /// SVG path data, with a zero-length segment for each attempt.
    dots: String,
    /// The points of the moving average's polyline.
    line: String,
}

impl Progress {
    fn new(rates: &[f32]) -> Self {
        let top = (rates.iter().copied().fold(0.0, f32::max) * 10.0).ceil().max(2.0) / 10.0;
        let y = |rate: f32| (HEIGHT * (1.0 - rate / top)).round() as i32;
        let (mut dots, mut line) = (String::new(), String::new());
        let radius = (rates.len() / 8).max(2);
        for (index, &rate) in rates.iter().enumerate() {
            let x = (WIDTH * index as f32 / (rates.len() - 1) as f32).round() as i32;
            let window = &rates[index.saturating_sub(radius)..rates.len().min(index + radius + 1)];
            _ = write!(dots, "M{x} {}h0", y(rate));
            _ = write!(line, "{x},{} ", y(mean(window)));
        }
        Self { top, dots, line }
    }
}

struct Word<'a> {
    /// The word's spelling, if the attempt [`is_aligned`].
    text: Option<&'a str>,
    is_left_out: bool,
    phones: &'a [Phone],
}

/// Whether the text has as many words as the phones have, so that each can stand above its phones.
fn is_aligned(attempt: &Attempt) -> bool {
    let written = attempt.text.as_deref().unwrap_or_default().split_whitespace();
    written.count() == attempt.phones.chunk_by(|a, b| a.word == b.word).count()
}

fn words(attempt: &Attempt) -> impl Iterator<Item = Word<'_>> {
    let text = attempt.text.as_deref().filter(|_| is_aligned(attempt));
    let mut written = text.unwrap_or_default().split_whitespace();
    attempt.phones.chunk_by(|a, b| a.word == b.word).map(move |phones| Word {
        text: written.next(),
        is_left_out: attempt.matched && phones[0].heard.as_ref().is_some_and(|it| it.left_out),
        phones,
    })
}
