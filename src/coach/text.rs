//! Cutting written text into words.

use super::symbols::characters;
use crate::memory::Assured;

/// The maximum length of a word, in characters, in a script without spaces such as Chinese.
const LONGEST_UNSPACED: usize = 12;

/// Tells whether the lexicon has a word.
type IsListed<'a> = &'a dyn Fn(&[u8]) -> bool;

/// The length in bytes of the apostrophe or look-alike at the front of `text`, or 0 if there is none.
pub(super) fn apostrophe(text: &[u8]) -> usize {
    match text {
        [b'\'' | b'`', ..] => 1,
        // An acute accent, and the modifier letter.
        [0xc2, 0xb4, ..] | [0xca, 0xbc, ..] => 2,
        // Both single quotation marks.
        [0xe2, 0x80, 0x98 | 0x99, ..] => 3,
        _ => 0,
    }
}

/// The length in bytes of the space or punctuation mark at the front of `text`, or 0.
fn punctuation(text: &[u8]) -> usize {
    match text {
        [..=b' ' | b'.' | b',' | b';' | b':' | b'!' | b'?', ..] => 1,
        [b'"' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'/' | b'_' | b'*', ..] => 1,
        // A no-break space, ¡, «, » and ¿.
        [0xc2, 0xa0 | 0xa1 | 0xab | 0xbb | 0xbf, ..] => 2,
        // The comma, semicolon and question mark of Arabic.
        [0xd8, 0x8c | 0x9b | 0x9f, ..] => 2,
        // Spaces, dashes, double quotation marks and the ellipsis; the danda; a byte-order mark.
        [0xe2, 0x80, ..=0x8b | 0x8e..=0x97 | 0x9a..=0xaf, ..]
        | [0xe0, 0xa5, 0xa4, ..]
        | [0xef, 0xbb, 0xbf, ..] => 3,
        // The punctuation of Chinese and Japanese.
        [0xe3, 0x80, ..=0x82 | 0x88..=0x91, ..]
        | [0xef, 0xbc, 0x81 | 0x88 | 0x89 | 0x8c | 0x8e | 0x9a | 0x9b | 0x9f, ..] => 3,
        _ => 0,
    }
}

/// The kind of script of a character. A word that the lexicon lacks ends where the script changes.
#[derive(Clone, Copy, PartialEq)]
enum Script {
    /// An alphabet, or a numeral with its signs.
    Spaced,
    /// Chinese, Japanese, Thai, Lao, Khmer or Burmese.
    Unspaced,
    Emoji,
}

fn script(character: char) -> Script {
    match character {
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => {
            Script::Unspaced
        }
        '\u{3040}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' => Script::Unspaced,
        '\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}' => Script::Emoji,
        _ => Script::Spaced,
    }
}

/// The length in bytes of the first word of `text`. A word runs to the next punctuation, except that:
///
/// - a listed word may contain full stops, as `a.m.` does;
/// - a listed prefix that ends in an apostrophe, such as French `l'`, is a word of its own;
/// - in a script without spaces, the word is the longest prefix that is listed.
fn word_length(text: &[u8], is_listed: IsListed<'_>) -> usize {
    let end = |is_end: &dyn Fn(usize, &[u8]) -> bool| {
        (0..text.len()).find(|&at| is_end(at, text.get(at..).assured())).unwrap_or(text.len())
    };
    let is_word = |&len: &usize| is_listed(text.get(..len).assured());
    let is_in_numeral = |at: usize| {
        let around = text.get(at.wrapping_sub(1)..at.wrapping_add(2));
        matches!(around, Some([b'0'..=b'9', b'.' | b',' | b':' | b'/', b'0'..=b'9']))
    };
    let own = characters(text).next().map(|(_, first)| script(first));
    if own == Some(Script::Unspaced) {
        let ends = characters(text).skip(1).map(|(at, _)| at).chain([text.len()]);
        let mut ends = ends.take(LONGEST_UNSPACED);
        return ends.clone().filter(is_word).last().or(ends.next()).assured();
    }
    let plain = end(&|at, rest| punctuation(rest) > 0 && !is_in_numeral(at));
    let dotted =
        end(&|at, rest| at > plain + 16 || punctuation(rest) > 0 && !rest.starts_with(b"."));
    let listed =
        Some(dotted).filter(|&len| len > plain + 1).into_iter().chain([plain]).find(is_word);
    let elided = || {
        let ends = (1..plain.min(16)).map(|at| (at, apostrophe(text.get(at..).assured())));
        ends.filter(|&(_, len)| len > 0).map(|(at, len)| at + len).find(is_word)
    };
    let changes_script = |&(_, character): &(usize, char)| {
        Some(script(character)) != own && !matches!(character, '\u{200d}' | '\u{fe0f}')
    };
    let unmixed = || characters(text.get(..plain)?).skip(1).find(changes_script).map(|(at, _)| at);
    listed.or_else(elided).or_else(unmixed).unwrap_or(plain)
}

/// `word` without apostrophes at its ends.
fn unquoted(mut word: &[u8]) -> &[u8] {
    while let len @ 1.. = apostrophe(word) {
        word = word.get(len..).assured();
    }
    let last = |word: &[u8]| {
        (1..=3).find(|&len| word.get(word.len().wrapping_sub(len)..).map(apostrophe) == Some(len))
    };
    while let Some(len) = last(word) {
        word = word.get(..word.len().wrapping_sub(len)).assured();
    }
    word
}

/// The words of `text`. A word that the lexicon lacks is split at its hyphens, and loses any quotes
/// around it.
pub(super) fn words<'t>(
    mut text: &'t [u8],
    is_listed: IsListed<'t>,
) -> impl Iterator<Item = &'t [u8]> {
    let wholes = core::iter::from_fn(move || {
        while let len @ 1.. = punctuation(text) {
            text = text.get(len..)?;
        }
        text.split_off(..word_length(text, is_listed).max(1))
    });
    let words = wholes.flat_map(move |whole| {
        let is_whole = is_listed(whole);
        let parts = whole.splitn(if is_whole { 1 } else { usize::MAX }, |&byte| byte == b'-');
        parts.map(move |word| if is_whole || is_listed(word) { word } else { unquoted(word) })
    });
    words.filter(|word| !word.is_empty())
}

/// Whether `word` is short and has no vowel, as `Dr` and `St` are.
pub(super) fn is_abbreviation(word: &[u8]) -> bool {
    let is_consonant =
        |byte: &u8| byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte.to_ascii_lowercase());
    (2..=4).contains(&word.len()) && word.iter().all(is_consonant)
}
