//! The stream of values in a Praat file, whether text or binary.

use super::STRATEGIES;
use crate::files::number::checked_frequency;
use crate::text::{decode_as, quoted};
use crate::{Error, Result, limits};
use rankle::Theory;
use std::borrow::Cow;

const RECOUNT: &str = "check it, and that the counts above match what follows them";

pub(super) enum Values<'a> {
    Text(Tokens<'a>),
    /// The unread bytes of a binary file.
    Binary(&'a [u8]),
}

impl<'a> Values<'a> {
    /// Reads a Praat file's header. Returns the remaining values and the class, such as `OTGrammar 2`.
    pub(super) fn open(bytes: &'a [u8]) -> Result<(Self, String)> {
        limits::check(bytes.len(), limits::BYTES, "bytes")?;
        if let Some(rest) = bytes.strip_prefix(b"ooBinaryFile") {
            let mut values = Self::Binary(rest);
            return values.class().map(|class| (values, class));
        }
        let text = text(bytes)?;
        if !super::has_header(&text) {
            let mend = r#"begin it with File type = "ooTextFile""#;
            return Err(Error::input("this is not a Praat file", mend).on_line(1));
        }

        let mut tokens =
            Tokens { start: text.len() - text.trim_start().len(), end: 0, line: 1, text };
        tokens.line += tokens.text[..tokens.start].matches('\n').count();
        tokens.end = tokens.start;
        tokens.end += tokens.rest_of_line().len();
        // Jarosz's files may leave this class unquoted.
        let class = match tokens.text[tokens.end..].split_whitespace().next() {
            Some(class @ "PairDistribution") => class.into(),
            _ => tokens.string("the class")?,
        };
        Ok((Self::Text(tokens), class))
    }

    pub(super) fn class(&mut self) -> Result<String> {
        let Self::Binary(rest) = self else { return self.string("the class") };
        let [length] = take(rest, "the class")?;
        let class = rest.split_off(..usize::from(length)).ok_or_else(|| cut_short("the class"))?;
        Ok(String::from_utf8_lossy(class).into())
    }

    pub(super) fn is_binary(&self) -> bool {
        matches!(self, Self::Binary(_))
    }

    /// The line of the last value.
    pub(super) fn line(&self) -> Option<usize> {
        match self {
            Self::Text(tokens) => Some(tokens.line),
            Self::Binary(_) => None,
        }
    }

    /// An error located at the last value read.
    #[cold]
    #[inline(never)]
    pub(super) fn error(&self, cause: impl Into<String>, mend: impl Into<String>) -> Error {
        match self {
            Self::Text(tokens) => tokens.error(cause, mend),
            Self::Binary(_) => Error::input(cause, mend),
        }
    }

    pub(super) fn string(&mut self, what: &str) -> Result<String> {
        match self {
            Self::Text(tokens) => tokens.string(what),
            Self::Binary(rest) => binary_string(rest, what),
        }
    }

    pub(super) fn real(&mut self, what: &str) -> Result<f64> {
        let real = match self {
            Self::Text(tokens) => tokens.number(what)?,
            Self::Binary(rest) => f64::from_be_bytes(take(rest, what)?),
        };
        self.finite(real, what).map(|()| real)
    }

    pub(super) fn single(&mut self, what: &str) -> Result<f32> {
        let single = self.real(what)? as f32;
        self.finite(single.into(), what).map(|()| single)
    }

    pub(super) fn frequency(&mut self) -> Result<f64> {
        checked_frequency(self.real("a weight")?)
            .map_err(|error| self.error(error.cause, error.mend))
    }

    pub(super) fn mark(&mut self) -> Result<f32> {
        match self {
            Self::Text(_) => self.single("a mark"),
            Self::Binary(rest) => Ok(i16::from_be_bytes(take(rest, "a mark")?).into()),
        }
    }

    pub(super) fn count(&mut self, what: &str, least: u8) -> Result<usize> {
        let count = match self {
            Self::Text(tokens) => tokens.number(what)?,
            Self::Binary(rest) => i32::from_be_bytes(take(rest, what)?).into(),
        };
        if count.fract() != 0.0 || !(least.into()..=limits::CANDIDATES as f64).contains(&count) {
            let mend = format!("write a whole number from {least} to {}", limits::CANDIDATES);
            return Err(self.error(format!("{what} cannot be {count}"), mend));
        }
        Ok(count as usize)
    }

    pub(super) fn strategy(&mut self) -> Result<Theory> {
        let what = "the decision strategy";
        let strategy = match self {
            Self::Text(tokens) => {
                let name = tokens.expect(what)?.trim_matches(['<', '>']);
                STRATEGIES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
            }
            Self::Binary(rest) => STRATEGIES.get(usize::from(take::<1>(rest, what)?[0])),
        };
        strategy.map(|&(_, theory)| theory).ok_or_else(|| {
            let names = STRATEGIES.map(|(name, _)| format!("<{name}>"));
            self.error(
                format!("{what} is missing or unknown"),
                format!("write one of {}", names.join(", ")),
            )
        })
    }

    /// Reads the unquoted input that follows a number at the end of a line in Jarosz's PairDistribution.
    pub(super) fn jarosz_input(&mut self) -> Option<String> {
        let Self::Text(tokens) = self else { return None };
        if !tokens.text[tokens.end..]
            .trim_start_matches([' ', '\t'])
            .starts_with(|c: char| c.is_ascii_digit())
        {
            return None;
        }
        let rest = tokens.rest_of_line();
        let input = rest
            .split_whitespace()
            .nth(1)
            .filter(|input| !input.starts_with(['"', '!']))?
            .to_owned();
        tokens.end += rest.len();
        Some(input)
    }

    /// Fails if more values follow the last. Praat would ignore them, which hides a count that is too low.
    pub(super) fn finish(&mut self) -> Result<()> {
        let Self::Text(tokens) = self else { return Ok(()) };
        let last_line = tokens.line;
        while let Ok(Some(token)) = tokens.next() {
            if token.starts_with('"') || tokens.line == last_line {
                return Err(tokens.error("the file goes on after its last value", RECOUNT));
            }
        }
        Ok(())
    }

    fn finite(&self, number: f64, what: &str) -> Result<()> {
        if number.is_finite() {
            return Ok(());
        }
        Err(self.error(format!("{what} is undefined or too large"), "write a finite number"))
    }
}

/// The tokens of a text file. The last one read is `text[start..end]`, on `line`.
pub(super) struct Tokens<'a> {
    text: Cow<'a, str>,
    start: usize,
    end: usize,
    line: usize,
}

