//! How a constraint's name is set in print, in tableaux and in diagrams alike.

use rankle_data::message::SUBSCRIPTS;
use std::borrow::Cow;

/// The type of one piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Face {
    Plain,
    SmallCapitals,
    Subscript,
}

/// Splits `text` into pieces of one face. Digits such as `₂` are subscripts in any text. If it `is_name`:
///
/// - Its capitalised ASCII words are in small capitals. In `*i` or `Ident(ə)`, a small capital would be another IPA symbol.
/// - The letters and digits after the `_` of `Max_BR` are a subscript, and so is all of `_{a b}`. A word with several
///   underscores keeps them, as does a feature in square brackets.
pub(crate) fn pieces(text: &str, is_name: bool) -> impl Iterator<Item = (Cow<'_, str>, Face)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (before, rest) = text.split_at(at);
        let first = rest.chars().next()?;
        if let Some((subscript, len)) = is_name.then(|| subscript(before, rest)).flatten() {
            at += len;
            return Some((subscript.into(), Face::Subscript));
        }
        let kind =
            |c: char| (SUBSCRIPTS.contains(&c), is_name && c.is_alphabetic(), is_name && c == '_');
        let piece = if is_name || !rest.is_ascii() {
            &rest[..rest.find(|c| kind(c) != kind(first)).unwrap_or(rest.len())]
        } else {
            rest
        };
        at += piece.len();
        if SUBSCRIPTS.contains(&first) {
            let digit = |c| {
                SUBSCRIPTS
                    .iter()
                    .position(|&own| own == c)
                    .map(|digit| char::from(b'0' + digit as u8))
            };
            return Some((piece.chars().filter_map(digit).collect(), Face::Subscript));
        }
        let has_lower = piece.get(1..2).is_some_and(|it| it.contains(char::is_lowercase));
        let is_word =
            is_name && piece.is_ascii() && piece.len() > 2 && first.is_uppercase() && has_lower;
        Some((piece.into(), if is_word { Face::SmallCapitals } else { Face::Plain }))
    })
}

/// If `rest` begins with an underscore that marks a subscript: that subscript, and the bytes that it takes in `rest`.
fn subscript<'a>(before: &str, rest: &'a str) -> Option<(&'a str, usize)> {
    let after = rest.strip_prefix('_')?;
    let [stem, ending] = [before.rsplit(' ').next()?, after.split(' ').next()?];
    if stem.is_empty() || stem.contains('_') || before.rfind('[') > before.rfind(']') {
        return None;
    } else if let Some((braced, _)) = after.strip_prefix('{').and_then(|own| own.split_once('}')) {
        return (!braced.is_empty()).then_some((braced, braced.len() + 3));
    }
    let len = after.find(|c: char| !c.is_alphanumeric()).unwrap_or(after.len());
    (len > 0 && !ending.contains('_')).then(|| (&after[..len], len + 1))
}
