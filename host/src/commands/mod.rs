//! The commands. Each is one function from data and typed `Options` to a result that serialises as
//! its JSON.
//!
//! Beside each function is its `Request`: those options, and the files to read and write. That is what
//! a front end fills in, through the [`door`](crate::door).

pub mod coach;
pub mod compare;
pub mod convert;
mod derivations;
mod draw;
pub mod eval;
pub mod features;
pub mod generate;
pub mod learn;
mod options;
pub mod pack;
mod pages;
pub mod phonotactics;
pub mod rank;
pub mod report;
pub mod show;
pub mod tagger;
pub mod typology;

pub use derivations::Derived;
pub use options::Values;

use crate::door::Command;

/// Every command, in the order of the help.
#[rustfmt::skip]
pub const COMMANDS: &[Command] = &[
    Command::new::<show::Request>("show", "Draw the tableaux of a file, as they were read, and say which role each column got"),
    Command::new::<eval::Request>("eval", "Find the winners and probabilities under a ranking, values or a learnt model"),
    Command::new::<learn::Request>("learn", "Learn a grammar from the data, and show how well it fits"),
    Command::new::<rank::Request>("rank", "Rank the constraints so that every winner wins, or show the pairs that conflict"),
    Command::new::<typology::Request>("typology", "List every language that some ranking gives, or the entailments that hold in all"),
    Command::new::<compare::Request>("compare", "Compare sets of constraints as MaxEnt models of the same data"),
    Command::new::<generate::Request>("generate", "Write the tableaux of words, by the syllable theory or by your own rules"),
    Command::new::<features::Request>("features", "Show the built-in features of segments, or write them as a table to edit"),
    Command::new::<phonotactics::Request>("phonotactics", "Learn a grammar from a list of words, and score other forms"),
    Command::new::<convert::Request>("convert", "Write the tableaux in another format, and say what that cannot hold"),
    Command::new::<report::Request>("report", "Learn a grammar, and write one self-contained page that shows it, its fit and its tableaux"),
    Command::new::<pack::Request>("pack", "Write the tableaux, and a starting grammar, as bytes for a device"),
    #[cfg(feature = "listen")]
    Command::new::<coach::listen::Request>("coach listen", "Judge one recording of a sentence, and tell how to say what was wrong"),
    Command::new::<coach::train::Request>("coach train", "Learn an accent from labels, from a recogniser's output, from both, or from nothing"),
    Command::new::<coach::assess::Request>("coach assess", "Replay each speaker's attempts as a device would, with a verdict on every sound"),
    Command::new::<tagger::train::Request>("tagger train", "Train a tagger, and put it in a pack"),
    Command::new::<tagger::tag::Request>("tagger tag", "Label the sequences of a file"),
];

/// The commands up to `pack`, which work on tableaux, rules and word lists. A program that looks commands up
/// only here links neither the coach nor the taggers.
pub static OF_GRAMMARS: [Command; 12] = *COMMANDS.first_chunk().expect("there are more");

/// The command with this name, such as `learn` or `tagger train`.
pub fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name)
}
