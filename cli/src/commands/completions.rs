//! `rankle completions`.

use crate::output::Answer;
use clap::CommandFactory;
use rankle_host::Result;

/// Print the script that lets a shell complete rankle's commands and options
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rankle completions bash > ~/.local/share/bash-completion/completions/rankle"
)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args, answer: &mut Answer) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Rankle::command(), "rankle", &mut script);
    let script = String::from_utf8_lossy(&script);
    answer.set("script", &script);
    answer.verbatim(&script);
    Ok(())
}
