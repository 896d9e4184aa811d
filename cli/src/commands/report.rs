//! `rankle report`.

use super::learn;
use crate::output::{Answer, flag};
use rankle_host::commands::report::{Options, Report, report};
use rankle_host::{Result, files};
use std::path::PathBuf;

/// Learn a grammar, and write one self-contained page that shows it, its fit and its tableaux
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The page to write
    #[arg(short, long, value_name = "OUT.html", required_unless_present = "figures")]
    output: Option<PathBuf>,
    /// Write each of its figures into this folder, as SVG, and its diagrams as DOT too
    #[arg(long, value_name = "FOLDER")]
    figures: Option<PathBuf>,
    /// The page's heading [default: the name of the file]
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    learn: learn::Args,
}

const EXAMPLES: &str = "\
Examples:
  rankle report finnish.tsv -o finnish.html --figures figures
  rankle report finnish.tsv -o maxent.html --theory maxent --sigma2 100 --title 'Finnish genitives'";

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let source = &args.learn.source;
    let name = || source.file.file_name().unwrap_or_default().to_string_lossy().into();
    let files::Loaded { dataset, notes, .. } = source.read()?;
    let options =
        Options { title: args.title.unwrap_or_else(name), learn: args.learn.options(&dataset)? };
    let mut report = source.work("learning", |watcher| report(&dataset, &options, watcher))?;
    report.learnt.notes.splice(..0, notes);
    let mut written = Vec::from_iter(args.output);
    written.iter().try_for_each(|page| files::replace(page, report.html(flag)?))?;
    if let Some(folder) = &args.figures {
        written.extend(report.write_figures(folder)?);
    }
    let draw = |answer: &mut Answer, report: &Report| {
        learn::draw_fit(answer, &report.learnt.fit);
        learn::draw_findings(answer, &report.learnt);
        answer.wrote(&written);
    };
    answer.give(report, |report| &mut report.learnt.notes, draw);
    Ok(())
}
