//! The syllable theory's tableaux, for strings of C and V and for real words.

use super::tableaux::{Generated, about, listed, no_candidate};
use super::words::{self, CandidateSource};
use crate::dataset::{Candidate, LatticeBuf, Sounds, WordLattice, paths};
use crate::files::Observation;
use crate::text::{canonical, quoted};
use crate::{Dataset, Error, Result, ipa};
use rankle::generate::{MOST_SEGMENTS, Syllables};
use rankle::structure::lattice::Lattice;

/// A dataset with the five constraints of the CV syllable theory, and no tableaux.
pub fn dataset() -> Dataset {
    super::without_tableaux(&Syllables::CONSTRAINTS, &Syllables::FAITHFUL)
}

/// The parses of a word, at most `most`, each with the overt form that a listener hears.
///
/// The segments are those of [`ipa::segments`]. The nuclei are `vowels` or, if none are given, the
/// IPA's, as [`ipa::is_syllabic`] tells.
pub fn tableau(word: &str, vowels: &[String], most: usize) -> Result<Generated> {
    let word = word.trim().trim_matches('/').trim();
    let segments = ipa::segments(word)?;
    let skeleton = skeleton(word, &segments, vowels)?;
    let lattice = LatticeBuf::generate(&Syllables::new(&skeleton)?)?.ok_or_else(no_candidate)?;
    let lattice = &lattice.view();
    let (paths, left_out) = paths::choose(lattice, most).map_err(|error| about(word, error))?;
    Ok(Generated {
        tableau: listed(word, lattice, &paths, label(&segments, lattice, &paths))?,
        left_out,
    })
}

/// Builds a dataset from observed syllabified forms, such as `CV.CVC`. If the rows give no inputs, each form
/// without its dots is a possible input.
pub fn with_data(rows: &[Observation]) -> Result<Dataset> {
    let (dataset, unmade) = words::observed(&SyllableTheory, rows)?;
    let Some(row) = unmade.first() else { return Ok(dataset) };
    let cause = format!("no ranking parses `{}` as `{}`", SyllableTheory.input(row), row.form);
    let mend = "write syllables of the shape (C)V(C) with dots between them, as in CV.CVC";
    Err(words::on_row(row, Error::input(cause, mend)))
}

/// GEN for the CV syllable theory. Overt forms are compared by character, without their final dot.
struct SyllableTheory;

fn bare(form: &str) -> String {
    canonical(form.trim_matches(['.', '[', ']'])).into_owned()
}

impl CandidateSource for SyllableTheory {
    fn dataset(&self) -> Dataset {
        dataset()
    }

    fn input(&self, row: &Observation) -> String {
        let input = row.input.as_deref().map_or_else(|| bare(&row.form).replace('.', ""), bare);
        input.trim().trim_matches('/').trim().to_owned()
    }

    fn sounds(&self, text: &str) -> Result<Sounds> {
        let form = bare(text);
        Ok(if form == "∅" {
            Sounds::new()
        } else {
            format!(".{form}").chars().map(u32::from).collect()
        })
    }

    fn candidates(&self, input: &str) -> Result<WordLattice> {
        let segments = ipa::segments(input)?;
        let lattice = LatticeBuf::generate(&Syllables::new(&skeleton(input, &segments, &[])?)?)?;
        let lattice = lattice.ok_or_else(no_candidate)?;
        // Each arc but the last of a path reads one segment.
        let mut positions = vec![0; lattice.view().states()];
        let sounds = lattice.arcs().iter().map(|arc| {
            let position = positions[arc.from as usize];
            positions[arc.to as usize] = position + 1;
            let letters = Syllables::role(arc.label).map_or("", |role| role.letters).chars();
            let heard = letters.map(|c| spell(c, segments[position], is_abstract(&segments))[1]);
            heard.flat_map(str::chars).map(u32::from).collect()
        });
        let sounds = sounds.collect();
        let segments: Vec<String> = segments.into_iter().map(String::from).collect();
        Ok(WordLattice::new(lattice, sounds, move |lattice, paths| {
            label(&segments.iter().map(String::as_str).collect::<Vec<_>>(), lattice, paths)
        }))
    }
}

/// Whether the word is a skeleton such as `CVC`, and not real segments.
fn is_abstract(segments: &[&str]) -> bool {
    segments.iter().all(|&segment| segment == "C" || segment == "V")
}

fn label(segments: &[&str], lattice: &Lattice<'_>, paths: &[Vec<u32>]) -> Vec<Candidate> {
    let candidate = |path: &Vec<u32>| {
        let roles = lattice.labels(path).filter_map(Syllables::role).map(|role| role.letters);
        write(roles.zip(segments.iter().copied()), is_abstract(segments))
    };
    paths.iter().map(candidate).collect()
}

/// A `C` or a `V` for each segment of `word`.
fn skeleton(word: &str, segments: &[&str], vowels: &[String]) -> Result<Vec<u8>> {
    if !(1..=MOST_SEGMENTS).contains(&segments.len()) {
        let cause = format!("a word has {} segments", segments.len());
        return Err(Error::input(cause, format!("give from 1 to {MOST_SEGMENTS}")));
    }
    if let Some(letter) = ipa::foreign_letter(word).filter(|_| vowels.is_empty()) {
        let cause = format!("{} has `{letter}`, which is no letter of the IPA", quoted(word));
        return Err(Error::input(
            cause,
            "write it in the IPA, or generate with its <option:vowels>",
        ));
    }
    let is_listed = |text: &str| vowels.iter().any(|vowel| canonical(vowel) == canonical(text));
    let is_vowel = |letter: char| match vowels {
        [] => ipa::is_vowel(letter),
        _ => is_listed(letter.encode_utf8(&mut [0; 4])),
    };
    let is_nucleus =
        |segment: &str| segment == "V" || is_listed(segment) || ipa::is_syllabic(segment, is_vowel);
    // In a word with spaces, a piece such as `qu` may be one consonant, but a whole syllable is an error.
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

/// Writes a parse, such as `<V>.CV.Cv.` or `<i>.nu.m□.`, and its overt form.
fn write<'a>(roles: impl Iterator<Item = (&'a str, &'a str)>, is_abstract: bool) -> Candidate {
    // Buffer unparsed segments, since they go after the dot if the syllable before them has ended.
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
            let [written, heard] = spell(letter, segment, is_abstract);
            output += written;
            overt += heard;
        }
    }
    let [end, heard_end] = if overt.is_empty() { ["", "∅"] } else { ["."; 2] };
    Candidate { output: output + end + &unparsed, overt: Some(overt + heard_end) }
}

/// Spells one `letter` of a syllable role, as [in the parse, in the overt form]. `c` and `v` are epenthetic.
fn spell(letter: char, segment: &str, is_abstract: bool) -> [&str; 2] {
    match letter {
        '.' => ["."; 2],
        'c' if is_abstract => ["c", "C"],
        'v' if is_abstract => ["v", "V"],
        'c' | 'v' => ["□"; 2],
        _ => [segment; 2],
    }
}
