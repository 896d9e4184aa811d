//! Splitting and cleaning the phone strings in input files, before the inventory of sounds is known.

use rankle::coach::{self, Phoneme, Symbol};
use rankle_data::text::canonical;
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;

/// Splits `phones` at spaces, bars and commas.
pub(crate) fn pieces(phones: &str) -> impl Iterator<Item = &str> + Clone {
    let pieces = phones.split(|c: char| c.is_whitespace() || matches!(c, '|' | ',' | '/'));
    pieces
        .map(|piece| &piece[..coach::without_position(piece.as_bytes()).len()])
        .filter(|piece| !piece.is_empty())
}

/// Whether `phones` look like ARPAbet: at least one is an ARPAbet vowel, and 90% are ARPAbet or silence (70%
/// if a vowel is in capitals).
pub(crate) fn is_arpabet<'a>(phones: impl Iterator<Item = &'a str>) -> bool {
    let (mut all, mut known, mut has_vowel, mut has_capital) = (0, 0, false, false);
    for phone in phones.take(10_000) {
        let phoneme = Phoneme::of_arpabet(phone.as_bytes());
        let is_known = phoneme.is_some() || coach::is_silent(phone.as_bytes());
        (all, known) = (all + 1, known + usize::from(is_known));
        let is_vowel = phoneme.is_some_and(Phoneme::is_vowel);
        has_vowel |= is_vowel;
        has_capital |= is_vowel && phone.starts_with(char::is_uppercase);
    }
    has_vowel && 10 * known >= all * if has_capital { 7 } else { 9 }
}

/// Whether `c` is one of the IPA's own letters for stress or tone.
pub(crate) fn is_stress_or_tone(c: char) -> bool {
    matches!(c, 'ˈ' | 'ˌ' | '˥'..='˩')
}

/// Whether `c` marks stress, tone or a boundary, none of which is judged.
fn is_prosody(c: char) -> bool {
    ".‿[]()\u{200d}¹²³⁴⁵⁰⁻↗↘ꜛꜜ\u{300}\u{301}\u{302}\u{304}\u{30b}\u{30c}\u{30f}".contains(c)
        || is_stress_or_tone(c)
}

/// `phones` without slashes, Kaldi's suffixes and marks of prosody, and with one space between pieces.
pub(crate) fn bare(phones: &str) -> String {
    let piece = |piece: &str| {
        if piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return piece.to_owned();
        }
        let kept: String = piece.nfd().filter(|&c| !is_prosody(c)).collect();
        // Drop apostrophes, which mark stress, except at the end of a short name such as the ejective `k'`.
        let (front, last) = kept.split_at(kept.trim_end_matches('\'').len());
        let last = if front.chars().count() <= 2 { last } else { "" };
        canonical(&(front.replace(['\'', '-'], "") + last)).into_owned()
    };
    let pieces: Vec<String> = pieces(phones).map(piece).filter(|piece| !piece.is_empty()).collect();
    pieces.join(" ")
}

/// Splits an IPA word into symbols, each with its slice of `word`, which includes any tone digits.
fn symbols(word: &str) -> Vec<(Symbol, &str)> {
    let mut rest = word.as_bytes();
    let next = || {
        let start = word.len() - rest.len();
        Symbol::take(&mut rest).map(|symbol| (symbol, &word[start..word.len() - rest.len()]))
    };
    std::iter::from_fn(next).collect()
}

/// The distinct phones of some transcriptions. If the space-separated pieces often have a consonant and
/// then a vowel, they are taken for IPA words and split into symbols. English diphthongs and affricates
/// stay whole.
pub(crate) fn distinct<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> BTreeSet<String> {
    let sample: Vec<&str> = texts.clone().flat_map(pieces).take(10_000).collect();
    let is_syllable = |piece: &&&str| {
        let is_onset = |pair: &[(Symbol, &str)]| !pair[0].0.is_vowel() && pair[1].0.is_vowel();
        !piece.starts_with(['j', 'w', 'ɥ']) && symbols(piece).windows(2).any(is_onset)
    };
    let is_spaced = is_arpabet(sample.iter().copied())
        || 5 * sample.iter().filter(is_syllable).count() < sample.len()
            && texts.clone().any(|text| text.trim().contains(' '))
        || texts.clone().any(|text| {
            text.contains('|') && text.split('|').any(|word| word.trim().contains(' '))
        });
    let pieces: foldhash::HashSet<&str> = texts.flat_map(pieces).collect();
    let pieces: BTreeSet<String> = pieces.into_iter().map(bare).collect();
    if is_spaced {
        return pieces;
    }
    let words: Vec<_> = pieces.iter().map(|word| symbols(word)).collect();
    let letters: BTreeSet<&str> = words.iter().flatten().map(|&(_, text)| text).collect();
    let is_english = coach::is_english(letters.iter().map(|letter| letter.as_bytes()));
    let mut phones = BTreeSet::new();
    for mut word in words.iter().map(Vec::as_slice) {
        while let [(symbol, first), rest @ ..] = word {
            let completes = |(next, _): &&(Symbol, &str)| {
                let is_glide = symbol.is_vowel() && !next.is_vowel();
                is_english
                    && !is_glide
                    && next != symbol
                    && Phoneme::of_symbol(symbol.joined(*next)).is_some()
            };
            let second = rest.first().filter(completes);
            phones.insert(format!("{first}{}", second.map_or("", |(_, text)| text)));
            word = &rest[usize::from(second.is_some())..];
        }
    }
    phones
}
