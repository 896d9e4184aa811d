//! Writing packs, as bytes and as a C array.

use crate::online::Online;
use crate::{Dataset, Error, Result};
use rankle::bytes::Writer;
use rankle::store::pack::{CONSTRAINTS, Entry, MODEL, TABLEAUX, Tag};
use rankle::store::{Pack, Strings};
use std::fmt::Write;

/// The bytes that `write` writes.
pub fn written(write: impl Fn(&mut Writer<'_>)) -> Vec<u8> {
    let mut dry_run = Writer::default();
    write(&mut dry_run);
    let mut bytes = vec![0; dry_run.position()];
    write(&mut Writer::new(&mut bytes));
    bytes
}

/// A pack of these sections.
pub fn of_sections(sections: &[(Tag, Vec<u8>)]) -> Result<Vec<u8>> {
    let sections: Vec<_> = sections.iter().map(|(tag, bytes)| (*tag, bytes.as_slice())).collect();
    let mut bytes = vec![0; Pack::size(&sections)];
    Pack::write(&sections, &mut bytes)?;
    Ok(bytes)
}

/// The sections for the constraints and tableaux of `dataset`, and for the learner that a new
/// person starts with.
pub fn sections(dataset: &Dataset, model: Option<&dyn Online>) -> Result<Vec<(Tag, Vec<u8>)>> {
    let names = dataset.names();
    let inputs: Vec<&str> = dataset.tableaux.iter().map(|tableau| tableau.input.as_str()).collect();
    let candidates = dataset.tableaux.iter().flat_map(|tableau| &tableau.candidates);
    let labels = candidates.flat_map(|candidate| [candidate.output.as_str(), candidate.heard()]);
    if let Some(name) =
        labels.chain(names.iter().chain(&inputs).copied()).find(|name| name.contains('\0'))
    {
        return Err(Error::input(
            format!("the name {name:?} holds a zero byte, which would end it in C"),
            "take the byte out",
        ));
    }
    let entries: Vec<Vec<u8>> = (dataset.tableaux.iter())
        .map(|tableau| {
            let outputs: Vec<&str> =
                tableau.candidates.iter().map(|candidate| candidate.output.as_str()).collect();
            let overt: Vec<&str> =
                tableau.candidates.iter().map(|candidate| candidate.heard()).collect();
            let overt = if overt == outputs { &[] } else { overt.as_slice() };
            written(|writer| Entry::write(&tableau.view(), &outputs.as_slice(), &overt, writer))
        })
        .collect();
    let mut by_input: Vec<usize> = (0..inputs.len()).collect();
    by_input.sort_by_key(|&index| inputs[index]);
    let tableaux = written(|writer| {
        Strings::write(&inputs.as_slice(), writer);
        by_input.iter().for_each(|&index| writer.count(index));
        entries.iter().fold(0, |end, entry| {
            writer.count(end + entry.len());
            end + entry.len()
        });
        entries.iter().for_each(|entry| writer.bytes(entry));
    });
    let mut sections = vec![
        (CONSTRAINTS, written(|writer| Strings::write(&names.as_slice(), writer))),
        (TABLEAUX, tableaux),
    ];
    if let Some(model) = model {
        sections.push((MODEL, model.save(&names.as_slice())?));
    }
    Ok(sections)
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
    for line in bytes.chunks(16) {
        let cells: String = line.iter().map(|byte| format!(" 0x{byte:02x},")).collect();
        let _ = writeln!(header, "   {cells}");
    }
    header + "};\n\n#endif\n"
}

/// The bytes in a header that [`as_c_header`] wrote.
pub fn in_c_header(header: &str) -> Vec<u8> {
    let cells = header.split_whitespace().filter_map(|cell| cell.strip_prefix("0x"));
    cells.filter_map(|cell| u8::from_str_radix(cell.trim_end_matches(','), 16).ok()).collect()
}
