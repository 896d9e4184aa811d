//! `rankle pack`.

use super::learn::settings::Settings;
use crate::arguments;
use crate::output::{Answer, counted, with_progress};
use crate::reading::Reading;
use rankle_host::commands::pack::{self, Options, Packed};
use rankle_host::files::{self, Format};
use rankle_host::online::Model;
use rankle_host::{Result, rules};
use std::path::{Path, PathBuf};

/// Write the tableaux, and a starting grammar, as bytes for a device
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The tableaux
    #[arg(required_unless_present = "rules")]
    file: Option<PathBuf>,
    /// The file's format, if it is not to be recognised by its content
    #[arg(long, value_parser = arguments::choice::<Format>(), requires = "file")]
    format: Option<Format>,
    /// Without a model: a grammar that `learn --grammar-out` wrote, or a Praat OTGrammar
    #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "values"])]
    grammar: Option<PathBuf>,
    /// Rules from which the device generates the candidates of any word. FILE is then optional
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// The pack. A name that ends in .h gets a C header, and one in .rs a Rust module
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// A snapshot whose grammar, learner and settings each new person starts with
    #[arg(long, value_name = "SNAPSHOT")]
    model: Option<PathBuf>,
    /// A constraint that has another name in the snapshot
    #[arg(long, value_name = "OLD=NEW", value_parser = arguments::rename, requires = "model", conflicts_with_all = ["values", "grammar"])]
    rename: Vec<(String, String)>,
    /// Adapt on the device with this online learner [default: the model's own, or gla if that cannot
    /// recover from a wrong example]
    #[arg(long, value_name = "NAME", value_parser = rankle_host::online::names())]
    learner: Option<String>,
    /// Without a model: the value that each constraint starts from, in file order
    #[arg(long, value_name = "V,V,...", value_delimiter = ',', value_parser = arguments::finite, allow_hyphen_values = true, requires = "learner", conflicts_with = "model")]
    values: Option<Vec<f64>>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: Reading,
}

const EXAMPLES: &str = "\
Examples:
  rankle pack finnish.tsv --model fitted.snapshot -o finnish.pack
  rankle pack finnish.tsv --model fitted.snapshot --plasticity 0.2 -o finnish.h
  rankle pack --rules persian.toml --model population.snapshot -o coach.h";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let rules = args.rules.as_deref().map(rules::read).transpose()?;
    let (mut dataset, notes) = match &args.file {
        Some(file) => {
            let reading = args.reading.into();
            let loaded = with_progress("reading", |_| files::load(file, args.format, &reading))?;
            (loaded.dataset, loaded.notes)
        }
        None => (rules.as_ref().expect("without a file there are rules").dataset(), Vec::new()),
    };
    if let Some(grammar) = &args.grammar {
        dataset.stored = Some(files::grammar::read(grammar, &dataset)?);
    }
    let options = Options {
        rules,
        model: args.model.map(|file| Model::read(&file, args.rename)).transpose()?,
        values: args.values,
        learner: args.learner,
        settings: args.settings.0,
    };
    let mut packed = with_progress("packing", |_| pack::pack(&dataset, &options))?;
    packed.notes.splice(..0, notes);
    packed.write(&args.output)?;
    let draw = |answer: &mut Answer, packed: &Packed| draw(answer, packed, &args.output);
    answer.give(packed, |packed| &mut packed.notes, draw);
    Ok(())
}

fn draw(answer: &mut Answer, packed: &Packed, file: &Path) {
    let content = match packed.tableaux {
        0 => "rules".to_owned(),
        tableaux => counted(tableaux, "tableau", "tableaux"),
    };
    let (bytes, file) = (counted(packed.bytes, "byte", "bytes"), file.display());
    let constraints = counted(packed.constraints, "constraint", "constraints");
    answer.say(format!("{file}: {bytes} with {constraints} and {content}."));
    if let Some(own) = &packed.learner {
        answer.say(format!(
            "Each person's {} takes at most {} bytes, and its snapshot {}.",
            own.learner, own.learner_bytes, own.snapshot_bytes
        ));
    }
}
