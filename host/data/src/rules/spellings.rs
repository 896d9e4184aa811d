//! Enumerating the canonically equivalent forms of each spelling, so that a device needs no Unicode tables.

use foldhash::HashMap;
use std::collections::BTreeMap;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_canonical;

/// Extends the map `spelled` (spelling → segment) to all canonically equivalent forms of each spelling.
pub(super) fn all_forms(spelled: &BTreeMap<String, u16>) -> BTreeMap<String, u16> {
    // `usable[c]` lists the characters whose NFD starts with c and uses only code points that occur in the
    // spellings' NFD.
    let mut usable: HashMap<char, Vec<char>> =
        spelled.keys().flat_map(|text| text.nfd()).map(|letter| (letter, Vec::new())).collect();
    // No character from U+30000 on decomposes.
    let beyond = Vec::from_iter(usable.keys().copied().filter(|&letter| letter >= '\u{30000}'));
    for character in ('\0'..'\u{30000}').chain(beyond) {
        let (mut first, mut is_usable) = (None, true);
        decompose_canonical(character, |part| {
            first.get_or_insert(part);
            is_usable &= usable.contains_key(&part);
        });
        if is_usable {
            usable.entry(first.unwrap_or(character)).or_default().push(character);
        }
    }
    let mut forms = BTreeMap::new();
    for (text, &segment) in spelled {
        forms.extend(equivalents(text, &usable).into_iter().map(|form| (form, segment)));
    }
    forms
}

/// Every string with the same NFD as `text`, by depth-first search. A prefix is extended only if the prefix
/// followed by the unused parts still has that NFD.
fn equivalents(text: &str, usable: &HashMap<char, Vec<char>>) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), text.nfd().collect::<Vec<_>>())]);
    while let Some((begun, rest)) = open.pop() {
        let distinct = (0..rest.len()).filter(|&at| !rest[..at].contains(&rest[at]));
        for character in distinct.flat_map(|at| &usable[&rest[at]]) {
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
