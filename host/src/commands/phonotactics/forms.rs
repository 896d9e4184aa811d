//! From the forms of a list to segments.

use crate::features::Table;
use crate::files::{Listed, WordList, canonical, quoted};
use crate::phonotactics::Counted;
use crate::rules::Compiled;
use crate::{Error, Result, ipa};
use rankle::generate::MOST_SEGMENTS;
use std::collections::{BTreeMap, BTreeSet};

/// Whether spaces part the segments. Otherwise each is the longest that can be read.
fn is_spaced(list: &WordList) -> bool {
    list.forms.iter().any(|listed| listed.form.contains(char::is_whitespace))
}

/// The built-in features of all the segments in `lists`.
pub(super) fn built_in<'a>(lists: impl Iterator<Item = &'a WordList>) -> Result<Table> {
    let mut segments = BTreeSet::new();
    for list in lists {
        let is_spaced = is_spaced(list);
        for listed in list.forms.iter().filter(|listed| listed.form != "∅") {
            let is_whole = is_spaced || crate::features::from_arpabet(&listed.form).is_some();
            let pieces = if is_whole {
                Ok(listed.form.split_whitespace().collect())
            } else {
                ipa::segments(&listed.form)
            };
            for piece in pieces.map_err(|error| list.placed(listed, error))? {
                if segments.insert(canonical(piece).into_owned()) {
                    let mend = "write it in the IPA, or give <option:features>";
                    Table::built_in(&[piece])
                        .map_err(|error| list.placed(listed, Error::input(error.cause, mend)))?;
                }
            }
        }
    }
    Table::built_in(&Vec::from_iter(segments))
}

/// The segments of each form.
pub(super) fn segments(list: &WordList, compiled: &Compiled) -> Result<Vec<Vec<u16>>> {
    let (rules, is_spaced) = (compiled.rules(), is_spaced(list));
    let unknown = |form: &str, piece: &str| {
        let names = rules.names();
        let alike = ipa::look_alike(piece, (1..rules.segments()).filter_map(|at| names.get(at)));
        let usual = "put spaces between all the segments, and list each with its features";
        Error::input(
            format!("{} has the unknown segment {}", quoted(form), quoted(piece)),
            alike.as_deref().unwrap_or(usual),
        )
    };
    let read = |Listed { form, .. }: &Listed| -> Result<Vec<u16>> {
        let pieces = form.split_whitespace();
        if is_spaced
            && let Some(piece) =
                pieces.clone().find(|piece| rules.segment(piece.as_bytes()).is_none())
        {
            return Err(unknown(form, piece));
        }
        match rules.read(form.as_bytes()) {
            Ok(word) => Ok(word.to_vec()),
            Err(rankle::Error::TooLarge) => {
                let cause = format!("{} has more than {MOST_SEGMENTS} segments", quoted(form));
                Err(Error::input(cause, "write one word on each line"))
            }
            Err(_) => Err(unknown(
                form,
                ipa::first_letter(&form[rules.unknown(form.as_bytes()).unwrap_or(0)..]),
            )),
        }
    };
    list.forms
        .iter()
        .map(|listed| read(listed).map_err(|error| list.placed(listed, error)))
        .collect()
}

/// Each different word with its count, in an order that does not depend on the file's.
pub(super) fn counted(list: &WordList, compiled: &Compiled) -> Result<Vec<Counted>> {
    let (rules, mut counts) = (compiled.rules(), BTreeMap::<Vec<u16>, f64>::new());
    for (word, listed) in segments(list, compiled)?.into_iter().zip(&list.forms) {
        let sounds = word.into_iter().map(|segment| rules.plain(segment));
        *counts.entry(sounds.collect()).or_default() += listed.number.unwrap_or(1.0);
    }
    counts.retain(|_, count| *count > 0.0);
    if counts.is_empty() {
        return Err(list
            .placed(&list.forms[0], Error::input("every count is 0", "give the counts, or none")));
    }
    Ok(counts.into_iter().collect())
}
