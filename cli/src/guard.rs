//! Looks after the files that a command is to write.

use clap::ArgMatches;
use rankle_host::Result;
use rankle_host::files::{self, Guard, Product};
use std::path::PathBuf;

/// The arguments that name a file to write. Every other path is an input.
pub const OUTPUTS: [&str; 6] =
    ["output", "grammar_out", "rules_out", "predictions_out", "weights_out", "curves_out"];

/// Checks the outputs before any work is done, and then runs `work`, which can overwrite no input.
pub fn run(matches: &ArgMatches, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let Some((command, arguments)) = matches.subcommand() else { return work() };
    if arguments.subcommand().is_some() {
        return run(arguments, work);
    }
    let paths = |id: &str| -> Vec<PathBuf> {
        let given = arguments.try_get_many::<PathBuf>(id).ok().flatten();
        given.into_iter().flatten().cloned().collect()
    };
    let (output, models) = (paths("output").pop(), paths("model"));
    // `learn` may go on from a snapshot and replace it, and so may `tagger train` with a pack.
    let updated = output.clone().filter(|output| {
        matches!(command, "learn" | "train")
            && models.iter().any(|model| files::is_same_file(model, output))
    });
    let is_input = |id: &&str| !(OUTPUTS.contains(id) || *id == "model" && updated.is_some());
    let inputs = arguments.ids().map(|id| id.as_str()).filter(is_input).flat_map(paths).collect();
    let outputs = OUTPUTS.map(paths).concat();
    #[cfg(unix)]
    if !outputs.is_empty() && crate::embedded::interrupt().is_none() {
        stop_between_writes();
    }
    Guard { inputs, outputs, updated }.run(|| {
        for (id, product) in OUTPUTS.into_iter().filter_map(|id| Some((id, product(command, id)?)))
        {
            paths(id).iter().try_for_each(|output| files::check_name(output, product))?;
        }
        work()
    })
}

/// What the argument `id` of `command` writes, unless the file's name chooses that.
fn product(command: &str, id: &str) -> Option<Product> {
    Some(match (command, id) {
        (_, "grammar_out") | ("features", _) => Product::Text,
        (_, "rules_out") => Product::Rules,
        (_, "weights_out" | "predictions_out") => Product::Estimates,
        (_, "curves_out") => Product::Curves,
        ("learn", _) => Product::Snapshot,
        ("pack" | "train", _) => Product::Pack,
        ("report" | "assess" | "phonotactics", _) => Product::Page,
        _ => return None,
    })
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