impl Tokens<'_> {
    /// The next value, past any labels and comments.
    fn next(&mut self) -> Result<Option<&str>> {
        loop {
            let rest = self.text[self.end..].trim_start();
            let Some(first) = rest.bytes().next() else { return Ok(None) };
            let start = self.text.len() - rest.len();
            self.line += self.text[self.start..start].bytes().filter(|&byte| byte == b'\n').count();
            self.start = start;
            let length = match first {
                b'!' => rest.find('\n').unwrap_or(rest.len()),
                b'"' => string_length(rest).ok_or_else(|| {
                    self.error(
                        "this string is not closed",
                        r#"end it with " and a space, and double each " in it"#,
                    )
                })?,
                _ => rest.find(char::is_whitespace).unwrap_or(rest.len()),
            };
            self.end = start + length;
            let token = &rest[..length];
            if starts_value(token) {
                return Ok(Some(&self.text[self.start..self.end]));
            }
            // Praat would skip `weight=3` as a label, which shifts every later value by one place.
            if first != b'!' && token.split_once('=').is_some_and(|(_, value)| starts_value(value))
            {
                let cause = format!("{} joins a label to its value", quoted(token));
                return Err(self.error(cause, "put spaces around the ="));
            }
        }
    }

    fn expect(&mut self, what: &str) -> Result<&str> {
        if self.next()?.is_none() {
            return Err(Error::input(format!("the file ends where {what} should be"), RECOUNT)
                .on_line(self.line));
        }
        Ok(&self.text[self.start..self.end])
    }

    fn string(&mut self, what: &str) -> Result<String> {
        let inside = self.expect(what)?.strip_prefix('"').and_then(|token| token.strip_suffix('"'));
        inside.map(|inside| inside.replace("\"\"", "\"")).ok_or_else(|| self.unexpected(what))
    }

    fn number(&mut self, what: &str) -> Result<f64> {
        let token = self.expect(what)?;
        let plain = |text: &str| text.parse::<f64>().ok();
        let number = match token.as_bytes() {
            [digit @ b'0'..=b'9'] => Some((digit - b'0').into()),
            b"--undefined--" => Some(f64::NAN),
            [.., b'%'] => plain(&token[..token.len() - 1]).map(|percent| percent / 100.0),
            _ => match token.split_once('/') {
                Some((above, below)) => {
                    plain(above).zip(plain(below)).map(|(above, below)| above / below)
                }
                None => plain(token),
            },
        };
        number.ok_or_else(|| self.unexpected(what))
    }

    fn rest_of_line(&self) -> &str {
        self.text[self.end..].lines().next().unwrap_or("")
    }

    fn unexpected(&self, what: &str) -> Error {
        let token = &self.text[self.start..self.end];
        let has_comma = !token.starts_with('"') && token.contains(',');
        let mend = if has_comma { "write decimals with a point" } else { RECOUNT };
        self.error(format!("{} stands where {what} should be", quoted(token)), mend)
    }

    fn error(&self, cause: impl Into<String>, mend: impl Into<String>) -> Error {
        let column = self.text[..self.start].chars().rev().take_while(|&c| c != '\n').count() + 1;
        Error::input(cause, mend).at(self.line, column)
    }
}

