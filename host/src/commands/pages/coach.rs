//! The page of `coach assess`: speakers against sounds, each one's progress, and each attempt.

use super::render;
use crate::commands::coach::assess::{Assessed, Attempt, Phone, Sound, Speaker};
use foldhash::HashMap;
use minijinja::{Value, context};
use rankle_data::Result;
use rankle_data::message::{Spelling, spell};

/// The size of a plot of progress.
const WIDTH: f32 = 560.0;
const HEIGHT: f32 = 120.0;

impl Assessed {
    /// The page. `spelling` writes the options that its notes name.
    pub fn html(&self, title: &str, spelling: Spelling) -> Result<String> {
        let mut attempts = HashMap::<&str, Vec<&Attempt>>::default();
        self.attempts
            .iter()
            .for_each(|attempt| attempts.entry(&attempt.speaker).or_default().push(attempt));
        // The sounds that the group finds hardest come first.
        let mut totals = indexmap::IndexMap::<&str, f32>::new();
        for sound in self.speakers.iter().flat_map(|speaker| &speaker.sounds) {
            *totals.entry(&sound.sound).or_default() += sound.expected;
        }
        totals.sort_by(|_, a, _, b| b.total_cmp(a));
        let columns: Vec<&str> = totals.into_keys().collect();
        let speakers = self
            .speakers
            .iter()
            .map(|speaker| section(speaker, &attempts[speaker.speaker.as_str()], &columns));
        let page = context! {
            title => title,
            version => env!("CARGO_PKG_VERSION"),
            attempts => self.attempts.len(),
            notes => self.notes.iter().map(|note| spell(&note.text, spelling)).collect::<Value>(),
            columns => columns.iter().copied().collect::<Value>(),
            speakers => speakers.collect::<Value>(),
        };
        render("coach.html", page)
    }
}

fn percent(share: f32) -> u32 {
    (100.0 * share).round() as u32
}

/// The mean chance of an error in an attempt: after hearing it, if anything did.
fn share_wrong(attempt: &Attempt) -> f32 {
    let chance = |phone: &Phone| phone.heard.as_ref().map_or(phone.expected, |heard| heard.wrong);
    attempt.phones.iter().map(chance).sum::<f32>() / attempt.phones.len() as f32
}

fn section(speaker: &Speaker, attempts: &[&Attempt], columns: &[&str]) -> Value {
    let sound = |sound: &Sound| {
        context! {
            sound => sound.sound.as_str(),
            wrong => percent(sound.expected),
            low => percent(sound.interval[0]),
            high => percent(sound.interval[1]),
            population => percent(sound.population),
            instead => sound.instead.as_str(),
            position => sound.position,
        }
    };
    let attempted = || speaker.sounds.iter().take(speaker.sounds_attempted);
    let cell =
        |name: &&str| attempted().find(|own| own.sound == *name).map_or(Value::from(false), sound);
    let shares: Vec<f32> = attempts
        .iter()
        .filter(|attempt| attempt.matched)
        .map(|attempt| share_wrong(attempt))
        .collect();
    context! {
        name => speaker.speaker.as_str(),
        wrong => (!shares.is_empty()).then(|| percent(shares.iter().sum::<f32>() / shares.len() as f32)),
        cells => columns.iter().map(cell).collect::<Value>(),
        weakest => attempted().take(6).map(sound).collect::<Value>(),
        progress => (shares.len() > 1).then(|| progress(&shares)),
        attempts => attempts.iter().copied().map(attempt).collect::<Value>(),
    }
}

/// A dot for each attempt, and a line through the mean of those around it.
fn progress(shares: &[f32]) -> Value {
    let top = (shares.iter().copied().fold(0.0, f32::max) * 10.0).ceil().max(2.0) / 10.0;
    let point = |index: usize, share: f32| {
        [WIDTH * index as f32 / (shares.len() - 1) as f32, HEIGHT * (1.0 - share / top)]
            .map(|at| at.round() as i32)
    };
    let reach = (shares.len() / 8).max(2);
    let smooth = (0..shares.len()).map(|index| {
        let near = &shares[index.saturating_sub(reach)..shares.len().min(index + reach + 1)];
        let [x, y] = point(index, near.iter().sum::<f32>() / near.len() as f32);
        format!("{x},{y} ")
    });
    let dots = shares
        .iter()
        .enumerate()
        .map(|(index, &share)| point(index, share))
        .map(|[x, y]| format!("M{x} {y}h0"));
    context! {
        width => WIDTH,
        height => HEIGHT,
        top => percent(top),
        count => shares.len(),
        dots => dots.collect::<String>(),
        line => smooth.collect::<String>(),
    }
}

fn attempt(attempt: &Attempt) -> Value {
    let phone = |phone: &Phone| match &phone.heard {
        Some(heard) if attempt.matched => context! {
            phone => phone.phone.as_str(),
            wrong => heard.flagged.then(|| percent(heard.wrong)),
            instead => heard.instead.as_str(),
            before => heard.before.as_str(),
            after => heard.after.as_str(),
        },
        _ => context! { phone => phone.phone.as_str() },
    };
    let words: Vec<&[Phone]> = attempt.phones.chunk_by(|a, b| a.word == b.word).collect();
    // The written words stand above their phones if there are as many.
    let written: Vec<&str> = attempt.text.iter().flat_map(|text| text.split_whitespace()).collect();
    let is_aligned = written.len() == words.len();
    let word = |(index, phones): (usize, &&[Phone])| {
        context! {
            text => is_aligned.then(|| written[index]),
            left_out => attempt.matched && phones[0].heard.as_ref().is_some_and(|heard| heard.left_out),
            phones => phones.iter().map(phone).collect::<Value>(),
        }
    };
    context! {
        name => attempt.attempt.as_str(),
        text => attempt.text.as_deref().filter(|_| !is_aligned),
        refusal => (!attempt.matched).then_some(if attempt.silent { "silence" } else { "not this sentence" }),
        words => words.iter().enumerate().map(word).collect::<Value>(),
    }
}
