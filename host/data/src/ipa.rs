//! Segmenting text in the International Phonetic Alphabet when there is no inventory of segments.
//!
//! The core has two other segmenters. `Rules::read` matches against an inventory, and `coach::Symbol` drops
//! tone and fine detail and attaches every raised letter leftwards. This one keeps the text as it is.

use crate::text::quoted;
use crate::{Error, Result};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Vowel letters, by line: the IPA's, non-IPA phonetic letters, and Greek and Cyrillic look-alikes.
const VOWELS: &str = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏ\
                      ᵻᵿɩɷɿʅʮʯʚᴀᴇᴜⱺıǝ\
                      αειυә";
/// The Greek letters that stand for consonants.
const GREEK_CONSONANTS: &str = "βγδθλφχ";
const NASALS: &str = "mɱnɳɲŋɴ";
const PRENASALS: &str = "ᵐᶬⁿᶯᶮᵑᶰ";
/// The marks of preaspiration and prestopping.
const ONSETS: &str = "ʰʱᵖᵇᵗᵈᵏᵍᶢ";

/// Space-separated groups of confusable characters. The first of each group is its representative.
const LOOK_ALIKES: &str =
    "ɡgց aɑαа eе oοо pр cс xхχ yу iі jј sѕ əǝә ɛεє ɪıι ʊυ ɣγ ɸφф βß θөɵ ʃ∫ ʒӡ ʔ? ǃ! ǀ| ː: ʼ'’ ɹr";
/// The affricate ligatures, each with its two letters.
pub const LIGATURES: [(char, &str); 6] =
    [('ʧ', "tʃ"), ('ʤ', "dʒ"), ('ʦ', "ts"), ('ʣ', "dz"), ('ʨ', "tɕ"), ('ʥ', "dʑ")];

/// The tie bars above and below, as in `t͡s`.
pub const TIES: [char; 2] = ['\u{361}', '\u{35c}'];
const SYLLABIC: [char; 2] = ['\u{329}', '\u{30d}'];
const NON_SYLLABIC: char = '\u{32f}';
/// An inverted breve above: [`NON_SYLLABIC`] on `y`, which has no room below, and a tone mark elsewhere.
const INVERTED_BREVE: char = '\u{311}';

/// Splits a word into segments: at its spaces if it has any, and otherwise into letters with their
/// diacritics.
///
/// A tie bar joins two letters. A raised letter goes with the letter before it, as in `kʰ` and
/// `ɯᵝ`, unless it begins the word or a consonant, as in `ᵐb` and `aʰt`. Anything but letters and
/// diacritics is an error, stress and syllable marks included.
pub fn segments(word: &str) -> Result<Vec<&str>> {
    let is_allowed = |c: char| is_letter(c) || is_diacritic(c) || c.is_whitespace();
    if let Some((place, stray)) = word.chars().enumerate().find(|&(_, c)| !is_allowed(c)) {
        return Err(Error::input(
            format!(
                "{} has an unknown segment at character {}: {stray:?}",
                quoted(word),
                place + 1
            ),
            match stray {
                '\'' | '’' => "write ʼ (U+02BC) for an ejective, and leave out marks of stress",
                _ => "write the word in letters, without stress or syllable marks",
            },
        ));
    }
    let mut segments: Vec<&str> = word.split_whitespace().collect();
    if let [mut rest] = segments[..] {
        segments.clear();
        while !rest.is_empty() {
            let (segment, after) = rest.split_at(first_segment(rest));
            segments.push(segment);
            rest = after;
        }
    }
    Ok(segments)
}

/// The length in bytes of the first segment of a word without spaces.
fn first_segment(word: &str) -> usize {
    let mut letter = None;
    for (at, c) in word.char_indices() {
        let is_tied = word[..at].ends_with(TIES);
        match letter {
            Some(letter) if !is_tied && begins_segment(letter, c, &word[at..]) => return at,
            // A leading `ʼ` is a glottal stop rather than an ejective mark, so it counts as a letter.
            _ if is_letter(c) || at == 0 && c == 'ʼ' => letter = Some(base(c)),
            _ => {}
        }
    }
    word.len()
}

/// Whether `c`, which begins `rest`, starts a new segment. `before` is the current segment's base letter.
fn begins_segment(before: char, c: char, rest: &str) -> bool {
    let next_consonant = || {
        let next = rest.chars().skip(1).find(|&c| !PRENASALS.contains(c));
        next.filter(|&c| is_letter(c)).map(base).filter(|&letter| !is_vowel(letter))
    };
    match c {
        'ʼ' => is_vowel(before),
        _ if PRENASALS.contains(c) => next_consonant().is_some_and(|next| !NASALS.contains(next)),
        _ if ONSETS.contains(c) => is_vowel(before) && next_consonant().is_some(),
        _ => is_letter(c),
    }
}

/// Whether a segment is a syllable nucleus: it has the syllabic mark (`n̩`), or its first letter that is
/// not marked non-syllabic satisfies `is_vowel` (the `a` of `i̯a`). `is_vowel` gets lower-case letters
/// without diacritics.
pub fn is_syllabic(segment: &str, is_vowel: impl Fn(char) -> bool) -> bool {
    let parts: Vec<char> = segment.to_lowercase().nfd().collect();
    let is_glide = |letter: &[char]| {
        letter.contains(&NON_SYLLABIC) || letter[0] == 'y' && letter.contains(&INVERTED_BREVE)
    };
    let mut letters = parts.chunk_by(|_, &next| !is_letter(next));
    let first = letters.find(|letter| is_letter(letter[0]) && !is_glide(letter));
    parts.iter().any(|part| SYLLABIC.contains(part))
        || first.is_some_and(|letter| is_vowel(letter[0]))
}

