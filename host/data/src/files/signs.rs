//! What stands before a candidate in a paper: its letter, and ☞, ☹ or 💣.

/// The meaning of a sign before a candidate. Of two signs, the one declared later here takes precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sign {
    /// ☞: it wins.
    Hand,
    /// 💣: the ranking picks it, wrongly.
    Bomb,
    /// ☹: it should win, though the ranking picks another.
    Frown,
    /// ☜: used for either 💣 or ☹, depending on the author.
    Backhand,
}

/// The characters for each sign. Those from U+F000 on are the Wingdings font's.
const SIGNS: [(Sign, &str); 4] = [
    (Sign::Hand, "☞☛👉🖙🖛🖝→⇒⇨➔➜➡►▶☺🙂\u{f046}\u{f04a}\u{f0e0}"),
    (Sign::Bomb, "💣☠💀\u{f04d}\u{f04e}"),
    (Sign::Frown, "☹🙁😞😟😢\u{f04c}"),
    (Sign::Backhand, "☜☚👈\u{f045}"),
];

impl Sign {
    fn of(c: char) -> Option<Self> {
        let is_among = |(_, all): &(_, &str)| !c.is_ascii() && all.contains(c);
        SIGNS.into_iter().find(is_among).map(|(sign, _)| sign)
    }

    /// The frequency that a sign implies: 0 for 💣 or no sign, and otherwise 1.
    pub(super) fn frequency(sign: Option<Self>) -> f64 {
        f64::from(sign.is_some_and(|sign| sign != Self::Bomb))
    }
}

/// Strips the label and the sign from a candidate: `a. ☞ pat` gives `pat` and [`Sign::Hand`].
pub(super) fn undecorated(text: &str) -> (&str, Option<Sign>) {
    // An emoji may be followed by a variation selector or a skin tone.
    let is_sign_or_space = |c: char| {
        c.is_whitespace()
            || Sign::of(c).is_some()
            || matches!(c, '\u{fe0e}' | '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}')
    };
    if let Some(rest) = text.strip_prefix("-> ").or_else(|| text.strip_prefix("=> ")) {
        return (undecorated(rest).0, Some(Sign::Hand));
    }
    let rest = text.trim_start_matches(is_sign_or_space);
    let first = rest.split(is_sign_or_space).next().unwrap_or(rest);
    let is_label = first.strip_suffix(['.', ')']).is_some_and(|label| {
        let label = label.strip_prefix('(').unwrap_or(label);
        let is_number_before_name = label.parse::<u8>().is_ok() && first.len() < rest.len();
        matches!(label.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']) || is_number_before_name
    });
    let name = rest[if is_label { first.len() } else { 0 }..].trim_start_matches(is_sign_or_space);
    (name, text[..text.len() - name.len()].chars().filter_map(Sign::of).max())
}
