//! Cutting a pattern into names and punctuation.

use super::inventory::Inventory;
use super::source::Text;

/// Characters that end a name in a pattern, and so cannot occur in one.
pub(super) const PUNCTUATION: &str = "[]{}(),#_/*→>∅";
pub(super) const MINUS: [char; 3] = ['-', '−', '–'];
/// Suffixes that mean "zero or more" after a class, as in `C₀`. They are equivalent to `*`.
pub(super) const REPEATS: [char; 2] = ['₀', '0'];
pub(super) const VARIABLES: [char; 3] = ['α', 'β', 'γ'];

/// A token, and whether it has a suffix from [`REPEATS`], as in `C₀`.
pub(super) type Token<'a> = (Text<'a>, bool);

/// The tokens of `text`, and then an empty one.
pub(super) fn cut<'a>(text: Text<'a>, inventory: &Inventory) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    for mut word in text.words() {
        while !word.text.is_empty() {
            let len = first_len(word.text, inventory);
            split(word.part(0, len), inventory, &mut tokens);
            word = word.part(len, word.text.len());
        }
    }
    tokens.push((text.part(text.text.len(), text.text.len()), false));
    tokens
}

/// The length in bytes of the name or punctuation at the start of `text`. A `_` ends a name, except within
/// a feature such as `delayed_release`.
fn first_len(text: &str, inventory: &Inventory) -> usize {
    let name_len = |kept: char| {
        let ends = |&(at, c): &(usize, char)| {
            PUNCTUATION.contains(c) && c != kept || text[at..].starts_with("->")
        };
        text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
    };
    let len = name_len(' ');
    if len > 0 && text[len..].starts_with('_') {
        let joined = &text[..name_len('_')];
        let is_sign = |c| c == '+' || c == '^' || MINUS.contains(&c) || VARIABLES.contains(&c);
        if inventory.has_feature_spelt(joined.trim_start_matches(is_sign)) {
            return joined.len();
        }
    }
    match (len, text.chars().next()) {
        (0, Some('-')) => 2,
        (0, Some(first)) => first.len_utf8(),
        _ => len,
    }
}

/// Splits runs of one-letter classes, such as `CVC`, `C+C` and `VC₀`, into tokens. Any other run stays
/// whole, so that a typo is reported as an unknown name.
fn split<'a>(name: Text<'a>, inventory: &Inventory, tokens: &mut Vec<Token<'a>>) {
    let text = name.text;
    let is_whole = |text| inventory.is_name(text) || inventory.has_feature_spelt(text);
    if text.chars().nth(1).is_none() || is_whole(text) {
        return tokens.push((name, false));
    }
    if text.strip_prefix('+').is_some_and(is_whole) {
        return tokens.extend([(name.part(0, 1), false), (name.part(1, text.len()), false)]);
    }
    if let Some(stem) = text.strip_suffix(REPEATS).filter(|stem| inventory.is_class(stem)) {
        return tokens.push((name.part(0, stem.len()), true));
    }
    let mut parts: Vec<Token<'a>> = Vec::new();
    for (at, c) in text.char_indices() {
        let letter = name.part(at, at + c.len_utf8());
        match parts.last_mut() {
            Some((before, repeats)) if REPEATS.contains(&c) && before.text != "+" => {
                *repeats = true
            }
            _ if c == '+' || inventory.is_class(letter.text) => parts.push((letter, false)),
            _ => return tokens.push((name, false)),
        }
    }
    tokens.extend(parts);
}
