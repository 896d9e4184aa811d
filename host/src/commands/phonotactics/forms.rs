//! From the forms of a list to segments.

use super::Counts;
use rankle::generate::MOST_SEGMENTS;
use rankle_data::features::{self, Table};
use rankle_data::files::{Listed, WordList};
use rankle_data::message::{counted as how_many, number};
use rankle_data::rules::Compiled;
use rankle_data::text::{canonical, quoted};
use rankle_data::{Error, Note, Result, ipa};
use rankle_learn::phonotactics::Counted;
use std::collections::{BTreeMap, BTreeSet};

/// The marks of stress and of syllables, which belong to no segment.
const PROSODY: [char; 3] = ['ˈ', 'ˌ', '.'];
/// Pairs of letters that are one sound in many spellings, and are rare as two sounds.
const DIGRAPHS: [&str; 10] = ["sh", "ch", "th", "ph", "gh", "wh", "zh", "ck", "sz", "cz"];

/// The separator of segments in `list`: whitespace, or else full stops, as in `p.a.t`. With `None`,
/// segments are read by longest match, and a full stop is a syllable boundary.
fn separator(list: &WordList) -> Option<fn(char) -> bool> {
    let forms = || list.forms.iter().map(|listed| listed.form.as_str());
    let has_stops = forms().any(|form| form.contains('.'))
        && !forms().flat_map(|form| form.split('.')).any(features::is_several);
    match forms().any(|form| form.contains(char::is_whitespace)) {
        true => Some(char::is_whitespace),
        false => has_stops.then_some(|c| c == '.'),
    }
}

/// The pieces of a form between its separators, less any that only mark stress or a syllable.
fn pieces(form: &str, separator: fn(char) -> bool) -> impl Iterator<Item = &str> + Clone {
    form.split(separator).filter(|piece| !piece.trim_matches(PROSODY).is_empty() && *piece != "∅")
}

/// The segments in `lists`, as the IPA's letters and diacritics show them. Each must pass `check`.
fn inventory<'a>(
    lists: impl Iterator<Item = &'a WordList>,
    check: impl Fn(&str) -> Result<()>,
) -> Result<Vec<String>> {
    let mut segments = BTreeSet::new();
    for list in lists {
        let separator = separator(list);
        if separator.is_none() {
            refuse_spelling(list)?;
        }
        for listed in list.forms.iter().filter(|listed| listed.form != "∅") {
            let plain = listed.form.replace(PROSODY, "");
            let pieces = match separator {
                Some(separator) => Ok(pieces(&listed.form, separator).collect()),
                None if features::from_arpabet(&plain).is_some() => Ok(vec![plain.as_str()]),
                None => ipa::segments(&plain),
            };
            for piece in pieces.map_err(|error| list.placed(listed, error))? {
                if segments.insert(canonical(piece).into_owned()) {
                    check(&canonical(piece)).map_err(|error| match error.place.line {
                        Some(_) => error,
                        None => list.placed(listed, error),
                    })?;
                }
            }
        }
    }
    Ok(Vec::from_iter(segments))
}

/// Fails if `list` looks like orthography and not transcription: no form has a typical IPA letter, and over
/// 5% of the forms contain one of [`DIGRAPHS`].
fn refuse_spelling(list: &WordList) -> Result<()> {
    let spelt = list.forms.iter().filter_map(|listed| {
        Some((listed, DIGRAPHS.into_iter().find(|digraph| listed.form.contains(digraph))?))
    });
    let is_phonetic = list.forms.iter().any(|listed| listed.form.contains(ipa::is_phonetic));
    match spelt.clone().next() {
        Some((listed, digraph)) if !is_phonetic && 20 * spelt.count() > list.forms.len() => {
            let cause = format!(
                "these words look like spelling, as the `{digraph}` of {} does",
                quoted(&listed.form)
            );
            let mend = "transcribe them; or, if they are sounds, put spaces between the segments";
            Err(list.placed(listed, Error::input(cause, mend)))
        }
        _ => Ok(()),
    }
}

/// The built-in features of all the segments in `lists`.
pub(super) fn built_in<'a>(lists: impl Iterator<Item = &'a WordList>) -> Result<Table> {
    let check = |piece: &str| {
        if features::is_several(piece) {
            let mend = "write one transcription on each line, with spaces between all its \
                        segments; or give <option:features>";
            return Err(Error::input(format!("{} is several segments", quoted(piece)), mend));
        }
        let mend = "write it in the IPA, or give <option:features>";
        Table::built_in(&[piece]).map(drop).map_err(|error| Error::input(error.cause, mend))
    };
    Table::built_in(&inventory(lists, check)?)
}

