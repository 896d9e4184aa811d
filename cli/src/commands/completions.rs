//! `rankle completions`.

use crate::output::Answer;
use clap::CommandFactory;
use rankle_host::{Note, Result};

/// Print the script that lets a shell complete rankle's commands and options
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rankle completions bash > ~/.local/share/bash-completion/completions/rankle"
)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

#[derive(serde::Serialize)]
struct Script {
    script: String,
    notes: Vec<Note>,
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Rankle::command(), "rankle", &mut script);
    let script = Script { script: String::from_utf8_lossy(&script).into(), notes: Vec::new() };
    answer.give(script, |script| &mut script.notes, |answer, it| answer.verbatim(&it.script));
    Ok(())
}
