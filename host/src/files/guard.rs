//! Checks of a command's outputs, to be made before any work is done.

use super::{Format, disk, is_same_file, read_bytes};
use crate::{Error, Result};
use std::path::{Path, absolute};

/// An output that is no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// A learner's state.
    Snapshot,
    /// A pack for a device.
    Pack,
    /// A report.
    Page,
}

/// Fails unless each output can be written, and is neither an input nor another output.
pub fn check_outputs(outputs: &[&Path], inputs: &[&Path]) -> Result<()> {
    for (index, &output) in outputs.iter().enumerate() {
        let is_input = |&input: &&Path| {
            is_same_file(if disk::is_stdin(input) { "/dev/stdin".as_ref() } else { input }, output)
        };
        let is_twice = |&other: &&Path| {
            absolute(other).ok() == absolute(output).ok() || is_same_file(other, output)
        };
        let victim = (inputs.iter().any(is_input).then_some("an input"))
            .or(outputs[..index].iter().any(is_twice).then_some("another output"));
        if let Some(victim) = victim {
            let cause = format!("the output would overwrite {victim}");
            return Err(Error::usage(cause, "give it another name").in_file(output));
        }
        disk::check_writable(output)?;
    }
    Ok(())
}

/// Fails if a `product` would go under the name of someone's tableaux.
pub fn check_name(output: &Path, product: Product) -> Result<()> {
    // Any file may end in .txt, but text that is there already is likely to be OTSoft's.
    let is_ours = |bytes: Vec<u8>| {
        bytes.is_empty() || [b"RKL".as_slice(), b"<!"].iter().any(|start| bytes.starts_with(start))
    };
    let ends_in = |end: &str| output.extension().is_some_and(|own| own.eq_ignore_ascii_case(end));
    let is_table = match Format::of_extension(output) {
        Some(Format::Otsoft) => output.is_file() && !read_bytes(output).is_ok_and(is_ours),
        format => format.is_some() || ["xlsx", "xls", "ods", "collection"].into_iter().any(ends_in),
    };
    let (what, name) = match product {
        Product::Snapshot => {
            ("a snapshot", "*.snapshot; <option:grammar-out> writes the grammar as text")
        }
        Product::Pack => ("a pack", "*.pack or *.h"),
        Product::Page => ("a page", "*.html"),
    };
    let cause = format!("the output is {what}, which is not what that name suggests");
    if is_table {
        Err(Error::usage(cause, format!("name it {name}")).in_file(output))
    } else {
        Ok(())
    }
}
