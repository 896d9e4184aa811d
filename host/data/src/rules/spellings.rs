//! Each way to write a segment that Unicode deems equivalent, so that a device needs no tables.

use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_canonical;

/// Each of these spellings in all its forms, with its segment.
pub(super) fn all_forms(spelled: &BTreeMap<String, u16>) -> BTreeMap<String, u16> {
    let letters: BTreeSet<char> = spelled.keys().flat_map(|text| text.nfd()).collect();
    // The characters that can stand in a spelling, by the first of their parts.
    let mut usable = HashMap::<char, Vec<char>>::default();
    for character in ('\0'..'\u{30000}').chain(letters.range('\u{30000}'..).copied()) {
        let (mut first, mut is_usable) = (None, true);
        decompose_canonical(character, |part| {
            first.get_or_insert(part);
            is_usable &= letters.contains(&part);
        });
        if is_usable {
            usable.entry(first.unwrap_or(character)).or_default().push(character);
        }
    }
    let forms = |(text, &segment): (&String, &u16)| {
        equivalents(text, &usable).into_iter().map(move |form| (form, segment))
    };
    spelled.iter().flat_map(forms).collect()
}

/// Every string that decomposes as `text` does. A beginning is kept if the parts that it has not
/// used can complete it.
fn equivalents(text: &str, usable: &HashMap<char, Vec<char>>) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), text.nfd().collect::<Vec<_>>())]);
    while let Some((begun, rest)) = open.pop() {
        for character in BTreeSet::from_iter(&rest).into_iter().flat_map(|part| &usable[part]) {
            let (longer, mut rest) = (format!("{begun}{character}"), rest.clone());
            let taken = |part| Some(rest.remove(rest.iter().position(|&other| other == part)?));
            let is_left = character.nfd().map(taken).all(|part| part.is_some());
            if is_left && longer.chars().chain(rest.iter().copied()).nfd().eq(text.nfd()) {
                open.push((longer, rest));
            }
        }
        if rest.is_empty() {
            found.push(begun);
        }
    }
    found
}