/// Restricts a cross-linguistic feature `table` to the segments in `lists`, and notes that.
pub(super) fn used_rows<'a>(
    table: &Table,
    lists: impl Iterator<Item = &'a WordList>,
    notes: &mut Vec<Note>,
) -> Result<Table> {
    let used = table.only(&inventory(lists, |piece| table.row(piece).map(drop))?)?;
    notes.push(Note::remark(format!(
        "the features are those of the {} in the words and the test forms, of {} in the table",
        how_many(used.segments.len(), "segment", "segments"),
        table.segments.len()
    )));
    Ok(used)
}

/// The segments of each form.
pub(super) fn segments(list: &WordList, compiled: &Compiled) -> Result<Vec<Vec<u16>>> {
    let (rules, separator) = (compiled.rules(), separator(list));
    let names = || (1..rules.segments()).filter_map(|at| rules.names().get(at));
    let passed = Vec::from_iter(
        PROSODY.into_iter().filter(|&mark| !names().any(|name| name.contains(mark))),
    );
    let unknown = |form: &str, piece: &str| {
        let usual = "put spaces between all the segments, and list each with its features";
        Error::input(
            format!("{} has the unknown segment {}", quoted(form), quoted(piece)),
            ipa::look_alike(piece, names()).as_deref().unwrap_or(usual),
        )
    };
    let read = |Listed { form, .. }: &Listed| -> Result<Vec<u16>> {
        let is_known = |piece: &&str| rules.segment(piece.as_bytes()).is_some();
        let text = if let Some(separator) = separator {
            if let Some(piece) = pieces(form, separator).find(|piece| !is_known(piece)) {
                return Err(unknown(form, piece));
            }
            // A table of features may list a mark of stress or of syllables as a segment.
            Vec::from_iter(form.split(separator).filter(is_known)).join(" ")
        } else {
            form.replace(&passed[..], "")
        };
        match rules.read(text.as_bytes()) {
            Ok(word) => Ok(word.to_vec()),
            Err(rankle::Error::TooLarge) => {
                let cause = format!("{} has more than {MOST_SEGMENTS} segments", quoted(form));
                Err(Error::input(cause, "write one word on each line"))
            }
            Err(_) => Err(unknown(
                form,
                ipa::first_letter(&text[rules.unknown(text.as_bytes()).unwrap_or(0)..]),
            )),
        }
    };
    list.forms
        .iter()
        .map(|listed| read(listed).map_err(|error| list.placed(listed, error)))
        .collect()
}

/// Each distinct word with its count, sorted so that the result does not depend on file order.
pub(super) fn counted(
    list: &WordList,
    compiled: &Compiled,
    meaning: Option<Counts>,
) -> Result<Vec<Counted>> {
    // Keep each word's first entry with its count, so that an error can cite its line.
    let (rules, mut counts) = (compiled.rules(), BTreeMap::<Vec<u16>, (f64, &Listed)>::new());
    for (word, listed) in segments(list, compiled)?.into_iter().zip(&list.forms) {
        let sounds = word.into_iter().map(|segment| rules.plain(segment));
        counts.entry(sounds.collect()).or_insert((0.0, listed)).0 += listed.number.unwrap_or(1.0);
    }
    counts.retain(|_, (count, _)| *count > 0.0);
    if counts.is_empty() {
        return Err(list
            .placed(&list.forms[0], Error::input("every count is 0", "give the counts, or none")));
    }
    if meaning.is_none() && !list.counts_types {
        refuse_tokens(list, counts.values().copied())?;
    }
    let count = |count| if meaning == Some(Counts::Tokens) { 1.0 } else { count };
    Ok(counts.into_iter().map(|(word, (own, _))| (word, count(own))).collect())
}

/// Fails if the counts look like token frequencies from a text: most forms have a vowel, so they
/// are words and not onsets, and the highest count is at least ten times the lowest. If that count
/// comes from repeated lines, it must also be at least 1% of the total.
fn refuse_tokens<'a>(
    list: &WordList,
    counts: impl Iterator<Item = (f64, &'a Listed)> + Clone,
) -> Result<()> {
    let is_word = |listed: &&Listed| {
        let mut pieces = listed.form.split([' ', '.']);
        pieces.any(|piece| {
            features::from_arpabet(piece).unwrap_or(piece).contains(ipa::is_vowel_letter)
        })
    };
    let (most, commonest) =
        counts.clone().max_by(|one, other| one.0.total_cmp(&other.0)).expect("there is a word");
    let least = counts.clone().map(|(count, _)| count).fold(most, f64::min);
    let is_skewed = most >= 10.0 * least
        && (commonest.number.is_some() || 100.0 * most >= counts.map(|(count, _)| count).sum());
    if !is_skewed || 2 * list.forms.iter().filter(is_word).count() <= list.forms.len() {
        return Ok(());
    }
    let cause = format!(
        "{} counts {} times, so these may be the tokens of a text, while people judge a form by \
         the different words that they know",
        quoted(&commonest.form),
        number(most, 2)
    );
    let mend = "give <option:counts=tokens> to count each form once, or <option:counts=types> if \
                each stands for so many different words";
    Err(list.placed(commonest, Error::input(cause, mend)))
}