/// Decodes a text file. As in Praat, text that is not Unicode is Latin-1.
pub(super) fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode_as(bytes, Some("latin1")).map(|(text, _)| text)
}

fn starts_value(token: &str) -> bool {
    matches!(
        token.as_bytes(),
        [b'"' | b'<' | b'+' | b'-' | b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]
    )
}

/// The length of the string that `text` starts with, quotes included.
pub(super) fn string_length(text: &str) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with('"') {
        length += 2 + text[length + 1..].find('"')?;
    }
    text[length..].chars().next().is_none_or(char::is_whitespace).then_some(length)
}

fn binary_string(rest: &mut &[u8], what: &str) -> Result<String> {
    let unit = |rest: &mut &[u8]| take(rest, what).map(u16::from_be_bytes);
    let length = unit(rest)?;
    if length != u16::MAX {
        let bytes = rest.split_off(..usize::from(length)).ok_or_else(|| cut_short(what))?;
        return Ok(encoding_rs::mem::decode_latin1(bytes).into());
    }
    // A length of 0xFFFF announces UTF-16. The next length counts characters, so a surrogate pair is one.
    let mut units = Vec::new();
    for _ in 0..unit(rest)? {
        let first = unit(rest)?;
        units.push(first);
        if (0xd800..0xdc00).contains(&first) {
            units.push(unit(rest)?);
        }
    }
    String::from_utf16(&units)
        .map_err(|_| Error::input(format!("{what} is damaged"), "save the file again"))
}

fn take<const N: usize>(rest: &mut &[u8], what: &str) -> Result<[u8; N]> {
    let (bytes, after) = rest.split_first_chunk().ok_or_else(|| cut_short(what))?;
    *rest = after;
    Ok(*bytes)
}

fn cut_short(what: &str) -> Error {
    Error::input(format!("the file ends where {what} should be"), "copy or save it again")
}
