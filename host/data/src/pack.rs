//! The sections of a pack, as bytes.

use crate::{Dataset, Error, Order, Result};
use rankle::bytes::Writer;
use rankle::store::pack::{CONSTRAINTS, Entry, TABLEAUX, Tag};
use rankle::store::{Pack, Strings};

/// Collects the output of `write`, which is called twice: to measure the size, then to fill the buffer.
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

/// The sections for the constraints and tableaux of `dataset`.
pub fn sections(dataset: &Dataset) -> Result<Vec<(Tag, Vec<u8>)>> {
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
    by_input.order_by_key(|&index| inputs[index]);
    let tableaux = written(|writer| {
        Strings::write(&inputs.as_slice(), writer);
        by_input.iter().for_each(|&index| writer.count(index));
        entries.iter().fold(0, |end, entry| {
            writer.count(end + entry.len());
            end + entry.len()
        });
        entries.iter().for_each(|entry| writer.bytes(entry));
    });
    let constraints = written(|writer| Strings::write(&names.as_slice(), writer));
    Ok(vec![(CONSTRAINTS, constraints), (TABLEAUX, tableaux)])
}
