//! `rankle coach assess`.

use super::{Inputs, or_nothing, percent};
use crate::output::{Answer, Cell, Table, counted, flag, with_progress};
use rankle_host::commands::coach::assess::{self, Assessed, Attempt, Options, Phone};
use rankle_host::{Error, Result, files};
use std::path::PathBuf;

/// With more attempts than this, only the speakers are listed.
const MOST_LISTED: usize = 40;

/// Replay each speaker's attempts as a device would, with a verdict on every sound
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The accent, from `coach train` or `pack --rules`
    pack: PathBuf,
    /// The attempts
    table: PathBuf,
    /// After each verdict, learn from `heard` and `wrong` instead of from the recogniser
    #[arg(long)]
    teach: bool,
    /// Write a page with the speakers, their progress and their attempts
    #[arg(short, long, value_name = "PAGE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

const EXAMPLES: &str = "\
Examples:
  rankle coach assess accent.pack attempts.tsv -o class.html
  rankle coach assess accent.pack attempts.tsv --frames frames.npz --tokens tokens.tsv --json";

pub fn run(args: &Args, answer: &mut Answer) -> Result<()> {
    let (pack, table) = (files::read_bytes(&args.pack)?, args.inputs.table(&args.table)?);
    rankle::store::Pack::open(&pack).map_err(|error| Error::from(error).in_file(&args.pack))?;
    let (recordings, options) = (&mut args.inputs.recordings()?, Options { teach: args.teach });
    let assessed = with_progress("assessing", |watcher| {
        assess::assess(&pack, table, recordings, options, watcher)
    })?;
    if let Some(page) = &args.output {
        let title = args.table.file_stem().unwrap_or_default().to_string_lossy();
        files::replace(page, assessed.html(&title, flag)?)?;
    }
    answer.give(assessed, |assessed| &mut assessed.notes, draw);
    Ok(())
}

/// The phones of an attempt, with `TH→S` for each that is flagged and `+AH` for each insertion.
fn marked(attempt: &Attempt) -> String {
    let phone = |phone: &Phone| match &phone.heard {
        Some(heard) => {
            let inserted = |sound: &str| (!sound.is_empty()).then(|| format!("+{sound}"));
            let instead = if heard.flagged {
                format!("→{}", or_nothing(&heard.instead))
            } else {
                String::new()
            };
            let parts = [
                inserted(&heard.before),
                Some(phone.phone.clone() + &instead),
                inserted(&heard.after),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
        }
        None => phone.phone.clone(),
    };
    let word = |(index, text): (usize, &String)| {
        let phones: Vec<String> =
            attempt.phones.iter().filter(|own| own.word == index).map(phone).collect();
        if phones.is_empty() { format!("({text}: not judged)") } else { phones.join(" ") }
    };
    let has_extra = attempt.scores.as_ref().is_some_and(|own| !own.extra.is_empty());
    let words = attempt.words.iter().enumerate().map(word).collect::<Vec<_>>().join(" | ");
    match (attempt.matched, attempt.silent) {
        (_, true) => "(silence)".into(),
        (false, _) => "(not this sentence)".into(),
        _ if has_extra => words + "  (and other speech)",
        _ => words,
    }
}

fn draw(answer: &mut Answer, assessed: &Assessed) {
    let is_heard = assessed
        .attempts
        .iter()
        .flat_map(|attempt| &attempt.phones)
        .any(|phone| phone.heard.is_some());
    if is_heard && assessed.attempts.len() <= MOST_LISTED {
        let mut table = Table::new([
            "speaker".into(),
            "attempt".into(),
            Cell::right("score"),
            "verdicts".into(),
        ]);
        for attempt in &assessed.attempts {
            let scores = attempt.scores.as_ref().filter(|_| attempt.matched);
            let score =
                Cell::right(scores.map_or(String::new(), |own| format!("{:.0}", own.score)));
            table.row([
                (&attempt.speaker).into(),
                (&attempt.attempt).into(),
                score,
                marked(attempt).into(),
            ]);
        }
        answer.table(&table);
        answer.gap();
    }
    let mut table = Table::new(["speaker".into(), Cell::right("attempts"), "weak sounds".into()]);
    for speaker in &assessed.speakers {
        let sounds = speaker.sounds.iter().filter(|own| own.weak).take(4);
        let sounds = sounds.map(|own| {
            format!("{}→{} {}", own.sound, or_nothing(&own.instead), percent(own.expected))
        });
        let sounds = sounds.collect::<Vec<_>>().join(", ");
        table.row([
            speaker.speaker.as_str().into(),
            Cell::right(speaker.attempts.to_string()),
            sounds.into(),
        ]);
    }
    answer.table(&table);
    let phones = assessed
        .attempts
        .iter()
        .filter(|attempt| attempt.matched)
        .flat_map(|attempt| &attempt.phones);
    let verdicts: Vec<bool> =
        phones.filter_map(|phone| Some(phone.heard.as_ref()?.flagged)).collect();
    if !verdicts.is_empty() {
        let flagged = verdicts.iter().filter(|&&flagged| flagged).count();
        answer.gap();
        answer.say(format!("{flagged} of {} flagged.", counted(verdicts.len(), "phone", "phones")));
    }
}
