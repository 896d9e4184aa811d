//! The commands, a file each. Each has its `Args`, and a `run` that fills the answer.

mod coach;
mod compare;
mod completions;
mod convert;
mod eval;
mod features;
mod generate;
mod learn;
mod pack;
mod phonotactics;
mod rank;
mod report;
mod show;
mod tagger;
mod typology;

use crate::output::Answer;
use rankle_host::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Show(show::Args),
    Eval(eval::Args),
    Learn(Box<learn::Command>),
    Rank(rank::Args),
    Typology(typology::Args),
    Compare(compare::Args),
    Generate(generate::Args),
    Features(features::Args),
    Phonotactics(Box<phonotactics::Args>),
    Convert(convert::Args),
    Report(Box<report::Args>),
    Pack(Box<pack::Args>),
    Coach(Box<coach::Args>),
    Tagger(Box<tagger::Args>),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, answer: &mut Answer) -> Result<()> {
        match self {
            Self::Show(args) => show::run(args, answer),
            Self::Eval(args) => eval::run(args, answer),
            Self::Learn(args) => learn::run(*args, answer),
            Self::Rank(args) => rank::run(args, answer),
            Self::Typology(args) => typology::run(args, answer),
            Self::Compare(args) => compare::run(args, answer),
            Self::Generate(args) => generate::run(args, answer),
            Self::Features(args) => features::run(&args, answer),
            Self::Phonotactics(args) => phonotactics::run(*args, answer),
            Self::Convert(args) => convert::run(args, answer),
            Self::Report(args) => report::run(*args, answer),
            Self::Pack(args) => pack::run(*args, answer),
            Self::Coach(args) => coach::run(*args, answer),
            Self::Tagger(args) => tagger::run(*args, answer),
            Self::Completions(args) => completions::run(args, answer),
        }
    }
}
