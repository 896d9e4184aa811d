//! Notes on a result, and the formatting of numbers in messages, for any front end.
//!
//! A message refers to an option as `<option:sigma2>`, or with a value as `<option:learner=gla>`.
//! Each front end spells that in its own way, as a flag or as a keyword.

use serde::Serialize;

/// Something that a user should know about a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// The message, a clause without a full stop. Expand its `<option:…>` tags with [`spell`] to show it.
    pub text: String,
    /// Whether this is a warning that the result may be wrong. Reports show every warning.
    pub is_doubt: bool,
}

impl Note {
    /// An informational note.
    pub fn remark(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_doubt: false }
    }

    /// A warning that the result may be wrong.
    pub fn doubt(text: impl Into<String>) -> Self {
        Self { text: text.into(), is_doubt: true }
    }
}

/// How a front end writes an option, given its name and perhaps a value.
pub type Spelling = fn(&str, Option<&str>) -> String;

/// Replaces each `<option:name>` or `<option:name=value>` in `message` with the result of `spelling`.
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

/// `value` with at most `decimals` decimals and no trailing zeros, or with an exponent from 10¹⁵.
pub fn number(value: f64, decimals: usize) -> String {
    if value.abs() >= 1e15 {
        return format!("{value:.3e}");
    }
    // Most values are counts, and an integer is much faster to format than a float.
    if value as i64 as f64 == value {
        return (value as i64).to_string();
    }
    let text = format!("{value:.decimals$}");
    match if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text }
    {
        "-0" => "0".to_owned(),
        short => short.to_owned(),
    }
}

/// The digits from 0 to 9 as subscripts.
pub const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];

/// Pads `numbers` with zeros until all have as many decimals, so that their points are in line. Returns false, and
/// changes nothing, if one that is not blank is no plain decimal number.
pub fn align_decimals(numbers: &mut [&mut String]) -> bool {
    let is_plain = |text: &str| {
        text.trim_start_matches(['-', '−'])
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    let decimals = |text: &str| text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let (are_plain, most) =
        (numbers.iter().all(|own| is_plain(own)), numbers.iter().map(|own| decimals(own)).max());
    for number in numbers.iter_mut().filter(|own| are_plain && !own.is_empty()) {
        let lacking = most.unwrap_or(0) - decimals(number);
        number.extend((lacking > 0 && !number.contains('.')).then_some('.'));
        number.extend(std::iter::repeat_n('0', lacking));
    }
    are_plain
}

/// A decimal `number` with commas between its thousands: "-1234.5" becomes "-1,234.5".
pub fn grouped(mut number: String) -> String {
    let first_digit = usize::from(number.starts_with('-'));
    let point = number.find('.').unwrap_or(number.len());
    for place in (first_digit + 1..point).rev().skip(2).step_by(3) {
        number.insert(place, ',');
    }
    number
}

/// `number` with the minus sign U+2212 in place of each hyphen.
pub fn with_minus_sign(number: &str) -> String {
    number.replace('-', "−")
}

/// `count` things, as in "1 mistake" and "2,000 mistakes".
pub fn counted(count: impl TryInto<u64>, one: &str, many: &str) -> String {
    fn inner(count: u64, one: &str, many: &str) -> String {
        format!("{} {}", grouped(count.to_string()), if count == 1 { one } else { many })
    }
    inner(count.try_into().unwrap_or(u64::MAX), one, many)
}
