//! Keeping a command from writing over its inputs, or under a misleading name.

use super::is_same_file;
use crate::text::is_among;
use crate::{Error, Result, disk};
use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// A learner's state.
    Snapshot,
    /// A pack for a device.
    Pack,
    /// A report.
    Page,
    /// A grammar or a table of features, as text that can be read again.
    Text,
    /// A rules file.
    Rules,
    /// Weights or predictions.
    Estimates,
    /// Learning curves.
    Curves,
}

impl rankle::learn::Choice for Product {
    const NAMES: &[(&str, Self)] = &[
        ("snapshot", Self::Snapshot),
        ("pack", Self::Pack),
        ("page", Self::Page),
        ("text", Self::Text),
        ("rules", Self::Rules),
        ("estimates", Self::Estimates),
        ("curves", Self::Curves),
    ];
}

/// File extensions that imply a format, and so are checked against the output's kind. Others always pass.
const TELLING: &str = "csv tsv tex docx doc odt rtf md pdf html htm xml json yaml toml xlsx xls ods \
    rds rdata parquet svg png jpg jpeg eps dot otgrammar pairdistribution collection snapshot pack h c rs";

/// A command's input and output paths, tracked so that it never overwrites an input.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// The files the command reads: its arguments, plus any opened later, such as a table of features.
    pub inputs: Vec<PathBuf>,
    /// The files the command was asked to write.
    pub outputs: Vec<PathBuf>,
    /// The one output that may also be read: a model that is trained further in place.
    pub updated: Option<PathBuf>,
}

thread_local!(static RUNNING: RefCell<Option<Guard>> = const { RefCell::new(None) });

impl Guard {
    /// Runs `command`, unless an output cannot be written, or is an input or another output.
    /// Meanwhile this thread can neither read an output nor write a file that it has read.
    pub fn run<T>(self, command: impl FnOnce() -> Result<T>) -> Result<T> {
        for (index, output) in self.outputs.iter().enumerate() {
            self.check_output(output)?;
            let is_twice = |other: &PathBuf| {
                disk::is_same_target(other, output) || is_same_file(other, output)
            };
            if self.outputs[..index].iter().any(is_twice) {
                return Err(overwrites(output, "another output"));
            }
            disk::check_writable(output)?;
        }
        RUNNING.set(Some(self));
        let result = command();
        RUNNING.set(None);
        result
    }

    fn check_output(&self, output: &Path) -> Result<()> {
        match self.inputs.iter().any(|input| is_read_from(input, output)) {
            true => Err(overwrites(output, "an input")),
            false => Ok(()),
        }
    }

    fn add_input(&mut self, input: &Path) -> Result<()> {
        if self.updated.as_ref().is_some_and(|model| is_same_file(model, input)) {
            return Ok(());
        }
        self.inputs.push(input.into());
        let output = self.outputs.iter().find(|output| is_read_from(input, output));
        output.map_or(Ok(()), |output| Err(overwrites(output, "an input")))
    }
}

/// Fails if the running command is to write the file that it is about to read.
pub(super) fn before_reading(input: &Path) -> Result<()> {
    RUNNING.with_borrow_mut(|guard| guard.as_mut().map_or(Ok(()), |guard| guard.add_input(input)))
}

/// Fails if the file that the running command is about to write is one of its inputs.
pub(super) fn before_writing(output: &Path) -> Result<()> {
    RUNNING.with_borrow(|guard| guard.as_ref().map_or(Ok(()), |guard| guard.check_output(output)))
}

/// Whether `input`, which may be standard input, comes from `file`.
fn is_read_from(input: &Path, file: &Path) -> bool {
    is_same_file(if disk::is_stdin(input) { "/dev/stdin".as_ref() } else { input }, file)
}

fn overwrites(output: &Path, victim: &str) -> Error {
    let cause = format!("the output would overwrite {victim}");
    Error::usage(cause, "give it another name").in_file(output)
}

/// Fails if the extension of `output` implies another format than `product`, such as a pack named `.csv`.
pub fn check_name(output: &Path, product: Product) -> Result<()> {
    // An existing .txt may hold OTSoft tableaux. It is ours if empty or it starts with `RKL` or `<!`.
    let is_ours = || {
        let mut start = Vec::new();
        File::open(output).and_then(|file| file.take(3).read_to_end(&mut start)).is_ok()
            && matches!(start[..], [] | [b'R', b'K', b'L'] | [b'<', b'!', ..])
    };
    let (what, own, hint) = match product {
        Product::Snapshot => {
            ("a snapshot", "snapshot", "; <option:grammar-out> writes the grammar as text")
        }
        Product::Pack => ("a pack", "pack h rs", ""),
        Product::Page => ("a page", "html htm", ""),
        Product::Text => ("a table of text", "tsv csv txt", ""),
        Product::Rules => ("a rules file", "toml txt", ""),
        Product::Estimates => ("a table of numbers", "csv tsv txt tex docx", ""),
        Product::Curves => ("a table of numbers", "csv tsv txt", ""),
    };
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_other =
        is_among(TELLING, &extension) || extension == "txt" && output.is_file() && !is_ours();
    if is_other && !is_among(own, &extension) {
        let cause = format!("the output is {what}, which is not what that name suggests");
        let mend = format!("name it *.{}{hint}", own.replace(' ', " or *."));
        return Err(Error::usage(cause, mend).in_file(output));
    }
    Ok(())
}
