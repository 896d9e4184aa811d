//! `rankle coach train`.

use super::Inputs;
use crate::output::{Answer, counted, number, with_progress};
use rankle_host::coach::Lexicon;
use rankle_host::commands::coach::train::{self, Options, Recogniser, Trained};
use rankle_host::{Result, files, rules};
use std::path::{Path, PathBuf};

/// Learn an accent from labels, from a recogniser's output, from both, or from nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The attempts. Without any, the accent starts from the features of the sounds
    #[arg(value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// The pack. A name that ends in .h gets a C header, and one in .rs a Rust module
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Induce at most so many constraints. Each takes 16 bytes of a person's memory [default: 5000]
    #[arg(long, value_name = "N", conflicts_with = "rules")]
    most: Option<usize>,
    /// Words and their phones, in CMUdict's format, so that an app can pass written sentences
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,
    /// How the recogniser writes each word when it is said right, as a second lexicon
    #[arg(long, value_name = "FILE")]
    spellings: Option<PathBuf>,
    /// How long the recogniser's frames are, in milliseconds [default: 20]
    #[arg(long, value_name = "NUMBER")]
    frame_ms: Option<f32>,
    /// Sounds beside those of the data, with spaces between them. With neither, they are ARPAbet's
    #[arg(long, value_name = "PHONES", conflicts_with = "rules")]
    segments: Option<String>,
    /// Weigh these rules, instead of inducing them
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Write the induced rules and their weights, to read or to edit
    #[arg(long, value_name = "FILE", conflicts_with = "rules")]
    rules_out: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

const EXAMPLES: &str = "\
Examples:
  rankle coach train --lexicon cmudict.dict -o english.pack
  rankle coach train attempts.tsv --frames frames.npz --tokens tokens.tsv -o accent.pack
  rankle coach train attempts.tsv --most 1400 -o accent.h";

pub fn run(args: &Args, answer: &mut Answer) -> Result<()> {
    let tables = args.tables.iter().map(|table| args.inputs.table(table)).collect::<Result<_>>()?;
    let options = Options {
        most: args.most,
        rules: args.rules.as_deref().map(rules::read).transpose()?,
        lexicon: args.lexicon.as_deref().map(Lexicon::read).transpose()?.unwrap_or_default(),
        segments: args.segments.clone(),
        spellings: args.spellings.as_deref().map(Lexicon::read).transpose()?.unwrap_or_default(),
        frame_ms: args.frame_ms,
    };
    let recordings = &mut args.inputs.recordings()?;
    let trained =
        with_progress("training", |watcher| train::train(tables, recordings, &options, watcher))?;
    trained.pack.write(&args.output)?;
    if let Some((file, rules)) = args.rules_out.as_ref().zip(trained.rules.as_ref()) {
        files::replace(file, rules)?;
    }
    answer.give(
        trained,
        |trained| &mut trained.pack.notes,
        |answer, trained| draw(answer, trained, &args.output),
    );
    Ok(())
}

fn draw(answer: &mut Answer, trained: &Trained, file: &Path) {
    let Trained { pack, attempts, speakers, labelled, words, .. } = trained;
    let lexicon = if *words > 0 {
        format!(" and {}", counted(*words, "pronunciation", "pronunciations"))
    } else {
        String::new()
    };
    let (bytes, constraints) = (
        counted(pack.bytes, "byte", "bytes"),
        counted(pack.constraints, "constraint", "constraints"),
    );
    answer.say(format!("{}: {bytes} with {constraints}{lexicon}.", file.display()));
    if let Some(learner) = &pack.learner {
        answer
            .say(format!("Each person takes {}.", counted(learner.learner_bytes, "byte", "bytes")));
    }
    answer.say(match attempts {
        0 => "It starts from the features of the sounds alone.".to_owned(),
        _ => format!(
            "It is learnt from {} by {}, {} with labels.",
            counted(*attempts, "attempt", "attempts"),
            counted(*speakers, "speaker", "speakers"),
            if labelled == attempts { "all".to_owned() } else { labelled.to_string() }
        ),
    });
    for &Recogniser { source, unmatched, right_phones, planted, threshold, f1, .. } in
        &trained.recognisers
    {
        let source = if source == "phones" { "best phones" } else { source };
        let verdict = f1.map_or("the verdict keeps its defaults".into(), |f1| {
            format!("the verdict has an F1 of {}", number(f1, 2))
        });
        answer.say(format!(
            "From {source}, {verdict}, and flags from {}.",
            number(threshold.into(), 2)
        ));
        if right_phones > 0 {
            let (phones, errors) =
                (counted(right_phones, "phone", "phones"), counted(planted, "error", "errors"));
            answer.say(format!(
                "The flag is fitted to {phones} of right speech, with {errors} planted in it."
            ));
        }
        if unmatched > 0 {
            answer.say(format!(
                "It left out {} that did not match.",
                counted(unmatched, "attempt", "attempts")
            ));
        }
    }
    answer.section("The hardest sounds", &super::weakest(&trained.sounds));
}
