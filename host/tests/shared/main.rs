//! Checks against peers' answers and linguists' files, which are read in place from `../shared`.

mod analysis;
mod files;
mod persian;
mod praat;
mod stress;
mod structured;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The path of a shared file.
pub fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

/// The rows of a shared tab-separated table, by column name.
pub fn rows(path: &str) -> Vec<HashMap<String, String>> {
    let mut reader = csv::ReaderBuilder::new();
    let mut table =
        reader.delimiter(b'\t').quoting(false).flexible(true).from_path(shared(path)).unwrap();
    table.deserialize().map(Result::unwrap).collect()
}
