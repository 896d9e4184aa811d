//! A pack as a file: its bytes, or source code that holds them.

use rankle::store::pack::{MODEL, Tag};
use rankle_data::{Dataset, OutputFile, Result};
use rankle_learn::online::Online;
use std::fmt::Write;
use std::path::Path;

pub use rankle_data::pack::{of_sections, written};

/// The sections for the constraints and tableaux of `dataset`, and for `model`, the learner
/// from which each new user of the pack starts.
pub fn sections(dataset: &Dataset, model: Option<&dyn Online>) -> Result<Vec<(Tag, Vec<u8>)>> {
    let mut sections = rankle_data::pack::sections(dataset)?;
    if let Some(model) = model {
        sections.push((MODEL, model.save(&dataset.names().as_slice())?));
    }
    Ok(sections)
}

/// The output file for the pack `bytes`: a C header if `file` ends in `.h`, a Rust module if it ends in
/// `.rs`, and otherwise binary. C and Rust files define each of `sizes` as a constant.
pub fn file(file: &Path, bytes: &[u8], sizes: &[(&str, usize)]) -> OutputFile {
    match Language::of(file) {
        Some(Language::C) => {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            OutputFile::new(file, as_c_header(&name, bytes, sizes))
        }
        Some(Language::Rust) => OutputFile::new(file, as_rust_module(bytes, sizes, None)),
        None => OutputFile::new(file, bytes),
    }
}

/// A language in which a pack can be written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    C,
    Rust,
}

impl Language {
    pub(crate) fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_ascii_lowercase().to_str()? {
            "h" => Some(Self::C),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// A C header that holds `bytes` as the array `NAME_pack`, and each of `sizes` as a macro.
///
/// Only ASCII letters and digits of `name` reach the header, so no text can become code.
pub fn as_c_header(name: &str, bytes: &[u8], sizes: &[(&str, usize)]) -> String {
    let mut name: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' })
        .collect();
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name.insert_str(0, "my_");
    }
    let prefix = name.to_ascii_uppercase();
    let mut header = format!(
        "/* Written by rankle pack. */\n#ifndef {prefix}_PACK_H\n#define {prefix}_PACK_H\n\n#include <stdint.h>\n\n"
    );
    for (what, size) in sizes {
        let _ = writeln!(header, "#define {prefix}_{what} {size}");
    }
    let _ = writeln!(header, "\nstatic const uint8_t {name}_pack[{}] = {{", bytes.len());
    header + &array_lines(bytes) + "};\n\n#endif\n"
}

/// A Rust module that holds `bytes` as the static `PACK`, and each of `sizes` as a constant. If `method`
/// gives the path of a learning method's type, the module also has the aliases `Method` and `Learner`.
///
/// The module contains no user text, and no inner attribute, which `include!` would refuse.
pub(crate) fn as_rust_module(
    bytes: &[u8],
    sizes: &[(&str, usize)],
    method: Option<&str>,
) -> String {
    let mut module = String::from("// Written by rankle pack.\n");
    let mut item = |doc: &str, item: String| {
        let _ = write!(module, "\n/// {doc}.\n#[allow(dead_code)]\n{item};\n");
    };
    for (name, size) in sizes {
        let doc = format!("The pack's {}", name.to_lowercase().replace('_', " "));
        item(&doc, format!("pub const {name}: usize = {size}"));
    }
    if let Some(method) = method {
        item("The method of the pack's learner", format!("pub type Method = {method}"));
        let learner = "pub type Learner = rankle::LearnerBuf<Method, LEARNER_WORDS>";
        item("The pack's learner, in words of its own", learner.to_owned());
    }
    let (len, lines) = (bytes.len(), array_lines(bytes));
    item("The pack", format!("#[rustfmt::skip]\npub static PACK: [u8; {len}] = [\n{lines}]"));
    module
}

/// The elements of an array, in C or in Rust.
fn array_lines(bytes: &[u8]) -> String {
    let mut lines = String::new();
    for line in bytes.chunks(16) {
        lines += "   ";
        line.iter().for_each(|byte| _ = write!(lines, " 0x{byte:02x},"));
        lines += "\n";
    }
    lines
}
