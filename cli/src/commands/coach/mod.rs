//! `rankle coach`.

mod assess;
mod train;

use crate::output::{Answer, Cell, Table};
use rankle_host::coach::{self, Recordings, Tokens};
use rankle_host::commands::coach::assess::Sound;
use rankle_host::{Result, files};
use std::path::{Path, PathBuf};

/// Learn an accent from attempts at sentences, and judge each sound of new ones
#[derive(clap::Args)]
#[command(after_help = FORMAT)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Train(train::Args),
    Assess(assess::Args),
}

const FORMAT: &str = "\
A table has a row for each attempt, in the order of speaking, and any of these columns:
  speaker, attempt  who spoke, and a name for the attempt
  phones            the target, with spaces between phones and | between words
  text              the sentence, which serves instead if there is a lexicon
  heard             the phones that a listener heard
  wrong             1 for each target phone that a listener judged wrong, and else 0
  recognised        a recogniser's best phones";

/// What goes with a table of attempts.
#[derive(clap::Args)]
struct Inputs {
    /// A CTC recogniser's log posteriors: an array of frames × tokens under each attempt's name
    #[arg(long, value_name = "F.npz", num_args = 1.., requires = "tokens", help_heading = "Input")]
    frames: Vec<PathBuf>,
    /// The recogniser's tokens in order: a list, JSON, or a table of `token` and `phone`
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    tokens: Option<PathBuf>,
    /// Read this sheet of a workbook
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    sheet: Option<String>,
    /// Leave out the table's row on this line
    #[arg(long, value_name = "LINE", value_delimiter = ',', help_heading = "Input")]
    ignore_row: Vec<usize>,
    /// The encoding of text that is not Unicode, such as windows-1250, if it is not to be guessed
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    encoding: Option<String>,
}

impl Inputs {
    fn table(&self, path: &Path) -> Result<coach::Table> {
        let reading = files::Reading {
            sheets: self.sheet.iter().cloned().collect(),
            ignored_rows: self.ignore_row.clone(),
            encoding: self.encoding.clone(),
            ..Default::default()
        };
        coach::Table::read(path, &reading)
    }

    fn recordings(&self) -> Result<Recordings> {
        let tokens = self.tokens.as_deref().map(Tokens::read).transpose()?;
        Recordings::open(&self.frames, tokens.unwrap_or_default())
    }
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    match args.command {
        Command::Train(args) => train::run(&args, answer),
        Command::Assess(args) => assess::run(&args, answer),
    }
}

fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// The name of a sound, where an empty one is none.
fn or_nothing(sound: &str) -> &str {
    if sound.is_empty() { "∅" } else { sound }
}

/// The first few of `sounds`, with their usual errors.
fn weakest(sounds: &[Sound]) -> Table {
    let mut table =
        Table::new(["sound".into(), Cell::right("wrong"), "usually".into(), "where".into()]);
    for Sound { sound, expected, instead, position, .. } in sounds.iter().take(8) {
        table.row([
            sound.into(),
            Cell::right(percent(*expected)),
            or_nothing(instead).into(),
            position.into(),
        ]);
    }
    table
}
