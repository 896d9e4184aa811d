//! Looks after the files that a command is to write.

use clap::ArgMatches;
use rankle_host::Result;
use rankle_host::files::{self, Product};
use std::path::{Path, PathBuf};

/// The arguments that name a file to write. Every other path is an input.
pub const OUTPUTS: [&str; 6] =
    ["output", "grammar_out", "rules_out", "predictions_out", "weights_out", "curves_out"];

/// Checks the outputs before any work is done.
pub fn check_outputs(matches: &ArgMatches) -> Result<()> {
    let Some((command, arguments)) = matches.subcommand() else { return Ok(()) };
    let paths = |id: &str| -> Vec<&Path> {
        arguments
            .try_get_many::<PathBuf>(id)
            .ok()
            .flatten()
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
            .collect()
    };
    let others = arguments.ids().map(|id| id.as_str()).filter(|id| !OUTPUTS.contains(id));
    // `learn` may go on from a snapshot and replace it, and so may `tagger train` with a pack.
    let inputs: Vec<_> = others
        .filter(|&id| !matches!((command, id), ("learn" | "train", "model")))
        .flat_map(paths)
        .collect();
    let outputs = OUTPUTS.map(paths).concat();
    files::check_outputs(&outputs, &inputs)?;
    let texts: Vec<_> = OUTPUTS[1..].iter().flat_map(|id| paths(id)).collect();
    files::check_outputs(&texts, &paths("model"))?;
    let product = match command {
        "learn" => Some(Product::Snapshot),
        "pack" | "train" => Some(Product::Pack),
        "report" | "assess" | "phonotactics" => Some(Product::Page),
        _ => None,
    };
    if let Some((output, product)) = paths("output").pop().zip(product) {
        files::check_name(output, product)?;
    }
    #[cfg(unix)]
    if !outputs.is_empty() && crate::embedded::interrupt().is_none() {
        stop_between_writes();
    }
    check_outputs(arguments)
}

/// Makes Ctrl-C and `kill` wait for a file that is being written, so that no part of it is left.
#[cfg(unix)]
fn stop_between_writes() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else { return };
    std::thread::spawn(move || {
        let stop = signal_hook::low_level::emulate_default_handler;
        signals.forever().try_for_each(|signal| files::between_writes(|| stop(signal)))
    });
}
