//! Sees to it, before any work is done, that no command writes over a file that it reads.

use clap::ArgMatches;
use rankle_host::{Error, Result, files};
use std::path::PathBuf;

/// The arguments that name a file to write. Every other path is an input.
const OUTPUTS: [&str; 2] = ["output", "grammar_out"];

pub fn spare_inputs(matches: &ArgMatches) -> Result<()> {
    let Some((command, arguments)) = matches.subcommand() else { return Ok(()) };
    let paths_of = |id| arguments.try_get_many::<PathBuf>(id).ok().flatten().into_iter().flatten();
    let paths: Vec<_> = arguments
        .ids()
        .flat_map(|id| paths_of(id.as_str()).map(|path| (id.as_str(), path)))
        .collect();
    for &(id, output) in paths.iter().filter(|(id, _)| OUTPUTS.contains(id)) {
        for &(other, path) in paths.iter().filter(|&&(other, _)| other != id) {
            let goes_on_in_place = (command, id, other) == ("learn", "output", "model");
            if !goes_on_in_place
                && (path == output && OUTPUTS.contains(&other) || files::is_same_file(path, output))
            {
                let what = if OUTPUTS.contains(&other) { "another output" } else { "an input" };
                return Err(Error::usage(
                    format!("the output would overwrite {what}"),
                    "give it another name",
                )
                .in_file(output));
            }
        }
    }
    spare_inputs(arguments)
}
