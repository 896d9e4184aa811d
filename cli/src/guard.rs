//! Sees to it, before any work is done, that no command writes over a file that it reads, or puts
//! bytes under the name of someone's tableaux.

use clap::ArgMatches;
use rankle_host::files::Format;
use rankle_host::{Error, Result, files};
use std::path::{Path, PathBuf, absolute};

/// The arguments that name a file to write. Every other path is an input.
const OUTPUTS: [&str; 2] = ["output", "grammar_out"];

/// The commands whose `-o` is no table, what they write, and a name for it.
const NO_TABLES: [(&str, &str, &str); 4] = [
    (
        "learn",
        "a snapshot",
        "*.snapshot; --grammar-out writes the grammar as text, which `rankle convert --grammar` can turn into Praat's",
    ),
    ("pack", "a pack", "*.pack or *.h"),
    ("train", "a pack", "*.pack or *.h"),
    ("report", "a page", "*.html"),
];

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
                && (absolute(path).ok() == absolute(output).ok() && OUTPUTS.contains(&other)
                    || files::is_same_file(path, output))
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
    paths_of("output").try_for_each(|output| spare_tables(command, output))?;
    spare_inputs(arguments)
}

fn spare_tables(command: &str, output: &Path) -> Result<()> {
    let Some((_, what, name)) = NO_TABLES.iter().find(|(name, ..)| *name == command) else {
        return Ok(());
    };
    // Any file may end in .txt, but text that is there already is likely to be OTSoft's.
    let is_ours = |bytes: Vec<u8>| {
        bytes.is_empty() || [b"RKL".as_slice(), b"<!"].iter().any(|start| bytes.starts_with(start))
    };
    let is_table = match Format::of_extension(output) {
        Some(Format::Otsoft) => output.is_file() && !files::read_bytes(output).is_ok_and(is_ours),
        format => {
            format.is_some()
                || output.extension().is_some_and(|end| end.eq_ignore_ascii_case("xlsx"))
        }
    };
    if is_table {
        let cause = format!("-o writes {what}, which is not what that name suggests");
        return Err(Error::usage(cause, format!("name it {name}")));
    }
    Ok(())
}
