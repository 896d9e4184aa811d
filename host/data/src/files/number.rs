//! Numbers as people write them: `0,5`, `1 234`, `−2`, `50%`, and `**!` for marks.

use super::Cell;
use super::signs::{Sign, undecorated};
use crate::Result;

/// A file's decimal separator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
    /// No number shows the separator, and cells are not separated by `;`. `1.234` is read as a decimal, and
    /// `1,234` is ambiguous.
    PointPresumed,
    /// The numbers disagree, or none shows the separator in a file separated by `;`.
    Unknown,
}

impl Decimal {
    /// Infers the separator from the numbers that parse with only one of the two, such as `0,5`.
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>, separator: Option<u8>) -> Self {
        let (mut points, mut commas) = (false, false);
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            let (point, comma) = (read(cell, '.').is_some(), read(cell, ',').is_some());
            points |= point && !comma;
            commas |= comma && !point;
        }
        match (points, commas) {
            (true, false) => Self::Point,
            (false, true) => Self::Comma,
            (false, false) if separator != Some(b';') => Self::PointPresumed,
            _ => Self::Unknown,
        }
    }
}

/// Formats a number so that its point cannot be taken for a thousands separator: 1.234 becomes `1.2340`.
pub fn unambiguous(number: f64) -> String {
    let text = number.to_string();
    if reads_two_ways(&text) { text + "0" } else { text }
}

pub(super) fn reads_two_ways(text: &str) -> bool {
    text.contains(['.', ',']) && read(text, '.').is_some() && read(text, ',').is_some()
}

pub(super) fn is_number(text: &str) -> bool {
    read(text, '.').or_else(|| read(text, ',')).is_some()
}

/// Parses a number. For ambiguous text such as `1,234`, `decimal()` supplies the file's decimal separator,
/// and the result is `None` if that is unknown.
pub(super) fn parse(text: &str, decimal: impl FnOnce() -> Decimal) -> Option<f64> {
    if let Ok(whole) = text.parse::<i32>() {
        return Some(whole.into());
    }
    match (read(text, '.'), read(text, ',')) {
        (Some(point), Some(comma)) if point != comma => match decimal() {
            Decimal::Point => Some(point),
            Decimal::Comma => Some(comma),
            Decimal::PointPresumed => text.contains('.').then_some(point),
            Decimal::Unknown => None,
        },
        (point, comma) => point.or(comma),
    }
}

/// Parses a number with this decimal separator, and any thousands separators or `%`.
fn read(text: &str, decimal: char) -> Option<f64> {
    let (text, scale) = text.strip_suffix('%').map_or((text, 1.0), |rest| (rest.trim_end(), 100.0));
    let (text, sign) = match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => (rest, -1.0),
        None => (text.strip_prefix('+').unwrap_or(text), 1.0),
    };
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == decimal) {
        return None;
    }
    let (whole, decimals) = text.split_once(decimal).unwrap_or((text, ""));
    let is_grouping = |c: char| c.is_whitespace() || matches!(c, '.' | ',' | '\'' | '’');
    let size: f64 = if whole.contains(is_grouping) {
        let groups: Vec<&str> = whole.split(is_grouping).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !whole.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        is_grouped.then(|| format!("{}.{decimals}", groups.concat()).parse().ok())??
    } else if decimal == ',' && text.contains(',') {
        format!("{whole}.{decimals}").parse().ok()?
    } else {
        text.parse().ok()?
    };
    // Adding zero turns -0 into 0.
    size.is_finite().then_some(sign * size / scale + 0.0)
}

/// The number of marks in a cell as papers write it: `**!` and `2!` are 2, and a dash or ✓ is 0.
fn drawn_marks(text: &str) -> Option<usize> {
    let is_star = |c: &char| matches!(c, '*' | '∗' | '＊');
    let stars = text.chars().filter(is_star).count();
    let is_drawn = stars > 0 && text.chars().all(|c| is_star(&c) || matches!(c, '!' | ' '));
    let fatal = || text.strip_suffix('!')?.parse().ok();
    (is_drawn || BLANKS.contains(&text) || TICKS.contains(&text)).then_some(stars).or_else(fatal)
}

const BLANKS: [&str; 5] = ["", "-", "–", "—", "NA"];
const TICKS: [&str; 3] = ["✓", "✔", "√"];

impl Cell<'_> {
    /// Its violation mark. A blank is 0.
    #[inline]
    pub(super) fn mark(self) -> Result<f32> {
        match self.text().as_bytes() {
            [digit @ b'0'..=b'9'] => Ok((digit - b'0').into()),
            _ => self.longer_mark(),
        }
    }

    fn longer_mark(self) -> Result<f32> {
        let count = drawn_marks(self.text()).map(|count| Ok(count as f32));
        count.unwrap_or_else(|| self.single("a mark", "write a number or asterisks"))
    }

    /// Whether it is written like a mark, or is blank.
    pub(super) fn is_mark(self) -> bool {
        self.is_number() || drawn_marks(self.text()).is_some()
    }

    /// Whether it is ✓: no mark under a constraint, and 1 as a frequency.
    pub(super) fn is_tick(self) -> bool {
        TICKS.contains(&self.text())
    }

    /// Parses the cell as a finite `f32`. An error calls the number `what` and gives the advice `mend`.
    pub(super) fn single(self, what: &str, mend: &str) -> Result<f32> {
        let number = self.number_for(what, mend)? as f32;
        if !number.is_finite() {
            return Err(self.error(format!("this is too large for {what}"), "keep it under 3e38"));
        }
        Ok(number)
    }

    /// Parses the cell as a frequency. A blank, `no` or `false` is 0; ✓, ☞, `yes` or `true` is 1.
    pub fn frequency(self) -> Result<f64> {
        let text = self.text();
        let is_any = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        if self.is_tick() || is_any(["true", "yes"]) {
            return Ok(1.0);
        }
        if BLANKS.contains(&text) || is_any(["false", "no"]) {
            return Ok(0.0);
        }
        if let ("", sign) = undecorated(text) {
            return Ok(Sign::frequency(sign));
        }
        if self.may_be_thousands() {
            return Err(self.ambiguous());
        }
        let mend = "write a count or a proportion, or 1 for the winner";
        checked_frequency(self.number_for("a frequency", mend)?)
            .map_err(|error| self.error(error.cause, error.mend))
    }
}

/// Fails unless 0 ≤ `frequency` ≤ 1e18, so that a sum of millions stays finite in `f32`.
pub(super) fn checked_frequency(frequency: f64) -> Result<f64> {
    if (0.0..=1e18).contains(&frequency) {
        return Ok(frequency);
    }
    let fault = if frequency < 0.0 { "negative" } else { "above 1e18" };
    Err(crate::Error::input(format!("the frequency is {fault}"), "write a count or a proportion"))
}
