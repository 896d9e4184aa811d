//! What is said beside a result, in words that suit any front end.
//!
//! A message refers to an option as `<option:sigma2>`, or with a value as `<option:learner=gla>`.
//! Each front end spells that in its own way, as a flag or as a keyword.

use serde::Serialize;

/// Something that a user should know about a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// A clause without a full stop. Show it through [`spell`].
    pub text: String,
    /// Whether it is a reason not to trust the result. A report shows all of these.
    pub is_doubt: bool,
}

impl Note {
    /// A remark on what was done.
    pub fn remark(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_doubt: false }
    }

    /// A reason not to trust the result.
    pub fn doubt(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_doubt: true }
    }
}

/// How a front end writes an option, given its name and perhaps a value.
pub type Spelling = fn(&str, Option<&str>) -> String;

/// `message` with each option written by `spelling`.
pub fn spell(message: &str, spelling: Spelling) -> String {
    let mut pieces = message.split("<option:");
    let mut spelt = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (option, rest) = piece.split_once('>').unwrap_or((piece, ""));
        spelt += &match option.split_once('=') {
            Some((name, value)) => spelling(name, Some(value)),
            None => spelling(option, None),
        };
        spelt += rest;
    }
    spelt
}

/// A number for people: at most `decimals` decimals, and no trailing zeros.
pub fn number(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e15 {
        return format!("{value:.3e}");
    }
    let text = format!("{value:.decimals$}");
    match if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text }
    {
        "-0" => "0".to_owned(),
        short => short.to_owned(),
    }
}

/// `count` things, as in "1 mistake" and "2,000 mistakes".
pub fn counted(count: impl TryInto<u64>, one: &str, many: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    let mut digits = count.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    format!("{digits} {}", if count == 1 { one } else { many })
}
