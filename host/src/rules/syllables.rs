//! The syllable theory's tableaux, for strings of C and V and for real words.

use super::tableaux::{Generated, generate};
use crate::dataset::{Candidate, Datum, Parse};
use crate::files::{Observation, canonical, quoted};
use crate::{Dataset, Error, Result, ipa};
use indexmap::IndexSet;
use rankle::generate::{MOST_SEGMENTS, Syllables};

/// The five constraints, with no tableaux yet.
pub fn dataset() -> Dataset {
    super::without_tableaux(Syllables::CONSTRAINTS)
}

/// The parses of a word, at most `most`, each with the overt form that a listener hears.
///
/// The segments are those of [`ipa::segments`]. The nuclei are `vowels` or, if none are given, the
/// IPA's, as [`ipa::is_syllabic`] tells.
pub fn tableau(word: &str, vowels: &[String], most: usize) -> Result<Generated> {
    let word = word.trim().trim_matches('/').trim();
    let segments = ipa::segments(word)?;
    let skeleton = skeleton(word, &segments, vowels)?;
    let is_abstract = segments.iter().all(|&segment| segment == "C" || segment == "V");
    generate(word, &Syllables::new(&skeleton)?, most, |lattice, paths| {
        let candidate = |path: &Vec<u32>| {
            let roles = lattice.labels(path).filter_map(Syllables::role).map(|role| role.letters);
            write(roles.zip(segments.iter().copied()), is_abstract)
        };
        paths.iter().map(candidate).collect()
    })
}

/// The tableaux for a table of heard syllables, with its data, and whether they are all whole.
///
/// A form without a word is its own input. Where any input maps to a form, so does that one, and
/// with the fewest marks, so it is the input that a learner would recover.
pub fn observed(observations: &[Observation], most: usize) -> Result<(Dataset, bool)> {
    let (mut dataset, mut inputs, mut is_whole) = (dataset(), IndexSet::new(), true);
    let bare = |form: &str| canonical(form.trim_matches(['.', '[', ']'])).into_owned();
    for row in observations.iter().filter(|row| row.frequency > 0.0) {
        let placed = |mut error: Error| {
            error.place.line = row.line;
            error
        };
        let form = bare(&row.form);
        let input = row.input.as_deref().map_or_else(|| form.replace('.', ""), bare);
        let (index, is_new) = inputs.insert_full(input);
        if is_new {
            let generated = tableau(&inputs[index], &[], most).map_err(placed)?;
            is_whole &= generated.left_out.is_none();
            dataset.tableaux.push(generated.tableau);
        }
        let candidates = &dataset.tableaux[index].candidates;
        let parses: Vec<Parse> = (0..candidates.len())
            .filter(|&candidate| bare(candidates[candidate].heard()) == form)
            .map(|candidate| Parse { tableau: index, candidate })
            .collect();
        if parses.is_empty() {
            let cause = format!("no ranking parses `{}` as `{}`", inputs[index], row.form);
            let mend = "write syllables of the shape (C)V(C) with dots between them, as in CV.CVC";
            return Err(placed(Error::input(cause, mend)));
        }
        dataset.data.push(Datum { parses, frequency: row.frequency, speaker: row.speaker.clone() });
    }
    Ok((dataset, is_whole))
}

/// A `C` or a `V` for each segment of `word`.
fn skeleton(word: &str, segments: &[&str], vowels: &[String]) -> Result<Vec<u8>> {
    if !(1..=MOST_SEGMENTS).contains(&segments.len()) {
        let cause = format!("a word has {} segments", segments.len());
        return Err(Error::input(cause, format!("give from 1 to {MOST_SEGMENTS}")));
    }
    if let Some(letter) = ipa::foreign_letter(word).filter(|_| vowels.is_empty()) {
        let cause = format!("{} has `{letter}`, which is no letter of the IPA", quoted(word));
        return Err(Error::input(cause, "write it in the IPA, or list its <option:vowels>"));
    }
    let is_listed = |text: &str| vowels.iter().any(|vowel| canonical(vowel) == canonical(text));
    let is_vowel = |letter: char| match vowels {
        [] => ipa::is_vowel(letter),
        _ => is_listed(letter.encode_utf8(&mut [0; 4])),
    };
    let is_nucleus =
        |segment: &str| segment == "V" || is_listed(segment) || ipa::is_syllabic(segment, is_vowel);
    // Between spaces, `qu` can be one consonant, but a whole syllable or word cannot.
    let has_nucleus = segments.iter().any(|segment| is_nucleus(segment));
    for piece in segments.iter().filter(|piece| !is_nucleus(piece)) {
        let parts = ipa::segments(piece)?;
        if parts.iter().any(|part| is_nucleus(part)) && (parts.len() > 2 || !has_nucleus) {
            let cause = format!("{} has spaces, but {} is no segment", quoted(word), quoted(piece));
            return Err(Error::input(cause, "put spaces between all the segments, or none"));
        }
    }
    Ok(segments.iter().map(|segment| if is_nucleus(segment) { b'V' } else { b'C' }).collect())
}

/// Writes a parse as in `<V>.CV.Cv.` or `<i>.nu.m□.`, and what is heard of it.
fn write<'a>(roles: impl Iterator<Item = (&'a str, &'a str)>, is_abstract: bool) -> Candidate {
    // Unparsed segments wait, since they go after the dot if their syllable has ended.
    let (mut output, mut overt, mut unparsed) = (String::new(), String::new(), String::new());
    for (letters, segment) in roles {
        if letters.is_empty() {
            unparsed += &format!("<{segment}>");
            continue;
        }
        if letters.starts_with('.') && !overt.is_empty() && !unparsed.is_empty() {
            output.push('.');
        }
        output += &std::mem::take(&mut unparsed);
        for letter in letters.chars() {
            let [written, heard] = match letter {
                '.' => ["."; 2],
                'c' if is_abstract => ["c", "C"],
                'v' if is_abstract => ["v", "V"],
                'c' | 'v' => ["□"; 2],
                _ => [segment; 2],
            };
            output += written;
            overt += heard;
        }
    }
    let [end, heard_end] = if overt.is_empty() { ["", "∅"] } else { ["."; 2] };
    Candidate { output: output + end + &unparsed, overt: Some(overt + heard_end) }
}
