//! The syllable theory's tableaux, for strings of C and V and for real words.

use super::tableaux::{Generated, generate};
use crate::dataset::{Candidate, Datum, Parse};
use crate::files::{Observation, canonical};
use crate::{Dataset, Error, Result};
use indexmap::IndexSet;
use rankle::generate::{MOST_SEGMENTS, Syllables};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The vowel letters of the IPA.
const VOWELS: &str = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏ";

/// The five constraints, with no tableaux yet.
pub fn dataset() -> Dataset {
    super::without_tableaux(Syllables::CONSTRAINTS)
}

/// The parses of a word, at most `most`, each with the overt form that a listener hears.
///
/// A segment is a letter with its diacritics or, if the word has spaces, what stands between them.
/// It is a vowel if it, or its first letter, is among `vowels`; if none are given, the IPA's.
pub fn tableau(word: &str, vowels: &[String], most: usize) -> Result<Generated> {
    let word = word.trim().trim_matches('/').trim();
    let segments = segments(word)?;
    let is_vowel = |segment: &str| {
        let letter = segment.to_lowercase().nfd().next().unwrap_or_default();
        let is_it =
            |vowel: &String| canonical(vowel) == canonical(segment) || vowel.chars().eq([letter]);
        segment == "V"
            || if vowels.is_empty() { VOWELS.contains(letter) } else { vowels.iter().any(is_it) }
    };
    let skeleton: Vec<u8> =
        segments.iter().map(|s| if is_vowel(s) { b'V' } else { b'C' }).collect();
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

fn segments(word: &str) -> Result<Vec<&str>> {
    let is_tie = |c: char| matches!(c, '\u{361}' | '\u{35c}');
    let leans = |c: char| {
        is_combining_mark(c) || matches!(c, 'ʰ'..='ʸ' | 'ː' | 'ˑ' | 'ʼ' | 'ˠ'..='ˤ' | ':')
    };
    let is_foreign =
        |&(_, c): &(usize, char)| !(c.is_alphabetic() || leans(c) || c == ' ') || "ˈˌ".contains(c);
    if let Some((place, foreign)) = word.chars().enumerate().find(is_foreign) {
        let cause =
            format!("`{word}` has an unknown segment at character {}: {foreign:?}", place + 1);
        return Err(Error::input(
            cause,
            "write the word in letters, without stress or syllable marks",
        ));
    }
    let mut segments: Vec<&str> = word.split_whitespace().collect();
    if segments.len() == 1 {
        let begins =
            |&(at, c): &(usize, char)| at == 0 || !leans(c) && !word[..at].ends_with(is_tie);
        let starts: Vec<usize> =
            word.char_indices().filter(begins).map(|(at, _)| at).chain([word.len()]).collect();
        segments = starts.windows(2).map(|pair| &word[pair[0]..pair[1]]).collect();
    }
    if !(1..=MOST_SEGMENTS).contains(&segments.len()) {
        let cause = format!("a word has {} segments", segments.len());
        return Err(Error::input(cause, format!("give from 1 to {MOST_SEGMENTS}")));
    }
    Ok(segments)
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