/// Whether a lower-case letter without diacritics is a vowel.
pub fn is_vowel(letter: char) -> bool {
    VOWELS.contains(letter)
}

/// Whether `c` is a vowel letter, in either case and with any accent.
pub fn is_vowel_letter(c: char) -> bool {
    is_vowel(base(c))
}

/// Whether `c` is typical of the IPA and rare in orthographies, as `ʃ` and `ː` are.
pub fn is_phonetic(c: char) -> bool {
    matches!(c, '\u{250}'..='\u{2b8}' | 'ˈ' | 'ˌ' | 'ː' | 'ŋ' | 'θ' | 'ð' | 'æ')
        || TIES.contains(&c)
}

/// The first letter of `word` that is neither Latin nor IPA, so that [`is_vowel`] cannot classify it.
pub fn foreign_letter(word: &str) -> Option<char> {
    let is_latin = |c| {
        matches!(c, 'a'..='\u{2ff}' | '\u{1d00}'..='\u{1eff}' | '\u{2c60}'..='\u{2c7f}')
            || matches!(c, '\u{a720}'..='\u{a7ff}' | '\u{ab30}'..='\u{ab6f}')
            || matches!(c, '\u{1df00}'..='\u{1dfff}')
    };
    let is_known =
        |letter| is_latin(letter) || is_vowel(letter) || GREEK_CONSONANTS.contains(letter);
    word.chars().find(|&c| is_letter(c) && !is_known(base(c)))
}

/// The first character of `text`, with its combining marks.
pub fn first_letter(text: &str) -> &str {
    let end = text.char_indices().skip(1).find(|&(_, c)| !is_combining_mark(c));
    &text[..end.map_or(text.len(), |(at, _)| at)]
}

/// `text` with each of [`LIGATURES`] written as two letters.
pub(crate) fn split_ligatures(text: String) -> String {
    LIGATURES.iter().fold(text, |text, (ligature, letters)| text.replace(*ligature, letters))
}

/// The code points of `text`, as in `U+0074 U+02B0`.
pub(crate) fn code_points(text: &str) -> String {
    Vec::from_iter(text.chars().map(|c| format!("U+{:04X}", u32::from(c)))).join(" ")
}

/// A key that is equal for texts that look alike: decomposed, without ties or ligatures, and with each of
/// [`LOOK_ALIKES`] replaced by its representative.
fn appearance(text: &str) -> String {
    let whole = split_ligatures(text.nfd().filter(|c| !TIES.contains(c)).collect());
    let usual = |c| {
        LOOK_ALIKES
            .split(' ')
            .find(|alike| alike.contains(c))
            .and_then(|alike| alike.chars().next())
    };
    whole.chars().map(|c| usual(c).unwrap_or(c)).collect()
}

/// A "write X" hint, if one of `names` looks like `unknown` (`ɡ` for `g`) or differs only in case.
pub fn look_alike<'a>(unknown: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let (looks, names) = (appearance(unknown), Vec::from_iter(names));
    let same = names.iter().find(|name| appearance(name) == looks);
    let name = same.or_else(|| {
        names.iter().find(|name| appearance(name).to_lowercase() == looks.to_lowercase())
    })?;
    (*name != unknown)
        .then(|| format!("write `{name}` ({}), which looks like it", code_points(name)))
}

/// [`look_alike`] for the longest prefix of `text` that has a match. Failing that, it compares the first
/// character of `text` with the single characters of `names`.
pub(crate) fn look_alike_in(text: &str, names: Vec<&str>) -> Option<String> {
    let ends: Vec<usize> = text.char_indices().take(8).map(|(at, c)| at + c.len_utf8()).collect();
    let whole = ends.iter().rev().find_map(|&end| look_alike(&text[..end], names.clone()));
    let parts = Vec::from_iter(names.iter().flat_map(|name| name.split_inclusive(|_| true)));
    whole.or_else(|| look_alike(&text[..*ends.first()?], parts))
}

/// A letter in lower case, without its diacritics.
fn base(letter: char) -> char {
    letter.to_lowercase().nfd().next().expect("a letter has a first part")
}

pub(crate) fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_diacritic(c) && !matches!(c, 'ˈ' | 'ˌ')
}

/// Whether `c` marks tone or stress, in the IPA or as an accent or a digit.
pub(crate) fn is_prosodic(c: char) -> bool {
    matches!(c, 'ˈ' | 'ˌ' | '\'' | '˥'..='˩' | '\u{300}'..='\u{302}' | '\u{304}' | '\u{30b}' | '\u{30c}')
        || matches!(c, '\u{30f}' | '\u{1dc4}'..='\u{1dc9}')
        || c.is_numeric()
}

/// Whether `c` is a combining mark, a raised letter, or a mark of length or tone.
fn is_diacritic(c: char) -> bool {
    match c {
        // The ʻokina, hamza and ayn are consonants, and stress belongs to no segment.
        'ʻ' | 'ʽ' | 'ʾ' | 'ʿ' | 'ˈ' | 'ˌ' => false,
        ':' | 'ⁱ' | 'ⁿ' | 'ᵸ' | 'ꟸ' | 'ꟹ' => true,
        '\u{2b0}'..='\u{2ff}' | '\u{1d2c}'..='\u{1d6a}' | '\u{1d9b}'..='\u{1dbf}' => true,
        '\u{ab5c}'..='\u{ab5f}' | '\u{10780}'..='\u{107ba}' => true,
        _ => is_combining_mark(c),
    }
}
